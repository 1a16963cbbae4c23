package parametric_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/sim"
)

// An outlier moves the maximum likelihood fit, but not that of least squares.
func Example() {
	sample, err := sim.NewSample([]float64{1, 2, 3, 94})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range []sim.Estimator{parametric.MLE{Sigma: new(2.0)}, parametric.LeastSquares{Sigma: new(2.0)}} {
		law, err := e.Fit(sample)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: mu = %.3f\n", e.Name(), law.(sim.Parametric).Params()["mu"])
	}
	// Output:
	// mle:sigma=2: mu = 25.000
	// leastsquares:sigma=2: mu = 2.000
}
