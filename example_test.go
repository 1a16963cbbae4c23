package ratebench_test

import (
	"github.com/ratebench/ratebench"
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
