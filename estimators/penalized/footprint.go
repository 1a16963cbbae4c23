package penalized

import "github.com/ratebench/ratebench/sim"

// Footprint returns the memory of a fit to n values.
func (g Good) Footprint(n int) float64 { return g.Choice().Footprint(n, sim.DefaultBytes) }
