package sieve

// Footprint allows for the kernels of the mixture at each value.
func (Convolution) Footprint(n int) float64 { return 384 * float64(n) }
