package sieve

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

var (
	gaussians = Convolution{H: bandwidth.Fixed(0.3)}
	kinked    = Convolution{Kernel: kernel.Laplace, H: bandwidth.Fixed(0.3)}
)

func TestRulesChooseTheBestSize(t *testing.T) {
	truth := truths.MarronWand(6)
	for replicate := 1; replicate <= 3; replicate++ {
		s := testenv.Draw(t, truth, 400, replicate)
		x, _ := s.Values(nil)
		for key, with := range map[string]func(Size, *int) sim.Estimator{
			"knots": func(z Size, most *int) sim.Estimator { return Logspline{Knots: z, Max: most} },
			"dim":   func(z Size, most *int) sim.Estimator { return Root{Dim: z, Max: most} },
		} {
			scores, least := map[Size][]float64{}, map[string]int{"knots": 3, "dim": 1}[key]
			for k := float64(least); k <= 14; k++ {
				e := testenv.Fit(t, with(Size(k), nil), s)
				deviance := -2 * 400 * meanLog(e, x)
				scores[AIC] = append(scores[AIC], deviance+2*k)
				scores[BIC] = append(scores[BIC], deviance+math.Log(400)*k)
				scores[Oracle] = append(scores[Oracle], testenv.Measure(t, metrics.L1, truth, e, s))
			}
			for rule, score := range scores {
				e, err := with(rule, new(14)).(sim.Oracle).Given(truth)
				if err != nil {
					t.Fatal(err)
				}
				if got, want := param(testenv.Fit(t, e, s), key), least+floats.MinIdx(score); got != float64(want) {
					t.Errorf("%s has %s = %v, want %d", e.Name(), key, got, want)
				}
			}
		}
	}
}

func TestSearchesGoOnAndFlagTheirEnd(t *testing.T) {
	s := testenv.Draw(t, truths.MarronWand(10), 20000, 1)
	if knots := param(testenv.Fit(t, Logspline{}, s), "knots"); knots <= 18 {
		t.Errorf("the claw has only %v knots", knots)
	}
	s = testenv.Draw(t, truths.MarronWand(6), 1000, 1)
	if testenv.Fit(t, Root{Max: new(5)}, s); !slices.Contains(s.TakeFlags(), flagLargest) {
		t.Error("the end of the search is not flagged")
	}
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 60, 1).Values(nil)
	s = testenv.Sample(t, append(x, 1e4)...)
	if h := param(testenv.Fit(t, Convolution{}, s), "h"); h > 1.5 || !slices.Contains(s.TakeFlags(), flagLeastSquares) {
		t.Errorf("with an outlier h is %g, or the fallback is not flagged", h)
	}
}

func TestHeavyNoiseDoesNotSetTheFrame(t *testing.T) {
	truth := truths.Normal(5, 1)
	s, _ := sim.Model{Truth: truth, Noise: truths.Cauchy(0, 0.3)}.Draw(1, 2000, 1)
	if l1 := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, Root{Max: new(6)}, s), s); l1 > 0.2 {
		t.Errorf("the error is %g", l1)
	}
}

func TestOutliersDoNotSetTheFrame(t *testing.T) {
	normal, cauchy := truths.Normal(0, 1), truths.Cauchy(0, 1)
	x, _ := testenv.Draw(t, normal, 500, 1).Values(nil)
	for s, truth := range map[*sim.Sample]sim.Truth{
		testenv.Sample(t, append(x, 1e4)...): normal, testenv.Sample(t, append(x, 1e12)...): normal, testenv.Draw(t, cauchy, 1000, 1): cauchy,
	} {
		l1 := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, Root{}, s), s)
		if flags := s.TakeFlags(); l1 > 0.5 || !slices.Contains(flags, flagQuartiles) {
			t.Errorf("%s: the error is %g, and the flags are %q", truth.Name(), l1, flags)
		}
	}
}

func TestNarrowClustersGetAFinerBasis(t *testing.T) {
	truth := truths.BerlinetDevroye(21)
	s := testenv.Draw(t, truth, 200, 1)
	l1 := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, Root{Max: new(48)}, s), s)
	if flags := s.TakeFlags(); l1 > 0.5 || !slices.Contains(flags, flagNarrowed) {
		t.Errorf("the error is %g, and the flags are %q", l1, flags)
	}
	noisy, _ := sim.Model{Truth: truth, Noise: truths.Normal(3, 0.3)}.Draw(1, 200, 1)
	for _, s := range []*sim.Sample{s, noisy} {
		if testenv.Fit(t, Root{Dim: 4}, s); !slices.Contains(s.TakeFlags(), flagMissed) {
			t.Error("a fit that misses the clusters is not flagged")
		}
	}
}

