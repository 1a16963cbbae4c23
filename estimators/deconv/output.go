package deconv

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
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
	c := &fourierEstimate{clipped{support: b, params: map[string]float64{"h": h}}, e.output == Raw}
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
	if e.signed {
		return shape
	}
	signed, x, y := e.curve, make([]float64, 1), make([]float64, 1)
	signed.Signed = true
	at := func(v float64) float64 {
		x[0] = v
		signed.Density(y, x)
		return y[0]
	}
	grid := e.curve.Values
	for _, run := range grid.Runs {
		for i := 1; i < len(run.Y); i++ {
			// Ripples with no mass to speak of may cross zero at every node.
			if a, b := run.Y[i-1], run.Y[i]; a*b < 0 && math.Abs(a-b)*grid.Step > 1e-7 {
				kink := numeric.Root(at, grid.Node(run.First+i-1), grid.Node(run.First+i), a, b, 1e-6*grid.Step)
				if shape.Lo < kink && kink < shape.Hi {
					shape.Breaks = append(shape.Breaks, kink)
				}
			}
		}
	}
	return shape
}

// A rippled estimate is a raw one with the sinc kernel. Beyond its windows it is
// the sum of the kernel's asymptotic form over the data.
type rippled struct {
	windowed
	cutoff       float64
	value, slope complex128 // of 1/κ at the cut-off, over π and the binning's damping
	data         []sim.Run
}

// A windowed estimate is the part of a rippled one that the metrics integrate.
type windowed struct {
	*clipped
	ripple float64
}

// Ripple returns the integral of the square of what lies beyond the windows.
func (w windowed) Ripple() float64 { return w.ripple }

func newRippled(e *fourierEstimate, f filter, z *noise, data []sim.Run, n int, energy float64) *rippled {
	grid := e.curve.Values
	for _, run := range grid.Runs {
		for i, v := range run.Y {
			if i == 0 || i == len(run.Y)-1 {
				v /= math.Sqrt2
			}
			energy -= v * v * grid.Step
		}
	}
	t := 1 / f.h
	u := t * grid.Step / 2
	scale := complex(math.Pow(u/math.Sin(u), 3)/(math.Pi*float64(n)), 0)
	value := scale / z.characteristic(t)
	slope := times(value-scale/z.characteristic(t*0.999), 1000/t)
	return &rippled{windowed{&e.clipped, max(energy, floor)}, t, value, slope, data}
}

func (r *rippled) Approximation(bool) sim.Estimate { return r.windowed }

func (r *rippled) Density(dst, x []float64) {
	r.windowed.Density(dst, x)
	grid := r.curve.Values
	for i, v := range x {
		if v < r.lo || v > r.hi || math.IsInf(v, 0) || r.covers(v) {
			continue
		}
		var total complex128
		for _, run := range r.data {
			for j, w := range run.Y {
				if d := v - grid.Node(run.First+j); w != 0 {
					total += cmplx.Rect(w/d, -r.cutoff*d) * (1i*r.value + times(r.slope, 1/d))
				}
			}
		}
		dst[i] = real(total)
	}
}

// covers reports whether x lies well inside a window.
func (r *rippled) covers(x float64) bool {
	grid := r.curve.Values
	for _, run := range grid.Runs {
		if x >= grid.Node(run.First+2) && x <= grid.Node(run.First+len(run.Y)-3) {
			return true
		}
	}
	return false
}
