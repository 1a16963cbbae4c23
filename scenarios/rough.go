package scenarios

import (
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func rough() []sim.Scenario {
	uniform, exponential, laplace := truths.Uniform(0, 1), truths.Exponential(1), truths.Laplace(0, 1)
	fails := about("(4.6), which fails")
	kinked := one(laplace, gaussian("h = n^-1/4", 1, -0.25), twoTo(10, 20), 150, sim.Rate{Exponent: -3.0 / 8, Source: fails})
	kinked.Metrics = []sim.Metric{metrics.L2}
	return []sim.Scenario{{
		Truths:     []sim.Truth{uniform},
		Estimators: []sim.Estimator{gaussian("h = 0.3 n^-1/5", 0.3, -0.2), gaussian("h = 0.4 n^-1/3", 0.4, -1.0/3), named("sj", kernel.KDE{})},
		Sizes:      twoTo(11, 21), Replicates: 60,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "h = 0.3 n^-1/5", Exponent: -1.0 / 5, Source: fails},
			sim.Rate{Estimator: "h = 0.3 n^-1/5", Exponent: -2.0 / 5, ExpectFalse: true, Source: "a control: (4.10) without (4.6)"},
			sim.Rate{Estimator: "h = 0.4 n^-1/3", Exponent: -1.0 / 3, Source: fails},
			sim.Rate{Estimator: "sj", Exponent: -1.0 / 3, Source: fails},
		},
	}, {
		Truths:     []sim.Truth{uniform},
		Estimators: []sim.Estimator{gaussian("h = 0.6 n^-1/2", 0.6, -0.5)},
		Metrics:    []sim.Metric{metrics.L2, metrics.Sup},
		Sizes:      twoTo(14, 23), Replicates: 40, Counts: true,
		Claims: []sim.Claim{
			sim.Rate{Metric: "l2", Exponent: -1.0 / 4, Source: fails},
			sim.Rate{Metric: "sup", Exponent: 0, Source: about("(3.9)")},
			sim.Value{Metric: "sup", Want: 0.5, Limit: true, Source: about("(3.9)")},
		},
	},
		fromCounts(one(exponential, gaussian("h = 0.5 n^-1/5", 0.5, -0.2), fourfold(16, 36), 10, sim.Rate{Exponent: -1.0 / 5, Source: fails})),
		one(exponential, gaussian("h = n^-1/3", 1, -1.0/3), twoTo(10, 20), 50, sim.Rate{Exponent: -1.0 / 3, Source: fails}),
		fromCounts(one(laplace, gaussian("h = n^-1/5", 1, -0.2), fourfold(16, 36), 20, sim.Rate{Exponent: -2.0 / 5, Source: chapter("(4.4), which holds though (4.6) fails")})),
		kinked,
	}
}

func boundary() []sim.Scenario {
	source := about("(4.6), which fails")
	return []sim.Scenario{{
		Truths: []sim.Truth{truths.Exponential(1)},
		Estimators: []sim.Estimator{
			gaussian("plain", 1, -1.0/3),
			named("reflected", kernel.KDE{H: power(0.5, -1.0/3), From: new(0.0)}),
			named("linear", kernel.KDE{H: power(0.5, -0.2), From: new(0.0), Boundary: kernel.Linear}),
		},
		Metrics: []sim.Metric{metrics.Point{X: 0}},
		Sizes:   twoTo(6, 16), Replicates: 1500,
		Claims: []sim.Claim{
			sim.Value{Estimator: "plain", Statistic: sim.Bias, Want: -0.5, Limit: true, Source: source},
			sim.Rate{Estimator: "reflected", Exponent: -1.0 / 3, Source: source},
			sim.Rate{Estimator: "linear", Exponent: -2.0 / 5, Source: source},
		},
	}}
}

func heavyTails() []sim.Scenario {
	epanechnikov := func(label string, c, exponent float64) sim.Estimator {
		return named(label, kernel.KDE{Kernel: kernel.Epanechnikov, H: power(c, exponent)})
	}
	// With tails like |x|^-(1+a), a < 1, the noise falls like (nh)^(-a/(1+a)).
	fails := about("(4.7), which fails")
	return []sim.Scenario{
		one(truths.StudentT(3), epanechnikov("h = 2.5 n^-1/5", 2.5, -0.2), twoTo(9, 19), 200, sim.Rate{Exponent: -2.0 / 5, Source: chapter("(4.7), (4.10)")}),
		// The logarithm comes with a large constant, so only the upper bound can be judged.
		one(truths.Cauchy(0, 1), epanechnikov("h = 4 n^-1/5", 4, -0.2), twoTo(7, 17), 50, sim.Rate{Exponent: -2.0 / 5, Log: 1, AtMost: true, Source: fails}),
		one(truths.StudentT(0.5), epanechnikov("h = 6 n^-1/5", 6, -0.2), twoTo(10, 17), 50, sim.Rate{Exponent: -4.0 / 15, Source: fails}),
		one(truths.StudentT(0.5), epanechnikov("h = 2.5 n^-1/7", 2.5, -1.0/7), twoTo(11, 19), 15, sim.Rate{Exponent: -2.0 / 7, Source: fails}),
	}
}
