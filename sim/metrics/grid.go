package metrics

import (
	"iter"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// gregoryExcess is 1 less the weight of each of the three nodes at an end.
var gregoryExcess = [...]float64{5.0 / 8, -1.0 / 6, 1.0 / 24}

// sumGrid takes the plain runs by the trapezoidal rule, with Gregory's terms at their ends.
func (m *measurer) sumGrid() {
	b := &m.batch
	for grid, run := range m.plainRuns() {
		sum := 0.0
		// Blocks share their end nodes, since a crossing may lie between any two.
		for from := 0; from < len(run.Y)-1; from += chunk {
			g := run.Y[from:min(from+chunk+1, len(run.Y))]
			f := m.sketch.onGrid(b, grid, run.First+from, len(g))
			if m.loss.takesLogs() {
				m.loss.losses(b, f, g)
				sum += numeric.Sum(b.loss)
			} else {
				sum += m.loss.sum(f, g)
			}
			if from > 0 {
				sum -= m.lossAt(grid, run, from)
			}
		}
		last := len(run.Y) - 1
		for k, excess := range gregoryExcess {
			sum -= excess * (m.lossAt(grid, run, k) + m.lossAt(grid, run, last-k))
		}
		if sum < math.Inf(1) { // or else the panels must judge it
			m.direct.add(grid.Node(run.First), grid.Node(run.First+last), sum*grid.Step)
		}
	}
	m.leaveOutDirect()
}

// lossAt returns the loss at node i of a plain run.
func (m *measurer) lossAt(grid sim.Grid, run sim.Run, i int) float64 {
	f := m.sketch.onGrid(&m.batch, grid, run.First+i, 1)[0]
	return m.loss.at(m.loss.encode(f), m.loss.encode(run.Y[i]))
}

// screenGrid leaves out of the search for the largest error the stretches of the
// plain runs whose nodes all fall well short of it.
func (m *measurer) screenGrid() {
	type stretch struct {
		interval
		largest float64
	}
	const (
		nodes = 256 // in a stretch
		short = 0.8 // the grid is too fine for a peak to rise by a quarter between nodes
	)
	var stretches []stretch
	largest := 0.0
	for grid, run := range m.plainRuns() {
		for from := 0; from < len(run.Y)-1; from += nodes {
			g := run.Y[from:min(from+nodes+1, len(run.Y))]
			s := stretch{interval: interval{grid.Node(run.First + from), grid.Node(run.First + from + len(g) - 1)}}
			for i, f := range m.sketch.onGrid(&m.batch, grid, run.First+from, len(g)) {
				if gap := math.Abs(g[i] - f); !(gap <= s.largest) {
					s.largest = gap
				}
			}
			stretches, largest = append(stretches, s), max(largest, s.largest)
		}
	}
	for _, s := range stretches {
		if s.largest < short*largest {
			m.direct.add(s.lo, s.hi, 0)
		}
	}
	m.leaveOutDirect()
}

// plainRuns yields the parts of the estimate's grid on whose scale the truth is smooth.
func (m *measurer) plainRuns() iter.Seq2[sim.Grid, sim.Run] {
	return func(yield func(sim.Grid, sim.Run) bool) {
		const (
			fewestNodes = 24 // in a run worth its end terms
			clearance   = 32 // nodes left to the panels at an end of a smooth stretch
		)
		grid, over := m.grid()
		if grid.Runs == nil {
			return
		}
		smooth := m.sketch.smoothOn(2*grid.Step, interval{m.window.clamp(over.lo), m.window.clamp(over.hi)})
		for _, run := range grid.Runs {
			span := interval{grid.Node(run.First), grid.Node(run.First + len(run.Y) - 1)}
			for len(smooth) > 0 && smooth[0].hi < span.lo {
				smooth = smooth[1:]
			}
			for _, s := range smooth {
				if s.lo > span.hi {
					break
				}
				// An end of s may be a break, where the loss gathers and changes too fast
				// for the rule's own end.
				from, to := 0, len(run.Y)-1
				if s.lo > span.lo-grid.Step {
					from = int((s.lo-span.lo)/grid.Step + clearance)
				}
				if s.hi < span.hi+grid.Step {
					to = int((s.hi-span.lo)/grid.Step - clearance)
				}
				if to-from >= fewestNodes && !yield(grid, sim.Run{First: run.First + from, Y: run.Y[from : to+1]}) {
					return
				}
			}
		}
	}
}

// grid returns values that stand for an intricate, smooth estimate over an
// interval, or no runs.
func (m *measurer) grid() (sim.Grid, interval) {
	e := m.estimate
	if m.loss == reverseKL || m.loss == reversePearson {
		// Where the truth is plain, these do not depend on the estimate's far tails.
		e = m.approximation(e, false)
	} else if m.loss.takesLogs() {
		e = nil
	}
	if m.sketched && m.shape.Kind == sim.Smooth && len(m.shape.Breaks) == 0 {
		switch e := e.(type) {
		case lattice.Follower: // even if it has spikes, which are added apart
			grid, lo, hi := e.Follows()
			return grid, interval{max(lo, m.shape.Lo), min(hi, m.shape.Hi)}
		case sim.Gridded:
			return e.Grid(), interval{m.shape.Lo, m.shape.Hi}
		}
	}
	return sim.Grid{}, interval{}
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
	return slices.DeleteFunc(smooth, func(c interval) bool { return c.lo >= c.hi })
}
