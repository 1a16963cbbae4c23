// Package lattice holds estimates that are given by their values on a grid.
package lattice

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// Ladder rounds step down to a power of 2^(1/4). Replicates whose bandwidths
// differ a little then share their nodes, and so the truth's values there.
func Ladder(step float64) float64 {
	fraction, exponent := math.Frexp(step)
	for _, rung := range [...]float64{0.8408964152537145, 0.7071067811865476, 0.5946035575013605} {
		if fraction >= rung {
			return math.Ldexp(rung, exponent)
		}
	}
	return math.Ldexp(0.5, exponent)
}

// A Curve is the estimate that interpolates a grid by local quintics.
type Curve struct {
	Values sim.Grid
	Width  float64 // of its narrowest bump
	Normal bool    // it is a mixture of normals whose standard deviation is Width
	Signed bool
	Spikes []sim.Spike

	before, negative totals // of the values and of their negative parts; nil until needed
}

// Grid returns the curve's values, unless spikes hold some of its mass.
func (c *Curve) Grid() sim.Grid {
	if len(c.Spikes) > 0 {
		return sim.Grid{}
	}
	return c.Values
}

// A Follower is a smooth estimate that has the values of a grid from lo to hi,
// spikes aside.
type Follower interface {
	Follows() (grid sim.Grid, lo, hi float64)
}

// Follows returns the curve's values, on the whole line.
func (c *Curve) Follows() (grid sim.Grid, lo, hi float64) { return c.Values, math.Inf(-1), math.Inf(1) }

// Shape marks the ends of each run, and every four widths between.
func (c *Curve) Shape() sim.Shape {
	shape := sim.Shape{Width: c.Width, Signed: c.Signed, Spikes: c.Spikes}
	if c.Normal && len(c.Spikes) == 0 {
		shape.Scale = c.Width
	}
	stride, marks := max(int(4*c.Width/c.Values.Step), 1), 0
	for _, run := range c.Values.Runs {
		marks += len(run.Y)/stride + 2
	}
	shape.Marks = make([]float64, 0, marks)
	for _, run := range c.Values.Runs {
		for i := 0; i < len(run.Y)-1; i += stride {
			shape.Marks = append(shape.Marks, c.Values.Node(run.First+i))
		}
		shape.Marks = append(shape.Marks, c.Values.Node(run.First+len(run.Y)-1))
	}
	if len(shape.Marks) > 0 {
		shape.Lo, shape.Hi = shape.Marks[0], shape.Marks[len(shape.Marks)-1]
	}
	return shape
}

// Density interpolates the six nodes nearest to each x.
func (c *Curve) Density(dst, x []float64) {
	runs, perStep := c.Values.Runs, 1/c.Values.Step
	var run sim.Run
	var room [6]float64
	for i, v := range x {
		at := (v - c.Values.Origin) * perStep
		if !(at >= float64(run.First) && at < float64(run.First+len(run.Y)-1)) {
			k := sort.Search(len(runs), func(k int) bool { return at < float64(runs[k].First+len(runs[k].Y)-1) })
			if k == len(runs) || at < float64(runs[k].First) {
				dst[i] = 0
				continue
			}
			run = runs[k]
		}
		at -= float64(run.First)
		k := int(at)
		dst[i] = quintic(around(run.Y, k, &room), at-float64(k))
		if dst[i] < 0 && !c.Signed {
			dst[i] = 0
		}
	}
}

// around returns y[k-2:k+4], with zeros beyond the ends of y.
func around(y []float64, k int, room *[6]float64) *[6]float64 {
	if k >= 2 && k+4 <= len(y) {
		return (*[6]float64)(y[k-2:])
	}
	*room = [6]float64{}
	copy(room[max(2-k, 0):], y[max(k-2, 0):])
	return room
}

// quintic interpolates values at -2, -1, ..., 3, at t in [0, 1], by Everett's formula.
func quintic(y *[6]float64, t float64) float64 {
	d1, d2, d3, d4 := y[0]-2*y[1]+y[2], y[1]-2*y[2]+y[3], y[2]-2*y[3]+y[4], y[3]-2*y[4]+y[5]
	s := 1 - t
	return s*(y[2]+(s*s-1)*(d2*(1.0/6)+(s*s-4)*(d1-2*d2+d3)*(1.0/120))) +
		t*(y[3]+(t*t-1)*(d3*(1.0/6)+(t*t-4)*(d2-2*d3+d4)*(1.0/120)))
}

// Stairs is the estimate that takes the value of the nearest node. It suits
// values too rough to interpolate.
type Stairs struct {
	Values sim.Grid
	Width  float64 // of its narrowest bump

	steps *piecewise.Steps // built when first needed
}

// Grid returns the values.
func (s *Stairs) Grid() sim.Grid { return s.Values }

// Density sets dst[i] to the value at the node nearest to x[i].
func (s *Stairs) Density(dst, x []float64) { s.build().Density(dst, x) }

// CDF sets dst[i] to the mass up to x[i].
func (s *Stairs) CDF(dst, x []float64) { s.build().CDF(dst, x) }

// Shape has a break halfway between each two nodes that differ.
func (s *Stairs) Shape() sim.Shape { return s.build().Shape() }

func (s *Stairs) build() *piecewise.Steps {
	if s.steps == nil {
		s.steps = &piecewise.Steps{Width: s.Width}
		s.steps.AddGrid(s.Values, 1, func(k int) float64 { return s.Values.Node(k) - s.Values.Step/2 })
	}
	return s.steps
}
