package metrics_test

import (
	"cmp"
	"errors"
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// onPanels returns e with no ability that lets a distance avoid the panels.
func onPanels(e sim.Estimate) sim.Estimate {
	if logs, ok := e.(sim.LogDensitier); ok {
		return struct {
			sim.Estimate
			sim.Shaper
			sim.LogDensitier
		}{e, e.(sim.Shaper), logs}
	}
	return struct {
		sim.Estimate
		sim.Shaper
	}{e, e.(sim.Shaper)}
}

// The sketch, the direct sums and the brackets serve estimates too intricate for
// the brute force, so they are checked against panels on the exact estimate and
// the exact truth. A score that is given no sample uses no sketch.
func TestShortcutsAgreeWithPanels(t *testing.T) {
	all := []sim.Truth{truths.StudentT(0.5), truths.BerlinetDevroye(8), truths.BerlinetDevroye(26)}
	if testenv.Long() {
		all = all[:1]
		for k := 1; k <= 28; k++ {
			if all = append(all, truths.BerlinetDevroye(k)); k <= 15 {
				all = append(all, truths.MarronWand(k))
			}
		}
	}
	w := &worst{errors: map[string]float64{}}
	for _, truth := range all {
		s := testenv.Draw(t, truth, testenv.Pick(500, 3000), 1)
		h, err := bandwidth.Silverman.Select(s)
		if err != nil {
			t.Fatal(err)
		}
		lo, hi := s.Range()
		narrow := bandwidth.Fixed(h / 40)
		for _, estimator := range []sim.Estimator{
			kernel.KDE{}, kernel.KDE{H: narrow}, kernel.KDE{From: &lo, H: narrow}, kernel.KDE{To: &hi}, kernel.KDE{From: &lo, To: &hi, Kernel: kernel.Laplace},
			kernel.KDE{Kernel: kernel.Uniform}, kernel.KDE{Kernel: kernel.Epanechnikov}, histogram.Histogram{H: narrow}, penalized.Good{},
			kernel.KDE{From: &lo, H: narrow, Boundary: kernel.Linear}, kernel.KDE{From: &lo, Kernel: kernel.Uniform, Boundary: kernel.Linear},
			shape.Unimodal{H: narrow},
		} {
			e, err := estimator.Fit(s)
			if err != nil {
				t.Logf("%s on %s: %v", estimator.Name(), truth.Name(), err)
				continue
			}
			for _, m := range []metrics.Distance{
				metrics.L1, metrics.ISE, metrics.Hellinger, metrics.Sup, metrics.KL, metrics.ReverseKL, metrics.ReversePearson, metrics.KS,
				metrics.L1.Over(s.Quantile(0.3), s.Quantile(0.99)), metrics.KS.Over(s.Quantile(0.98), math.Inf(1)),
			} {
				score, err := m.For(truth)
				if err != nil {
					t.Fatal(err)
				}
				got, errGot := score(e, s)
				want, errWant := score(onPanels(e), nil)
				if errors.Is(errGot, errors.ErrUnsupported) && errors.Is(errWant, errors.ErrUnsupported) {
					continue
				}
				if err := cmp.Or(errGot, errWant); err != nil {
					t.Errorf("%s of %s on %s: %v", m.Name(), estimator.Name(), truth.Name(), err)
				} else if got != want {
					off := math.Abs(got/want - 1)
					if w.note(m.Name()[:2], off); !(off <= 0.002) {
						t.Errorf("%s of %s on %s = %.6g, and on panels %.6g", m.Name(), estimator.Name(), truth.Name(), got, want)
					}
				}
			}
		}
	}
	t.Logf("the largest relative differences in %d distances: %v", w.count, w.errors)
}
