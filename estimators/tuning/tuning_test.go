package tuning_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

var normal = truths.Normal(0, 1)

func given(t testing.TB, e sim.Estimator, truth sim.Truth) sim.Estimator {
	t.Helper()
	oracle, ok := e.(sim.Oracle)
	if !ok {
		return e
	}
	told, err := oracle.Given(truth)
	if err != nil {
		t.Fatalf("%s on %s: %v", e.Name(), truth.Name(), err)
	}
	return told
}

func hOf(e sim.Estimate) float64 { return e.(sim.Parametric).Params()["h"] }

func phi(d, h float64) float64 { return math.Exp(-d*d/(2*h*h)) / (h * math.Sqrt(2*math.Pi)) }

// plain is the Gaussian kernel estimator as a user would write it.
var plain = tuning.Func("plain", func(x []float64, h float64) (func(float64) float64, error) {
	return func(at float64) (sum float64) {
		for _, v := range x {
			sum += phi(at-v, h)
		}
		return sum / float64(len(x))
	}, nil
})

// least returns the least of f over 41 values of h in equal ratios.
func least(lo, hi float64, f func(h float64) float64) float64 {
	best := math.Inf(1)
	for k := range 41 {
		best = min(best, f(lo*math.Pow(hi/lo, float64(k)/40)))
	}
	return best
}

// The L1 error here is a plain sum over a fine grid of unbinned estimates.
func TestOracleMinimisesTheDirectIntegral(t *testing.T) {
	for _, truth := range []sim.Truth{normal, truths.MarronWand(10), truths.Uniform(0, 1)} {
		s := testenv.Draw(t, truth, 50, 1)
		l1 := func(h float64) (sum float64) {
			g := testenv.Fit(t, plain.With(h), s)
			for x := -6 + 0.005; x < 6; x += 0.01 {
				sum += 0.01 * math.Abs(testenv.At(g.Density, x)-testenv.At(truth.Density, x))
			}
			return sum
		}
		lo, hi, _ := plain.Range(s)
		best := least(lo, hi, l1)
		for _, e := range []sim.Estimator{kernel.KDE{H: bandwidth.Oracle}, tuning.Oracle{Of: plain}} {
			if got := l1(hOf(testenv.Fit(t, given(t, e, truth), s))); got > 1.001*best {
				t.Errorf("%s on %s: L1 is %v, and %v is possible", e.Name(), truth.Name(), got, best)
			}
		}
	}
}

// Large samples take the shared binning, and hard truths a widened search.
func TestOracleIsNotBeatenByAFixedH(t *testing.T) {
	for _, c := range []struct {
		e      tuning.Tunable
		truth  sim.Truth
		metric sim.Metric
		slack  float64
	}{
		{kernel.KDE{H: bandwidth.Oracle}, truths.MarronWand(14), metrics.L1, 1.002},
		{kernel.KDE{H: bandwidth.Oracle}, truths.BerlinetDevroye(8), metrics.L1, 1.002},
		{kernel.KDE{H: bandwidth.Oracle}, truths.BerlinetDevroye(26), metrics.L1, 1.002},
		{kernel.KDE{H: bandwidth.Oracle}, truths.Cauchy(0, 1), metrics.L1, 1.002},
		{kernel.KDE{H: bandwidth.Oracle, Metric: "ise"}, truths.MarronWand(4), metrics.ISE, 1.002},
		{kernel.KDE{H: bandwidth.Oracle, Kernel: kernel.Epanechnikov}, normal, metrics.L1, 1.002},
		{kernel.KDE{H: bandwidth.Oracle, From: new(0.0), Boundary: kernel.Linear}, truths.Exponential(1), metrics.L1, 1.002},
		// A histogram's error is ragged in h, so no finite search finds its least.
		{histogram.Histogram{H: bandwidth.Oracle}, normal, metrics.L1, 1.1},
		{histogram.Histogram{H: bandwidth.Oracle, Origin: histogram.Origin{Range: true}}, normal, metrics.L1, 1.1},
	} {
		s := testenv.Draw(t, c.truth, 5000, 1)
		e := testenv.Fit(t, given(t, c.e, c.truth), s)
		if flags := s.TakeFlags(); flags != nil {
			t.Errorf("%s on %s: flags %q", c.e.Name(), c.truth.Name(), flags)
		}
		score, _ := c.metric.For(c.truth)
		best := least(hOf(e)/4, hOf(e)*4, func(h float64) float64 {
			value, _ := score(testenv.Fit(t, c.e.With(h), s), s)
			return value
		})
		if got := testenv.Measure(t, c.metric, c.truth, e, s); got > c.slack*best {
			t.Errorf("%s on %s: %v, and %v is possible", c.e.Name(), c.truth.Name(), got, best)
		}
	}
}

