package constrained

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func BenchmarkFit(b *testing.B) {
	density, counts := truths.Truncate(truths.Exponential(1), 0, 4.1), truths.Binomial(11, 0.4)
	for _, c := range []struct {
		name, text string
		truth      sim.Truth
		sizes      []int
	}{
		{"CE", "cosine:upper=4.1,shape=decreasing", density, []int{20, 100, 1000, 10_000, 100_000, 1_000_000}},
		{"UE", "cosine:upper=4.1", density, []int{20, 100_000}},
		{"CE20", "cosine:q=20,upper=4.1,shape=decreasing", density, []int{100}},
		{"unimodal", "cosine:upper=4.1,shape=unimodal", density, []int{20}},
		{"fisher", "cosine:upper=4.1,fisher=1", density, []int{20}},
		{"variance", "cosine:upper=4.1,shape=decreasing,variance=..0.5", density, []int{20}},
		{"pmf", "pmf:support=0..11,shape=unimodal", counts, []int{20}},
		{"pmf-variance", "pmf:support=0..11,variance=..1.5", counts, []int{20}},
		{"pmf-both", "pmf:support=0..11,shape=unimodal,variance=..1.5", counts, []int{20}},
		{"table", "table:rows=3,columns=4,rowlaw=binomial,columnlaw=binomial", counts, []int{20}},
	} {
		for _, n := range c.sizes {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				e, samples := parse(b, c.text), make([]*sim.Sample, min(100, 2_000_000/n))
				for i := range samples {
					samples[i] = testenv.Draw(b, c.truth, n, i+1)
				}
				for i := 0; b.Loop(); i++ {
					if _, err := e.Fit(samples[i%len(samples)]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
