package tuning_test

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func ExampleFunc() {
	triangular := tuning.Func("triangular", func(x []float64, h float64) (func(float64) float64, error) {
		return func(at float64) (sum float64) {
			for _, v := range x {
				sum += max(1-math.Abs(at-v)/h, 0)
			}
			return sum / (h * float64(len(x)))
		}, nil
	})
	truth := truths.Normal(0, 1)
	s, _ := sim.Draw(truth, 1, 100, 1)

	// In a scenario, list the Oracle itself: the run gives it each truth.
	oracle, _ := tuning.Oracle{Of: triangular}.Given(truth)
	for _, estimator := range []sim.Estimator{tuning.HeldOut{Of: triangular}, oracle} {
		e, _ := estimator.Fit(s)
		fmt.Printf("%s: h = %.1f\n", estimator.Name(), e.(sim.Parametric).Params()["h"])
	}
	// Output:
	// heldout(triangular): h = 1.2
	// oracle(triangular): h = 0.8
}
