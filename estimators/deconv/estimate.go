package deconv

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// A clipped curve is zero outside a support.
type clipped struct {
	curve lattice.Curve
	support
	params map[string]float64
}

func (c *clipped) Params() map[string]float64 { return c.params }

func (c *clipped) Shape() sim.Shape {
	shape := c.curve.Shape()
	for i, x := range shape.Marks {
		shape.Marks[i] = min(max(x, c.lo), c.hi)
	}
	shape.Lo, shape.Hi = shape.Marks[0], shape.Marks[len(shape.Marks)-1]
	return shape
}

func (c *clipped) Density(dst, x []float64) {
	c.curve.Density(dst, x)
	for i, v := range x {
		if v < c.lo || v > c.hi {
			dst[i] = 0
		}
	}
}

// An estimate is that of an iterative method. The true one is positive
// everywhere, so beyond its grid this one underflows, with no jump to zero. A
// divergence that depends on those tails then fails by name, and is not infinite.
type estimate struct {
	clipped
	spiky bool // it may have peaks one step wide, so it is interpolated linearly
}

// newEstimate interpolates the masses p.
func newEstimate(a axis, segments []segment, p []float64, b support, spiky bool, params map[string]float64) *estimate {
	const ghosts = 3 // the nodes that interpolation needs beyond an end
	e := &estimate{clipped{support: b, params: params}, spiky}
	e.curve = lattice.Curve{Values: sim.Grid{Origin: a.origin, Step: a.step}, Width: 3 * a.step}
	if spiky {
		e.curve.Width = a.step
	}
	for _, s := range segments {
		y := mirrored(make([]float64, 0, s.size+2*ghosts), s.of(p), ghosts, ghosts)
		for i, v := range y {
			if y[i] = v / a.step; v < 1e10*floor {
				y[i] = 0
			}
		}
		if s.first != a.first {
			clear(y[:ghosts])
		}
		if s.first+s.size-1 != a.last {
			clear(y[ghosts+s.size:])
		}
		e.curve.Values.Runs = append(e.curve.Values.Runs, sim.Run{First: s.first - ghosts, Y: y})
	}
	return e
}

func (e *estimate) Grid() sim.Grid {
	if e.spiky || e.known() {
		return sim.Grid{}
	}
	return e.curve.Values
}

// Density interpolates geometrically where the tails are too steep for a polynomial.
func (e *estimate) Density(dst, x []float64) {
	e.clipped.Density(dst, x)
	grid := e.curve.Values
	run := grid.Runs[0]
	for i, v := range x {
		at := (v - grid.Origin) / grid.Step
		if at < float64(run.First) || at >= float64(run.First+len(run.Y)-1) {
			run = grid.Runs[max(sort.Search(len(grid.Runs), func(k int) bool { return at < float64(grid.Runs[k].First) })-1, 0)]
		}
		if at -= float64(run.First); !(at >= 0 && at < float64(len(run.Y)-1)) || v < e.lo || v > e.hi {
			continue
		}
		k := int(at)
		high, low, t := run.Y[k], run.Y[k+1], at-float64(k)
		if high < low {
			high, low, t = low, high, 1-t
		}
		switch {
		case low == 0 && !(e.spiky && high*grid.Step > 1e-7):
			dst[i] = high * math.Exp(-750*t)
		case e.spiky:
			dst[i] = high + t*(low-high)
		case high > 3*low || dst[i] < low/2:
			dst[i] = high * math.Exp(t*math.Log(low/high))
		}
	}
}
