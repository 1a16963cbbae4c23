// Package constrained holds maximum likelihood estimators that take what is known
// beforehand as constraints, after Wets, "Statistical estimation from an
// optimization viewpoint": densities on a cosine basis ([Cosine]), discrete laws
// ([PMF]) and two-way tables ([Table]).
//
// Each takes a list of [Constraint] values, in any order and combination. A fit
// is the global optimum, also where the constraints are not convex. If there is
// none, the error wraps [ErrInfeasible] or [ErrNoInterior] and names the
// constraints at fault.
//
// Every estimate has the parameters loglik, its mean log-likelihood, and gap, the
// solver's duality gap, which is 0 for a closed form.
//
// As the sample grows an estimate tends to the law that is nearest to the truth,
// in Kullback-Leibler divergence, among those allowed. A [Projector] finds that
// limit, and [ToLimit] measures against it.
package constrained

import "errors"

// The reasons why a fit to valid data may fail.
var (
	// ErrInfeasible means that the constraints contradict each other, the support,
	// or what a short cosine series can do.
	ErrInfeasible = errors.New("infeasible")

	// ErrNoInterior means that the constraints can only just be met: they hide an
	// equality, or leave no mass for an observed value.
	ErrNoInterior = errors.New("no interior")

	// ErrNotConverged means that a solver reached its limit of steps.
	ErrNotConverged = errors.New("not converged")
)
