package truths_test

import (
	"math"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

var timed = []string{
	"normal", "normal:mu=1", "mw2", "mw10", "mw11", "uniform", "exponential", "laplace", "cauchy", "t",
	"gamma:shape=2", "gamma:shape=0.5", "beta", "bd14", "bd27", "0.7*normal+0.3*gamma:shape=2",
	"normal:from=0", "normal:from=1.8", "normal:from=8", "poisson:lambda=3", "poisson:lambda=1e6", "geometric",
}

func benchmark(b *testing.B, work func(t sim.Truth, dst, x []float64)) {
	const n = 4096
	for _, name := range timed {
		b.Run(name, func(b *testing.B) {
			t := parse(b, name)
			dst, x := make([]float64, n), draw(t, n)
			for b.Loop() {
				work(t, dst, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/value")
		})
	}
}

func BenchmarkDraw(b *testing.B) {
	src := sim.NewStream(sim.Key{})
	benchmark(b, func(t sim.Truth, dst, _ []float64) { t.Draw(dst, src) })
}

func BenchmarkDensity(b *testing.B) { benchmark(b, sim.Truth.Density) }
func BenchmarkCDF(b *testing.B)     { benchmark(b, sim.Truth.CDF) }

func BenchmarkNormal(b *testing.B) {
	for b.Loop() {
		truths.Normal(math.E, math.Pi)
	}
}

func BenchmarkFamilies(b *testing.B) {
	for b.Loop() {
		truths.Families()
	}
}

func TestNoAllocation(t *testing.T) {
	src := sim.NewStream(sim.Key{})
	dst, x := make([]float64, 1000), make([]float64, 1000)
	for _, name := range append(timed, parsable()[:len(truths.Families())]...) {
		truth := parse(t, name)
		if n := testing.AllocsPerRun(2, func() {
			truth.Draw(x, src)
			truth.Density(dst, x)
			truth.CDF(dst, x)
			truth.Shape()
		}); n > 0 {
			t.Errorf("%s allocates %g times", name, n)
		}
	}
}
