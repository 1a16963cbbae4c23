package histogram

import "github.com/ratebench/ratebench/sim"

// Footprint returns the memory of a fit to n values.
func (h Histogram) Footprint(n int) float64 { return h.Choice().Footprint(n, sim.LeanBytes) }
