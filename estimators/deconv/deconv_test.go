package deconv

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// distance is the L1 distance on [-12, 12], by the midpoint rule.
func distance(a, b sim.Estimate) float64 {
	x := floats.Span(make([]float64, 12000), -11.999, 11.999)
	return floats.Distance(evaluate(a.Density, x...), evaluate(b.Density, x...), 1) * 0.002
}

// C4: NEMS and EMS tend to the kernel estimate, like the noise's variance.
func TestWithoutNoise(t *testing.T) {
	s := testenv.Draw(t, truths.Normal(0, 1), 100, 1)
	x, kde := must(s.Values(nil))(t), testenv.Fit(t, kernel.KDE{H: fixed(0.2)}, s)
	for _, e := range []sim.Estimator{NEMS{H: fixed(0.2)}, EMS{H: fixed(0.2)}} {
		apart := func(noise sim.Truth) float64 { return distance(testenv.Fit(t, e, noisy(t, noise, x...)), kde) }
		d1, d2, tiny := apart(truths.Normal(0, 0.05)), apart(truths.Normal(0, 0.025)), apart(truths.Laplace(0, 1e-9))
		if t.Logf("%s: %.4f, %.4f, %.1e", e.Name(), d1, d2, tiny); !(apart(nil) == 0 && tiny < 1e-4 && d1 < 0.02 && math.Abs(d1/d2-4) < 0.4) {
			t.Fail()
		}
	}
	direct := testenv.Fit(t, penalized.Good{H: fixed(0.4)}, s)
	got := testenv.At(testenv.Fit(t, Good{H: fixed(params(direct)["penalty"])}, s).(sim.LogDensitier).LogDensity, 30)
	if want := testenv.At(direct.(sim.LogDensitier).LogDensity, 30); math.Abs(got/want-1) > 1e-3 {
		t.Errorf("far out the log density is %g, not %g", got, want)
	}
	for _, c := range []struct {
		e    sim.Estimator
		want sim.Estimate
	}{
		{Good{H: fixed(params(direct)["penalty"])}, direct},
		{NEMS{H: fixed(0.2), Data: Smoothed}, testenv.Fit(t, kernel.KDE{H: fixed(0.2 * math.Sqrt2)}, s)},
		{Fourier{Kernel: Tikhonov, H: fixed(0.3), Output: Raw}, testenv.Fit(t, kernel.KDE{Kernel: kernel.Laplace, H: fixed(0.3)}, s)},
	} {
		if d := distance(testenv.Fit(t, c.e, s), c.want); !(d < 5e-4) {
			t.Errorf("%s is %g from its noise-free form", c.e.Name(), d)
		}
	}
}

// C6: the penalty of NEMS, R_h(f) = 1 - ∫exp(A_h * log f), tends to (μ₂/2)·h²·I(f),
// where μ₂ is the variance of A and I is Fisher's information.
func TestSmoothingPenaltyTendsToFishersInformation(t *testing.T) {
	const step, h = 0.002, 0.025
	x := floats.Span(make([]float64, 6001), -6, 6)
	logF := evaluate(truths.MarronWand(7).(sim.LogDensitier).LogDensity, x...)
	information := 0.0
	for i := 1; i < len(x)-1; i++ {
		information += math.Pow((logF[i+1]-logF[i-1])/(2*step), 2) * math.Exp(logF[i]) * step
	}
	for name, c := range map[string]struct {
		kernel func(u float64) float64
		want   float64
	}{
		"gaussian":     {nil, 0.5},
		"laplace":      {func(u float64) float64 { return math.Exp(-math.Abs(u)) }, 1},
		"epanechnikov": {func(u float64) float64 { return max(1-u*u, 0) }, 0.1},
	} {
		s := newSmoother(h/step, []segment{{size: len(x)}})
		if c.kernel != nil {
			s.taps = floats.Span(make([]float64, 501), -250*step/h, 250*step/h)
			for i, u := range s.taps {
				s.taps[i] = c.kernel(u)
			}
			floats.Scale(1/numeric.Sum(s.taps), s.taps)
		}
		smoothed, penalty := make([]float64, len(x)), 1.0
		s.apply(smoothed, logF)
		for _, v := range smoothed {
			penalty -= math.Exp(v) * step
		}
		got := penalty / (h * h * information)
		if t.Logf("%s: %.4f", name, got); math.Abs(got/c.want-1) > 0.01 {
			t.Errorf("%s: the ratio is %g, not %g", name, got, c.want)
		}
	}
}

