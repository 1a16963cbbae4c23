package kernel

import (
	"errors"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// linear is the estimate with the linear boundary kernel. Near an end it
// combines the plain estimate with the tilted one, whose kernel is uK(u).
type linear struct {
	kernel *profile
	h      float64
	bounds bounds
	reach  float64 // how far from an end the correction matters

	plain  *estimate    // on the whole line
	binned sim.Estimate // nil if there is no binned form

	// These serve near the ends, and are nil until needed.
	tilted     func(float64) float64
	correction *correction
}

// forLinear returns p with the binning that the correction needs. Binning blurs
// the sample's edge, and the correction magnifies that to more than a large
// sample's noise. A finer lattice cures it only for a smooth kernel.
func (p profile) forLinear() *profile {
	p.nodes *= 3
	if p.crowded > 0 {
		p.crowded = math.Inf(1)
	}
	return &p
}

// newLinear corrects e, which has yet to smooth w.
func newLinear(e *estimate, w weights) (sim.Estimate, error) {
	l := &linear{kernel: e.kernel, h: e.h, bounds: e.bounds, reach: e.kernel.reach * e.h, plain: e}
	lo, hi := e.sample.Range()
	for _, side := range [...]struct{ end, value float64 }{{l.bounds.lo, lo}, {l.bounds.hi, hi}} {
		if math.Abs(side.value-side.end) <= 2*l.reach && order.IsRemote(side.end, 0, lattice.Ladder(e.h/e.kernel.nodes)/2) {
			return nil, errors.New("an end of the support is too far from zero for so little smoothing; shift the data")
		}
	}
	e.bounds = bounds{math.Inf(-1), math.Inf(1)}
	// The correction grows as the ends close in, and so would the binning's errors.
	if w.Step > 0 && 2*e.h <= l.bounds.hi-l.bounds.lo {
		l.binned = l.smooth(w)
	} else {
		e.smooth(w)
	}
	if !e.kernel.compact {
		l.reach = tailReach * e.h
	}
	return l, nil
}

// smooth turns w into the plain estimate's binned form, and returns a corrected copy.
func (l *linear) smooth(w weights) sim.Estimate {
	const margin = 4 // nodes beyond an end, for interpolation
	taps := l.tiltedTaps(w, float64(l.plain.sample.Len()))
	half := len(taps) / 2
	tilted := make([][]float64, len(w.Runs)) // of the runs within reach of an end
	for r, run := range w.Runs {
		if w.Node(run.First) < l.bounds.lo+l.reach || w.Node(run.First+len(run.Y)) > l.bounds.hi-l.reach {
			tilted[r] = make([]float64, len(run.Y))
			vec.Correlate(tilted[r], slices.Concat(make([]float64, half), run.Y, make([]float64, half)), taps)
		}
	}
	l.plain.smooth(w)
	curve := *l.plain.binned.(*lattice.Curve)
	curve.Signed, curve.Values.Runs = true, slices.Clone(w.Runs)
	for r, y := range tilted {
		for i := range y {
			x, g := w.Node(w.Runs[r].First+i), w.Runs[r].Y[i]
			if depth := l.depth(x); depth > -margin*w.Step && depth < l.reach {
				g = l.combine(x, g, y[i])
			}
			y[i] = g
		}
		if y != nil {
			curve.Values.Runs[r].Y = y
		}
	}
	return lattice.Cut{Curve: &curve, Lo: l.bounds.lo, Hi: l.bounds.hi}
}

// tiltedTaps returns uK(u)/nh, which is -h times the plain kernel's slope. It is
// for correlation, so u falls as the index rises.
func (l *linear) tiltedTaps(w weights, n float64) []float64 {
	taps, steps := gaussianTaps(nil, w, l.kernel, l.h), l.h/w.Step
	variance := steps*steps - w.spread
	for k := range taps {
		taps[k] *= float64(len(taps)/2-k) * steps / variance / (math.Sqrt(2*math.Pi*variance) * n * w.Step)
	}
	return taps
}

func (l *linear) Density(dst, x []float64) {
	if !l.plain.ready(dst) {
		return
	}
	l.plain.Density(dst, x)
	for i, v := range x {
		dst[i] = l.corrected(v, dst[i])
	}
}

// depth returns how far inside the support x lies.
func (l *linear) depth(x float64) float64 { return min(x-l.bounds.lo, l.bounds.hi-x) }

// corrected returns the unbinned estimate at x, given the plain one.
func (l *linear) corrected(x, plain float64) float64 {
	switch depth := l.depth(x); {
	case !(depth >= 0):
		return 0
	case depth >= l.reach:
		return plain
	case l.tilted == nil:
		l.tilted = l.kernel.tilted(l.plain, l.bounds)
	}
	return l.combine(x, plain, l.tilted(x)/float64(l.plain.sample.Len()))
}

// combine returns the estimate at x, given the plain and the tilted one there.
func (l *linear) combine(x, plain, tilted float64) float64 {
	moments := func(distance float64) [3]float64 {
		if distance >= l.reach {
			distance = math.Inf(1)
		}
		return l.kernel.moments(distance / l.h)
	}
	left, right := moments(x-l.bounds.lo), moments(l.bounds.hi-x)
	a0, a1, a2 := left[0]+right[0], left[1]-right[1], left[2]+right[2]
	return (a2*plain - a1*tilted) / (a0*a2 - a1*a1)
}

// Shape is the plain estimate's, cut to the support, with marks where the
// correction changes fastest.
func (l *linear) Shape() sim.Shape {
	shape, b := l.plain.Shape(), l.bounds
	shape.Kind, shape.Scale, shape.Signed = sim.Smooth, 0, true
	shape.Lo, shape.Hi = min(max(shape.Lo, b.lo), b.hi), max(min(shape.Hi, b.hi), b.lo)
	inside := func(points []float64, distances ...float64) []float64 {
		points = slices.Clone(points)
		for _, d := range distances {
			points = append(points, b.lo+d, b.hi-d)
		}
		points = slices.DeleteFunc(points, func(x float64) bool { return !(shape.Lo < x && x < shape.Hi) })
		slices.Sort(points)
		return points
	}
	if l.kernel.compact {
		shape.Breaks, shape.Marks = inside(shape.Breaks, l.reach), inside(shape.Marks, l.reach/2)
	} else {
		shape.Breaks, shape.Marks = inside(shape.Breaks), inside(shape.Marks, l.h, 3*l.h)
	}
	return shape
}

// Steps returns the stretch that keeps the uniform kernel's steps.
func (l *linear) Steps() (lo, hi float64) {
	if _, ok := l.plain.sum.(*uniformSum); !ok {
		return 0, 0
	}
	return l.bounds.lo + l.reach, l.bounds.hi - l.reach
}

func (l *linear) Approximation(bool) sim.Estimate {
	if l.binned == nil {
		return l
	}
	return l.binned
}

func (l *linear) Params() map[string]float64 { return map[string]float64{"h": l.h} }
