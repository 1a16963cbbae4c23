package scenarios

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func shapes() []sim.Scenario {
	exponential, source := truths.Exponential(1), about("(1.28)")
	// Smoothing under a true shape constraint never does harm.
	neverWorse := func(t sim.Truth, c float64, sizes []int, replicates int) sim.Scenario {
		monotone, reflected := fmt.Sprintf("monotone, %g n^-1/5", c), fmt.Sprintf("reflected, %g n^-1/5", c)
		return sim.Scenario{
			Truths: []sim.Truth{t},
			Estimators: []sim.Estimator{
				named(monotone, shape.Monotone{H: power(c, -0.2)}), named(reflected, kernel.KDE{H: power(c, -0.2), From: new(0.0)}),
			},
			Sizes: sizes, Replicates: replicates,
			Claims: []sim.Claim{sim.Order{Estimator: monotone, ThanEstimator: reflected, Source: source}},
		}
	}
	rate := sim.Rate{Exponent: -2.0 / 5, Source: source}
	halfNormal := neverWorse(called("half-normal", truths.Truncate(truths.Normal(0, 1), 0, math.Inf(1))), 0.92, twoTo(10, 20), 200)
	halfNormal.Claims = append(halfNormal.Claims, sim.Rate{Estimator: "monotone, 0.92 n^-1/5", Exponent: -2.0 / 5, Source: source})
	// Where the truth is a corner of the constraint set the rate is parametric,
	// up to a logarithm that is known only as an upper bound.
	corner := sim.Rate{Exponent: -1.0 / 2, Log: 5.0 / 8, AtMost: true, Source: source}
	return []sim.Scenario{
		halfNormal,
		neverWorse(exponential, 0.9, twoTo(12, 18), 100),
		fromCounts(one(exponential, named("monotone, 0.9 n^-1/5", shape.Monotone{H: power(0.9, -0.2)}), fourfold(12, 32), 30, rate)),
		one(truths.Normal(0, 1), named("unimodal, 1.06 n^-1/5", shape.Unimodal{H: power(1.06, -0.2)}), twoTo(9, 19), 200, sim.Rate{Exponent: -2.0 / 5, Source: source}),
		one(truths.Normal(0, 1), named("unimodal, 2 n^-1/2", shape.Unimodal{H: power(2, -0.5)}), twoTo(9, 19), 60, sim.Rate{Exponent: -1.0 / 3, Source: "a heuristic: undersmoothed, it acts like Grenander's; see " + chapter("(1.28)")}),
		one(exponential, shape.Grenander{}, twoTo(7, 17), 200, sim.Rate{Exponent: -1.0 / 3, Source: source}),
		one(truths.Uniform(0, 1), shape.Grenander{}, twoTo(6, 16), 1500, sim.Rate{Exponent: -1.0 / 2, Source: source}),
		one(exponential, shape.Convex{}, twoTo(5, 15), 400, sim.Rate{Exponent: -2.0 / 5, Source: source}),
		one(called("triangular", truths.Beta(1, 2)), shape.Convex{}, twoTo(7, 14), 1000, corner),
		one(truths.Normal(0, 1), shape.LogConcave{}, twoTo(5, 15), 400, sim.Rate{Exponent: -2.0 / 5, Source: source}),
		one(truths.Laplace(0, 1), shape.LogConcave{}, twoTo(9, 16), 600, corner),
	}
}
