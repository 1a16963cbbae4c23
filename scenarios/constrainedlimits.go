package scenarios

import (
	"math"

	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func fallingPMF() constrained.PMF {
	return constrained.PMF{Support: constrained.Integers(0, 3), Given: []constrained.Constraint{constrained.Decreasing}}
}

// fourPoints sets the decreasing law on 0..3 beside the frequencies.
func fourPoints(t []sim.Truth, sizes []int, replicates int, claims ...sim.Claim) sim.Scenario {
	return sim.Scenario{
		Truths: t, Metrics: []sim.Metric{metrics.ISE}, Sizes: sizes, Replicates: replicates, Claims: claims,
		Estimators: []sim.Estimator{named("decreasing", fallingPMF()), named("frequencies", constrained.PMF{Support: constrained.Integers(0, 3)})},
	}
}

func staircase() []sim.Truth { return categorical("(.4, .3, .2, .1)", 0.4, 0.3, 0.2, 0.1) }

func overFrequencies(n int, ratio float64) sim.Value {
	return sim.Value{Estimator: "decreasing", Over: "frequencies", Metric: "ise", N: n, Want: ratio}
}

func constraintsFade() []sim.Scenario {
	source := wets("section 3")
	discrete, continuous := replica{10000, 10000, "section 3"}, replica{300, 1000, "section 5"}
	falls := func(estimator string, n int, binds float64) sim.Share {
		return sim.Share{Estimator: estimator, Metric: rise{}.Name(), Below: 1e-12, N: n, Want: 1 - binds, Source: source}
	}
	never := func(estimator string, n int, margin float64) sim.Share {
		claim := falls(estimator, n, 0)
		claim.Margin = margin
		return claim
	}
	inactive := overFrequencies(1000, 1)
	inactive.Source = source
	slack := fourPoints(staircase(), []int{10, 20, 100, 1000}, 10000,
		discrete.share(falls("frequencies", 10, 0.623)), discrete.share(falls("frequencies", 20, 0.549)),
		discrete.share(falls("frequencies", 100, 0.193)),
		discrete.value(overFrequencies(10, 0.488), 0.005), discrete.value(overFrequencies(20, 0.591), 0.005),
		discrete.value(overFrequencies(100, 0.849), 0.005), inactive,
		sim.Order{Estimator: "decreasing", ThanEstimator: "frequencies", Metric: "ise", Source: source})

	inactive.N, inactive.ExpectFalse = 10000, true
	flat := fourPoints(categorical("uniform on 0..3", 0.25, 0.25, 0.25, 0.25), []int{10000}, 10000,
		inactive, discrete.share(falls("frequencies", 10000, 0.956)), discrete.value(overFrequencies(10000, 0.367), 0.005))
	slack.Metrics = append(slack.Metrics, rise{})
	rare := fourPoints(staircase(), []int{1000}, 60000, never("frequencies", 1000, 0.0005))
	flat.Metrics, rare.Metrics = slack.Metrics, slack.Metrics

	return []sim.Scenario{slack, rare, flat, {
		Truths:     cutExponential(),
		Estimators: []sim.Estimator{named("CE", wetsCosine(5, constrained.Decreasing)), named("UE", wetsCosine(5))},
		Metrics:    slack.Metrics, Sizes: []int{20, 100, 400, 1600, 6400}, Replicates: 1000,
		Claims: []sim.Claim{
			continuous.share(falls("UE", 20, 0.99)), replica{2000, 1000, "section 5"}.share(falls("UE", 100, 0.79)), continuous.share(falls("UE", 400, 0.47)),
			continuous.share(falls("UE", 1600, 0.09)), never("UE", 6400, 0.015),
			sim.Beats{Estimator: "CE", Than: "UE", Metric: "ise", N: 100, Source: source},
			sim.Value{Estimator: "CE", Over: "UE", Metric: "ise", N: 6400, Want: 1, Source: source},
		},
	}}
}

// fadingMargin allows for a true constraint that is still going inactive, which
// bends the slope.
const fadingMargin = 0.05

// converges claims that the estimate and its optimal value reach their limits
// at the rate n^-1/2.
func converges(t []sim.Truth, label string, e constrained.Projector, sizes []int, replicates int, margin float64, source string) sim.Scenario {
	return sim.Scenario{
		Truths: t, Estimators: []sim.Estimator{named(label, e)}, Sizes: sizes, Replicates: replicates, Counts: t[0].Shape().Kind == sim.Atoms,
		Metrics: []sim.Metric{constrained.ToLimit{Metric: metrics.L2, Of: e}, constrained.ToLimit{Metric: metrics.Param{Key: "loglik"}, Of: e}},
		Claims:  []sim.Claim{sim.Rate{Exponent: -1.0 / 2, Margin: margin, Source: source}},
	}
}

func constrainedLimits() []sim.Scenario {
	hypo, projection := wets("section 2"), wets("section 5, on false constraints")
	zigzag, ce := categorical("(.2, .4, .1, .3)", 0.2, 0.4, 0.1, 0.3), wetsCosine(5, constrained.Decreasing)
	discrete := replica{10000, 10000, "section 3"}

	hump := []sim.Truth{truths.Beta(2, 4)}
	falseShape := converges(hump, "CE on [0, 1]", constrained.Cosine{Upper: 1, Given: ce.Given}, sevenSizes(48, 3), 2000, 0, projection)

	values := converges(staircase(), "decreasing", fallingPMF(), sevenSizes(100, 4), 10000, 0, hypo)
	value := values.Metrics[1].Name()
	values.Claims = append(values.Claims,
		sim.Value{Metric: value, Power: 0.5, Want: 0.425349, Limit: true, Source: "standard theory: the standard deviation of log p; see " + hypo},
		discrete.value(sim.Value{Metric: value, Statistic: sim.Bias, Power: 1, N: 100, Want: 1.49}, 0.04))

	fixed := converges(cutExponential(), "CE", ce, sevenSizes(48, 3), 800, fadingMargin, hypo)
	stalled := fixed
	stalled.Metrics, stalled.Claims = []sim.Metric{metrics.ISE}, []sim.Claim{
		sim.Rate{Exponent: -0.2, AtMost: true, ExpectFalse: true, Source: wets("section 5, consistency, read with q fixed")},
		sim.Value{Want: 0.003154, Limit: true, Source: "the distance of the projection; see " + wets("section 5")},
	}
	return []sim.Scenario{
		converges(zigzag, "decreasing", fallingPMF(), sevenSizes(100, 4), 10000, 0, projection),
		fourPoints(zigzag, []int{10, 100}, 10000, discrete.value(overFrequencies(10, 0.917), 0.006), discrete.value(overFrequencies(100, 6.07), 0.05)),
		falseShape, values, fixed, stalled,
		converges(cutExponential(), "UE", wetsCosine(5), sevenSizes(48, 3), 800, fadingMargin, hypo),
		{
			// The interval grows like log n, and the squared bias is of order (θ/q)³.
			// These sizes cannot pin that rate down, so the claim is the one that fails
			// above for a fixed q.
			Truths:     []sim.Truth{truths.Exponential(1)},
			Estimators: []sim.Estimator{named("CE, q = n^1/3", constrained.Cosine{Q: 1, Growth: 1.0 / 3, Given: ce.Given})},
			Metrics:    []sim.Metric{metrics.ISE}, Sizes: sevenSizes(48, 3), Replicates: 60,
			Claims: []sim.Claim{sim.Rate{Exponent: -0.2, AtMost: true, Source: wets("section 5, consistency")}},
		},
	}
}

// binomialTable is 3 by 4, with dependent rows and columns that are binomial:
// they count successes in two and in three trials, of which two pairs are linked.
func binomialTable() []sim.Truth {
	// In a pair, the row's trial (first index) and the column's fail or succeed.
	shared := [2][2]float64{{0.4, 0.2}, {0.1, 0.3}}
	p := make([]float64, 12)
	for outcome := range 32 {
		bit := func(k int) int { return outcome >> k & 1 }
		p[4*(bit(0)+bit(1))+bit(2)+bit(3)+bit(4)] += shared[bit(0)][bit(2)] * shared[bit(1)][bit(3)] / 2
	}
	return categorical("3 by 4 table", p...)
}

func tableEstimators() []sim.Estimator {
	table := func(label string, given ...constrained.Constraint) sim.Estimator {
		return named(label, constrained.Table{Rows: 3, Columns: 4, Given: given})
	}
	return []sim.Estimator{
		table("free table"),
		table("known rows", constrained.RowLaw(0.36, 0.48, 0.16)),
		table("binomial marginals", constrained.BinomialRows, constrained.BinomialColumns),
	}
}

// Every constraint here is true.
func constraintGains() []sim.Scenario {
	// gains claims that each estimator beats the first at n = 20.
	gains := func(t []sim.Truth, replicates int, source string, estimators ...sim.Estimator) sim.Scenario {
		s := sim.Scenario{Truths: t, Estimators: estimators, Metrics: []sim.Metric{metrics.ISE}, Sizes: []int{20}, Replicates: replicates}
		for _, e := range estimators[1:] {
			s.Claims = append(s.Claims, sim.Beats{Estimator: e.(sim.LabeledEstimator).Label, Than: estimators[0].(sim.LabeledEstimator).Label, Source: source})
		}
		return s
	}
	consistent := func(t []sim.Truth, source string, estimators ...sim.Estimator) sim.Scenario {
		return sim.Scenario{
			Truths: t, Estimators: estimators, Metrics: []sim.Metric{metrics.ISE}, Sizes: sevenSizes(1000, 6), Replicates: 600, Counts: true,
			Claims: []sim.Claim{sim.Rate{Exponent: -1, Source: source}},
		}
	}
	pmf := func(label string, given ...constrained.Constraint) sim.Estimator {
		return named(label, constrained.PMF{Support: constrained.Integers(0, 7), Given: given})
	}
	cosine := func(label string, given ...constrained.Constraint) sim.Estimator {
		return named("cosine, "+label, wetsCosine(5, given...))
	}
	between, exactly := constrained.Between, constrained.Exactly
	// This law lies on the edge of each constraint, which so binds at every n.
	counts := []sim.Truth{truths.Binomial(7, 0.4)}
	mean, variance := constrained.Mean(exactly(2.8)), constrained.Variance(exactly(1.68))
	kinds := []sim.Estimator{
		pmf("frequencies"),
		pmf("mean", mean),
		pmf("second moment", constrained.Moment(2, exactly(9.52))),
		pmf("variance", variance),
		pmf("quantile", constrained.CDF(2, exactly(0.419904))),
		pmf("prior", constrained.Near(truths.Binomial(7, 0.45), constrained.KL, 7*(0.45*math.Log(0.45/0.4)+0.55*math.Log(0.55/0.6)))),
		pmf("unimodal, mean, variance", constrained.Unimodal, mean, variance),
	}
	// This one has the mean 0.931, the variance 0.712 and the information 1, and
	// is 0.016 from the prior.
	density := cutExponential()
	return []sim.Scenario{
		gains(counts, 2000, wets("section 3"), kinds...),
		consistent(counts, wets("section 3"), kinds[1:]...),
		gains(binomialTable(), 2000, wets("section 4"), tableEstimators()...),
		consistent(binomialTable(), wets("section 4"), tableEstimators()[1:]...),
		gains(density, 500, wets("section 5"),
			cosine("free"),
			cosine("mean", constrained.Mean(between(0.85, 1))),
			cosine("variance", constrained.Variance(between(0.6, 0.8))),
			cosine("median", constrained.Quantile(0.5, exactly(-math.Log((1+math.Exp(-wetsTheta))/2)))),
			cosine("prior", constrained.Near(truths.Exponential(0.8), constrained.KL, 0.03)),
			cosine("information", constrained.Fisher(1))),
		converges(density, "cosine, q=3, information", wetsCosine(3, constrained.Fisher(1)), sevenSizes(48, 3), 800, fadingMargin, wets("section 5")),
	}
}
