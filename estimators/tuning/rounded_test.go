package tuning_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestCrossValidationDoesNotCollapseOnRoundedData(t *testing.T) {
	const step = 0.1
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 500, 1).Values(nil)
	for i := range x {
		x[i] = math.Round(x[i]/step) * step
	}
	for _, e := range []sim.Estimator{
		kernel.KDE{H: bandwidth.LSCV}, kernel.KDE{H: bandwidth.HeldOut}, histogram.Histogram{H: bandwidth.CV}, histogram.Histogram{H: bandwidth.HeldOut},
	} {
		s := testenv.Sample(t, x...)
		h := testenv.Fit(t, e, s).(sim.Parametric).Params()["h"]
		if flags := s.TakeFlags(); h < step || !slices.Contains(flags, observed.FlagRounded) || slices.Contains(flags, bandwidth.FlagLow) {
			t.Errorf("%s: h = %g, with the flags %q", e.Name(), h, flags)
		}
	}
}

func TestPlugInRulesDrawNoSpikesOnRoundedData(t *testing.T) {
	truth := truths.Normal(0, 1.2)
	for _, n := range []int{100, 10_000} {
		x, _ := testenv.Draw(t, truth, n, 1).Values(nil)
		for i := range x {
			x[i] = math.Round(x[i])
		}
		for _, rule := range []bandwidth.Rule{bandwidth.SJ, bandwidth.ISJ, bandwidth.Double} {
			s := testenv.Sample(t, x...)
			// Spikes have an error above 1.
			if l1 := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, kernel.KDE{H: rule}, s), s); l1 > 0.3 {
				t.Errorf("h=%s, n = %d: the error is %g", rule, n, l1)
			}
		}
	}
}

func TestHistogramsDoNotAliasWithTheRounding(t *testing.T) {
	truth := truths.Normal(0, 1)
	exact := testenv.Draw(t, truth, 20_000, 1)
	x, _ := exact.Sorted(nil) // as a file may be
	for i := range x {
		x[i] = math.Round(10*x[i]) / 10
	}
	for _, rule := range []bandwidth.Rule{nil, bandwidth.Scott, bandwidth.FD, bandwidth.CV} {
		e, s := histogram.Histogram{H: rule}, testenv.Sample(t, x...)
		want := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, exact), exact)
		if got := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, s), s); got > 1.5*want {
			t.Errorf("%s: rounding raises the error from %.3f to %.3f", e.Name(), want, got)
		}
	}
	// In a small sample chance hides the rounding, and the counts are the data's own.
	var few []float64
	for i := 50; i < len(x); i += 100 {
		few = append(few, x[i])
	}
	s := testenv.Sample(t, few...)
	if testenv.Fit(t, histogram.Histogram{}, s); s.TakeFlags() != nil {
		t.Error("the ties of a small sample were spread")
	}
}

func TestLeastSquaresAreFlaggedAtAPoleAlone(t *testing.T) {
	for name, want := range map[string]bool{"bd19": true, "bd26": false, "cauchy": false} {
		truth, _ := truths.Parse(name)
		s := testenv.Draw(t, truth, 1000, 1)
		if testenv.Fit(t, kernel.KDE{H: bandwidth.LSCV}, s); slices.Contains(s.TakeFlags(), observed.FlagIsolated) != want {
			t.Errorf("%s: the flag is not %t", name, want)
		}
	}
}
