package parametric

import "github.com/ratebench/ratebench/sim"

// Footprint returns the memory of a fit to n values.
func (MLE) Footprint(n int) float64 { return sim.LeanBytes * float64(n) }

// Footprint returns the memory of a fit to n values.
func (Moments) Footprint(n int) float64 { return sim.LeanBytes * float64(n) }

// Footprint returns the memory of a fit to n values.
func (Quantile) Footprint(n int) float64 { return sim.LeanBytes * float64(n) }
