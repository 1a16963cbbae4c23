package sieve

import "github.com/ratebench/ratebench/sim"

// Footprint returns the memory of a fit to n values.
func (c Convolution) Footprint(n int) float64 { return c.Choice().Footprint(n, sim.DefaultBytes) }
