// Package vec holds the few loops that touch every value of every sample, or
// every point of an error integral.
//
// Each has an AVX2 form and a portable twin that gives the same bits: neither
// fuses a multiplication with an addition, and both add in the same order.
// The build tag purego selects the twins everywhere.
package vec
