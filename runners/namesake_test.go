package runners_test

import (
	"math"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// renamed hides a truth's parameters from its name.
type renamed struct{ sim.Truth }

func (renamed) Name() string { return "mine" }

// constant is a metric that hides its value from its name.
type constant float64

func (constant) Name() string { return "mine" }

func (c constant) For(sim.Truth) (sim.Score, error) {
	return func(sim.Estimate, *sim.Sample) (float64, error) { return float64(c), nil }, nil
}

func TestOneNameIsOneThing(t *testing.T) {
	part := func(n int, scale, sd float64) sim.Scenario {
		s := scenario(2, sim.Func("mine", func(x []float64) (func(float64) float64, error) {
			return func(at float64) float64 { return math.Exp(-math.Abs(at-x[0])/scale) / (2 * scale) }, nil
		}))
		s.Sizes, s.Truths = []int{n}, []sim.Truth{renamed{truths.Normal(0, sd)}}
		return s
	}
	swept := func(values ...float64) sim.Scenario {
		s := part(10, 1, 1)
		s.Sweep = &sim.Sweep{Parameter: "sd", Values: values, Noise: func(sd float64) sim.Truth { return renamed{truths.Normal(0, sd)} }}
		return s
	}
	measured := func(n int, c constant) sim.Scenario {
		s := part(n, 1, 1)
		s.Metrics = []sim.Metric{c}
		return s
	}
	run(t, t.TempDir(), 1, part(10, 1, 1), part(20, 1, 1))
	for want, scenarios := range map[string][]sim.Scenario{
		`two different estimators have the name "mine"`: {part(10, 1, 1), part(20, 2, 1)},
		`two different truths have the name "mine"`:     {part(10, 1, 1), part(20, 1, 2)},
		`two different metrics have the name "mine"`:    {measured(10, 1), measured(20, 2)},
		"the noise mine at two values":                  {swept(1, 2)},
		"1001 values, and the limit is 1000":            {swept(make([]float64, 1001)...)},
	} {
		if _, err := try(t.Context(), t.TempDir(), runners.Options{}, scenarios...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
