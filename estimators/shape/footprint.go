package shape

import "github.com/ratebench/ratebench/sim"

// Footprint returns the memory of a fit to n values.
func (Grenander) Footprint(n int) float64 { return sim.LeanBytes * float64(n) }

// Footprint returns the memory of a fit to n values.
func (m Monotone) Footprint(n int) float64 { return m.Choice().Footprint(n, sim.LeanBytes) }

// Footprint returns the memory of a fit to n values.
func (u Unimodal) Footprint(n int) float64 { return u.Choice().Footprint(n, sim.LeanBytes) }
