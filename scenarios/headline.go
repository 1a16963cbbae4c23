package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// Headline is the central picture of the subject: on normal data a parametric
// fit converges at n^-1/2, a kernel estimate at n^-2/5 and a histogram at n^-1/3.
func Headline() []sim.Scenario {
	return []sim.Scenario{{
		Name:    "headline",
		Summary: "a parametric fit, a kernel estimate and a histogram converge at n^-1/2, n^-2/5 and n^-1/3",
		Truths:  []sim.Truth{truths.Normal(0, 1)},
		Estimators: []sim.Estimator{
			sim.LabeledEstimator{Label: "mle", Estimator: parametric.MLE{Family: parametric.Normal}},
			sim.LabeledEstimator{Label: "kde", Estimator: kernel.KDE{H: bandwidth.Normal}},
			sim.LabeledEstimator{Label: "histogram", Estimator: histogram.Histogram{H: bandwidth.Scott}},
		},
		Metrics: []sim.Metric{metrics.L1},
		Sizes:   sim.Doubling(1<<7, 1<<17),
		// The parametric error's coefficient of variation stays near 0.53, and
		// needs this many for all four verdicts to hold on nearly every seed.
		Replicates: 1500,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "mle", Exponent: -1.0 / 2, Source: chapter("section 5")},
			sim.Rate{Estimator: "kde", Exponent: -2.0 / 5, Source: chapter("(4.10)")},
			sim.Rate{Estimator: "histogram", Exponent: -1.0 / 3, Source: "Scott (1979), Biometrika 66"},
			sim.Rate{Estimator: "kde", Exponent: -1.0 / 2, ExpectFalse: true, Source: "a control"},
		},
	}}
}
