// Package bandwidth chooses how much an estimator smooths: a kernel's bandwidth
// or a histogram's bin width, both called h.
//
// A [Rule] is a number ([Fixed]), a power of n ([Power]), a rule for the Gaussian
// kernel ([KernelRule]), a rule for a histogram ([BinRule]), or one that needs the
// estimator or the truth as well as the sample ([TunedRule]). Numbers and powers
// are used as they are, whatever the kernel.
//
// # Equations with several roots or none
//
// [SJ] takes the largest root of its equation, where R's bw.SJ may take another.
// [ISJ] falls back to SJ if its equation has no root. [Double] compares the
// kernel with one that is twice as wide. In a small sample its least score can be
// at an h that blurs evenly spaced clusters into one: on bd26, below n = 300 or so.
//
// # Searches
//
// A rule that minimises a score scans from 3 times the normal reference (2 times
// for [LSCV]) down to 1/12 of it. While the score still improves at an end, the
// scan goes on, to at most 8 times above that range and 4096 times below it.
// Double goes on down until noise alone would exceed its best score.
//
// [LSCV], [CV] and [HeldOut] aim at the integrated squared error, which a pole
// dominates or makes infinite. They then choose an h that leaves a spike on most
// values: on bd19 at n = 1000 the L1 error is 1.5, where SJ's is 0.5. Such a fit is
// flagged. If the score is still falling at the very end of the scan, it is taken
// to have no minimum, and the choice is made within the usual range.
//
// A choice at the end of a search is flagged on the sample. So is each fallback,
// such as the standard deviation in place of an interquartile range of zero.
//
// # Rounded data
//
// Ties drive [LSCV], [CV] and [HeldOut] to the lower end of their search. If that
// happens and the data look rounded, h is chosen again with the ties spread over
// the rounding step. On such data SJ, ISJ and Double are raised to at least half
// the step. Either way the fit is flagged, and the estimate is of the data as given.
//
// Bins hold unequal numbers of the rounded values, which draws a comb. If that
// would add more to the L1 error than chance does, a histogram whose h comes from
// the data is fitted with the ties spread, and flagged.
//
// Data look rounded if a tenth of the values are tied, in three places or more.
// The step is the median distance from such a place to the nearest other value.
package bandwidth
