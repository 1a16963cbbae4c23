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
//
// A true constraint can be infeasible for few cosines: on [0, 4.1], three have no
// mean below 0.679. No cosine series vanishes on a stretch, so a CDF of 1 inside
// the interval is infeasible. Nor does one rise above (q + 1)/θ. If that leaves the
// middle 80% of ten or more values a mass below 0.2, as an offset or a far outlier
// does, the fit is flagged, or fails if the interval was not given. Where the
// optimum is not unique, the fit is one of the optima.
//
// # Method
//
// Convex problems go to one primal-dual interior point method. It stops at a
// duality gap and a violation below 1e-9, and a dual residual below 1e-7. If it
// fails, it maximises the margin by which all constraints hold, whose sign gives
// the diagnosis. The error then names a set of constraints of which none can be
// spared.
//
// The sign and the shape of a cosine series each say that a polynomial in
// cos(πx/θ) is not negative. That is imposed at 4q + 1 nodes, and then at every
// minimum that the iterate pushes too low. All minima are found, from the roots of
// successive derivatives.
//
// Two constraints are not convex, and are met by branch and bound. For an unknown
// mode, a law with its mode in [a, b] rises up to a and falls from b, which is
// convex. For an upper bound v on the variance, a law with its mean in [a, b] has
// E(X - a)(X - b) ≤ v, which is linear. Only the bound that the free fit breaks can
// bind, so two-sided and exact variances need no more. The costs of these searches
// multiply, and can reach seconds at q = 20.
//
// A discrete law first tries a special algorithm: pooling for a shape, and a scalar
// root for one moment, one quantile, or a [KL] or [Sup] ball. If that answer meets
// the other constraints too, the solver is not needed. Binomial marginals are
// convex in their logits and the logarithms of the cells, and one marginal alone
// has a closed form.
//
// Beyond 128q values, Cosine replaces those in each of 32q cells by two points.
// The answer's gradient is then checked against every observation, and cells that
// spoil it are opened.
//
// # Accuracy
//
// The log-likelihood is within 3e-9 of independent solvers' on 27 feasible cases,
// and two infeasible ones are diagnosed (go test -v -run Reference). The rest of
// this section needs RATEBENCH_LONG=1.
//
// Of 10,000 random problems, 7335 are optimal, 2649 infeasible and 16 without an
// interior, and all converge. Each certificate is verified, and so are sign and
// shape on 10^5 points (-run Random). With a bound on the variance, no point of a
// grid over the simplex is better, in 451 feasible problems (-run BruteForce).
//
// For Cosine, the two divergences from a prior are sums over 32q nodes or more,
// and Sup and [Kolmogorov] hold on a grid of 2049 points. On the random problems
// their exact values are within 0.01% of the bound. The Fisher information is a
// sum over 32q nodes, and up to 64 times as many where the series nearly vanishes.
// It is within 0.1% of its bound (-run NearZeros).
//
// # Limits
//
// There are at most 40 cosines, and 400 cells in a table. A support has at most
// 2000 points, or 400 if it needs a prior or the solver, whose time is cubic.
// Cosine needs the values. PMF and Table work on counts, but only up to n = 2^26
// where they need the solver.
package constrained
