package scenarios

import (
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func kernels() []sim.Scenario {
	const c = 1.059 // the Gaussian kernel's best for ISE; the others are converted from it
	return []sim.Scenario{{
		Truths: normal(),
		Estimators: []sim.Estimator{
			named("laplace", kernel.KDE{Kernel: kernel.Laplace, H: power(0.784, -0.2)}),
			gaussian("gaussian", c, -0.2),
			named("epanechnikov", kernel.KDE{Kernel: kernel.Epanechnikov, H: power(2.344, -0.2)}),
			named("uniform", kernel.KDE{Kernel: kernel.Uniform, H: power(3.686, -0.2)}),
			named("histogram", histogram.Histogram{H: power(3.49, -1.0/3)}),
		},
		Sizes: twoTo(9, 19), Replicates: 200,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "laplace", Exponent: -2.0 / 5, Source: chapter("(4.10)")},
			sim.Rate{Estimator: "gaussian", Exponent: -2.0 / 5, Source: chapter("section 4")},
			sim.Rate{Estimator: "epanechnikov", Exponent: -2.0 / 5, Source: chapter("section 4")},
			sim.Rate{Estimator: "uniform", Exponent: -2.0 / 5, Source: chapter("section 4")},
			sim.Rate{Estimator: "histogram", Exponent: -1.0 / 3, Source: about("(1.15)")},
			sim.Bound{Estimator: "gaussian", Statistic: sim.Variance, Power: 1, By: 1, Source: about("(3.2)")},
		},
	}, {
		Truths:     normal(),
		Estimators: []sim.Estimator{gaussian("gaussian", c, -0.2)},
		Metrics:    []sim.Metric{metrics.L2, metrics.ISE, metrics.Sup, metrics.Hellinger},
		Sizes:      twoTo(10, 20), Replicates: 400,
		Claims: []sim.Claim{
			sim.Rate{Metric: "l2", Exponent: -2.0 / 5, Source: about("(3.8)")},
			sim.Rate{Metric: "ise", Exponent: -4.0 / 5, Source: about("(3.8)")},
			sim.Rate{Metric: "sup", Exponent: -2.0 / 5, Log: 0.5, Source: about("(3.9)")},
			sim.Rate{Metric: "hellinger", Exponent: -4.0 / 5, Log: 0.5, Source: about("(3.19)")},
		},
	}, {
		// Forward KL is driven by the sample's extremes, and has no known rate here.
		Truths:     normal(),
		Estimators: []sim.Estimator{gaussian("gaussian", c, -0.2)},
		Metrics:    []sim.Metric{metrics.ReverseKL, metrics.KL},
		Sizes:      twoTo(7, 17), Replicates: 150,
		Claims: []sim.Claim{sim.Rate{Metric: metrics.ReverseKL.Name(), Exponent: -4.0 / 5, Log: 0.5, Source: about("(3.18)")}},
	}}
}

func smoothing() []sim.Scenario {
	// With h fixed the estimate tends to a wider normal density, which crosses
	// the truth at ±x.
	bias := func(h float64) float64 {
		v := 1 + h*h
		x := math.Sqrt(v * math.Log(v) / (v - 1))
		return 2 * (math.Erf(x/math.Sqrt2) - math.Erf(x/math.Sqrt(2*v)))
	}
	return []sim.Scenario{{
		Truths: normal(),
		Estimators: []sim.Estimator{
			named("h = 0.3", kernel.KDE{H: bandwidth.Fixed(0.3)}),
			// The mean of fixed-h estimates on blocks is the estimate on all the
			// data. This h suits a block of 32.
			named("blocks of 32", kernel.KDE{H: bandwidth.Fixed(0.53)}),
			gaussian("h = 0.65 n^-1/10", 0.65, -0.1),
			gaussian("h = 5 n^-1/2", 5, -0.5),
		},
		Sizes: twoTo(13, 21), Replicates: 100,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "h = 0.3", Exponent: 0, Source: chapter("(4.8), (4.9)")},
			sim.Value{Estimator: "h = 0.3", Want: bias(0.3), Limit: true, Source: chapter("(4.3)")},
			sim.Rate{Estimator: "h = 0.65 n^-1/10", Exponent: -1.0 / 5, Source: chapter("(4.8)")},
			sim.Rate{Estimator: "h = 5 n^-1/2", Exponent: -1.0 / 4, Source: chapter("(4.8)")},
			sim.Rate{Estimator: "blocks of 32", Exponent: 0, Source: chapter("(5.8), with a biased base")},
			sim.Value{Estimator: "blocks of 32", Want: bias(0.53), Limit: true, Source: chapter("(5.8), with a biased base")},
			sim.Rate{Estimator: "blocks of 32", Exponent: -1.0 / 2, ExpectFalse: true, Source: "a control: (5.9) needs an unbiased base"},
		},
	}}
}

func selectors() []sim.Scenario {
	rule := func(r bandwidth.Rule) sim.Estimator { return named(r.String(), kernel.KDE{H: r}) }
	good := sim.Rate{Exponent: -2.0 / 5, Source: about("(1.22)")}
	rate := sim.Rate{Exponent: -2.0 / 5, Source: chapter("after (4.10)")}
	return []sim.Scenario{{
		Truths: normal(),
		Estimators: []sim.Estimator{
			rule(bandwidth.Normal), rule(bandwidth.SJ), rule(bandwidth.LSCV), rule(bandwidth.ISJ), rule(bandwidth.Double), rule(bandwidth.Oracle),
		},
		Sizes: twoTo(10, 20), Replicates: 200,
		Claims: []sim.Claim{rate},
	}, {
		Truths:     []sim.Truth{called("claw", truths.MarronWand(10))},
		Estimators: []sim.Estimator{rule(bandwidth.SJ), rule(bandwidth.Oracle)},
		Sizes:      twoTo(10, 20), Replicates: 60,
		Claims: []sim.Claim{rate},
	},
		// The normal reference oversmooths the claws until n is in the billions.
		fromCounts(one(called("claw", truths.MarronWand(10)), rule(bandwidth.Normal), fourfold(20, 40), 10, rate)),
		one(truths.Normal(0, 1), named("good, 1.5 n^-1/5", penalized.Good{H: power(1.5, -0.2)}), twoTo(8, 18), 300, good),
		one(truths.Normal(0, 1), named("good, sj", penalized.Good{}), twoTo(7, 17), 200, good),
	}
}