// heldOutScore is the five-fold score of the Gaussian kernel, from pair sums.
func heldOutScore(x []float64, h float64, score tuning.Score) (total float64) {
	n := len(x)
	for k := range 5 {
		test, train := x[k*n/5:(k+1)*n/5], slices.Concat(x[:k*n/5], x[(k+1)*n/5:])
		mean := func(at, h float64) (sum float64) {
			for _, v := range train {
				sum += phi(at-v, h)
			}
			return sum / float64(len(train))
		}
		for _, v := range test {
			if score == tuning.Likelihood {
				total -= math.Log(mean(v, h))
			} else {
				total -= 2 * mean(v, h)
			}
		}
		for _, v := range train {
			if score != tuning.Likelihood {
				total += mean(v, math.Sqrt2*h) * float64(len(test)) / float64(len(train))
			}
		}
	}
	return total / float64(n)
}

func TestHeldOutMinimisesItsScore(t *testing.T) {
	for _, truth := range []sim.Truth{truths.MarronWand(6), truths.StudentT(2)} {
		s := testenv.Draw(t, truth, 63, 1)
		x, _ := tuning.Shuffled(s)
		lo, hi, _ := plain.Range(s)
		for _, score := range []tuning.Score{tuning.LeastSquares, tuning.Likelihood} {
			best := least(lo, hi, func(h float64) float64 { return heldOutScore(x, h, score) })
			for _, of := range []tuning.Tunable{plain, kernel.KDE{}} {
				e := tuning.HeldOut{Of: of, Score: score}
				if got := heldOutScore(x, hOf(testenv.Fit(t, e, s)), score); got > best+1e-5*math.Abs(best) {
					t.Errorf("%s on %s: the score is %v, and %v is possible", e.Name(), truth.Name(), got, best)
				}
			}
		}
	}
}

// declared is the Gaussian kernel estimator, which says so or not.
type declared struct {
	kernel.KDE
	gaussian bool
}

func (d declared) Choice() tuning.Choice { return tuning.Choice{GaussianKDE: d.gaussian} }

func TestPairSumsChooseAsFitsDo(t *testing.T) {
	for _, truth := range []sim.Truth{truths.MarronWand(10), truths.Cauchy(0, 1), truths.Gamma(0.5, 1)} {
		s := testenv.Draw(t, truth, 1003, 1)
		got, errPairs := tuning.HeldOut{Of: declared{gaussian: true}}.Select(s)
		want, errFits := tuning.HeldOut{Of: declared{}}.Select(s)
		if !(math.Abs(got/want-1) < 0.01) || got == want {
			t.Errorf("%s: h = %v (%v), and by fits %v (%v)", truth.Name(), got, errPairs, want, errFits)
		}
	}
}

// A user's file may list one group after another.
func TestHeldOutOnGroupedValues(t *testing.T) {
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 500, 1).Values(nil)
	for i := range x {
		x[i] += float64(i / 100 * 5)
	}
	if h := hOf(testenv.Fit(t, tuning.HeldOut{Of: kernel.KDE{}}, testenv.Sample(t, x...))); h > 1 {
		t.Errorf("h = %v blurs groups of deviation 1 that lie 5 apart", h)
	}
}

