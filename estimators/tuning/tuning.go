// Package tuning chooses the smoothing parameter of any estimator that has one,
// a user's own included.
package tuning

import "github.com/ratebench/ratebench/sim"

// A Tunable is an estimator with one positive smoothing parameter, h.
type Tunable interface {
	sim.Estimator
	// Range returns the values of h worth searching for this sample.
	Range(s *sim.Sample) (lo, hi float64, err error)
	// With returns the estimator with h fixed.
	With(h float64) sim.Estimator
}
