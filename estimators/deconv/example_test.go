package deconv_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// One value gives a normal density, which is narrower than the noise.
func ExampleNEMS() {
	sample, err := sim.NewNoisySample([]float64{3}, truths.Normal(0, 0.5))
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := deconv.NEMS{H: bandwidth.Fixed(0.2)}.Fit(sample)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 2)
	estimate.Density(density, []float64{3, 3.5})
	fmt.Printf("%.3f\n", density)
	// Output: [1.142 0.410]
}
