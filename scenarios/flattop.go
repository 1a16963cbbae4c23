package scenarios

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// perRootLog is h = c (ln n)^-1/2. On normal data the flat-top kernel needs c ≤ 1.
type perRootLog float64

func (c perRootLog) String() string {
	if c == 1 {
		return "(ln n)^-1/2"
	}
	return fmt.Sprintf("%g (ln n)^-1/2", float64(c))
}

func (c perRootLog) Select(s *sim.Sample) (float64, error) {
	return float64(c) / math.Sqrt(math.Log(float64(s.Len()))), nil
}

func shrinkingFlatTop(c perRootLog) sim.Estimator {
	return named("flat-top, "+c.String(), kernel.KDE{Kernel: kernel.FlatTop, H: c})
}

func flatTop() []sim.Scenario {
	// At h = 1 the estimate is unbiased for any truth whose spectrum lies in [-1, 1].
	unbiased := named("flat-top, h = 1", kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(1)})
	counterexample := chapter("after (5.6)")
	// ∫K² - ∫f², where ∫(sin y/y)^8 dy is 151π/315.
	const variance = 4/(3*math.Pi) - 9/(16*math.Pi)*151/315
	return []sim.Scenario{
		one(truths.Normal(0, 1), shrinkingFlatTop(1), twoTo(7, 17), 500, sim.Rate{Exponent: -1.0 / 2, Log: 0.25, Source: about("(5.6)")}),
		fromCounts(one(truths.Normal(0, 1), shrinkingFlatTop(1), fourfold(17, 41), 40, sim.Rate{Exponent: -1.0 / 2, Log: 0.25, Source: about("(5.6)")})),
		{
			// The bias is about h² exp(-1/2h²), and overtakes the noise near n = 2^24.
			Truths:     normal(),
			Estimators: []sim.Estimator{shrinkingFlatTop(1.4)},
			Sizes:      fourfold(17, 43), Replicates: 30, Counts: true,
			Claims: []sim.Claim{
				sim.Rate{Exponent: -1 / (2 * 1.4 * 1.4), Log: -1, Source: about("(5.6)")},
				sim.Rate{Exponent: -1.0 / 2, Log: 0.25, ExpectFalse: true, Source: "a control: the constant in h decides the rate"},
			},
		},
		{
			Truths:     []sim.Truth{sinc4(1)},
			Estimators: []sim.Estimator{unbiased},
			Metrics:    []sim.Metric{metrics.L1, metrics.L2},
			Sizes:      twoTo(6, 16), Replicates: 400,
			Claims: []sim.Claim{sim.Rate{Exponent: -1.0 / 2, Source: counterexample + "; (5.9)"}},
		},
		{
			Truths:     []sim.Truth{sinc4(1)},
			Estimators: []sim.Estimator{unbiased},
			Metrics:    []sim.Metric{metrics.ISE},
			Sizes:      []int{100}, Replicates: 2500,
			Claims: []sim.Claim{sim.Value{Power: 1, Want: variance, Source: about("(5.6)")}},
		},
		one(sinc4(1), gaussian("gaussian, 3.7 n^-1/5", 3.7, -0.2), twoTo(9, 19), 150, sim.Rate{Exponent: -2.0 / 5, Source: chapter("(4.10)")}),
		one(fejer(), unbiased, twoTo(8, 15), 100, sim.Rate{Exponent: -1.0 / 2, Log: 1, AtMost: true, Source: counterexample + ", corrected"}),
		{
			// Stretching keeps the spectrum within [-1, 1] and raises ∫√f without limit.
			Truths:     []sim.Truth{sinc4(16), sinc4(256), sinc4(4096)},
			Estimators: []sim.Estimator{unbiased},
			Sizes:      []int{1024}, Replicates: 5,
			Claims: []sim.Claim{
				sim.Bound{Truth: sim.Worst, By: 1, N: 1024, ExpectFalse: true, Source: "a control: without a bound on ∫√f no error bound is uniform; see " + counterexample},
			},
		},
	}
}

func worstCase() []sim.Scenario {
	var family []sim.Truth
	for k := range 13 {
		family = append(family, rippled(math.Round(100*math.Exp2(1+0.4*float64(k)))/100))
	}
	return []sim.Scenario{{
		Truths:     family,
		Estimators: []sim.Estimator{gaussian("gaussian, 0.7 n^-1/5", 0.7, -0.2)},
		Sizes:      twoTo(7, 17), Replicates: 100,
		Claims: []sim.Claim{sim.Rate{Truth: sim.Worst, Exponent: -2.0 / 5, Source: chapter("(5.4), and the upper bound in (5.5)")}},
	}, {
		// The winner on the normal alone loses here.
		Truths:     family,
		Estimators: []sim.Estimator{shrinkingFlatTop(1)},
		Sizes:      twoTo(10, 17), Replicates: 12,
		Claims: []sim.Claim{sim.Rate{Truth: sim.Worst, Exponent: -2.0 / 5, AtMost: true, ExpectFalse: true, Source: "a control; see " + chapter("(5.4)")}},
	}}
}
