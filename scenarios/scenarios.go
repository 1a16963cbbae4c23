// Package scenarios holds the built-in studies, in plain Go. Between them they
// check what is claimed in Eggermont and LaRiccia (2001), Maximum Penalized
// Likelihood Estimation, volume I, chapter 1, and in Wets (1998), Statistical
// estimation from an optimization viewpoint. docs/claims.md maps each statement
// to its study.
//
// Sizes reach far enough for a slope to settle, and replicates follow from how
// much the error varies.
package scenarios

import (
	"slices"

	"github.com/ratebench/ratebench/sim"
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
		study("kernels", false, kernels, "every second-order kernel has the rate n^-2/5, in every distance"),
		study("smoothing", false, smoothing, "too much or too little smoothing slows the rate, or stops it"),
		study("selectors", false, selectors, "data-driven bandwidths, and Good's estimator, keep the rate n^-2/5"),
		study("bias-variance", false, biasVariance, "the bias and variance of a kernel estimate, the bounds built on them, and exact risks"),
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