// C1, C3, C7 and C8, against the figures of an independent program.
func TestPublishedFigures(t *testing.T) {
	truth := truths.Gamma(4, 2)
	score := must(metrics.L1.For(truth))(t)
	l1 := func(e sim.Estimator) func(*sim.Sample) float64 {
		return func(s *sim.Sample) float64 {
			return must(score(testenv.Fit(t, must(e.(sim.Oracle).Given(truth))(t), s), s))(t)
		}
	}
	fromNEMS := func(e sim.Estimator) func(*sim.Sample) float64 {
		return func(s *sim.Sample) float64 {
			return distance(testenv.Fit(t, e, s), testenv.Fit(t, NEMS{H: fixed(0.16)}, s))
		}
	}
	for _, c := range []struct {
		name     string
		noise    sim.Truth
		measure  func(*sim.Sample) float64
		want, se float64 // where only a range is given, its middle and an eighth of its width
	}{
		{"smoothed data from NEMS", normalNoise, fromNEMS(NEMS{H: fixed(0.16), Data: Smoothed}), 0.0168, 0.0003},
		{"EMS from NEMS", normalNoise, fromNEMS(EMS{H: fixed(0.16)}), 0.0275, 0.0039},
		{"Good from NEMS", normalNoise, fromNEMS(Good{H: fixed(0.16 * math.Sqrt2)}), 0.008, 0.00125},
		{"EM, 1 step", normalNoise, l1(EM{Steps: fixed(1)}), 0.210, 0.004},
		{"EM, 1 step", laplaceNoise, l1(EM{Steps: fixed(1)}), 0.192, 0.004},
		{"EM, best step", normalNoise, l1(EM{Steps: bandwidth.Oracle}), 0.142, 0.007},
		{"EM, best step", laplaceNoise, l1(EM{Steps: bandwidth.Oracle}), 0.144, 0.006},
		{"EM, 2000 steps", normalNoise, l1(EM{Steps: fixed(2000)}), 0.95, 0.05},
	}[:testenv.Pick(5, 8)] {
		var values []float64
		for replicate := range testenv.Pick(12, 40) {
			values = append(values, c.measure(draw(t, truth, c.noise, 500, replicate+1)))
		}
		mean, sd := stat.MeanStdDev(values, nil)
		z := (mean - c.want) / math.Hypot(c.se, sd/math.Sqrt(float64(len(values))))
		if t.Logf("%s, %s: %.4f, z = %+.1f", c.name, c.noise.Name(), mean, z); !(math.Abs(z) <= 4) {
			t.Fail()
		}
	}
}

// C9: the ball (6.13) and the penalty (6.14) give the same estimates.
func TestBallEqualsPenalty(t *testing.T) {
	for _, noise := range []sim.Truth{normalNoise, laplaceNoise, nil} {
		s := draw(t, truths.Gamma(4, 2), noise, 100, 1)
		for _, h := range []float64{0.1, 0.6} {
			penalty := testenv.Fit(t, Good{H: fixed(h)}, s)
			ball := testenv.Fit(t, Good{Roughness: new(params(penalty)["roughness"] / 10), Growth: 0.5}, s)
			if d := distance(ball, penalty); !(d < 1e-5 && math.Abs(params(ball)["h"]/h-1) < 1e-4) {
				t.Errorf("at h = %g the ball is %g away, with %v", h, d, params(ball))
			}
		}
	}
}

