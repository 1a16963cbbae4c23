// Package shape provides maximum likelihood estimators under a constraint on
// the density's shape.
//
// [Grenander], [Convex] and [LogConcave] need no bandwidth. [Monotone] and
// [Unimodal] maximise the likelihood of a kernel estimate in place of the
// sample's, which tames the spike at the mode. They are (1.28) in chapter 1 of
// Eggermont and LaRiccia (2001), and only they work on a sample of counts.
//
// # Methods
//
// Grenander's estimate is exact. Convex uses support reduction, and stops when it
// can bound the gap to the optimum by 1e-10. LogConcave uses an active-set method.
// The tests check each estimate against its conditions of optimality.
//
// # Limits
//
// Grenander and Convex take values from 1e-280 to 1e280. For Convex, the greatest
// may be at most 1e250 times the least.
package shape