// Cells so narrow that each value is alone have a high likelihood, and must pay for it.
func TestCriteriaCountEmptyCells(t *testing.T) {
	narrow := 0
	for replicate := 1; replicate <= 50; replicate++ {
		if param(testenv.Fit(t, Histogram{H: WidthAIC}, testenv.Draw(t, truths.Normal(0, 1), 10, replicate)), "h") < 0.25 {
			narrow++
		}
	}
	if narrow > 5 {
		t.Errorf("h is below 0.25 in %d samples of 50", narrow)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	x := []float64{0.1, 0.4, 0.5, 0.9, 1.3, 2, 2.2, 4}
	for _, c := range []struct {
		e     sim.Estimator
		x     []float64
		noise sim.Truth
		want  string
	}{
		{Logspline{Knots: 2}, x, nil, "knots must be from 3"},
		{Logspline{Knots: -7}, x, nil, "knots must be from 3"},
		{Logspline{Knots: 5, Max: new(9)}, x, nil, "knots is fixed"},
		{Logspline{Spline: Cubic, From: new(0.0)}, x, nil, "needs both"},
		{Logspline{At: Positions{1, 0, 2}}, x, nil, "must ascend"},
		{Logspline{At: Positions{1, 2, math.NaN()}}, x, nil, "must ascend"},
		{Logspline{From: new(0.2)}, x, nil, "outside the support"},
		{Logspline{Knots: Oracle}, x, nil, "given the truth"},
		{Logspline{Metric: "ise"}, x, nil, "only to knots=oracle"},
		{Logspline{}, []float64{5, 5, 5}, nil, "two different values"},
		{Logspline{}, append(slices.Repeat([]float64{3}, 60), 8), nil, "ties"},
		{Logspline{Knots: 30}, x, nil, "maximum was not reached"},
		{Root{}, []float64{5}, nil, "two different values"},
		{Root{Dim: 101}, x, nil, "dim must be from 1 to 100"},
		{Root{Scale: new(0.0)}, x, nil, "scale must be"},
		{Root{Center: new(0.0), Scale: new(1.0)}, append(x, 1e3), truths.Normal(0, 1), "1000 is too far out"},
		{Convolution{Kernel: kernel.Uniform}, x, nil, "unknown kernel"},
		{Convolution{H: bandwidth.SJ}, x, nil, "rule for kernel estimates"},
		{gaussians, append(x, 1e15), nil, "too far from zero"},
		{Histogram{M: new(3)}, x, nil, "outside the cells"},
		{Histogram{M: new(3)}, x, truths.Normal(0, 0.1), "the value 4"},
		{Histogram{M: new(3), H: WidthBIC}, x, nil, "m gives the cells"},
		{Histogram{H: bandwidth.Fixed(1e-7)}, x, truths.Normal(0, 1), "limit"},
	} {
		s, _ := sim.NewNoisySample(c.x, c.noise)
		if e, err := c.e.Fit(s); e != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.e.Name(), err, c.want)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	x, _ := testenv.Draw(t, truths.MarronWand(6), 200, 1).Values(nil)
	for _, e := range []sim.Estimator{Logspline{}, Root{}} {
		want := testenv.At(testenv.Fit(t, e, testenv.Sample(t, x...)).Density, 0.5)
		for _, unit := range []float64{1e-200, 1e200} {
			scaled := testenv.Fit(t, e, testenv.Sample(t, floats.ScaleTo(make([]float64, len(x)), unit, x)...))
			if got := unit * testenv.At(scaled.Density, 0.5*unit); !(math.Abs(got-want) < 1e-6) {
				t.Errorf("%s in units of %g: got %v, want %v", e.Name(), unit, got, want)
			}
		}
	}
}

func TestLogDensityInTheTails(t *testing.T) {
	one := testenv.Sample(t, 0)
	for _, c := range []struct {
		e       sim.Estimator
		x, want float64
	}{
		{Convolution{H: bandwidth.Fixed(1)}, 40, -800.9189385},
		{Root{Dim: 1, Scale: new(1.0)}, -40, -800.9189385},
		{Convolution{Kernel: kernel.Laplace, H: bandwidth.Fixed(1)}, 1000, -1000 - math.Ln2},
	} {
		if got := testenv.At(testenv.Fit(t, c.e, one).(sim.LogDensitier).LogDensity, c.x); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%s: got %v, want %v", c.e.Name(), got, c.want)
		}
	}
	s, x := testenv.Draw(t, truths.Gamma(2, 1), 300, 1), floats.Span(make([]float64, 500), -60, 70)
	for _, estimator := range []sim.Estimator{Logspline{}, Root{Dim: 20}, gaussians, kinked} {
		e, logs := testenv.Fit(t, estimator, s), make([]float64, len(x))
		e.(sim.LogDensitier).LogDensity(logs, x)
		for i, g := range density(e, x) {
			if math.IsNaN(logs[i]-logs[i]) || g > 1e-280 && math.Abs(math.Log(g)-logs[i]) > 1e-9 {
				t.Errorf("%s at %g: the density is %g, and its logarithm %g", estimator.Name(), x[i], g, logs[i])
			}
		}
	}
}