// With Laplace noise of scale b, the sinc kernel K becomes K - b²K″.
func TestRawSincEverywhere(t *testing.T) {
	const h, b = 0.4, 0.3
	s := draw(t, truths.Normal(0, 1), truths.Laplace(0, b), 20, 1)
	x, e := must(s.Values(nil))(t), testenv.Fit(t, Fourier{Kernel: Sinc, H: fixed(h), Output: Raw}, s)
	exact := func(y float64) (f float64) {
		for _, v := range x {
			u := (y - v) / h
			sin, cos := math.Sincos(u)
			f += (sin/u + b*b/(h*h)*(sin/u+2*cos/(u*u)-2*sin/(u*u*u))) / (math.Pi * h * 20)
		}
		return f
	}
	for y := -60.0; y < 60; y += 0.37 {
		if got := testenv.At(e.Density, y); !(math.Abs(got-exact(y)) < 5e-5) {
			t.Errorf("at %g: got %g, want %g", y, got, exact(y))
		}
	}
	ise := 0.0
	for y := -3000.0; y < 3000; y += 0.2 {
		ise += math.Pow(exact(y)-distuv.UnitNormal.Prob(y), 2) * 0.2
	}
	if got := testenv.Measure(t, metrics.ISE, truths.Normal(0, 1), e, s); math.Abs(got/ise-1) > 0.003 {
		t.Errorf("ISE is %g, not %g", got, ise)
	}
	// The sum's partial sums ripple, so it starts with a long taper.
	ks, cdf := 0.0, 0.0
	for y := -1000.0; y < 6; y += 0.02 {
		cdf += exact(y+0.01) * 0.02 * min((y+1000)/500, 1)
		ks = max(ks, math.Abs(cdf-distuv.UnitNormal.CDF(y+0.02)))
	}
	if got := testenv.Measure(t, metrics.KS, truths.Normal(0, 1), e, s); math.Abs(got/ks-1) > 0.003 {
		t.Errorf("KS is %g, not %g", got, ks)
	}
	if got := testenv.Measure(t, metrics.L1, truths.Normal(0, 1), e, s); !math.IsInf(got, 1) {
		t.Errorf("L1 is %g, not infinite", got)
	}
}

// The grids must not move an error by more than the metrics' own 0.3%.
func TestFinerGridsAgree(t *testing.T) {
	defer func() { refinement = 1 }()
	truth, worst := truths.Exponential(1), 0.0
	for k, noise := range []sim.Truth{normalNoise, laplaceNoise, truths.Uniform(0, 1), truths.Normal(0, 0.03)}[:testenv.Pick(3, 4)] {
		for _, n := range testenv.Pick([]int{200}, []int{10, 200, 100_000}) {
			s := draw(t, truth, noise, n, 1)
			for _, from := range []*float64{nil, new(0.0)} {
				for _, e := range []sim.Estimator{
					NEMS{H: fixed(0.15), From: from}, EMS{H: fixed(0.3), From: from}, Good{H: fixed(0.2), From: from}, EM{Steps: fixed(4), From: from},
					Fourier{H: fixed(0.2), From: from}, Fourier{H: fixed(0.2), Output: Raw, From: from}, Fourier{Kernel: Sinc, H: fixed(0.3), From: from},
					Fourier{Kernel: Tikhonov, H: fixed(0.1), Output: Clipped, From: from},
				} {
					if _, ok := e.(EM); ok && k == 3 {
						continue // its finer grid is past the limit
					}
					var l1 [2]float64
					for i := range l1 {
						refinement = float64(1 + 2*i)
						l1[i] = testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, s), s)
					}
					if worst = max(worst, math.Abs(l1[0]/l1[1]-1)); !(math.Abs(l1[0]/l1[1]-1) < 0.003) {
						t.Errorf("%s, %s, n = %d: %v", e.Name(), noise.Name(), n, l1)
					}
				}
			}
		}
	}
	t.Logf("the largest change is %.2f%%", 100*worst)
}

func TestFarEndsChangeNothing(t *testing.T) {
	s := draw(t, truths.Normal(0, 1), normalNoise, 100, 1)
	want := testenv.Fit(t, Good{H: fixed(0.2)}, s)
	for _, end := range []float64{30, 1e300} {
		if d := distance(testenv.Fit(t, Good{H: fixed(0.2), From: new(-end), To: new(end)}, s), want); !(d < 1e-4) {
			t.Errorf("ends at ±%g move the estimate by %g", end, d)
		}
	}
}

