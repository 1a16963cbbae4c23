package scenarios

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestLaws(t *testing.T) {
	for _, law := range []sim.Truth{fejer(), sinc4(1), sinc4(16), rippled(2), rippled(55.72)} {
		density := func(x float64) float64 { return testenv.At(law.Density, x) }
		if lo, hi := testenv.At(law.CDF, -1e15), testenv.At(law.CDF, 1e15); lo > 1e-14 || hi < 1-1e-14 {
			t.Errorf("%s: the CDF runs from %v to %v", law.Name(), lo, hi)
		}
		for x := -60.0; x < 60; x += 0.3 {
			if got, want := testenv.At(law.CDF, x+0.3)-testenv.At(law.CDF, x), quad.Fixed(density, x, x+0.3, 24, nil, 0); math.Abs(got-want) > 1e-13 {
				t.Fatalf("%s: the mass after %g is %v, and the density gives %v", law.Name(), x, got, want)
			}
		}
		// Kolmogorov's law exceeds 2.23 with probability 1e-4.
		s := testenv.Draw(t, law, 250_000, 1)
		if d := 500 * testenv.Measure(t, metrics.KS, law, testenv.Fit(t, parametric.ECDF{}, s), s); d > 2.23 {
			t.Errorf("%s: the sampler is %.2f/√n from the CDF", law.Name(), d)
		}
	}
}

// The study "smoothing" relies on this, in place of (5.8) itself.
func TestMeanOverBlocksIsThePooledEstimate(t *testing.T) {
	s, e := testenv.Draw(t, truths.Normal(0, 1), 320, 1), kernel.KDE{H: bandwidth.Fixed(0.53)}
	x, _ := s.Values(nil)
	for _, at := range []float64{-2, 0.1, 1} {
		mean := 0.0
		for block := range slices.Chunk(x, 32) {
			mean += testenv.At(testenv.Fit(t, e, testenv.Sample(t, block...)).Density, at) / 10
		}
		if pooled := testenv.At(testenv.Fit(t, e, s).Density, at); math.Abs(mean-pooled) > 1e-9 {
			t.Errorf("at %g: %v, and pooled %v", at, mean, pooled)
		}
	}
}

// The Laplace kernel's blur of a normal density has a closed form.
func TestBlur(t *testing.T) {
	b := newBlur(1, 0.3)
	for _, x := range []float64{0, 1, 3} {
		side := func(x float64) float64 {
			return math.Exp(0.5/(b.h*b.h)+x/b.h) * math.Erfc((x+1/b.h)/math.Sqrt2) / (4 * b.h)
		}
		if got, want := b.smoothed(b.h, x), side(x)+side(-x); math.Abs(got-want) > 1e-9 {
			t.Errorf("at %g: %v, want %v", x, got, want)
		}
	}
	fine := newBlur(3, 0.01)
	if c, cPrime := fine.constants(); math.Abs(fine.integral(fine.bias)/1e-4/c-1) > 1e-3 || math.Abs(fine.integral(fine.spread)*0.1/cPrime-1) > 1e-3 {
		t.Errorf("the constants %v and %v are not the limits of (4.4) and (4.5)", c, cPrime)
	}
}
