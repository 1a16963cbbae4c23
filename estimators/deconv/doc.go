// Package deconv estimates the density of Y from observations of X = Y + Z,
// where the law of the noise Z is known. Equation numbers refer to chapter 1 of
// Eggermont and LaRiccia (2001).
//
// The noise is that of the sample, [sim.Sample.Noise]: any law with a density,
// centred or not, symmetric or not. [EM], [EMS], [NEMS] and [Good] raise a
// likelihood by iteration, and [Fourier] divides characteristic functions.
//
// All of them read the sample through binned views, so the cost of a fit barely
// depends on n, and drawn counts serve as well as values.
//
// From and To give a known support of Y, outside which the data may lie. The
// iterative estimators end their grid there, and their density need not vanish at
// the end. A [Constrained] Fourier estimate does vanish there.
//
// # Choosing the smoothing
//
// The iterative estimators default to the rule heldout. It takes the most
// smoothing whose five-fold likelihood is within half a paired standard error of
// the best. The first candidate is h = 2.18·sd X·n^-1/5, or √2 times that for
// Good. It is divided by 1.35 ten times, or up to 19 times while h is above a
// tenth of the noise's standard deviation. EM tries 1 to 1024 steps, on a grid
// three times coarser than its own. The search stops four candidates beyond its
// choice. The folds are dealt from bin counts, so they do not depend on the order
// of the data. With tails as heavy as the Cauchy's, a likelihood oversmooths.
//
// Fourier defaults to [Capped]. Both rules use 1.5·IQR/1.349 in place of sd X if
// that is smaller, and first spread the ties of rounded data. A fit is flagged if
// ties were spread, if its choice is at the end of the search or at the cap, or
// if the sample is no wider than its noise, within about two standard errors.
//
// These are the mean L1 errors of the rules, as multiples of the oracle's, over
// four truths with normal and Laplace noise of sd 0.5, at n = 500 and with 30
// replicates (RATEBENCH_LONG=1 go test -v -run Rules):
//
//	EM    1.03 to 1.30    Fourier, SC        1.12 to 1.76
//	EMS   1.09 to 1.47    Fourier, Sinc      1.14 to 1.51
//	NEMS  1.09 to 1.24    Fourier, Tikhonov  1.12 to 1.66
//	Good  1.09 to 1.23
//
// # Method
//
// The iterative estimators share one discretisation. The data are binned onto the
// estimate's own lattice, so the noise acts as a Toeplitz matrix, and the cost
// after binning depends on the range of the data but not on n. Clusters that lie
// far apart get a stretch of lattice each. For smooth noise the variance that
// binning adds is taken back, which leaves errors of order step⁴. For other noise
// it counts as part of the noise.
//
// EMS, NEMS and Good use Anderson acceleration. They stop when no tail is still
// growing and a step moves the estimate by less than 1e-8 in L1. That tolerance is
// smaller for n over 10^6, and up to 100 times smaller after many steps. EM is
// never accelerated, since its number of steps is its smoothing.
//
// The grid ends about 6h plus two or three of the noise's standard deviations from
// the data. Beyond it, and in deep gaps, each method's own equation carries the log
// density outwards, as KL and Pearson divergences need. Far out, EMS and NEMS fall
// like a normal density under normal noise, and like exp(-c|y|^1.5) under Laplace
// noise. Good falls exponentially, and EM like the noise to the power of its steps.
// So Pearson's divergence is infinite or huge for most truths on the whole line.
//
// Fourier uses one FFT for each cluster, and widens its window until the ends hold
// no mass to speak of. The noise's characteristic function κ has a closed form
// for normal and Laplace noise, and is otherwise integrated once, to 1e-8.
//
// # Accuracy
//
// The tests find that:
//
//   - densities are within 7e-5 of those from solvers that do not bin, except that
//     EM's are within 3e-4 for normal noise and 6e-3 for Laplace noise;
//   - log densities far beyond the grid are within 0.3% of those from a wide grid;
//   - EMS and NEMS meet their exact normal fixed point to 1e-6;
//   - a grid three times finer moves the L1 error by under 0.3%;
//   - on 5000 random problems a fit is within 2e-6, in L1, of its iteration's limit;
//   - on random problems EMS and NEMS are stationary, Good meets an eigenvalue
//     bound of 1e-6, and Constrained closes its duality gap.
//
// After hundreds of steps with Laplace noise, EM has peaks one node wide, whose
// height depends on the grid.
//
// # Limits
//
// A fit fails, and names the cause, if:
//
//   - it needs over 2^19 nodes or 2^25 products a step, as with a tiny h or very
//     heavy tails in the truth or the noise;
//   - a value is too far from zero for the grid to resolve, or the noise cannot
//     have carried it from the support;
//   - h is over 8 times the width of the support;
//   - it needs over 10,000 iterations (fewer on a large grid), or 100,000 steps of EM;
//   - the kernel is [SC] or [Sinc] and κ vanishes below 1/h. With normal noise of
//     standard deviation s, h must be above s/25.4. For noise that is bounded or
//     has two modes, Capped therefore oversmooths; [Tikhonov] needs no division,
//     and suits such noise;
//   - the estimator is EM and the noise's density is unbounded, or the rule is
//     heldout and the noise is so narrow that each value stays a spike: n times
//     the noise's 1% reach must exceed sd X.
//
// With other noise than normal or Laplace, an iterative estimate is not computed
// beyond its grid. A KL or Pearson divergence that depends on those tails fails, so
// give it a window. So it is for NEMS of [Smoothed] data, and for EM from a start
// that vanishes somewhere.
package deconv
