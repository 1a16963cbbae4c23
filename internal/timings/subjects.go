//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/scenarios/catalog"
)

// A subject is an estimator, with what it needs of the data.
type subject struct {
	name     string
	positive bool   // it takes no negative values
	noisy    bool   // it deconvolves
	truth    string // the only one that suits it
	script   bool   // it works in another process, so only commands time it
	tuned    bool   // another subject has the same kind of estimate, for distances
}

// noiseSD is that of the normal noise which deconvolution gets.
const noiseSD = 0.2

var listed = []subject{
	{name: "kde"},
	{name: "kde:h=normal", tuned: true},
	{name: "kde:h=lscv", tuned: true},
	{name: "kde:h=isj", tuned: true},
	{name: "kde:h=double", tuned: true},
	{name: "kde:h=heldout", tuned: true},
	{name: "kde:h=oracle", tuned: true},
	{name: "kde:kernel=laplace"},
	{name: "kde:kernel=uniform"},
	{name: "kde:kernel=epanechnikov"},
	{name: "kde:kernel=flattop,h=0.3"},
	{name: "kde:from=0", positive: true},
	{name: "kde:from=0,boundary=linear", positive: true},
	{name: "kde:kernel=laplace,from=0,boundary=linear", positive: true},
	{name: "kde:kernel=uniform,from=0,boundary=linear", positive: true},
	{name: "histogram"},
	{name: "histogram:h=cv", tuned: true},
	{name: "histogram:h=oracle", tuned: true},
	{name: "mle"},
	{name: "leastsquares", tuned: true},
	{name: "moments", tuned: true},
	{name: "spacings", tuned: true},
	{name: "quantile", tuned: true},
	{name: "ecdf"},
	{name: "good"},
	{name: "grenander", positive: true},
	{name: "convex", positive: true},
	{name: "logconcave"},
	{name: "monotone", positive: true},
	{name: "unimodal"},
	{name: "em", noisy: true, tuned: true},
	{name: "ems", noisy: true, tuned: true},
	{name: "nems", noisy: true, tuned: true},
	{name: "nems:h=0.2", noisy: true},
	{name: "gooddeconv", noisy: true, tuned: true},
	{name: "fourier", noisy: true},
	{name: "logspline"},
	{name: "rootsieve"},
	{name: "convsieve", tuned: true},
	{name: "convsieve:h=0.3"},
	{name: "histsieve", tuned: true},
	{name: "cosine", positive: true},
	{name: "pmf:support=0..9,shape=unimodal", truth: "binomial:m=9,p=0.3"},
	{name: "table:columns=5,rowlaw=0.9_0.1", truth: "binomial:m=9,p=0.3"},
	{name: "r:file=examples/scripts/density.R", script: true},
	{name: "python:file=examples/scripts/gaussian_kde.py", script: true},
}

// subjects returns those selected. An entry of the catalogue that is not listed
// is timed with its defaults.
func subjects() []subject {
	all := slices.Clone(listed)
	for _, entry := range catalog.Estimators() {
		if !slices.ContainsFunc(listed, func(s subject) bool { return strings.HasPrefix(s.name+":", entry.Name+":") }) {
			all = append(all, subject{name: entry.Name})
		}
	}
	return slices.DeleteFunc(all, func(s subject) bool { return !onlyEstimators.MatchString(s.name) })
}

func isNoisy(estimator string) bool {
	family, _, _ := strings.Cut(estimator, ":")
	for _, s := range listed {
		if strings.HasPrefix(s.name+":", family+":") {
			return s.noisy
		}
	}
	return false
}

var classNames = []string{"smooth", "spiky", "pole", "heavy tail"}

// classes returns a truth of each class, or "" where there is none to time.
func (s subject) classes() []string {
	truths := []string{"gamma:shape=4", "mw10", "gamma:shape=0.5", "cauchy"}
	switch {
	case s.truth != "":
		truths = []string{s.truth, "", "", ""}
	case s.positive:
		truths = []string{"exponential", "mw10:from=0", "gamma:shape=0.5", "cauchy:from=0"}
	}
	for i, t := range truths {
		if !onlyTruths.MatchString(t) {
			truths[i] = ""
		}
	}
	return truths
}

// benchmarks returns the 43 benchmark truths and a tail heavier than theirs.
func (s subject) benchmarks() []string {
	truths := []string{"t:df=0.5"}
	for i := range 15 {
		truths = append(truths, fmt.Sprint("mw", i+1))
	}
	for i := range 28 {
		truths = append(truths, fmt.Sprint("bd", i+1))
	}
	if s.truth != "" {
		truths = []string{s.truth}
	}
	return slices.DeleteFunc(truths, func(t string) bool { return !onlyTruths.MatchString(t) })
}

func sizes() []int {
	return slices.DeleteFunc([]int{50, 10_000, 1_000_000}, func(n int) bool { return !onlySizes.MatchString(fmt.Sprint(n)) })
}

// metricNames leaves out tv and l2, which are computed as l1 and ise are.
func metricNames() []string {
	return slices.DeleteFunc([]string{
		"l1", "ise", "hellinger", "sup", "ks", "kl", "kl:first=estimate", "pearson", "pearson:first=estimate",
		"l1:from=2.5,to=4", "ks:from=2.5", "point:x=1", "profile:from=0,to=3", "param:name=mu",
	}, func(m string) bool { return !onlyMetrics.MatchString(m) })
}
