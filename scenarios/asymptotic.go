package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/estimators/penalized"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func asymptoticStudies() []Study {
	return []Study{
		study("asymptotic", false, asymptotic, "from counts, up to n = 2^40: the kernel estimate's slope settles on -2/5 for all 15 Marron-Wand densities"),
		study("nightly-counts", true, nightlyCounts, "for the gate: the direct estimators from counts"),
	}
}

// asymptotic rests its claims on the bandwidth that knows the truth. The normal
// reference has yet to resolve the narrowest peaks even at these sizes.
func asymptotic() []sim.Scenario {
	densities := func(numbers ...int) (list []sim.Truth) {
		for _, k := range numbers {
			list = append(list, truths.MarronWand(k))
		}
		return list
	}
	all, amise := densities(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), named("amise", kernel.KDE{H: bandwidth.AMISE})
	more := func(on []sim.Truth, sizes []int, replicates int) sim.Scenario {
		return sim.Scenario{Truths: on, Estimators: []sim.Estimator{amise}, Sizes: sizes, Replicates: replicates, Counts: true}
	}
	return []sim.Scenario{{
		Truths:     all,
		Estimators: []sim.Estimator{amise, named("normal", kernel.KDE{H: bandwidth.Normal}), named("sj", kernel.KDE{H: bandwidth.SJ})},
		Sizes:      fourfold(20, 40), Replicates: 10, Counts: true,
		Claims: []sim.Claim{
			sim.Rate{Estimator: "amise", Exponent: -2.0 / 5, Source: chapter("(4.10)")},
			sim.Rate{Estimator: "amise", Exponent: -1.0 / 2, ExpectFalse: true, Source: "a control"},
			sim.Rate{Estimator: "amise", Exponent: -1.0 / 3, ExpectFalse: true, Source: "a control"},
		},
	},
		// The error varies most where it is cheapest: its coefficient of variation
		// is 0.14 on the normal at 2^20, and under 0.02 on a claw at 2^40.
		more(all, fourfold(20, 30), 30),
		more(densities(1, 2, 6, 7, 8, 9), fourfold(20, 40), 40),
		more(densities(1, 2, 6, 7, 8, 9), fourfold(20, 30), 160),
	}
}

// nightlyCounts makes no claims: its errors are compared with a baseline's.
func nightlyCounts() []sim.Scenario {
	cross := func(t sim.Truth, sizes []int, estimators ...sim.Estimator) sim.Scenario {
		return sim.Scenario{Truths: []sim.Truth{t}, Estimators: estimators, Sizes: sizes, Replicates: 400, Counts: true}
	}
	normal := truths.Normal(0, 1)
	return []sim.Scenario{
		cross(normal, []int{1 << 36}, kernel.KDE{H: bandwidth.Normal}, kernel.KDE{}, parametric.MLE{}, parametric.Quantile{}, parametric.LeastSquares{}),
		cross(normal, []int{1 << 16}, kernel.KDE{H: bandwidth.LSCV}, kernel.KDE{Kernel: kernel.Epanechnikov},
			kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(0.3)}, histogram.Histogram{}, penalized.Good{}, shape.Unimodal{}),
		cross(truths.Beta(1, 3), []int{1 << 30}, kernel.KDE{H: power(0.3, -0.2), From: new(0.0), Boundary: kernel.Linear}, shape.Monotone{H: power(0.3, -0.2)}),
		cross(truths.Gamma(0.5, 1), []int{1 << 20}, kernel.KDE{H: power(1, -1.0/3)}),
	}
}
