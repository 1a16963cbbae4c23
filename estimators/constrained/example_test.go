package constrained_test

import (
	"fmt"

	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/sim"
)

// A bound on the mean moves mass to a value that was never observed.
func ExamplePMF() {
	sample, _ := sim.NewSample([]float64{2, 2, 2, 3, 3, 3, 3, 3, 4, 4})
	e := constrained.PMF{
		Support: constrained.Integers(0, 5),
		Given:   []constrained.Constraint{constrained.Mean(constrained.AtMost(1.5))},
	}
	fit, _ := e.Fit(sample)
	p := make([]float64, 6)
	fit.Density(p, e.Support)
	fmt.Printf("%s\n%.3f\n", e.Name(), p)

	e.Given = append(e.Given, constrained.Increasing)
	_, err := e.Fit(sample)
	fmt.Println(err)
	// Output:
	// pmf:mean=..1.5,support=0..5
	// [0.450 0.000 0.225 0.250 0.075 0.000]
	// infeasible: no law on 0..5 meets mean=..1.5 and shape=increasing
}
