package deconv

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// The values are from plain iteration in NumPy, without binning or truncation, on
// a grid from -20 to 20 and in floats that reach 1e-4900.
func TestTailsMeetAWideGrid(t *testing.T) {
	normal, laplace := truths.Normal(0, 0.4), truths.Laplace(0, 0.4/math.Sqrt2)
	at := []float64{-12, -4, 4, 10}
	for _, c := range []struct {
		noise sim.Truth
		e     sim.Estimator
		want  []float64
	}{
		{normal, EMS{H: fixed(0.25)}, []float64{-447.62, -35.61, -31.61, -34.80}},
		{normal, NEMS{H: fixed(0.25)}, []float64{-448.46, -36.16, -31.91, -34.80}},
		{normal, Good{H: fixed(0.25)}, []float64{-84.45, -22.75, -20.03, -22.05}},
		{normal, EM{Steps: fixed(5)}, []float64{-1895.84, -143.03, -126.40, -142.67}},
		{laplace, EMS{H: fixed(0.25)}, []float64{-236.50, -31.43, -28.22, -31.03}},
		{laplace, NEMS{H: fixed(0.25)}, []float64{-236.41, -31.70, -28.33, -30.61}},
		{laplace, Good{H: fixed(0.25)}, []float64{-82.83, -22.44, -19.82, -22.13}},
		{laplace, EM{Steps: fixed(5)}, []float64{-198.00, -53.77, -47.09, -53.70}},
	} {
		e := testenv.Fit(t, c.e, noisy(t, c.noise, -1, 0, 0.3, 1.1, 1.2, 7))
		if got := evaluate(e.(sim.LogDensitier).LogDensity, at...); !floats.EqualApprox(got, c.want, 0.003) {
			t.Errorf("%s, %s: got %.2f, want %v", c.e.Name(), c.noise.Name(), got, c.want)
		}
	}
}

func TestDivergencesFollowTheTails(t *testing.T) {
	normal, cauchy, laplace := truths.Normal(0, 1), truths.Cauchy(0, 1), truths.Laplace(0, 1)
	nems, good := NEMS{H: fixed(0.2)}, Good{H: fixed(0.3)}
	for _, c := range []struct {
		truth    sim.Truth
		e        sim.Estimator
		metric   sim.Metric
		infinite bool
	}{
		{laplace, nems, metrics.KL, false},
		{laplace, EM{Steps: fixed(3)}, metrics.KL, false},
		{cauchy, nems, metrics.KL, true},
		{truths.StudentT(1.5), nems, metrics.KL, true}, // a normal tail needs a variance
		{truths.StudentT(1.5), good, metrics.KL, false},
		{normal, nems, metrics.Pearson, true},
		{normal, good, metrics.Pearson, false},
		{normal, good, metrics.ReversePearson, true}, // an exponential tail over a normal one
		{normal, nems, metrics.ReversePearson, false},
	} {
		s := draw(t, c.truth, normalNoise, 100, 1)
		if v := testenv.Measure(t, c.metric, c.truth, testenv.Fit(t, c.e, s), s); !(v > 0) || math.IsInf(v, 1) != c.infinite {
			t.Errorf("%s of %s on %s is %g", c.metric.Name(), c.e.Name(), c.truth.Name(), v)
		}
	}
	// With other noise the tails are not known, and must not pass for zero.
	s := draw(t, laplace, truths.Uniform(-1, 1), 200, 1)
	if kl, err := must(metrics.KL.For(laplace))(t)(testenv.Fit(t, nems, s), s); err == nil || !strings.Contains(err.Error(), "underflows") {
		t.Errorf("KL is %g (%v)", kl, err)
	}
}

func TestCDFIntegratesTheDensity(t *testing.T) {
	const step = 0.002
	s := draw(t, truths.Exponential(1), laplaceNoise, 100, 1)
	x := floats.Span(make([]float64, 20_000), -20+step/2, 20-step/2)
	for _, from := range []*float64{nil, new(0.0)} {
		for _, estimator := range []sim.Estimator{
			NEMS{H: fixed(0.1), From: from}, EM{Steps: fixed(30), From: from}, Fourier{H: fixed(0.15), From: from},
			Fourier{H: fixed(0.15), Output: Raw, From: from}, Fourier{Kernel: Sinc, H: fixed(0.3), Output: Clipped, From: from},
		} {
			e := testenv.Fit(t, estimator, s)
			sums := floats.CumSum(make([]float64, len(x)), evaluate(e.Density, x...))
			for i := 0; i < len(x); i += 97 {
				if got := testenv.At(e.(sim.CDFer).CDF, x[i]+step/2); !(math.Abs(got-sums[i]*step) < 3e-5) {
					t.Fatalf("%s at %g: got %g, want %g", estimator.Name(), x[i], got, sums[i]*step)
				}
			}
		}
	}
}
