package deconv

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// The binning is part of each fit; BenchmarkBinning gives it alone.
func BenchmarkFit(b *testing.B) {
	for _, noise := range []sim.Truth{normalNoise, laplaceNoise} {
		for _, n := range []int{500, 1_000_000} {
			var samples []*sim.Sample
			for replicate := range 4 {
				samples = append(samples, draw(b, truths.Gamma(4, 2), noise, n, replicate+1))
			}
			for _, e := range []sim.Estimator{
				NEMS{H: fixed(0.1)}, Good{H: fixed(0.1)}, EMS{H: fixed(0.1)}, EM{Steps: fixed(10)}, NEMS{}, Good{},
				Fourier{}, Fourier{H: fixed(0.15), Output: Raw}, Fourier{Kernel: Sinc, H: fixed(0.3)},
				Fourier{Kernel: Tikhonov, H: fixed(0.05)}, Fourier{Kernel: Tikhonov, H: fixed(0.05), Output: Constrained},
			} {
				b.Run(fmt.Sprintf("%.6s/n=%d/%s", noise.Name(), n, e.Name()), func(b *testing.B) {
					iterations, fits := 0.0, 0
					for ; b.Loop(); fits++ {
						iterations += params(testenv.Fit(b, e, samples[fits%len(samples)]))["iterations"]
					}
					b.ReportMetric(iterations/float64(fits), "iterations")
				})
			}
		}
	}
}

func BenchmarkBinning(b *testing.B) {
	s := draw(b, truths.Gamma(4, 2), normalNoise, 1_000_000, 1)
	for b.Loop() {
		if _, err := s.Lattice(0, 0.05, 2); err != nil {
			b.Fatal(err)
		}
	}
}
