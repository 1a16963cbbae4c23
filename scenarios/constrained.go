package scenarios

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/estimators/shape"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func constrainedStudies() []Study {
	return []Study{
		study("wets", false, wetsExperiment, "Wets's experiment: 20 exponential values, with and without the constraint that the density falls"),
		study("constraints-fade", false, constraintsFade, "a true constraint helps at small n, and then stops binding"),
		study("constrained-limits", false, constrainedLimits, "constrained fits converge to the projection of the truth, and to the truth as q grows"),
		study("constraint-gains", false, constraintGains, "what each kind of constraint buys at n = 20, and its consistency"),
		study("nightly-constrained", true, nightlyConstrained, "each constrained estimator, for the regression gate"),
	}
}

// wetsTheta is the end of the interval in Wets's experiment. His sample lay
// within it, so ours are drawn given that they do.
const wetsTheta = 4.1

func cutExponential() []sim.Truth {
	return []sim.Truth{called("exponential to 4.1", truths.Truncate(truths.Exponential(1), 0, wetsTheta))}
}

func wetsCosine(q int, given ...constrained.Constraint) constrained.Cosine {
	return constrained.Cosine{Q: q, Upper: wetsTheta, Given: given}
}

func categorical(label string, p ...float64) []sim.Truth {
	return []sim.Truth{called(label, truths.From(distuv.NewCategorical(p, nil)))}
}

// A replica compares this run with an independent simulation of the same thing.
// Both have a Monte Carlo error, so the margin is four combined standard errors.
type replica struct {
	theirs, ours float64 // the numbers of replicates
	place        string
}

func (r replica) source() string { return "an independent simulation; see " + wets(r.place) }

// margin is cut to four decimals, for reports print it.
func (r replica) margin(se float64) float64 {
	return math.Floor(1e4*4*se*math.Sqrt(1+r.theirs/r.ours)) / 1e4
}

// value completes a claim whose Want has the standard error se.
func (r replica) value(claim sim.Value, se float64) sim.Claim {
	claim.Margin, claim.Source = r.margin(se/claim.Want), r.source()
	return claim
}

// share completes a claim, whose standard error is that of a proportion.
func (r replica) share(claim sim.Share) sim.Claim {
	se := math.Sqrt(claim.Want * (1 - claim.Want) / r.theirs)
	claim.Margin, claim.Source = r.margin(se), r.source()
	return claim
}

