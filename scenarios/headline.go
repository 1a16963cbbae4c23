package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
)

// headline is the central picture of the subject.
func headline() []sim.Scenario {
	return []sim.Scenario{{
		Truths: normal(),
		Estimators: []sim.Estimator{
			named("mle", parametric.MLE{Family: parametric.Normal}),
			named("kde", kernel.KDE{H: bandwidth.Normal}),
			named("histogram", histogram.Histogram{H: bandwidth.Scott}),
		},
		Metrics: []sim.Metric{metrics.L1},
		Sizes:   sim.Doubling(1<<7, 1<<17),
		// The parametric error's coefficient of variation stays near 0.53, and
		// needs this many for all four verdicts to hold on nearly every seed.
		Replicates: 1500,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "mle", Exponent: -1.0 / 2, Source: chapter("section 5")},
			sim.Rate{Estimator: "kde", Exponent: -2.0 / 5, Source: chapter("(4.10)")},
			sim.Rate{Estimator: "histogram", Exponent: -1.0 / 3, Source: about("(1.15)")},
			sim.Rate{Estimator: "kde", Exponent: -1.0 / 2, ExpectFalse: true, Source: "a control"},
		},
	}}
}
