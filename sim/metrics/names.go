package metrics

import (
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

type windowKeys struct {
	From *float64 `key:"from" help:"lower end of the window"`
	To   *float64 `key:"to" help:"upper end of the window"`
}

type divergenceKeys struct {
	First string `key:"first" default:"truth" choices:"truth|estimate" help:"which density is p"`
	windowKeys
}

// Entries returns the metrics by their names on the command line.
func Entries() []spec.Entry[sim.Metric] {
	distance := func(d Distance, summary string) spec.Entry[sim.Metric] {
		return spec.Define(d.name, summary, func(k windowKeys) sim.Metric { return Distance{d.name, false, k} })
	}
	divergence := func(d Distance, summary string) spec.Entry[sim.Metric] {
		return spec.Define(d.name, summary, func(k divergenceKeys) sim.Metric {
			return Distance{d.name, k.First == "estimate", k.windowKeys}
		})
	}
	return []spec.Entry[sim.Metric]{
		distance(L1, "∫|g-f|, for the estimate g and the truth f"),
		distance(L2, "the square root of ise"),
		distance(ISE, "integrated squared error, ∫(g-f)²"),
		distance(Sup, "sup |g-f|"),
		distance(TV, "total variation, half of l1"),
		distance(Hellinger, "∫(√g-√f)²: squared, with no factor 1/2"),
		divergence(KL, "Kullback-Leibler divergence, ∫ p log(p/q) + q - p"),
		divergence(Pearson, "Pearson's divergence, ∫(p-q)²/q"),
		distance(KS, "Kolmogorov-Smirnov distance, sup |G-F|"),
		spec.Define("point", "signed error g(x) - f(x)", func(p Point) sim.Metric { return p }),
		spec.Define("profile", "bias and variance along x, and their integrals", func(p Profile) sim.Metric { return p }),
		spec.Define("param", "signed error in a fitted parameter", func(p Param) sim.Metric { return p }),
	}
}
