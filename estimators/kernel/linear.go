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

	plain  sim.Estimate // on the whole line, and a sim.Shaper
	tilted sim.Estimate // near the ends

	binned *linear // nil if this is the binned form, or there is none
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
		binned := *l
		binned.tilted, l.binned = l.tilt(w, e.sample), &binned
	}
	e.smooth(w)
	if l.binned != nil {
		l.binned.plain = e.binned
	}
	if !e.kernel.compact {
		l.reach = tailReach * e.h
	}
	var sum func(float64) float64
	l.tilted = sim.DensityFunc(func(x float64) float64 {
		if sum == nil {
			if e.prepare() != nil {
				return math.NaN()
			}
			sum = e.kernel.tilted(e, l.bounds)
		}
		return sum(x) / float64(e.sample.Len())
	})
	return l, nil
}

// tilt returns the tilted Gaussian estimate from w, at the nodes within reach of an end.
func (l *linear) tilt(w weights, s *sim.Sample) sim.Estimate {
	taps := l.tiltedTaps(w, float64(s.Len()))
	half := len(taps) / 2
	lo, hi := s.Range()
	grid := sim.Grid{Step: w.Step}
	zones := [][2]float64{{l.bounds.lo, l.bounds.lo + l.reach}, {l.bounds.hi - l.reach, l.bounds.hi}}
	const margin = 4 // nodes, for interpolation
	if zones[1][0]-zones[0][1] < 4*margin*w.Step {
		zones = [][2]float64{{l.bounds.lo, l.bounds.hi}}
	}
	for _, zone := range zones {
		if zone[1] < lo-l.reach || zone[0] > hi+l.reach {
			continue
		}
		first, last := int(math.Floor(zone[0]/w.Step))-margin, int(math.Ceil(zone[1]/w.Step))+margin
		y := make([]float64, last+1-first)
		near := make([]float64, len(y)+2*half)
		for _, run := range w.Runs {
			if at := run.First - (first - half); at < len(near) && at+len(run.Y) > 0 {
				copy(near[max(at, 0):], run.Y[max(-at, 0):])
			}
		}
		vec.Correlate(y, near, taps)
		grid.Runs = append(grid.Runs, sim.Run{First: first, Y: y})
	}
	return &lattice.Curve{Values: grid, Signed: true}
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
	l.plain.Density(dst, x)
	var tilted []float64
	whole := l.kernel.moments(math.Inf(1))
	for i, v := range x {
		below, above := v-l.bounds.lo, l.bounds.hi-v
		switch {
		case !(below >= 0 && above >= 0):
			dst[i] = 0
			continue
		case min(below, above) >= l.reach:
			continue
		case tilted == nil:
			tilted = make([]float64, 1)
		}
		left, right := whole, whole
		if below < l.reach {
			left = l.kernel.moments(below / l.h)
		}
		if above < l.reach {
			right = l.kernel.moments(above / l.h)
		}
		a0, a1, a2 := left[0]+right[0], left[1]-right[1], left[2]+right[2]
		l.tilted.Density(tilted, x[i:i+1])
		dst[i] = (a2*dst[i] - a1*tilted[0]) / (a0*a2 - a1*a1)
	}
}

// Shape is the plain estimate's, cut to the support, with marks where the
// correction changes fastest.
func (l *linear) Shape() sim.Shape {
	shape, b := l.plain.(sim.Shaper).Shape(), l.bounds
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

func (l *linear) Approximation(bool) sim.Estimate {
	if l.binned == nil {
		return l
	}
	return l.binned
}

func (l *linear) Params() map[string]float64 { return map[string]float64{"h": l.h} }
