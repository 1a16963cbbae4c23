// Package sieve provides maximum likelihood estimators over families that grow
// with the sample. Equation numbers refer to chapter 1 of Eggermont and
// LaRiccia (2001).
//
// Each chooses its size from the data unless told otherwise. [Histogram] and
// [Root] deconvolve a sample that has noise. [Logspline] and [Convolution]
// ignore noise, and so estimate the density of the observations.
package sieve
