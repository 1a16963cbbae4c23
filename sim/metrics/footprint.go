package metrics

import "github.com/ratebench/ratebench/sim"

// Footprint is greater for the distances that depend on far tails, which an
// estimate gives only from the sorted values.
func (d Distance) Footprint(n int) float64 {
	if d.name == KL.name || d.name == Pearson.name {
		return 2 * sim.LeanBytes * float64(n)
	}
	return sim.LeanBytes * float64(n)
}