// shaped hides an estimator's sweep, and its estimates' stand-ins and kind, so
// that they are scored value by value.
type shaped struct{ tuning.Tunable }

func (s shaped) With(h float64) sim.Estimator { return shaped{s.Tunable.With(h).(tuning.Tunable)} }

func (s shaped) Fit(sample *sim.Sample) (sim.Estimate, error) {
	e, err := s.Tunable.Fit(sample)
	return smooth{e}, err
}

type smooth struct{ sim.Estimate }

func (s smooth) Shape() sim.Shape {
	shape := s.Estimate.(sim.Shaper).Shape()
	shape.Kind = sim.Smooth
	return shape
}

func TestHeldOutShortCutsChangeNothing(t *testing.T) {
	s := testenv.Draw(t, truths.MarronWand(6), testenv.Pick(21_000, 200_000), 1)
	hist := histogram.Histogram{}
	for _, pair := range [][2]tuning.Tunable{
		{kernel.KDE{}, shaped{kernel.KDE{}}},
		{tuning.Within(hist, 0.05, 0.5), tuning.Within(shaped{hist}, 0.05, 0.5)},
	} {
		quick, slow := hOf(testenv.Fit(t, tuning.HeldOut{Of: pair[0]}, s)), hOf(testenv.Fit(t, tuning.HeldOut{Of: pair[1]}, s))
		if math.Abs(quick/slow-1) > 0.01 {
			t.Errorf("%s: h = %v, and value by value %v", pair[0].Name(), quick, slow)
		}
	}
}

// stub is a Tunable whose fit is the function itself.
type stub struct {
	fit func(s *sim.Sample, h float64) (sim.Estimate, error)
	h   float64
}

func (stub) Name() string                                  { return "stub" }
func (stub) Range(*sim.Sample) (lo, hi float64, err error) { return 0.25, 4, nil }
func (e stub) With(h float64) sim.Estimator                { return stub{e.fit, h} }
func (e stub) Fit(s *sim.Sample) (sim.Estimate, error)     { return e.fit(s, e.h) }

func TestOnlyTheChosenFitIsFlagged(t *testing.T) {
	wide := stub{fit: func(s *sim.Sample, h float64) (sim.Estimate, error) {
		s.Flag(fmt.Sprintf("h is about %.0f", h))
		return truths.Normal(0, h), nil
	}}
	for sd, want := range map[float64][]string{
		1:   {"earlier", "h is about 1"},
		9:   {"earlier", bandwidth.FlagHigh, "h is about 4"},
		0.1: {"earlier", bandwidth.FlagLow, "h is about 0"},
	} {
		s := testenv.Sample(t, 0, 1)
		s.Flag("earlier")
		h := hOf(testenv.Fit(t, given(t, tuning.Oracle{Of: wide}, truths.Normal(0, sd)), s))
		if got := s.TakeFlags(); !slices.Equal(got, want) || math.Abs(h/min(max(sd, 0.25), 4)-1) > 0.005 {
			t.Errorf("sd = %g: h = %v with the flags %q, want %q", sd, h, got, want)
		}
	}
}

func TestTheChosenEstimateKeepsItsAbilities(t *testing.T) {
	s := testenv.Draw(t, normal, 20, 1)
	kde := testenv.Fit(t, kernel.KDE{}, s)
	logs, shaper := kde.(sim.LogDensitier), kde.(sim.Shaper)
	type (
		E = sim.Estimate
		S = sim.Shaper
		L = sim.LogDensitier
		C = sim.CDFer
		A = sim.Approximator
	)
	abilities := func(e sim.Estimate) (has [4]bool) {
		_, has[0] = e.(S)
		_, has[1] = e.(L)
		_, has[2] = e.(C)
		if a, ok := e.(A); ok {
			_, has[3] = a.Approximation(false).(sim.Gridded)
		}
		return has
	}
	for _, e := range []sim.Estimate{
		struct{ E }{kde},
		struct {
			E
			S
			A
		}{kde, shaper, kde.(A)},
		struct {
			E
			L
		}{kde, logs},
		struct {
			E
			C
		}{kde, normal},
		struct {
			E
			S
			L
		}{kde, shaper, logs},
		struct {
			E
			S
			C
		}{kde, shaper, normal},
		struct {
			E
			L
			C
		}{kde, logs, normal},
		struct {
			E
			S
			L
			C
		}{kde, shaper, logs, normal},
	} {
		same := stub{fit: func(*sim.Sample, float64) (sim.Estimate, error) { return e, nil }}
		got := testenv.Fit(t, tuning.HeldOut{Of: same, Score: tuning.Likelihood}, s)
		if abilities(got) != abilities(e) || hOf(got) != 4 {
			t.Errorf("abilities %v became %v, with h = %v", abilities(e), abilities(got), hOf(got))
		}
	}
}

