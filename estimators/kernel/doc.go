// Package kernel provides the kernel density estimator, [KDE].
//
// # Bandwidths
//
// The rules of package bandwidth are those of the Gaussian kernel. KDE converts
// their h to the one that smooths as much with its own kernel:
//
//	laplace       0.740 h
//	uniform       3.480 h
//	epanechnikov  2.214 h
//
// No such factor exists for [FlatTop], which needs a number, a power of n, or the
// rule heldout or oracle.
//
// # Known ends of the support
//
// Given From or To, the estimate is corrected there by its [Boundary]. With both
// ends, h may be up to 100 times the width of the support.
//
// # Accuracy
//
// The density at a point is the sum over the observations, without binning.
// Distances use a binned stand-in wherever that keeps their accuracy.
//
// A fit fails if values about 1e12 bandwidths from zero lie within a few
// bandwidths of each other, since a float64 cannot resolve their bumps. Shifting
// the data cures that.
//
// # Counts
//
// Every kernel, rule and boundary works on a sample of counts, except that the
// Laplace, uniform and Epanechnikov kernels refuse the linear boundary, the
// metrics kl and pearson, and an h over about a quarter of a bounded support. The
// uniform kernel also refuses the metric sup, and the rule heldout with a known end.
package kernel