// A polynomial of odd degree has a root, at which ∫f²/g diverges and ∫f log(f/g) does not.
func TestDivergencesAtARoot(t *testing.T) {
	truth := truths.Normal(0, 1)
	s := testenv.Draw(t, truth, 100, 1)
	e := testenv.Fit(t, Root{Dim: 4}, s)
	if pearson, kl := testenv.Measure(t, metrics.Pearson, truth, e, s), testenv.Measure(t, metrics.KL, truth, e, s); !math.IsInf(pearson, 1) || !(kl < 0.2) {
		t.Errorf("Pearson's divergence is %g, and KL %g", pearson, kl)
	}
}

// The coarser forms of a fit have its error to within the metrics' accuracy.
func TestCondensedFitsAreClose(t *testing.T) {
	truth, n := truths.MarronWand(6), testenv.Pick(5000, 50000)
	s := testenv.Draw(t, truth, n, 1)
	sorted, _ := s.Sorted(nil)
	for _, c := range []Convolution{gaussians, kinked} {
		var l1 [3]float64
		for i, fine := range []fineness{{1e-10, 0, 1.0 / 128, 1.0 / 16, 0, 0, n}, forFits, forTrials} {
			e, err := c.fit(sorted, 0.3, fine, nil)
			if err != nil {
				t.Fatal(err)
			}
			l1[i] = testenv.Measure(t, metrics.L1, truth, e, s)
		}
		t.Log(c.Name(), l1)
		if math.Abs(l1[1]/l1[0]-1) > 0.003 || math.Abs(l1[2]/l1[0]-1) > 0.01 {
			t.Errorf("%s: the errors of the exact fit, the fit and a trial are %v", c.Name(), l1)
		}
	}
}

// Each fit has mass 1 and distances that a brute force confirms, or fails by name.
func TestOnEveryTruth(t *testing.T) {
	fits, failed, worst := 0, 0, 0.0
	for k := 1; k <= 43; k += testenv.Pick(7, 1) {
		truth := truths.MarronWand(max(k-28, 1))
		if k <= 28 {
			truth = truths.BerlinetDevroye(k)
		}
		for _, n := range []int{1, 2, 10, 1000} {
			for i, estimator := range []sim.Estimator{Logspline{}, Root{}, gaussians, kinked, Root{Max: new(6)}, Histogram{H: bandwidth.Fixed(0.7)}} {
				model := sim.Model{Truth: truth}
				if i >= 4 {
					model.Noise = testNoises[k%len(testNoises)]
				}
				s, _ := model.Draw(1, n, 1)
				e, err := estimator.Fit(s)
				if fits++; err != nil {
					if n > 2 || errors.Is(err, errNoConvergence) {
						t.Logf("%s on %s, n = %d: %v", estimator.Name(), truth.Name(), n, err)
						failed++
					}
					continue
				}
				middle := s.Quantile(0.4)
				mass, below, l1, hellinger := bruteForce(e, truth, middle)
				if cdf := testenv.At(e.(sim.CDFer).CDF, middle); !(math.Abs(cdf-below) < 1e-5) {
					t.Errorf("%s on %s, n = %d: the CDF is %v, want %v", estimator.Name(), truth.Name(), n, cdf, below)
				}
				off := max(math.Abs(testenv.Measure(t, metrics.L1, truth, e, s)/l1-1), math.Abs(testenv.Measure(t, metrics.Hellinger, truth, e, s)/hellinger-1))
				if worst = max(worst, off); !(math.Abs(mass-1) < 1e-5 && off < 0.003) {
					t.Errorf("%s on %s, n = %d: the mass is %v, and a distance is off by %.2g", estimator.Name(), truth.Name(), n, mass, off)
				}
			}
		}
	}
	t.Logf("%d fits, %d failures, and distances within %.2g", fits, failed, worst)
	if 50*failed > fits {
		t.Fail()
	}
}

// bruteForce integrates over many fixed panels. It uses only terms that g bounds,
// so the truth's poles and tails need no care. below is the mass up to middle.
func bruteForce(e sim.Estimate, truth sim.Truth, middle float64) (mass, below, l1, hellinger float64) {
	own, other := e.(sim.Shaper).Shape(), truth.Shape()
	edges := slices.Concat(own.Breaks, own.Marks, other.Marks, []float64{middle})
	for level := 0.0; level < 200; level++ {
		edges = append(edges, sim.Quantile(truth, (level+0.5)/200))
	}
	for _, x := range slices.Concat(other.Breaks, []float64{other.Lo, other.Hi, slices.Min(edges), slices.Max(edges)}) {
		for d := 1e-14; d < 1e14 && !math.IsInf(x, 0); d *= 4 {
			edges = append(edges, x-d, x, x+d)
		}
	}
	x, w := rule(edges, 24)
	f := density(truth, x)
	l1, hellinger = 2, 2
	for i, g := range density(e, x) {
		if mass += w[i] * g; x[i] < middle {
			below += w[i] * g
		}
		if !math.IsInf(f[i], 0) {
			l1 -= 2 * w[i] * min(f[i], g)
			hellinger -= 2 * w[i] * math.Sqrt(f[i]) * math.Sqrt(g)
		}
	}
	return mass, below, l1, hellinger
}
