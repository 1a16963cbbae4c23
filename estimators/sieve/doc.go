// Package sieve provides maximum likelihood estimators over families that grow
// with the sample. Equation numbers refer to chapter 1 of Eggermont and
// LaRiccia (2001).
//
// Each chooses its size from the data unless told otherwise. [Histogram] and
// [Root] deconvolve a sample that has noise, which must have a density.
// [Logspline] and [Convolution] ignore noise, and so estimate the density of the
// observations. Only Histogram without noise works on a sample of counts.
//
// A fit is flagged if its size is at the end of its search, if a trial size
// failed, or if the sample is no wider than its noise.
//
// A rule that judges by the data would put a spike on each rounded value. AIC, BIC
// and cross-validation therefore first spread ties evenly over the rounding step.
// The fit is to those values, and is flagged. A fixed size and the oracle take the
// values as they are.
//
// # Logspline
//
// The outer knots are the quantiles at the levels 5/n and 1 - 5/n, or 0.1 and 0.9
// below n = 50. A rule tries 3 to 18 knots, and goes on while the best number is
// in the last third of those tried. The density is normalised on its whole support.
//
// R's logspline is a different estimator, which adds and deletes knots one at a
// time. Knots at quantiles cannot move to a feature, so narrow peaks that hold
// little mass need many of them. One far outlier makes AIC choose too many.
//
// A fit fails if ties leave fewer than three knots, or if the knots are so many
// that the likelihood is unbounded. With 4 to 6 knots, tails as heavy as the
// Cauchy's can fail from n = 10^5. A rule passes over such sizes.
//
// # Root
//
// With noise, each dimension starts from the first four Hermite functions, four
// scattered points, and the three best fits of the dimension before. A rule tries
// 10 dimensions, and goes on as for Logspline. The default centre is lowered by
// the noise's median, and the squared scale by the noise's (IQR/1.349)², to no
// less than a tenth. If the noise has tails as heavy as t with 3 degrees of
// freedom, the sample's median and IQR/1.349 stand for its mean and standard
// deviation.
//
// If the sample's standard deviation is over twice IQR/1.349, the median and twice
// IQR/1.349 stand for the moments, and the fit is flagged. Giving Scale turns
// that off.
//
// A fit misses the sample if their distribution functions are over
// max(0.1, 1.2/√n) apart, as with narrow clusters that lie far apart. A rule then
// also tries the bases that just span the sample with 24, 48 and 96 functions (24
// alone with noise), or with Max, and keeps the best by its own criterion. Giving
// Center or Scale turns that off. A narrowed fit is flagged, and so is any fit that
// misses. Even 96 functions cannot resolve a feature under about 1/100 of the
// sample's range.
//
// The estimate has normal tails, so its error on a heavy-tailed truth has a floor.
// Where the polynomial has a real root inside the truth's support, Pearson's
// divergence is infinite. With noise, a fit fails if a value lies over about 25
// scales out and beyond the noise's reach, or if the weighted points times
// dim(dim+1)/2 exceed 2^22.
//
// # Convolution
//
// Outliers push held-out likelihood towards wide bumps. If it chooses an h above
// 1.5 min(sd, IQR/1.349), least squares chooses instead, and the fit is flagged.
// The search uses coarser atoms and cells than the final fit, and finds h to 2%.
//
// A fit fails if a value lies over 2^42 h from zero, or if the Gaussian likelihood
// needs over 2^25 numbers, which is about 4000 h of densely filled range.
//
// # Histogram
//
// With noise, a fit fails if the likelihood needs over 2^22 numbers or 2^18 cells,
// as Cauchy noise does near n = 10^5, or if a value lies over 2^42 h from zero.
// With M, it fails if a value lies outside the cells or, with noise, if no cell has
// a chance of 1e-10 to give that value.
//
// # Method
//
// After one sort, the values in each small cell are replaced by two weighted
// points with the same count and first three moments. The solvers see only those
// points, so their cost barely depends on n. Up to 128 values are used as they
// are, and up to 4096 with the Laplace kernel. The cells are:
//
//	Logspline              between the knots, which is exact
//	Root                   scale/16, halved until p changes by under a fifth
//	Root, with noise       a third of the noise's IQR/1.349, within scale/64 to scale/8
//	Convolution            h/4, or h/128 with the Laplace kernel
//	Histogram, with noise  an eighth of the noise's IQR/1.349
//
// Logspline and Root take damped Newton steps, down to a decrement of 1e-12.
// Convolution and Histogram take constrained Newton steps, until the objective is
// within 1e-10 of the least. The atoms of Convolution are h/64 apart, or at the
// data for the Laplace kernel, whose system is tridiagonal. A solver that reaches
// its cap of steps fails, and so does a rule given fewer than two different values.
//
// # Accuracy
//
// The tests check each solver's conditions of optimality on random problems, with
// the raw values. They also meet 11 fits by other methods: to 2e-9 in density, or
// 2e-4 for the Gaussian Convolution, whose reference has free atoms. With
// RATEBENCH_LONG=1, go test -v finds that:
//
//   - L1 and Hellinger errors are within 0.03% of a brute force, on 43 truths at
//     n = 1, 2, 10 and 1000;
//   - finer atoms and cells move the L1 error of Convolution, at h = 0.3 and
//     n = 50,000, by under 0.05%, and that of a search's fits by under 0.3%;
//   - one more bump, anywhere, could lower the objective of Convolution by at most
//     3e-5, or 1e-10 with the Laplace kernel;
//   - 30 random starts improve on 7 of 480 fits of Root with noise.
package sieve
