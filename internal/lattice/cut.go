package lattice

import (
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// A Cut is the part of a Curve from Lo to Hi. The curve must go on smoothly for
// three nodes beyond each.
type Cut struct {
	Curve  *Curve
	Lo, Hi float64
}

// Density is zero outside the cut.
func (c Cut) Density(dst, x []float64) {
	c.Curve.Density(dst, x)
	for i, v := range x {
		if !(c.Lo <= v && v <= c.Hi) {
			dst[i] = 0
		}
	}
}

// CDF sets dst[i] to the mass up to x[i].
func (c Cut) CDF(dst, x []float64) {
	var ends [2]float64
	c.Curve.CDF(ends[:], []float64{c.Lo, c.Hi})
	c.Curve.CDF(dst, x)
	for i, v := range x {
		if v > c.Hi {
			dst[i] = ends[1]
		}
		if dst[i] -= ends[0]; v < c.Lo {
			dst[i] = 0
		}
	}
}

// AddNegativeMass adds the whole curve's.
func (c Cut) AddNegativeMass(dst, x []float64) { c.Curve.AddNegativeMass(dst, x) }

// Follows returns the curve's values and the cut.
func (c Cut) Follows() (grid sim.Grid, lo, hi float64) { return c.Curve.Values, c.Lo, c.Hi }

// Shape is the curve's, within the cut.
func (c Cut) Shape() sim.Shape {
	shape := c.Curve.Shape()
	shape.Lo, shape.Hi, shape.Scale = min(max(shape.Lo, c.Lo), c.Hi), max(min(shape.Hi, c.Hi), c.Lo), 0
	shape.Marks = slices.DeleteFunc(shape.Marks, func(x float64) bool { return x < c.Lo || x > c.Hi })
	return shape
}
