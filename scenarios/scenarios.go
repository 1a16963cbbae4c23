// Package scenarios holds the built-in studies, in plain Go. Between them they
// check what Eggermont and LaRiccia (2001), Maximum Penalized Likelihood
// Estimation, volume I, chapter 1, says of direct estimation; docs/claims.md
// maps each statement to its study.
//
// Sizes reach far enough for a slope to settle, and replicates follow from how
// much the error varies. Margins are the defaults, except on attained bounds.
package scenarios

import (
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A Study is a named set of scenarios, which are built only when asked for.
type Study struct {
	Name      string
	Nightly   bool // part of the group "nightly"
	Scenarios func() []sim.Scenario
}

// Studies returns the built-in studies. The first is the default.
func Studies() []Study {
	return slices.Concat([]Study{
		study("headline", true, headline, "a parametric fit, a kernel estimate and a histogram converge at n^-1/2, n^-2/5 and n^-1/3"),
		study("kernels", false, kernels, "every second-order kernel has the rate n^-2/5, in every distance; exact risks"),
		study("smoothing", false, smoothing, "too much or too little smoothing slows the rate, or stops it"),
		study("selectors", false, selectors, "data-driven bandwidths, and Good's estimator, keep the rate n^-2/5"),
		study("bias-variance", false, biasVariance, "the bias and variance of a kernel estimate, and the bounds built on them"),
		study("rough", false, rough, "jumps and kinks in the truth slow a kernel estimate"),
		study("boundary", false, boundary, "at a jump on the boundary: no correction, reflection and the linear kernel"),
		study("heavy-tails", false, heavyTails, "tails without a mean slow the L1 rate"),
		study("shapes", false, shapes, "monotone, unimodal, convex and log-concave estimates"),
		study("flat-top", false, flatTop, "nearly parametric rates for very smooth truths, but not uniformly"),
		study("worst-case", false, worstCase, "the worst error over a family with bounded curvature"),
		study("distances", false, distances, "how the distances and the modes of convergence relate"),
		study("efficiency", false, efficiency, "asymptotic variances of parametric fits, the Cramér-Rao bound and the normal limit"),
		study("uniform-family", false, uniformFamily, "an irregular family: the rate 1/n, and no normal limit"),
		study("ecdf", false, ecdf, "the empirical distribution function's rate and Kolmogorov's limit"),
	}, deconvolutionStudies(), sieveStudies(), constrainedStudies(), asymptoticStudies(), nightlyStudies())
}

func study(name string, nightly bool, build func() []sim.Scenario, summary string) Study {
	return Study{name, nightly, func() []sim.Scenario {
		list := build()
		for i := range list {
			list[i].Name, list[i].Summary = name, summary
		}
		return list
	}}
}

// chapter cites a statement of the source.
func chapter(place string) string { return "Eggermont and LaRiccia (2001), ch. 1, " + place }

// about cites a result that the source does not state, by the place it bears on.
func about(place string) string { return "standard theory; see " + chapter(place) }

// misprint cites a statement that is false as printed.
func misprint(place string) string { return chapter(place) + ", as printed" }

func named(label string, e sim.Estimator) sim.Estimator {
	return sim.LabeledEstimator{Label: label, Estimator: e}
}

func called(label string, t sim.Truth) sim.Truth { return sim.LabeledTruth{Label: label, Truth: t} }

func power(c, exponent float64) bandwidth.Rule { return bandwidth.Power{C: c, Exponent: exponent} }

// gaussian returns the Gaussian kernel estimator with h = c·n^exponent.
func gaussian(label string, c, exponent float64) sim.Estimator {
	return named(label, kernel.KDE{H: power(c, exponent)})
}

// twoTo returns the sizes 2^lo to 2^hi.
func twoTo(lo, hi int) []int { return sim.Doubling(1<<lo, 1<<hi) }

func normal() []sim.Truth { return []sim.Truth{truths.Normal(0, 1)} }

// one returns the scenario of one rate claim in L1.
func one(t sim.Truth, e sim.Estimator, sizes []int, replicates int, claim sim.Rate) sim.Scenario {
	return sim.Scenario{Truths: []sim.Truth{t}, Estimators: []sim.Estimator{e}, Sizes: sizes, Replicates: replicates, Claims: []sim.Claim{claim}}
}