func TestFarOutlierKeepsItsMass(t *testing.T) {
	x := must(draw(t, truths.Normal(0, 1), normalNoise, 99, 1).Values(nil))(t)
	s := noisy(t, normalNoise, append(x, 1e7)...)
	for _, estimator := range []sim.Estimator{NEMS{H: fixed(0.2)}, EMS{}, Good{}, EM{Steps: fixed(5)}, Fourier{Kernel: Tikhonov, Output: Raw}} {
		e := testenv.Fit(t, estimator, s)
		mass := numeric.Sum(evaluate(e.Density, floats.Span(make([]float64, 4001), 1e7-20, 1e7+20)...)) * 0.01
		least := 0.0099
		if _, ok := estimator.(Good); ok {
			least = 0.005 // the penalty takes up to half from a lone value
		}
		if !(mass > least && mass < 0.0101) || params(e)["h"] > 2 {
			t.Errorf("%s: the outlier has the mass %g, with %v", estimator.Name(), mass, params(e))
		}
	}
}

func TestNamedFailures(t *testing.T) {
	near, far := noisy(t, normalNoise, 0, 1, 2.5), noisy(t, normalNoise, 0, 1, 1e18)
	for _, c := range []struct {
		e    sim.Estimator
		s    *sim.Sample
		want string
	}{
		{Fourier{H: fixed(0.01)}, near, "would overflow"},
		{Fourier{H: fixed(0.1)}, noisy(t, truths.Uniform(0, 1), 0, 1), "must be above 0.16"},
		{Fourier{H: fixed(0.03)}, near, "too small"},
		{Fourier{Output: Constrained}, near, "needs kernel=tikhonov"},
		{Fourier{Kernel: "box"}, near, "unknown kernel"},
		{Fourier{H: fixed(1e-9), Kernel: Tikhonov}, noisy(t, nil, 0, 1e6), "too far out"},
		{NEMS{H: fixed(1e-7)}, near, "past its limit"},
		{NEMS{H: fixed(1e-4)}, draw(t, truths.Normal(0, 1), normalNoise, 1000, 1), "past its limit"},
		{NEMS{H: fixed(0)}, near, "must be positive"},
		{NEMS{H: fixed(1)}, far, "too far out"},
		{NEMS{H: bandwidth.SJ}, near, "without noise"},
		{NEMS{}, noisy(t, normalNoise, 1), "too small for cross-validation"},
		{NEMS{}, noisy(t, nil, 1, 1), "two different values"},
		{NEMS{H: fixed(1)}, noisy(t, truths.Poisson(1), 1), "discrete"},
		{NEMS{H: fixed(1)}, noisy(t, truths.Normal(0, 0), 1), "must be positive"},
		{EMS{H: fixed(1), From: new(9.0)}, near, "cannot have carried"},
		{EMS{From: new(1.0), To: new(1.0)}, near, "not below"},
		{Good{H: fixed(1), Roughness: new(1.0)}, near, "not both"},
		{Good{Roughness: new(1e20)}, near, "no h within reach"},
		{EM{Steps: fixed(2.5)}, near, "whole number"},
		{EM{Steps: bandwidth.Power{C: 1e9}}, near, "past the limit"},
		{EM{Start: "normal:mu=100"}, near, "no mass near"},
		{EM{Start: "nromal"}, near, "did you mean"},
		{EM{}, noisy(t, nil, 0, 1), "needs noise"},
		{EM{Steps: fixed(2)}, noisy(t, truths.Gamma(0.5, 1), 0, 1), "bounded density"},
	} {
		if _, err := c.e.Fit(c.s); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.e.Name(), err, c.want)
		}
	}
}

func everyDefault() []tuning.Chooser {
	return []tuning.Chooser{NEMS{}, EMS{}, Good{}, EM{}, Fourier{}, Fourier{Kernel: Sinc}, Fourier{Kernel: Tikhonov}}
}

func TestHeldOutStopsWhenNoiseSwampsTheTruth(t *testing.T) {
	s := noisy(t, normalNoise, 1, 1, 1, 1, 1, 1, 1, 1)
	lo, _, _ := NEMS{}.Range(s)
	h := params(testenv.Fit(t, NEMS{}, s))["h"]
	if flags := s.TakeFlags(); math.Abs(h/lo-1) > 0.01 || !slices.Equal(flags, []string{observed.FlagSwamped, bandwidth.FlagLow}) {
		t.Errorf("h is %g, not %g, with the flags %q", h, lo, flags)
	}
}