func wetsExperiment() []sim.Scenario {
	const (
		ue, ce, replicates   = "UE, q=3", "CE, q=5", 15000
		printedUE, printedCE = 0.02339, 0.008743
	)
	ise, l1 := fromExponential{metrics.ISE.Over(0, wetsTheta)}, fromExponential{metrics.L1}
	source := wets("section 5")
	large, small := replica{3000, replicates, "section 5"}, replica{1000, replicates, "section 5"}
	beats := func(estimator, than string, expectFalse bool) sim.Claim {
		return sim.Beats{Estimator: estimator, Than: than, Metric: ise.Name(), ExpectFalse: expectFalse, Source: source}
	}
	wins := func(r replica, estimator, than string, share float64) sim.Claim {
		return r.share(sim.Share{Estimator: estimator, Than: than, Metric: ise.Name(), Want: share})
	}
	claims := []sim.Claim{
		large.share(sim.Share{Estimator: ue, Metric: ise.Name(), Below: printedUE, Want: 0.451}),
		large.share(sim.Share{Estimator: ce, Metric: ise.Name(), Below: printedCE, Want: 0.168}),
		sim.Value{Estimator: ce, Metric: ise.Name(), Statistic: sim.Median, Want: printedCE, ExpectFalse: true, Source: source + ", read as typical"},
		sim.Value{Estimator: ue, Over: ce, Metric: ise.Name(), Want: printedUE / printedCE, ExpectFalse: true, Source: source + ", read as typical"},

		beats(ce, ue, false), wins(large, ce, ue, 0.635),
		beats(ce, "UE, q=5", false), wins(small, ce, "UE, q=5", 0.904),
		beats(ue, "UE, q=2", false), beats(ue, "UE, q=4", false), beats("UE, q=4", "UE, q=5", false),
		beats("CE, q=8", "UE, q=8", false), beats(ce, "CE, q=3", true),

		beats(ce, "kernel", false), wins(large, ce, "kernel", 0.942),
		beats(ce, "reflected", false), wins(large, ce, "reflected", 0.727), wins(large, ue, "reflected", 0.499),

		sim.Beats{Estimator: ce, Than: "grenander", Metric: ise.Name(), Statistic: sim.Median, Source: source},
		wins(large, ce, "grenander", 0.908),
		sim.Beats{Estimator: ce, Than: "grenander", Metric: perplexity{}.Name(), ExpectFalse: true, Source: source + ": Grenander's estimate is best in no sense"},
		sim.Order{Estimator: "grenander", ThanEstimator: ce, Metric: perplexity{}.Name(), Source: "standard theory; see " + source},
	}
	for _, row := range []struct {
		estimator        string
		of               replica
		mean, median, l1 [2]float64 // each with its standard error; no mean if it is infinite
	}{
		{ue, large, [2]float64{0.0310, 0.0004}, [2]float64{0.0245, 0.0002}, [2]float64{0.271, 0.002}},
		{ce, large, [2]float64{0.0262, 0.0004}, [2]float64{0.0198, 0.0004}, [2]float64{0.242, 0.002}},
		{"UE, q=5", small, [2]float64{0.0475, 0.0013}, [2]float64{0.0372, 0.0014}, [2]float64{0.327, 0.004}},
		{"CE, q=3", small, [2]float64{0.0234, 0.0006}, [2]float64{0.0179, 0.0007}, [2]float64{0.226, 0.002}},
		{"kernel", large, [2]float64{0.0803, 0.0008}, [2]float64{0.0717, 0.0010}, [2]float64{0.464, 0.002}},
		{"reflected", large, [2]float64{0.0408, 0.0008}, [2]float64{0.0276, 0.0007}, [2]float64{0.281, 0.002}},
		{"reflected, h=0.45", large, [2]float64{0.0277, 0.0005}, [2]float64{0.0195, 0.0004}, [2]float64{0.236, 0.002}},
		{"grenander", large, [2]float64{}, [2]float64{0.125, 0.004}, [2]float64{0.391, 0.002}},
		{"exponential mle", large, [2]float64{0.0147, 0.0005}, [2]float64{0.0054, 0.0002}, [2]float64{0.129, 0.002}},
	} {
		add := func(m sim.Metric, statistic sim.Statistic, figure [2]float64) {
			if figure[0] > 0 {
				claims = append(claims, row.of.value(sim.Value{Estimator: row.estimator, Metric: m.Name(), Statistic: statistic, Want: figure[0]}, figure[1]))
			}
		}
		add(ise, sim.Mean, row.mean)
		add(ise, sim.Median, row.median)
		add(l1, sim.Mean, row.l1)
	}
	sweep := &sim.Sweep{Parameter: "q", Values: []float64{2, 3, 4, 5, 8}, Estimators: func(q float64) []sim.Estimator {
		return []sim.Estimator{named("UE", wetsCosine(int(q))), named("CE", wetsCosine(int(q), constrained.Decreasing))}
	}}
	swept := sim.Scenario{Truths: cutExponential(), Metrics: []sim.Metric{ise, l1}, Sizes: []int{20}, Replicates: replicates}
	all := swept
	swept.Sweep = sweep
	for _, q := range sweep.Values {
		for _, e := range sweep.Estimators(q) {
			series := e.(sim.LabeledEstimator)
			all.Estimators = append(all.Estimators, named(sweep.Label(series.Label, q), series.Estimator))
		}
	}
	all.Estimators = append(all.Estimators,
		named("kernel", kernel.KDE{H: bandwidth.Silverman}),
		named("reflected", kernel.KDE{H: bandwidth.Silverman, From: new(0.0)}),
		named("reflected, h=0.45", kernel.KDE{H: bandwidth.Fixed(0.45), From: new(0.0)}),
		shape.Grenander{},
		named("exponential mle", parametric.MLE{Family: parametric.Exponential}))
	all.Metrics, all.Claims = []sim.Metric{ise, l1, perplexity{}}, claims
	return []sim.Scenario{swept, all}
}

func nightlyConstrained() []sim.Scenario {
	ten := constrained.Integers(0, 9)
	pmf := func(c constrained.Constraint) sim.Estimator {
		return constrained.PMF{Support: ten, Given: []constrained.Constraint{c}}
	}
	s := sim.Scenario{Sizes: []int{20, 200, 2000}, Replicates: 400}
	densities, laws, tables := s, s, s
	densities.Truths, densities.Estimators = cutExponential(), []sim.Estimator{
		wetsCosine(3), wetsCosine(5, constrained.Decreasing), wetsCosine(3, constrained.Unimodal), wetsCosine(3, constrained.Fisher(1)),
	}
	laws.Truths, laws.Estimators = []sim.Truth{truths.Binomial(9, 0.4)}, []sim.Estimator{
		pmf(constrained.Unimodal), pmf(constrained.Mean(constrained.Exactly(3.6))), pmf(constrained.Variance(constrained.AtMost(2.2))),
		pmf(constrained.Near(truths.Poisson(3.6), constrained.KL, 0.15)),
	}
	tables.Truths, tables.Estimators = binomialTable(), tableEstimators()[1:]
	return []sim.Scenario{densities, laws, tables}
}
