package sieve_test

import (
	"fmt"
	"log"

	"github.com/ratebench/ratebench/estimators/sieve"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func ExampleLogspline() {
	sample, err := sim.Draw(truths.Normal(0, 1), 1, 100000, 1)
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := sieve.Logspline{}.Fit(sample)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 2)
	estimate.Density(density, []float64{0, 1})
	fmt.Printf("%.2f\n", density)
	// Output: [0.40 0.24]
}

// The observations have the standard deviation 1.41, and so a peak of 0.28.
func ExampleRoot_deconvolution() {
	sample, err := sim.Model{Truth: truths.Normal(0, 1), Noise: truths.Normal(0, 1)}.Draw(1, 100000, 1)
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := sieve.Root{Dim: sieve.BIC}.Fit(sample)
	if err != nil {
		log.Fatal(err)
	}
	density := make([]float64, 2)
	estimate.Density(density, []float64{0, 1})
	fmt.Printf("%.2f\n", density)
	// Output: [0.40 0.24]
}
