package metrics

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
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

// sumSteps takes the steps that are narrow beside their cell, by a Gauss rule
// of two points. For L1 the truth is a line through those.
func (m *measurer) sumSteps() {
	if !m.sketched || m.shape.Kind != sim.Steps || len(m.shape.Breaks) == 0 {
		return
	}
	const gauss = 0.28867513459481287 // 1/√12
	b, c := &m.batch, (*cell)(nil)
	for breaks := m.shape.Breaks; len(breaks) > 1; breaks = breaks[len(b.x):] {
		b.x, b.g = resize(b.x, min(len(breaks)-1, chunk)), resize(b.g, min(len(breaks)-1, chunk))
		for i := range b.x {
			b.x[i] = breaks[i] + (breaks[i+1]-breaks[i])/2
		}
		m.estimate.Density(b.g, b.x)
		for i, x := range b.x {
			lo, hi, g := breaks[i], breaks[i+1], b.g[i]
			if !c.holds(x) {
				c = m.sketch.cellAt(x)
			}
			w := hi - lo
			if !c.holds(lo) || hi >= c.b || w*c.perWidth > 1.0/8 || w < floorWidth(m.unit, lo) || lo < m.window.lo || hi > m.window.hi {
				continue
			}
			left, right := c.at(x-gauss*w), c.at(x+gauss*w)
			gap, swing := math.Abs(g-(left+right)/2), math.Abs(right-left)*(1/(4*gauss))
			mean := gap
			if m.loss != absolute {
				level := m.loss.encode(g)
				mean = (m.loss.other(m.loss.encode(left), level) + m.loss.other(m.loss.encode(right), level)) / 2
			} else if gap < swing {
				mean = (gap*gap + swing*swing) / (2 * swing)
			}
			if mean < math.Inf(1) { // or else the panels must judge it
				m.direct.add(lo, hi, w*mean)
				m.direct.largest = max(m.direct.largest, (gap+swing)*(gap+swing))
			}
		}
	}
	m.leaveOutDirect()
}

// sumGrid takes the runs of a smooth estimate by the trapezoidal rule, as far as
// the truth is smooth on the scale of their step.
func (m *measurer) sumGrid() {
	gridded, ok := m.estimate.(sim.Gridded)
	if !ok || !m.sketched || m.shape.Kind != sim.Smooth || len(m.shape.Breaks) > 0 || m.loss.takesLogs() {
		return
	}
	const fewestNodes = 24
	grid := gridded.Grid()
	if curve, ok := gridded.(*lattice.Curve); ok {
		grid = curve.Values // even if it has spikes, which are added apart
	}
	smooth := m.sketch.smoothOn(2*grid.Step, interval{m.window.clamp(m.shape.Lo), m.window.clamp(m.shape.Hi)})
	for _, run := range grid.Runs {
		span := interval{grid.Node(run.First), grid.Node(run.First + len(run.Y) - 1)}
		for len(smooth) > 0 && smooth[0].hi < span.lo {
			smooth = smooth[1:]
		}
		for _, s := range smooth {
			if s.lo > span.hi {
				break
			}
			// An end of s may be a jump, so no node may lie on it.
			from, to := 0, len(run.Y)-1
			if s.lo > span.lo-grid.Step {
				from = int((s.lo-span.lo)/grid.Step + 2)
			}
			if s.hi < span.hi+grid.Step {
				to = int((s.hi-span.lo)/grid.Step - 1)
			}
			if to-from < fewestNodes {
				continue
			}
			if sum := m.trapezoid(grid, run.First+from, run.Y[from:to+1]); !math.IsNaN(sum) {
				m.direct.add(grid.Node(run.First+from), grid.Node(run.First+to), sum*grid.Step)
			}
		}
	}
	m.leaveOutDirect()
}

// trapezoid returns the integral of the loss, in steps, over the values g that
// begin at the node first. Gregory's terms correct its ends.
func (m *measurer) trapezoid(grid sim.Grid, first int, g []float64) float64 {
	b := &m.batch
	b.x, b.f = resize(b.x, len(g)), resize(b.f, len(g))
	for i := range b.x {
		b.x[i] = grid.Node(first + i)
	}
	m.sketch.Density(b.f, b.x)
	sum, last := m.loss.sum(b.f, g), len(g)-1
	for k, excess := range [...]float64{5.0 / 8, -1.0 / 6, 1.0 / 24} {
		sum -= excess * (m.loss.at(b.f[k], g[k]) + m.loss.at(b.f[last-k], g[last-k]))
	}
	return sum
}

// smoothOn returns the parts of over that have no break, and are made of plain
// cells at least this wide.
func (s *sketch) smoothOn(width float64, over interval) (smooth []interval) {
	for i := range s.cells {
		switch c, last := &s.cells[i], len(smooth)-1; {
		case c.b-c.a < width:
		case last >= 0 && smooth[last].hi == c.a && !c.broken:
			smooth[last].hi = c.b
		default:
			smooth = append(smooth, interval{c.a, c.b})
		}
	}
	for i, c := range smooth {
		smooth[i] = interval{over.clamp(c.lo), over.clamp(c.hi)}
	}
	return slices.DeleteFunc(smooth, func(c interval) bool { return c.lo == c.hi })
}
