package shape_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/sim"
)

func Example() {
	s, err := sim.NewSample([]float64{0.5, 1, 3, 5})
	if err != nil {
		log.Fatal(err)
	}
	e, err := shape.Grenander{}.Fit(s)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 3)
	e.Density(density, []float64{1, 4, 6})
	fmt.Println(density)
	// Output: [0.5 0.125 0]
}
