package conformance

import (
	"fmt"

	"github.com/ratebench/ratebench/sim"
)

// moved is the law of scale·X + shift, for a positive scale.
type moved struct {
	base         sim.Truth
	shift, scale float64
}

func (m moved) Name() string { return fmt.Sprintf("%g*(%s)+%g", m.scale, m.base.Name(), m.shift) }

func (m moved) forward(x []float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = v*m.scale + m.shift
	}
	return y
}

func (m moved) back(y []float64) []float64 {
	x := make([]float64, len(y))
	for i, v := range y {
		x[i] = (v - m.shift) / m.scale
	}
	return x
}

func (m moved) Density(dst, x []float64) {
	m.base.Density(dst, m.back(x))
	for i := range dst {
		dst[i] /= m.scale
	}
}

func (m moved) CDF(dst, x []float64) { m.base.CDF(dst, m.back(x)) }

func (m moved) Draw(dst []float64, src *sim.Stream) {
	m.base.Draw(dst, src)
	copy(dst, m.forward(dst))
}

func (m moved) Shape() sim.Shape {
	shape := m.base.Shape()
	ends := m.forward([]float64{shape.Lo, shape.Hi})
	shape.Lo, shape.Hi = ends[0], ends[1]
	shape.Breaks, shape.Marks = m.forward(shape.Breaks), m.forward(shape.Marks)
	shape.Scale *= m.scale
	shape.Width *= m.scale
	return shape
}
