package ratebench_test

import (
	"log"

	"github.com/ratebench/ratebench"
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// This is the whole of a program's main. Its command "run" judges both claims.
func ExampleMain() {
	ratebench.Main(sim.Scenario{
		Name:       "mine",
		Truths:     []sim.Truth{truths.Normal(0, 1)},
		Estimators: []sim.Estimator{kernel.KDE{}, histogram.Histogram{}},
		Sizes:      sim.Doubling(1<<7, 1<<17),
		Replicates: 400,
		Claims:     []sim.Claim{sim.Rate{Estimator: "kde", Exponent: -2.0 / 5}, sim.Beats{Estimator: "kde", Than: "histogram"}},
	})
}

// A sweep measures the error at each of several bandwidths, on the same samples.
func ExampleMain_sweep() {
	ratebench.Main(sim.Scenario{
		Name:       "bandwidths",
		Truths:     []sim.Truth{truths.Normal(0, 1)},
		Sizes:      []int{100},
		Replicates: 400,
		Sweep: &sim.Sweep{
			Parameter: "h",
			Values:    []float64{0.05, 0.1, 0.2, 0.4, 0.8},
			Estimators: func(h float64) []sim.Estimator {
				return []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(h)}}
			},
		},
		Claims: []sim.Claim{sim.Beats{Estimator: "kde, h=0.4", Than: "kde, h=0.05"}},
	})
}

// Put an estimator through these checks before you study it.
func Example_conformance() {
	err := conformance.Check(kernel.KDE{}, conformance.Claims{Shift: true, Scale: true})
	if err != nil {
		log.Fatal(err)
	}
}
