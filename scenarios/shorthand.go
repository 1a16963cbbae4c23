package scenarios

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// chapter cites a statement of the source.
func chapter(place string) string { return "Eggermont and LaRiccia (2001), ch. 1, " + place }

// about cites a result that the source does not state, by the place it bears on.
func about(place string) string { return "standard theory; see " + chapter(place) }

// misprint cites a statement that is false as printed.
func misprint(place string) string { return chapter(place) + ", as printed" }

func wets(place string) string { return "Wets (1998), " + place }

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

// fourfold returns the sizes 2^lo, 2^(lo+2) and so on, up to 2^hi.
func fourfold(lo, hi int) []int { return growing(1<<lo, 4, (hi-lo)/2+1) }

func sevenSizes(first, factor int) []int { return growing(first, factor, 7) }

func growing(first, factor, count int) (sizes []int) {
	for n := first; len(sizes) < count; n *= factor {
		sizes = append(sizes, n)
	}
	return sizes
}

func normal() []sim.Truth { return []sim.Truth{truths.Normal(0, 1)} }

// one returns the scenario of one rate claim in L1.
func one(t sim.Truth, e sim.Estimator, sizes []int, replicates int, claim sim.Rate) sim.Scenario {
	return sim.Scenario{Truths: []sim.Truth{t}, Estimators: []sim.Estimator{e}, Sizes: sizes, Replicates: replicates, Claims: []sim.Claim{claim}}
}

// fromCounts returns s with its samples drawn as counts.
func fromCounts(s sim.Scenario) sim.Scenario {
	s.Counts = true
	return s
}
