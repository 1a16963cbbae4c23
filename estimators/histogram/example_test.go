package histogram_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/sim"
)

func Example() {
	sample, err := sim.NewSample([]float64{0.2, 1.1, 1.5, 2})
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := histogram.Histogram{H: bandwidth.Fixed(1)}.Fit(sample)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 3)
	estimate.Density(density, []float64{0.5, 1.5, 2.5})
	fmt.Println(density)
	// Output: [0.25 0.75 0]
}
