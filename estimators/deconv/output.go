package deconv

import (
	"errors"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// An inverse is a raw Fourier estimate y on its way to factor·max(y - level, 0).
type inverse struct {
	axis
	windows       []window
	y             []float64
	output        Output
	level, factor float64
}

// inside returns the part of the window's values x that lies in the support.
func (e *inverse) inside(w window, x []float64) []float64 {
	return w.of(x)[min(max(e.first-w.first, 0), w.size):min(max(e.last+1-w.first, 0), w.size)]
}

var errOutside = errors.New("the estimate has no mass within the support given")

// finish finds the level and the factor.
func (e *inverse) finish(f filter, z *noise) error {
	switch e.output {
	case Raw:
		return nil
	case Constrained:
		if err := e.constrain(f, z); err != nil {
			return err
		}
	}
	if e.output == Projected {
		if err := e.project(); err != nil {
			return err
		}
	}
	mass, _ := e.above(e.level)
	if !(mass > 1e-9) {
		return errOutside
	}
	e.factor = 1 / mass
	return nil
}

// project finds the level above which y has mass 1 on the whole line.
func (e *inverse) project() error {
	line := *e
	line.first, line.last = -farNode, farNode
	mass, length := line.above(0)
	// The mass is convex in the level, so Newton's steps rise to the root.
	for i := 0; i < 200 && mass > 1+1e-12; i++ {
		e.level += (mass - 1) / length
		mass, length = line.above(e.level)
	}
	if !(math.Abs(mass-1) < 0.01 && length >= 4*e.step) {
		return errors.New("h is too small: the estimate's peaks are too high for its projection to be resolved")
	}
	return nil
}

// above returns the integral of max(y - level, 0) over the support, and the
// length on which that is positive.
func (e *inverse) above(level float64) (mass, length float64) {
	for _, w := range e.windows {
		y := e.inside(w, e.y)
		for i, v := range y {
			d := v - level
			if d > 0 {
				mass, length = mass+d, length+1
			}
			if before := y[max(i-1, 0)] - level; d*before < 0 {
				// The Euler-Maclaurin term for a kink the fraction u along the step.
				u := before / (before - d)
				mass += math.Abs(d-before) * (u*u - u + 1.0/6) / 2
			}
		}
	}
	return mass * e.step, length * e.step
}

// faded reports whether the last few nodes at the windows' ends hold a mass that
// is negligible beside the error of an estimate from n values.
func (e *inverse) faded(few, n int) bool {
	ends, all := 0.0, 0.0
	for _, w := range e.windows {
		for i, v := range w.of(e.y) {
			if e.output != Raw && v < e.level {
				continue
			}
			v = math.Abs(v-e.level) * e.step
			if all += v; i < few || i >= w.size-few {
				ends += v
			}
		}
	}
	return ends <= 1e-3/math.Sqrt(float64(n))+3e-4*max(all-1, 0)
}

func (e *inverse) estimate(h float64, b support) *fourierEstimate {
	c := &fourierEstimate{clipped: clipped{support: b, params: map[string]float64{"h": h}}, signed: e.output == Raw}
	c.curve = lattice.Curve{Values: sim.Grid{Origin: e.origin, Step: e.step}, Width: 2 * e.step, Signed: c.signed}
	for _, w := range e.windows {
		y, first := w.of(e.y), w.first
		for i, v := range y {
			y[i] = (v - e.level) * e.factor
		}
		// Keep only what interpolating the positive part needs.
		const ghosts = 4
		for !c.signed && len(y) > 2*ghosts && slices.Max(y[:ghosts+1]) <= 0 {
			y, first = y[1:], first+1
		}
		for !c.signed && len(y) > 2*ghosts && slices.Max(y[len(y)-1-ghosts:]) <= 0 {
			y = y[:len(y)-1]
		}
		c.curve.Values.Runs = append(c.curve.Values.Runs, sim.Run{First: first, Y: y})
	}
	return c
}

// A fourierEstimate interpolates signed values, and takes the positive part
// afterwards, which keeps its kinks sharp.
type fourierEstimate struct {
	clipped
	signed bool

	// A positive part is cut into stretches of one sign when first needed.
	kinks, starts  []float64
	levels, before []float64 // at each start, the CDF of the signed curve and its own
}

// Grid has no runs for a positive part, since plain sums miss its kinks.
func (e *fourierEstimate) Grid() sim.Grid {
	if e.known() || !e.signed {
		return sim.Grid{}
	}
	return e.curve.Values
}

// Shape breaks at the kinks of a positive part.
func (e *fourierEstimate) Shape() sim.Shape {
	shape := e.clipped.Shape()
	if !e.signed {
		e.cutAtZeros()
		shape.Breaks = e.kinks
	}
	return shape
}

func (e *fourierEstimate) cutAtZeros() {
	if e.starts != nil {
		return
	}
	signed, grid, x, y := e.curve, e.curve.Values, make([]float64, 1), make([]float64, 1)
	signed.Signed = true
	at := func(v float64) float64 {
		x[0] = v
		signed.Density(y, x)
		return y[0]
	}
	for _, run := range grid.Runs {
		e.starts = append(e.starts, grid.Node(run.First))
		for i := 1; i < len(run.Y); i++ {
			a, b := run.Y[i-1], run.Y[i]
			if (a > 0) == (b > 0) {
				continue
			}
			zero := grid.Node(run.First+i-1) + a/(a-b)*grid.Step
			// Ripples with no mass to speak of may cross zero at every node.
			if math.Abs(a-b)*grid.Step > 1e-7 {
				zero = numeric.Root(at, grid.Node(run.First+i-1), grid.Node(run.First+i), a, b, 1e-6*grid.Step)
				if e.lo < zero && zero < e.hi {
					e.kinks = append(e.kinks, zero)
				}
			}
			e.starts = append(e.starts, zero)
		}
	}
}

func (e *fourierEstimate) CDF(dst, x []float64) {
	e.cut().CDF(dst, x)
	if e.signed {
		return
	}
	if e.cutAtZeros(); e.before == nil {
		e.levels, e.before = evaluate(e.cut().CDF, e.starts...), make([]float64, len(e.starts))
		for k := 1; k < len(e.starts); k++ {
			e.before[k] = e.before[k-1] + max(e.levels[k]-e.levels[k-1], 0)
		}
	}
	k := 0
	for i, v := range x {
		if k = piecewise.Search(e.starts, v, k); k > 0 {
			dst[i] = e.before[k-1] + max(dst[i]-e.levels[k-1], 0)
		}
	}
}

// AddNegativeMass lets the metrics bracket a signed estimate's CDF.
func (e *fourierEstimate) AddNegativeMass(dst, x []float64) { e.curve.AddNegativeMass(dst, x) }
