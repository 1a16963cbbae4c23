package scenarios

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func distances() []sim.Scenario {
	order := func(metric, than sim.Metric) sim.Order {
		return sim.Order{Metric: metric.Name(), ThanMetric: than.Name(), Source: chapter("(3.21)")}
	}
	often := exceeds(metrics.L1, 0.05)
	return slices.Concat([]sim.Scenario{{
		// These estimates have tails heavy enough to keep every divergence finite.
		Truths:     []sim.Truth{truths.Normal(0, 1), called("claw", truths.MarronWand(10))},
		Estimators: []sim.Estimator{named("laplace kernel", kernel.KDE{Kernel: kernel.Laplace})},
		Metrics:    []sim.Metric{metrics.L1, metrics.TV, metrics.Hellinger, metrics.KL, metrics.Pearson},
		Sizes:      []int{10, 100, 1000}, Replicates: 200,
		Claims: []sim.Claim{
			sim.Order{Metric: "l1", Factor: 0.25, Power: 2, ThanMetric: "hellinger", Source: chapter("(3.21)")},
			order(metrics.Hellinger, metrics.KL),
			order(metrics.KL, metrics.Pearson),
			sim.Order{Metric: "hellinger", ThanMetric: "l1", Source: chapter("after (3.21)")},
			sim.Order{Metric: "l1", Factor: 2, ThanMetric: "tv", ExpectFalse: true, Source: misprint("(3.14)")},
		},
	}, {
		Truths:     normal(),
		Estimators: []sim.Estimator{gaussian("gaussian", 1.059, -0.2)},
		Metrics:    []sim.Metric{metrics.L1, often},
		Sizes:      twoTo(7, 15), Replicates: 1000,
		Claims: []sim.Claim{
			sim.Value{Metric: "l1", Limit: true, Margin: 0.02, Source: chapter("(3.2a), (4.9)")},
			sim.Value{Metric: often.Name(), Limit: true, Margin: 0.02, Source: chapter("(3.2b)")},
		},
	}}, spikes())
}

// A spiked estimate is the uniform density on [-1, 2], plus a box.
type spiked struct{ at, radius, height float64 }

func (s spiked) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = 0
		if -1 <= v && v <= 2 {
			dst[i] = 1.0 / 3
		}
		if math.Abs(v-s.at) <= s.radius {
			dst[i] += s.height
		}
	}
}

func (s spiked) Shape() sim.Shape {
	return sim.Shape{Kind: sim.Steps, Lo: -1, Hi: 2, Breaks: []float64{s.at - s.radius, s.at + s.radius}, Width: s.radius}
}

// A spiker's error at size j is the random function Y_j: the height j^rise,
// within j^-narrow of a uniform point.
type spiker struct {
	name         string
	rise, narrow float64
}

func (s spiker) Name() string { return s.name }

func (s spiker) Fit(sample *sim.Sample) (sim.Estimate, error) {
	j := float64(sample.Len())
	return spiked{sample.Rand().Float64(), math.Pow(j, -s.narrow), math.Pow(j, s.rise)}, nil
}

// spikes shows errors that vanish in one norm and grow in another. Whether they
// vanish at a point almost surely turns on the sum of the chances of covering it.
func spikes() []sim.Scenario {
	first, second := spiker{"Y of (3.24)", 1, 2}, spiker{"Y of (3.24')", 0.5, 1}
	flat, covered := []sim.Truth{truths.Uniform(-1, 2)}, exceeds(metrics.Point{X: 0.5}, 0.5)
	example, exercise := chapter("(3.23)"), chapter("(3.26)")
	return []sim.Scenario{{
		Truths: flat, Estimators: []sim.Estimator{first, second},
		Metrics: []sim.Metric{metrics.L1, metrics.L2, metrics.Sup},
		Sizes:   twoTo(2, 12), Replicates: 1000,
		Claims: []sim.Claim{
			sim.Value{Estimator: first.name, Metric: "l1", Power: 1, Want: 2, Source: example},
			sim.Value{Estimator: first.name, Metric: "l2", Want: math.Sqrt2, Source: example},
			sim.Value{Estimator: first.name, Metric: "sup", Power: -1, Want: 1, Source: example},
			sim.Value{Estimator: second.name, Metric: "l1", Power: 0.5, Want: 2, Source: exercise},
		},
	}, {
		Truths: flat, Estimators: []sim.Estimator{first, second},
		Metrics: []sim.Metric{covered},
		Sizes:   []int{2, 3, 4}, Replicates: 200_000,
		Claims: []sim.Claim{
			sim.Value{Estimator: first.name, Power: 2, Want: 2, Source: example},
			sim.Value{Estimator: second.name, Power: 1, Want: 2, Source: exercise},
		},
	}}
}
