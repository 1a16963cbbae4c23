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
