// Package shape provides maximum likelihood estimators under a constraint on
// the density's shape.
//
// [Grenander], [Convex] and [LogConcave] need no bandwidth. [Monotone] and
// [Unimodal] maximise the likelihood of a kernel estimate in place of the
// sample's, which tames the spike at the mode.
package shape
