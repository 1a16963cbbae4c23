package truths

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

type categoricalKeys struct {
	P spec.List `key:"p" default:"0.5_0.5" help:"probabilities of 0, 1, 2 and so on, as in 0.5_0.3_0.2"`
	window
}

// Categorical returns the law that is k with probability p[k]. Those must not be
// negative, and must sum to 1, within 1e-9.
func Categorical(p ...float64) sim.Truth {
	name, total := spec.Name("categorical", categoricalKeys{P: p}), numeric.Sum(p)
	if !(math.Abs(total-1) <= 1e-9) {
		return invalidf(name, "the probabilities sum to %.12g, not 1", total)
	}
	if slices.Min(p) < 0 {
		return invalidf(name, "a probability is negative")
	}
	masses := make([]float64, len(p))
	for k := range p {
		masses[k] = p[k] / total
	}
	return categorical(name, masses).named(name)
}

// categorical returns the law with these masses at 0, 1 and so on. One must be positive.
func categorical(name string, masses []float64) *law {
	var atoms []float64
	for k, p := range masses {
		if p > 0 {
			atoms = append(atoms, float64(k))
		}
	}
	mass := func(x float64) float64 {
		if x != math.Floor(x) {
			return 0
		}
		return masses[int(x)]
	}
	l := &law{
		name: name, shape: sim.Shape{Lo: atoms[0], Hi: atoms[len(atoms)-1]},
		pdf: mass, logPDF: func(x float64) float64 { return log(mass(x)) },
	}
	return l.discrete(listed(atoms))
}
