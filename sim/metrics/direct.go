package metrics

import (
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// Where the truth is plain, thousands of narrow steps or of nodes on a grid need
// no panels: a fixed rule is right there, and many times quicker.

// direct holds the part of an integral that was taken by a fixed rule.
type direct struct {
	stretches []interval // ascending
	integral  float64
	largest   float64 // loss, on steps
}

func (d *direct) add(lo, hi, value float64) {
	if last := len(d.stretches) - 1; last >= 0 && d.stretches[last].hi == lo {
		d.stretches[last].hi = hi
	} else {
		d.stretches = append(d.stretches, interval{lo, hi})
	}
	d.integral += value
}

// leaveOutDirect replaces the breaks and marks within the direct stretches by
// their ends.
func (m *measurer) leaveOutDirect() {
	if len(m.direct.stretches) == 0 {
		return
	}
	kept := m.marks[:0]
	for _, points := range [...][]float64{m.shape.Breaks, m.shape.Marks} {
		done := m.direct.stretches
		for _, x := range points {
			for len(done) > 0 && done[0].hi < x {
				done = done[1:]
			}
			if len(done) == 0 || x < done[0].lo {
				kept = append(kept, x)
			}
		}
	}
	for _, d := range m.direct.stretches {
		kept = append(kept, d.lo, d.hi)
	}
	m.marks, m.shape.Breaks, m.shape.Marks = kept, nil, kept
}

// A stepper is an estimate that is constant between its breaks from lo to hi,
// though not everywhere.
type stepper interface{ Steps() (lo, hi float64) }

// sumSteps takes the steps that are narrow beside their cell, by a Gauss rule
// of two points. For L1 the truth is a line through those.
func (m *measurer) sumSteps() {
	over := m.window
	if e, ok := m.estimate.(stepper); ok {
		lo, hi := e.Steps()
		over = interval{over.clamp(lo), over.clamp(hi)}
	} else if m.shape.Kind != sim.Steps {
		return
	}
	if !m.sketched || over.lo >= over.hi {
		return
	}
	const gauss = numeric.GaussOffset
	b, c := &m.batch, (*cell)(nil)
	for breaks := m.shape.Breaks; len(breaks) > 1; breaks = breaks[len(b.x)/2:] {
		// Each step has two places in the batch. The heights arrive in the upper half
		// of b.g, and are spread from the bottom up. NaN marks a step that is not taken.
		n := 2 * min(len(breaks)-1, chunk)
		b.x, b.g, b.plainF = numeric.Resize(b.x, n), numeric.Resize(b.g, n), numeric.Resize(b.plainF, n)
		for i := range n / 2 {
			b.x[i] = breaks[i] + (breaks[i+1]-breaks[i])/2
		}
		m.estimate.Density(b.g[n/2:], b.x[:n/2])
		for i, x := range b.x[:n/2] {
			lo, hi, g := breaks[i], breaks[i+1], b.g[n/2+i]
			if !c.holds(x) {
				c = m.sketch.cellAt(x)
			}
			left, right := math.NaN(), math.NaN()
			if w := hi - lo; c.holds(lo) && hi < c.b && w*c.perWidth <= 1.0/8 && w >= floorWidth(m.unit, lo) && lo >= over.lo && hi <= over.hi {
				left, right = c.at(x-gauss*w), c.at(x+gauss*w)
			}
			b.plainF[2*i], b.plainF[2*i+1], b.g[2*i], b.g[2*i+1] = left, right, g, g
		}
		if m.loss != absolute {
			m.loss.losses(b, b.plainF, b.g)
		}
		for i := range n / 2 {
			left, right := b.plainF[2*i], b.plainF[2*i+1]
			// The line misses the step by gap in the middle, and by gap ± swing at the ends.
			gap, swing := math.Abs(b.g[2*i]-(left+right)/2), math.Abs(right-left)*(1/(4*gauss))
			mean := gap
			if m.loss != absolute {
				mean = (b.loss[2*i] + b.loss[2*i+1]) / 2
			} else if gap < swing {
				mean = (gap*gap + swing*swing) / (2 * swing)
			}
			if gap+mean < math.Inf(1) { // or else the panels must judge it
				m.direct.add(breaks[i], breaks[i+1], (breaks[i+1]-breaks[i])*mean)
				m.direct.largest = max(m.direct.largest, (gap+swing)*(gap+swing))
			}
		}
	}
	m.leaveOutDirect()
}
