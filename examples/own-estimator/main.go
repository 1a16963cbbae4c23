// This program is the whole bench command, with an estimator of its own.
package main

import (
	"math"

	"github.com/ratebench/ratebench"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// polygon joins the tops of a histogram's bins by straight lines.
func polygon(x []float64) (func(float64) float64, error) {
	n := float64(len(x))
	h, height := 2.15*math.Pow(n, -0.2), map[float64]float64{}
	for _, v := range x {
		height[math.Round(v/h)] += 1 / (n * h)
	}
	return func(at float64) float64 {
		k := math.Floor(at / h)
		return height[k] + (at/h-k)*(height[k+1]-height[k])
	}, nil
}

func main() {
	ratebench.Main(sim.Scenario{
		Name:       "polygon",
		Truths:     []sim.Truth{truths.Normal(0, 1)},
		Estimators: []sim.Estimator{sim.Func("polygon", polygon), kernel.KDE{}, histogram.Histogram{}},
		Sizes:      sim.Doubling(1<<8, 1<<15),
		Replicates: 600,
		Claims:     []sim.Claim{sim.Rate{Estimator: "polygon", Exponent: -2.0 / 5}},
	})
}
