package shape

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestClosedForms(t *testing.T) {
	peak := 1 / math.Sqrt(2*math.Pi)
	for _, c := range []struct {
		estimator    sim.Estimator
		x, at, wants []float64
	}{
		{Grenander{}, []float64{4, 1}, []float64{-1, 0, 1, 4, 4.1}, []float64{0, 0.5, 0.5, 1.0 / 6, 0}},
		{Convex{}, []float64{2, 2}, []float64{-1, 0, 2, 5}, []float64{0, 0.5, 0.25, 0}},
		{LogConcave{}, []float64{-1, 3}, []float64{-1.1, -1, 3, 3.1}, []float64{0, 0.25, 0.25, 0}},
		{Monotone{}.With(1), []float64{0}, []float64{-1, 0}, []float64{0, 2 * peak}},
		{Monotone{}.With(1), []float64{1e20}, []float64{0, 5e19, 2e20}, []float64{1e-20, 1e-20, 0}},
		{Unimodal{}.With(1), []float64{0, 1e9}, []float64{0, 5e8}, []float64{peak / 2, 0.5e-9}},
	} {
		e := testenv.Fit(t, c.estimator, testenv.Sample(t, c.x...))
		for i, want := range c.wants {
			if got := testenv.At(e.Density, c.at[i]); !(math.Abs(got-want) <= 2e-5*want) {
				t.Errorf("%s of %v at %g = %v, want %v", c.estimator.Name(), c.x, c.at[i], got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		estimator sim.Estimator
		x         []float64
		want      string
	}{
		{Grenander{}, []float64{-1, 2}, "the value -1"},
		{Grenander{}, []float64{0, 2}, "unbounded"},
		{Grenander{}, []float64{1e-320, 2}, "outside"},
		{Convex{}, []float64{0, 2}, "unbounded"},
		{Convex{}, []float64{1e-200, 1e200}, "times the least"},
		{LogConcave{}, []float64{5, 5}, "two different values"},
		{LogConcave{}, []float64{0, 1e-320}, "range"},
		{Monotone{}, []float64{-1, 2}, "the value -1"},
		{Monotone{H: bandwidth.Wand}, []float64{1, 2}, "histograms"},
		{Unimodal{}.With(-1), []float64{1, 2}, "positive"},
		{Unimodal{}.With(1), []float64{1e20}, "shift the data"},
	} {
		if _, err := c.estimator.Fit(testenv.Sample(t, c.x...)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %v: %v, want %q", c.estimator.Name(), c.x, err, c.want)
		}
	}
}

// bruteForce applies the two-point Gauss rule to cells laid out from the sample
// alone: parts of each gap, which shrink towards both its ends.
func bruteForce(truth sim.Truth, e sim.Estimate, sorted []float64) map[metrics.Distance]float64 {
	lo, hi := sorted[0], sorted[len(sorted)-1]
	edges := slices.Concat(sorted, truth.Shape().Breaks, []float64{0, 1, lo - 30*(hi-lo), hi + 30*(hi-lo)})
	slices.Sort(edges)
	var x, w []float64
	for i, b := range edges[1:] {
		half := (b - edges[i]) / 2
		for reach, ratio := half, 1.08; reach > 0; {
			next := reach / ratio
			if i > 3 && next < min(half/4, 0.004) || next < 1e-13*max(math.Abs(b), 1e-9) {
				next = 0
			}
			for _, node := range []float64{0.5 - 0.5/math.Sqrt(3), 0.5 + 0.5/math.Sqrt(3)} {
				d := next + node*(reach-next)
				x, w = append(x, edges[i]+d, b-d), append(w, (reach-next)/2, (reach-next)/2)
			}
			reach = next
		}
	}
	f, g := make([]float64, len(x)), make([]float64, len(x))
	truth.Density(f, x)
	e.Density(g, x)
	// These forms hold for densities of mass 1, and no pole or tail of f disturbs them.
	sums := map[metrics.Distance]float64{metrics.Hellinger: 2}
	var excess, overlap float64
	for i := range x {
		excess, overlap = excess+w[i]*max(g[i]-f[i], 0), overlap+w[i]*math.Sqrt(f[i]*g[i])
	}
	sums[metrics.L1], sums[metrics.Hellinger] = 2*excess, 2-2*overlap
	return sums
}

func TestDistancesAgreeWithBruteForce(t *testing.T) {
	all := []sim.Estimator{LogConcave{}, Unimodal{}, Grenander{}, Convex{}, Monotone{}}
	for _, truth := range []sim.Truth{
		truths.Exponential(1), truths.Uniform(0, 1), truths.Gamma(0.5, 1), truths.Truncate(truths.StudentT(0.5), 0, math.Inf(1)),
		truths.MarronWand(10), truths.Cauchy(0, 1),
	} {
		estimators := all
		if truth.Shape().Lo < 0 {
			estimators = all[:2]
		}
		for _, n := range testenv.Pick([]int{300}, []int{300, 3000}) {
			s := testenv.Draw(t, truth, n, 1)
			sorted, _ := s.Sorted(nil)
			for _, estimator := range estimators {
				e := testenv.Fit(t, estimator, s)
				for m, want := range bruteForce(truth, e, sorted) {
					if got := testenv.Measure(t, m, truth, e, s); !(math.Abs(got/want-1) <= 0.003) {
						t.Errorf("%s of %s on %s, n = %d: %.6g, brute force gives %.6g", m.Name(), estimator.Name(), truth.Name(), n, got, want)
					}
				}
			}
		}
	}
}

// unbinned hides an estimate's stand-in.
type unbinned struct {
	sim.Estimate
	sim.Shaper
}

func TestStandInsServe(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Exponential(1), truths.Uniform(0, 1), truths.Gamma(3, 1), truths.Truncate(truths.Cauchy(0, 1), 0, math.Inf(1))} {
		for replicate := 1; replicate <= testenv.Pick(4, 200); replicate++ {
			s := testenv.Draw(t, truth, 10<<(replicate%4*3), replicate)
			for _, estimator := range []sim.Estimator{Monotone{}, Unimodal{}} {
				e := testenv.Fit(t, estimator, s)
				for _, m := range []metrics.Distance{metrics.L1, metrics.ISE, metrics.Hellinger, metrics.Sup, metrics.KS} {
					got, want := testenv.Measure(t, m, truth, e, s), testenv.Measure(t, m, truth, unbinned{e, e.(sim.Shaper)}, s)
					if !(math.Abs(got/want-1) <= 0.003) {
						t.Errorf("%s of %s on %s, n = %d: %.6g binned, %.6g exact", m.Name(), estimator.Name(), truth.Name(), s.Len(), got, want)
					}
				}
			}
		}
	}
}
