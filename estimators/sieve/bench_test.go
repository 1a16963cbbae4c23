package sieve

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// BenchmarkFit times drawing, sorting and fitting, on a new sample each time.
func BenchmarkFit(b *testing.B) {
	direct := sim.Model{Truth: truths.MarronWand(6)}
	noisy := sim.Model{Truth: direct.Truth, Noise: truths.Normal(0, 0.5)}
	for _, c := range []struct {
		sim.Model
		sim.Estimator
	}{
		{direct, Logspline{}}, {direct, Root{}}, {direct, Convolution{}}, {direct, Convolution{Kernel: kernel.Laplace}},
		{direct, Convolution{H: bandwidth.Fixed(0.4)}}, {noisy, Root{}}, {noisy, Histogram{}},
	} {
		for _, n := range []int{100, 10_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/noise=%t/n=%d", c.Name(), c.Noise != nil, n), func(b *testing.B) {
				s := new(sim.Sample)
				for replicate := 1; b.Loop(); replicate++ {
					if err := s.Redraw(c.Model, c.Key(1, n, replicate)); err != nil {
						b.Fatal(err)
					}
					if _, err := c.Fit(s); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
