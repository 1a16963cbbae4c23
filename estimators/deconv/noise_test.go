package deconv

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestCharacteristicFunctions(t *testing.T) {
	gamma := func(shape float64) func(float64) complex128 {
		return func(w float64) complex128 { return cmplx.Pow(complex(1, -w/2), complex(-shape, 0)) }
	}
	for _, c := range []struct {
		law  sim.Truth
		sd   float64
		want func(float64) complex128
	}{
		{opaque{truths.Normal(3, 0.5)}, 0.5, func(w float64) complex128 { return cmplx.Exp(complex(-w*w/8, 3*w)) }},
		{truths.Normal(3, 0.5), 0.5, func(w float64) complex128 { return cmplx.Exp(complex(-w*w/8, 3*w)) }},
		{truths.Laplace(-1, 0.5), math.Sqrt(0.5), func(w float64) complex128 { return cmplx.Rect(1/(1+w*w/4), -w) }},
		{truths.Uniform(0, 2), math.Sqrt(1.0 / 3), func(w float64) complex128 { return cmplx.Rect(math.Sin(w)/w, w) }},
		{truths.Gamma(0.5, 2), 1.5 * (distuv.ChiSquared{K: 1}.Quantile(0.75) - distuv.ChiSquared{K: 1}.Quantile(0.25)) / 4 / observed.NormalIQR, gamma(0.5)},
		{truths.From(distuv.Gamma{Alpha: 3, Beta: 2}), math.Sqrt(0.75), gamma(3)},
		{truths.Cauchy(0, 0.2), 1.5 * 0.4 / observed.NormalIQR, func(w float64) complex128 { return complex(math.Exp(-0.2*w), 0) }},
	} {
		z := must(describe(c.law))(t)
		if math.Abs(z.scale/c.sd-1) > 1e-3 {
			t.Errorf("%s has the scale %g, not %g", c.law.Name(), z.scale, c.sd)
		}
		for w := 0.01; w < 1000; w *= 1.7 {
			if got := z.characteristic(w) * cmplx.Rect(1, w*z.centre); !(cmplx.Abs(got-c.want(w)) < 1e-8) {
				t.Errorf("%s at %g: got %v, want %v", c.law.Name(), w, got, c.want(w))
			}
		}
	}
}

type impostor struct{ sim.Truth }

func (impostor) Name() string { return "mine" }

func TestLawsThatShareANameAreNotConfused(t *testing.T) {
	for _, sd := range []float64{1, 2, 1} {
		if z := must(noiseOf(noisy(t, impostor{truths.Normal(0, sd)}, 0)))(t); math.Abs(z.scale-sd) > 1e-6 {
			t.Errorf("the scale is %g, not %g", z.scale, sd)
		}
	}
}

// Mirroring or shifting a skewed noise by mistake would leave a large error.
func TestSkewedAndBoundedNoiseIsRemoved(t *testing.T) {
	truth := truths.MarronWand(6)
	for _, noise := range []sim.Truth{truths.Exponential(1.5), truths.Uniform(3, 4.2), truths.Mixture(truths.Part{Weight: 0.8, Truth: truths.Normal(0, 0.2)}, truths.Part{Weight: 0.2, Truth: truths.Normal(2, 0.2)})} {
		s := draw(t, truth, noise, 100_000, 1)
		for _, e := range []sim.Estimator{NEMS{H: fixed(0.08)}, EMS{H: fixed(0.08)}, Good{H: fixed(0.1)}, EM{Steps: fixed(8)}, Fourier{Kernel: Sinc}, Fourier{Kernel: Tikhonov}} {
			if l1 := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, s), s); !(l1 < 0.06) {
				t.Errorf("%s with the noise %s: the error is %.3f", e.Name(), noise.Name(), l1)
			}
		}
	}
}
