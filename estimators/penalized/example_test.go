package penalized_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/sim"
)

// For one observation the estimate is exp(-2|x|/h)/h.
func ExampleGood() {
	sample, err := sim.NewSample([]float64{0})
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := penalized.Good{H: bandwidth.Fixed(2)}.Fit(sample)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 2)
	estimate.Density(density, []float64{0, 1})
	fmt.Printf("%.4f, penalty %.4f\n", density, estimate.(sim.Parametric).Params()["penalty"])
	// Output: [0.5000 0.1839], penalty 1.4142
}
