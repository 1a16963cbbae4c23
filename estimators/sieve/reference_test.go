package sieve

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// The reference values come from other methods: cone programs, BFGS from 151
// starts, and EM on free atoms.
func TestReferenceValues(t *testing.T) {
	var cases []struct {
		ID, Noise                                       string
		DensityTolerance, Objective, ObjectiveTolerance float64
		X, Density, Sample                              []float64
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil || len(cases) != 11 {
		t.Fatal(len(cases), err)
	}
	estimators := map[string]sim.Estimator{
		"hist":              Histogram{M: new(3)},
		"sqrt3":             Root{Dim: 3, Center: new(0.0), Scale: new(1.0)},
		"sqrt5":             Root{Dim: 5, Center: new(0.0), Scale: new(1.0)},
		"logspline":         Logspline{Spline: Cubic, At: Positions{-1, 0, 1}, From: new(-3.0), To: new(3.0)},
		"logspline_natural": Logspline{At: Positions{-2, -1, 0, 1, 2}},
		"conv_laplace":      Convolution{Kernel: kernel.Laplace, H: bandwidth.Fixed(0.4)},
		"conv_gauss":        Convolution{H: bandwidth.Fixed(0.4)},
	}
	noises := map[string]sim.Truth{"normal:sd=0.5": truths.Normal(0, 0.5), "laplace:sd=0.5": truths.Laplace(0, 0.5/math.Sqrt2)}
	for _, c := range cases {
		s, err := sim.NewNoisySample(c.Sample, noises[c.Noise])
		if err != nil {
			t.Fatal(err)
		}
		e := testenv.Fit(t, estimators[c.ID[:len(c.ID)-2]], s)
		worst := 0.0
		for i, want := range c.Density {
			worst = max(worst, math.Abs(testenv.At(e.Density, c.X[i])-want))
		}
		objective, ok := param(e, "objective"), true
		if c.Noise == "" {
			direct := -meanLog(e, c.Sample)
			ok, objective = objective == 0 || math.Abs(objective-direct) < 1e-9, direct
		}
		t.Logf("%s: the density is off by %.1g, the objective by %.1g", c.ID, worst, objective-c.Objective)
		if !(ok && worst <= c.DensityTolerance && math.Abs(objective-c.Objective) <= c.ObjectiveTolerance) {
			t.Errorf("%s is missed; its parameters are %v", c.ID, e.(sim.Parametric).Params())
		}
	}
}

func param(e sim.Estimate, name string) float64 { return e.(sim.Parametric).Params()[name] }

func density(e sim.Estimate, x []float64) []float64 {
	g := make([]float64, len(x))
	e.Density(g, x)
	return g
}

func meanLog(e sim.Estimate, x []float64) (mean float64) {
	for _, g := range density(e, x) {
		mean += math.Log(g) / float64(len(x))
	}
	return mean
}
