package cli

import (
	"math"
	"testing"
)

func TestFitMeetsSieveSolvers(t *testing.T) {
	type reference struct {
		ID, Estimator, Noise                            string
		DensityTolerance, Objective, ObjectiveTolerance float64
		X, Density, Sample                              []float64
	}
	for _, c := range readReference[[]reference](t, "sieve/testdata/reference.json") {
		if c.Noise != "" {
			c.Estimator += " --noise " + c.Noise
		}
		out := fitValues(t, c.Estimator, c.Sample, c.X)
		for i, want := range c.Density {
			if !(math.Abs(out.Density[i]-want) <= c.DensityTolerance) {
				t.Errorf("%s at %g: got %v, want %v", c.ID, c.X[i], out.Density[i], want)
			}
		}
		if got, ok := out.Parameters["objective"]; ok && !(math.Abs(got-c.Objective) <= c.ObjectiveTolerance) {
			t.Errorf("%s: the objective is %v, want %v", c.ID, got, c.Objective)
		}
	}
}
