package tuning

import (
	"cmp"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
)

// Footprint allows for the folds, which are all held at once.
func (c HeldOut) Footprint(n int) float64 {
	const bytesPerFold = 64
	folds := min(cmp.Or(c.Folds, defaultFolds), n)
	return max(bytesPerFold*float64(folds)*float64(n), sim.Footprint(c.Of, n))
}

// Footprint returns that of an estimator with this rule, whose fit at one h
// takes so many bytes a value.
func (c Choice) Footprint(n int, bytes float64) float64 {
	if c.H == bandwidth.HeldOut {
		return max(HeldOut{}.Footprint(n), bytes*float64(n))
	}
	return bytes * float64(n)
}
