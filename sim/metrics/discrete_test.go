package metrics_test

import (
	"errors"
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestDiscreteClosedForms(t *testing.T) {
	poisson, geometric := truths.Poisson, truths.Geometric
	coin := truths.Binomial(2, 0.5)                                               // 1/4, 1/2, 1/4
	ecdf := testenv.Fit(t, parametric.ECDF{}, testenv.Sample(t, 0, 0, 0, 1, 2.5)) // 0.6, 0.2, and 0.2 off the integers
	for _, c := range []struct {
		metric   sim.Metric
		truth    sim.Truth
		estimate sim.Estimate
		want     float64
	}{
		{metrics.L1, coin, ecdf, 1.1},
		{metrics.L1.Over(1, 2), coin, ecdf, 0.55},
		{metrics.TV, coin, ecdf, 0.55},
		{metrics.ISE, coin, ecdf, 0.315},
		{metrics.L2, coin, ecdf, math.Sqrt(0.315)},
		{metrics.Sup, coin, ecdf, 0.35},
		{metrics.Sup.Over(0.5, 9), coin, ecdf, 0.3},
		{metrics.KS, coin, ecdf, 0.35},
		{metrics.KS.Over(0.5, 0.6), coin, ecdf, 0.35},
		{metrics.KS.Over(1, 1.5), coin, ecdf, 0.05},
		{metrics.KS.Over(1, 2), coin, ecdf, 0.2},
		{metrics.KL, coin, ecdf, inf},
		{metrics.ReverseKL, coin, ecdf, inf},
		{metrics.Point{X: 1}, coin, ecdf, -0.3},
		{metrics.Point{X: 0.5}, coin, ecdf, 0},
		{metrics.Param{Key: "lambda"}, poisson(3), poisson(2), -1},

		{metrics.L1, poisson(3), poisson(3), 0},
		{metrics.L1, poisson(3), poisson(5000), 2},
		{metrics.L1.Over(100, inf), geometric(0.5), geometric(0.6), math.Pow(0.5, 100) - math.Pow(0.4, 100)},
		{metrics.Hellinger, poisson(4), poisson(9), 2 - 2*math.Exp(-0.5)},
		{metrics.KL, poisson(3), poisson(2), 3*math.Log(1.5) - 1},
		{metrics.ReverseKL, poisson(1e6), poisson(1), 1e6 - 1 - math.Log(1e6)},
		{metrics.KL, poisson(3), truths.Binomial(1000, 0.003), inf}, // beyond 1000
		{metrics.KL, poisson(0), poisson(0), 0},
		// These are decided far beyond the atoms that either law lists.
		{metrics.Pearson, poisson(3), poisson(0.1), math.Expm1(2.9 * 2.9 / 0.1)},
		{metrics.ReversePearson, poisson(900), poisson(500), math.Expm1(400 * 400 / 900.0)},
		{metrics.Pearson, geometric(0.5), geometric(0.749), 0.25/0.749/(1-0.25/0.251) - 1},
		{metrics.Pearson, geometric(0.5), geometric(0.75), inf},
		{metrics.Pearson, geometric(0.999), poisson(0.001), inf},

		// A density against atoms: the gap is greatest on one side of an atom.
		{metrics.KS, coin, truths.Normal(1, 1), 0.25},
		{metrics.KS, coin, truths.Normal(0.8, 1), phi(0.2) - 0.25},
		{metrics.KS.Over(1, 1.5), coin, truths.Normal(0.8, 1), 0.75 - phi(0.2)},
		{metrics.KS, poisson(0), truths.Uniform(-3, 1), 0.75},
		{metrics.KS, coin, testenv.Fit(t, kernel.KDE{H: bandwidth.Fixed(0.01)}, testenv.Sample(t, 0, 1, 1e20, 1e20)), 0.5},
		{metrics.KS, truths.Normal(0.8, 1), coin, phi(0.2) - 0.25},
		{metrics.KS, truths.Exponential(1), poisson(0), 1},
	} {
		tolerance := 1e-9
		if shape := c.estimate.(sim.Shaper).Shape(); shape.Kind != sim.Atoms {
			tolerance = 1e-4
		}
		if got := testenv.Measure(t, c.metric, c.truth, c.estimate, nil); got != c.want && !(math.Abs(got/c.want-1) < tolerance) {
			t.Errorf("%s on %s: got %v, want %v", c.metric.Name(), c.truth.Name(), got, c.want)
		}
	}
}

func TestOnlyKSComparesADensityWithAtoms(t *testing.T) {
	atoms, density := truths.Poisson(3), truths.Normal(3, 2)
	for _, m := range []sim.Metric{metrics.L1, metrics.L2, metrics.Sup, metrics.Hellinger, metrics.KL, metrics.Pearson, metrics.Point{}} {
		for _, pair := range [][2]sim.Truth{{atoms, density}, {density, atoms}} {
			score, err := m.For(pair[0])
			if err != nil {
				t.Fatal(err)
			}
			if _, err := score(pair[1], nil); !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%s on %s: %v", m.Name(), pair[0].Name(), err)
			}
		}
	}
}
