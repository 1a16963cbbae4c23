package truths_test

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func Example() {
	t := truths.Mixture(
		truths.Part{Weight: 0.7, Truth: truths.Truncate(truths.Normal(0, 1), 0, math.Inf(1))},
		truths.Part{Weight: 0.3, Truth: truths.Gamma(2, 1)},
	)
	sample, err := sim.Draw(t, 1, 100_000, 1)
	if err != nil {
		log.Fatal(err)
	}
	p := make([]float64, 1)
	t.CDF(p, []float64{sample.Quantile(0.5)})
	fmt.Println(t.Name())
	fmt.Printf("mass below the sample's median: %.2f\n", p[0])
	// Output:
	// 0.7*normal:from=0+0.3*gamma:shape=2
	// mass below the sample's median: 0.50
}

func ExampleParse() {
	t, _ := truths.Parse("normal:sd=2,mean=0,from=-1")
	fmt.Println(t.Name())
	_, err := truths.Parse("0.5*normal + 0.4*laplace")
	fmt.Println(err)
	// Output:
	// normal:from=-1,sigma=2
	// 0.5*normal+0.4*laplace: the weights sum to 0.9, not 1
}

func ExampleFrom() {
	t := truths.From(distuv.Weibull{K: 2, Lambda: 1})
	fmt.Println(t.Name(), t.Shape().Lo, t.Shape().Hi)
	fmt.Println(truths.From(distuv.Poisson{Lambda: -3}).(sim.Validator).Validate())
	// Output:
	// distuv.Weibull(K=2,Lambda=1) 0 +Inf
	// distuv.Poisson(Lambda=-3): poisson:lambda=-3: lambda must lie between 0 and 1e09
}