func TestSearchesConform(t *testing.T) {
	of := tuning.Within(shaped{kernel.KDE{}}, 0.3, 1)
	for _, e := range []sim.Estimator{tuning.Oracle{Of: of}, tuning.HeldOut{Of: of, Folds: 2}} {
		if err := conformance.Check(e, conformance.Claims{Shift: true}); err != nil {
			t.Error(err)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := testenv.Draw(t, normal, 20, 1)
	for _, e := range []sim.Estimator{
		plain, tuning.Oracle{Of: plain}, kernel.KDE{H: bandwidth.Oracle}, kernel.KDE{H: bandwidth.AMISE},
		histogram.Histogram{H: bandwidth.Oracle}, histogram.Histogram{H: bandwidth.AMISE},
	} {
		if _, err := e.Fit(s); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s without a truth: %v", e.Name(), err)
		}
	}
	broken := stub{fit: func(*sim.Sample, float64) (sim.Estimate, error) { return nil, errors.New("broken") }}
	for want, e := range map[string]sim.Estimator{
		"at least 2 folds":     tuning.HeldOut{Of: plain, Folds: 1},
		"unknown score":        tuning.HeldOut{Of: plain, Score: "ml"},
		"no estimator":         tuning.HeldOut{},
		"function is nil":      tuning.HeldOut{Of: tuning.Func("nil", nil)},
		"2 to 1, is empty":     tuning.HeldOut{Of: tuning.Within(plain, 2, 1)},
		"must be positive":     tuning.HeldOut{Of: tuning.Within(plain, 0, 1)},
		"at h = ":              tuning.HeldOut{Of: broken},
		"only to h=oracle":     kernel.KDE{Metric: "ise"},
		"unknown metric":       kernel.KDE{H: bandwidth.Oracle, Metric: "mise"},
		"over a window":        kernel.KDE{H: bandwidth.Oracle, Metric: "l1:from=0"},
		"infinite for every h": given(t, histogram.Histogram{H: bandwidth.Oracle, Metric: "kl"}, normal),
	} {
		if _, err := e.Fit(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", e.Name(), err, want)
		}
	}
}

func TestNames(t *testing.T) {
	parsed, err := spec.Decode[kernel.KDE]([]spec.Arg{{Key: "h", Value: "oracle"}, {Key: "metric", Value: "point:x=1/2"}})
	if err != nil {
		t.Fatal(err)
	}
	for want, e := range map[string]sim.Estimator{
		"kde:h=oracle,metric=point:x=0.5": given(t, parsed, normal),
		"histogram:h=amise":               given(t, histogram.Histogram{H: bandwidth.AMISE}, normal),
		"oracle(plain):metric=ise":        tuning.Oracle{Of: plain, Metric: metrics.ISE},
		"heldout(plain[1..2]):folds=3":    tuning.HeldOut{Of: tuning.Within(plain, 1, 2), Folds: 3},
		"heldout(plain):score=likelihood": tuning.HeldOut{Of: plain, Folds: 5, Score: tuning.Likelihood},
	} {
		if e.Name() != want {
			t.Errorf("%s, want %s", e.Name(), want)
		}
	}
}
