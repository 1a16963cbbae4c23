package tuning_test

import (
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// Mean L1 over the oracle's, from an independent implementation with 50 to 300
// replicates. Taking the fewest, its standard error is twice that measured here.
func TestEfficiencies(t *testing.T) {
	if !testenv.Long() {
		t.Skip("long")
	}
	const replicates = 200
	for _, c := range []struct {
		truth sim.Truth
		n     int
		want  [5]float64
	}{
		{normal, 1 << 7, [...]float64{1.11, 1.17, 1.36, 1.19, 1.34}},
		{normal, 1 << 17, [...]float64{1.02, 1.02, 1.05, 1.02, 1.16}},
		{truths.MarronWand(10), 1 << 7, [...]float64{1.33, 1.30, 1.08, 1.17, 1.28}},
		{truths.MarronWand(10), 1 << 17, [...]float64{6.99, 1.01, 1.01, 1.01, 1.06}},
		{truths.Uniform(0, 1), 1 << 7, [...]float64{1.18, 1.07, 1.15, 1.15, 1.10}},
		{truths.Uniform(0, 1), 1 << 17, [...]float64{2.20, 1.04, 1.15, 1.06, 1.04}},
	} {
		rules := []bandwidth.Rule{reference{}, bandwidth.SJ, narrowLSCV{}, bandwidth.ISJ, bandwidth.Double, bandwidth.Oracle}
		l1, _ := metrics.L1.For(c.truth)
		errs, means := make([][replicates]float64, len(rules)), make([]float64, len(rules))
		for r := range replicates {
			s := testenv.Draw(t, c.truth, c.n, r+1)
			for i, rule := range rules {
				errs[i][r], _ = l1(testenv.Fit(t, given(t, kernel.KDE{H: rule}, c.truth), s), s)
				means[i] += errs[i][r] / replicates
			}
		}
		for i, want := range c.want {
			ratio, squares := means[i]/means[5], 0.0
			for r := range replicates {
				squares += math.Pow(errs[i][r]-ratio*errs[5][r], 2)
			}
			se := math.Sqrt(squares) / replicates / means[5]
			t.Logf("%s, n = %d, %s: %.3f ± %.3f (%.2f)", c.truth.Name(), c.n, rules[i], ratio, se, want)
			if !(math.Abs(ratio-want) <= 3*math.Sqrt(5)*se+0.005) {
				t.Error("that is too far off")
			}
		}
	}
}

// narrowLSCV stops at the lower end of its range, as that implementation does.
// It matters for the uniform law at n = 2^17, whose best score lies below it.
type narrowLSCV struct{}

func (narrowLSCV) String() string { return "lscv" }

func (narrowLSCV) Select(s *sim.Sample) (float64, error) {
	lo, _, _ := bandwidth.KernelRange(s)
	h, err := bandwidth.LSCV.Select(s)
	return max(h, lo), err
}

// reference is the robust normal reference rule.
type reference struct{}

func (reference) String() string { return "reference" }

func (reference) Select(s *sim.Sample) (float64, error) {
	_, hi, err := bandwidth.KernelRange(s)
	return hi / 3, err
}
