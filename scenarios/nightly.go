package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func nightlyStudies() []Study {
	return []Study{study("nightly-direct", true, nightlyDirect, "for the gate: every kernel, bandwidth rule, histogram, parametric, penalised and shape-constrained estimator")}
}

// nightlyDirect makes no claims: its errors are compared with a baseline's.
// Whatever smooths meets a smooth truth, where too little smoothing hurts, and a
// rough one, where too much does. The sizes lie far apart, since small and large
// samples take different paths through the code.
func nightlyDirect() []sim.Scenario {
	cross := func(on []sim.Truth, sizes []int, estimators []sim.Estimator, by ...sim.Metric) sim.Scenario {
		return sim.Scenario{Truths: on, Estimators: estimators, Metrics: by, Sizes: sizes, Replicates: 400}
	}
	only := func(t sim.Truth) []sim.Truth { return []sim.Truth{t} }
	wide, narrow, zero := []int{50, 400, 3200}, []int{50, 400}, new(0.0)
	smoothAndRough := []sim.Truth{truths.Normal(0, 1), truths.MarronWand(10)}
	exponential, uniform := truths.Exponential(1), truths.Uniform(0, 1)

	list := []sim.Scenario{
		cross(smoothAndRough, wide, []sim.Estimator{
			kernel.KDE{}, kernel.KDE{H: bandwidth.Normal}, kernel.KDE{H: bandwidth.Silverman},
			kernel.KDE{H: bandwidth.LSCV}, kernel.KDE{H: bandwidth.ISJ}, kernel.KDE{H: bandwidth.AMISE},
			kernel.KDE{Kernel: kernel.Laplace}, kernel.KDE{Kernel: kernel.Uniform}, kernel.KDE{Kernel: kernel.Epanechnikov},
			histogram.Histogram{}, histogram.Histogram{H: bandwidth.Scott}, histogram.Histogram{H: bandwidth.CV},
			histogram.Histogram{H: bandwidth.FD, Origin: histogram.Origin{Range: true}}, histogram.Histogram{H: bandwidth.AMISE},
			penalized.Good{}, shape.Unimodal{},
		}),
		// These cost milliseconds a fit.
		cross(smoothAndRough, narrow, []sim.Estimator{
			kernel.KDE{H: bandwidth.Double}, kernel.KDE{H: bandwidth.Oracle}, kernel.KDE{H: bandwidth.HeldOut},
			kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(0.6)},
			histogram.Histogram{H: bandwidth.Oracle}, histogram.Histogram{H: bandwidth.HeldOut},
		}),
		cross([]sim.Truth{truths.StudentT(3), truths.Gamma(0.5, 1)}, narrow, []sim.Estimator{kernel.KDE{}, histogram.Histogram{}, penalized.Good{}}),
		cross([]sim.Truth{exponential, truths.Beta(1, 3)}, wide, []sim.Estimator{
			kernel.KDE{From: zero}, kernel.KDE{From: zero, Boundary: kernel.Linear}, shape.Grenander{}, shape.Convex{}, shape.Monotone{},
		}),
		cross([]sim.Truth{truths.Normal(0, 1), truths.Gamma(3, 1)}, wide, []sim.Estimator{shape.LogConcave{}}),
		cross(normal(), narrow, []sim.Estimator{kernel.KDE{}},
			metrics.ISE, metrics.Sup, metrics.Hellinger, metrics.ReverseKL, metrics.KS, metrics.Point{}),
		cross(normal(), wide, []sim.Estimator{parametric.ECDF{}}, metrics.KS),
	}
	for _, f := range []struct {
		family     parametric.Family
		truth      sim.Truth
		parameter  string
		continuous bool
	}{
		{parametric.Normal, truths.Normal(1, 2), "sigma", true},
		{parametric.Exponential, exponential, "rate", true},
		{parametric.Uniform, uniform, "theta", true},
		{parametric.Poisson, truths.Poisson(4), "lambda", false},
		{parametric.Geometric, truths.Geometric(0.3), "p", false},
	} {
		methods := []sim.Estimator{parametric.MLE{Family: f.family}, parametric.LeastSquares{Family: f.family}, parametric.Moments{Family: f.family}}
		if f.continuous {
			methods = append(methods, parametric.Spacings{Family: f.family}, parametric.Quantile{Family: f.family})
		}
		list = append(list, cross(only(f.truth), []int{10, 400}, methods, metrics.L1, metrics.Param{Key: f.parameter}))
	}
	return list
}
