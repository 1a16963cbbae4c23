package conformance_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
)

// flawed fits a Laplace density at the least value, and lets change spoil it.
func flawed(change func(x []float64, at, density float64) float64) sim.Estimator {
	return sim.Func("flawed", func(x []float64) (func(float64) float64, error) {
		centre := slices.Min(x)
		return func(at float64) float64 { return change(x, at-centre, math.Exp(-math.Abs(at-centre))/2) }, nil
	})
}

func TestEachFlawIsFound(t *testing.T) {
	var calls atomic.Int64
	for want, c := range map[string]struct {
		claims conformance.Claims
		change func(x []float64, at, density float64) float64
	}{
		"":                  {conformance.Claims{Shift: true}, func(_ []float64, _, d float64) float64 { return d }},
		"the data times":    {conformance.Claims{Scale: true}, func(_ []float64, _, d float64) float64 { return d }},
		"the mass is 0.99":  {change: func(_ []float64, _, d float64) float64 { return 0.995 * d }},
		"the mass is 0.9":   {conformance.Claims{Mass: 0.05}, func(_ []float64, _, d float64) float64 { return 0.92 * d }},
		"takes the value -": {change: func(_ []float64, at, d float64) float64 { return d * (1 + at) }},
		"another result":    {change: func(_ []float64, _, d float64) float64 { return d * (1 + 1e-15*float64(calls.Add(1)%1009)) }},
		"one value: panic":  {change: func(x []float64, _, d float64) float64 { return d + 0*x[1] }},
		"tied: the density": {change: func(x []float64, _, d float64) float64 {
			return d + 0/(slices.Max(x[:min(6, len(x))])-slices.Min(x[:min(6, len(x))]))
		}},
	} {
		err := conformance.Check(flawed(c.change), c.claims)
		if (want == "") != (err == nil) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAClaimedMassIsAllowed(t *testing.T) {
	light := flawed(func(_ []float64, _, d float64) float64 { return 0.96 * d })
	if err := conformance.Check(light, conformance.Claims{Mass: 0.05}); err != nil {
		t.Error(err)
	}
}

// cheat returns the truth that it was given.
type cheat struct{ truth sim.Truth }

func (cheat) Name() string { return "cheat" }

func (cheat) Given(t sim.Truth) (sim.Estimator, error) { return cheat{t}, nil }

func (c cheat) Fit(*sim.Sample) (sim.Estimate, error) { return c.truth, nil }

func TestAnOracleIsGivenTheMovedTruth(t *testing.T) {
	if err := conformance.Check(sim.LabeledEstimator{Estimator: cheat{}}, conformance.Claims{Shift: true, Scale: true}); err != nil {
		t.Error(err)
	}
}

func ExampleCheck() {
	fmt.Println(conformance.Check(kernel.KDE{}, conformance.Claims{Shift: true, Scale: true}))
	// Output: <nil>
}