func TestRulesComeNearTheOracle(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Gamma(4, 2), truths.Normal(0, 1), truths.MarronWand(6), truths.Exponential(1)}[:testenv.Pick(1, 4)] {
		score := must(metrics.L1.For(truth))(t)
		for _, noise := range []sim.Truth{normalNoise, laplaceNoise}[:testenv.Pick(1, 2)] {
			line := ""
			for _, e := range everyDefault() {
				var totals [2]float64
				for i, e := range []sim.Estimator{e, must(tuning.Oracle{Of: e}.Given(truth))(t)} {
					for replicate := range testenv.Pick(4, 30) {
						s := draw(t, truth, noise, 500, replicate+1)
						totals[i] += must(score(testenv.Fit(t, e, s), s))(t)
					}
				}
				ratio := totals[0] / totals[1]
				if line += fmt.Sprintf(" %s %.2f", e.Name(), ratio); !(ratio > 0.999 && ratio < 2) {
					t.Errorf("%s, %s, %s: the error is %.3f times the oracle's", truth.Name(), noise.Name(), e.Name(), ratio)
				}
			}
			t.Logf("%s, %s:%s", truth.Name(), noise.Name(), line)
		}
	}
}

// Counts and values are two draws of the same law, so their errors must agree.
func TestCounts(t *testing.T) {
	truth := truths.MarronWand(6)
	score := must(metrics.L1.For(truth))(t)
	errorAt := func(e sim.Estimator, n, replicate int, counts bool) float64 {
		s := must(sim.Model{Truth: truth, Noise: laplaceNoise, Counts: counts}.Draw(1, n, replicate))(t)
		return must(score(testenv.Fit(t, e, s), s))(t)
	}
	for _, e := range []sim.Estimator{NEMS{H: fixed(0.1)}, Good{H: fixed(0.1)}, EM{Steps: fixed(4)}, Fourier{}} {
		var l1 [2][]float64
		for replicate := range testenv.Pick(12, 400) {
			l1[0], l1[1] = append(l1[0], errorAt(e, 20_000, replicate+1, false)), append(l1[1], errorAt(e, 20_000, replicate+1, true))
		}
		a, varA := stat.MeanVariance(l1[0], nil)
		b, varB := stat.MeanVariance(l1[1], nil)
		if z := (a - b) / math.Sqrt((varA+varB)/float64(len(l1[0]))); !(math.Abs(z) < 4) {
			t.Errorf("%s: %g from values, and %g from counts", e.Name(), a, b)
		}
	}
	for _, e := range testenv.Pick([]tuning.Chooser{Good{}, Fourier{}, Fourier{Kernel: Sinc}}, everyDefault()) {
		large, small := errorAt(e, testenv.Pick(1<<22, 1<<32), 1, true), errorAt(e, 1<<10, 1, true)
		if t.Logf("%s: %g, from %g", e.Name(), large, small); !(large < small/4) {
			t.Fail()
		}
	}
}

func TestEveryTruthGivesAValueOrAnError(t *testing.T) {
	list := []sim.Truth{truths.Cauchy(0, 1)}
	for k := 1; k <= 28 && testenv.Long(); k++ {
		list = append(list, truths.BerlinetDevroye(k))
	}
	for _, truth := range list {
		score := must(metrics.L1.For(truth))(t)
		for _, n := range []int{1, 2, 10, 1000}[:testenv.Pick(3, 4)] {
			s := draw(t, truth, normalNoise, n, 1)
			for _, estimator := range everyDefault() {
				e, err := estimator.Fit(s)
				if errors.Is(err, errors.ErrUnsupported) {
					t.Error(err)
				} else if err != nil {
					t.Logf("%s, n = %d, %s: %v", truth.Name(), n, estimator.Name(), err)
				} else if l1, mass := must(score(e, s))(t), must(metrics.Mass(e, s, truth))(t); !(l1 > 0 && l1 < 2.001 && math.Abs(mass-1) < 1e-3) {
					t.Errorf("%s, n = %d, %s: the error is %g and the mass %g", truth.Name(), n, estimator.Name(), l1, mass)
				}
			}
		}
	}
}
