package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
)

// A noise is the law of the error, with what the sieves need to know of it.
type noise struct {
	sim.Truth
	median float64
	unit   float64 // its interquartile range over 1.349: the sd, if it is normal
}

func newNoise(t sim.Truth) noise {
	return noise{t, sim.Quantile(t, 0.5), (sim.Quantile(t, 0.75) - sim.Quantile(t, 0.25)) / normalIQR}
}

const normalIQR = 1.349

// span returns the ends of the support or, where it has none, the quantile that
// leaves out this much mass.
func (z noise) span(outside float64) (lo, hi float64) {
	shape := z.Shape()
	if lo = shape.Lo; math.IsInf(lo, 0) {
		lo = sim.Quantile(z, outside)
	}
	if hi = shape.Hi; math.IsInf(hi, 0) {
		hi = sim.Quantile(z, 1-outside)
	}
	return lo, hi
}

// isHeavy reports whether the tails are about those of t with 3 degrees of
// freedom, or heavier.
func (z noise) isHeavy() bool {
	return sim.Quantile(z, 1-1e-6)-sim.Quantile(z, 1e-6) > 100*z.unit
}

// edges returns ascending points between which the density is smooth and gentle.
func (z noise) edges() []float64 {
	shape := z.Shape()
	edges := slices.Concat(shape.Breaks, shape.Marks, []float64{shape.Lo, shape.Hi})
	for _, score := range [...]float64{-7.5, -6, -4.5, -3, -1.5, 0, 1.5, 3, 4.5, 6, 7.5} {
		edges = append(edges, sim.Quantile(z, distuv.UnitNormal.CDF(score)))
	}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return math.IsInf(x, 0) })
	slices.Sort(edges)
	// Points that differ by rounding, such as a kink and the median, are one.
	return slices.CompactFunc(edges, func(a, b float64) bool { return math.Abs(a-b) < 1e-12*z.unit })
}
