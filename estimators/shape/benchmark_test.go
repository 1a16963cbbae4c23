package shape

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// Each fit gets a fresh sample, so sorting counts and drawing does not.
func BenchmarkFit(b *testing.B) {
	exponential, normal := truths.Exponential(1), truths.Normal(0, 1)
	for _, c := range []struct {
		estimator sim.Estimator
		truth     sim.Truth
	}{{Grenander{}, exponential}, {Convex{}, exponential}, {LogConcave{}, normal}, {Monotone{}, exponential}, {Unimodal{}, normal}, {Unimodal{}, truths.Cauchy(0, 1)}} {
		for _, n := range []int{400, 1 << 15, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(c.estimator.Name(), "/", c.truth.Name(), "/", n), func(b *testing.B) {
				var s sim.Sample
				for replicate := 1; b.Loop(); replicate++ {
					b.StopTimer()
					if err := s.Redraw(c.truth, sim.Key{N: n, Replicate: replicate}); err != nil {
						b.Fatal(err)
					}
					b.StartTimer()
					if _, err := c.estimator.Fit(&s); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/value")
			})
		}
	}
}
