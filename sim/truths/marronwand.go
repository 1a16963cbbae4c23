package truths

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
)

// MarronWand returns normal mixture number k, from 1 to 15, of Marron and Wand
// (1992), Annals of Statistics 20, 712-736.
func MarronWand(k int) sim.Truth { return numbered("mw", k, marronWand[:]) }

// A benchmark is one density of a published list.
type benchmark struct {
	title string
	make  func() sim.Truth // a new value each time
}

// numbered returns entry k of a list, counting from 1, under the name prefix+k.
func numbered(prefix string, k int, list []benchmark) sim.Truth {
	name := fmt.Sprint(prefix, k)
	if k < 1 || k > len(list) {
		return invalidf(name, "the number must lie between 1 and %d", len(list))
	}
	t := list[k-1].make()
	asLaw(t).named(name)
	return t
}

// normals returns the mixture of the given weights, means and standard deviations.
func normals(terms ...term) sim.Truth {
	parts := make([]Part, len(terms))
	for i, t := range terms {
		parts[i] = Part{t.weight, Normal(t.mu, t.sd)}
	}
	return Mixture(parts...)
}

type term struct{ weight, mu, sd float64 }

// series appends f(k) to terms, for k from first to last.
func series(terms []term, first, last int, f func(k float64) term) []term {
	for k := first; k <= last; k++ {
		terms = append(terms, f(float64(k)))
	}
	return terms
}

func pow2(k float64) float64 { return math.Ldexp(1, int(k)) }

var marronWand = [...]benchmark{
	{"Gaussian", func() sim.Truth { return Normal(0, 1) }},
	{"skewed unimodal", func() sim.Truth {
		return normals(term{0.2, 0, 1}, term{0.2, 0.5, 2.0 / 3}, term{0.6, 13.0 / 12, 5.0 / 9})
	}},
	{"strongly skewed", func() sim.Truth {
		return normals(series(nil, 0, 7, func(k float64) term {
			sd := pow2(k) / math.Pow(3, k)
			return term{1.0 / 8, 3 * (sd - 1), sd}
		})...)
	}},
	{"kurtotic unimodal", func() sim.Truth { return normals(term{2.0 / 3, 0, 1}, term{1.0 / 3, 0, 0.1}) }},
	{"outlier", func() sim.Truth { return normals(term{0.1, 0, 1}, term{0.9, 0, 0.1}) }},
	{"bimodal", func() sim.Truth { return normals(term{0.5, -1, 2.0 / 3}, term{0.5, 1, 2.0 / 3}) }},
	{"separated bimodal", func() sim.Truth { return normals(term{0.5, -1.5, 0.5}, term{0.5, 1.5, 0.5}) }},
	{"skewed bimodal", func() sim.Truth { return normals(term{0.75, 0, 1}, term{0.25, 1.5, 1.0 / 3}) }},
	{"trimodal", func() sim.Truth { return normals(term{0.45, -1.2, 0.6}, term{0.45, 1.2, 0.6}, term{0.1, 0, 0.25}) }},
	{"claw", func() sim.Truth {
		return normals(series([]term{{0.5, 0, 1}}, 0, 4, func(k float64) term { return term{0.1, k/2 - 1, 0.1} })...)
	}},
	{"double claw", func() sim.Truth {
		terms := []term{{0.49, -1, 2.0 / 3}, {0.49, 1, 2.0 / 3}}
		return normals(series(terms, 0, 6, func(k float64) term { return term{1.0 / 350, (k - 3) / 2, 0.01} })...)
	}},
	{"asymmetric claw", func() sim.Truth {
		return normals(series([]term{{0.5, 0, 1}}, -2, 2, func(k float64) term {
			return term{pow2(1-k) / 31, k + 0.5, pow2(-k) / 10}
		})...)
	}},
	{"asymmetric double claw", func() sim.Truth {
		terms := []term{{0.46, -1, 2.0 / 3}, {0.46, 1, 2.0 / 3}}
		terms = series(terms, 1, 3, func(k float64) term { return term{1.0 / 300, -k / 2, 0.01} })
		return normals(series(terms, 1, 3, func(k float64) term { return term{7.0 / 300, k / 2, 0.07} })...)
	}},
	{"smooth comb", func() sim.Truth {
		return normals(series(nil, 0, 5, func(k float64) term {
			return term{pow2(5-k) / 63, (65 - 96/pow2(k)) / 21, pow2(5-k) / 63}
		})...)
	}},
	{"discrete comb", func() sim.Truth {
		terms := series(nil, 0, 2, func(k float64) term { return term{2.0 / 7, (12*k - 15) / 7, 2.0 / 7} })
		return normals(series(terms, 8, 10, func(k float64) term { return term{1.0 / 21, 2 * k / 7, 1.0 / 21} })...)
	}},
}
