package metrics

import (
	"math"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A truthLattice holds a normal mixture at multiples of a step, across all its
// mass. Replicates share it.
type truthLattice struct {
	first  int
	f      []float64
	before []float64 // before[i] is the sum of the loss of f[:i] against 0
}

const (
	maxTruthNodes   = 1 << 17
	maxCountsNodes  = 1 << 21 // in its place for counts, whose bandwidths are far smaller
	maxSampledNodes = 1 << 13 // beyond this, adaptive panels are faster
	maxLattices     = 32
)

// latticeSum integrates the loss by a plain sum, which is exact to many digits
// when truth and estimate are both as smooth as a normal density four steps
// wide. It reports false if they are not, or if panels would be faster.
func (m *measurer) latticeSum(e sim.Estimate, s *sim.Sample) (float64, bool) {
	limit := m.truth.shape.Scale / 4
	if limit == 0 || m.window != line || m.loss.takesLogs() {
		return 0, false
	}
	var grid sim.Grid
	if gridded, ok := e.(sim.Gridded); ok {
		grid = gridded.Grid()
	}
	if grid.Runs == nil || grid.Step > limit || grid.Origin != 0 {
		if grid = m.sample(e, limit); grid.Runs == nil {
			return 0, false
		}
	}
	nodes := maxTruthNodes
	if s != nil && s.Counted() {
		nodes = maxCountsNodes
	}
	truth := m.truthLattice(grid.Step, nodes)
	if truth == nil {
		return 0, false
	}
	sum, covered := 0.0, 0
	for _, run := range grid.Runs {
		from := min(max(run.First-truth.first, 0), len(truth.f))
		to := min(max(run.First+len(run.Y)-truth.first, 0), len(truth.f))
		f := truth.f[from:to]
		if len(f) < len(run.Y) { // the run reaches beyond the truth
			f = numeric.Resize(m.batch.f, len(run.Y))
			m.batch.f = f
			clear(f)
			if from < to {
				copy(f[max(truth.first-run.First, 0):], truth.f[from:to])
			}
		}
		sum += truth.before[from] - truth.before[covered] + m.loss.sum(f, run.Y)
		covered = to
	}
	sum += truth.before[len(truth.f)] - truth.before[covered]
	return sum * grid.Step, !math.IsNaN(sum)
}

// sample returns the values of a normal mixture e at a step within limit.
func (m *measurer) sample(e sim.Estimate, limit float64) sim.Grid {
	shaper, ok := e.(sim.Shaper)
	if !ok {
		return sim.Grid{}
	}
	shape := shaper.Shape()
	if shape.Scale == 0 || len(shape.Marks) == 0 {
		return sim.Grid{}
	}
	// A parametric fit crosses the truth only twice, so the errors of the sum at
	// its kinks do not average out. It gets half the usual step.
	grid := sim.Grid{Step: lattice.Ladder(min(limit, shape.Scale/8))}
	first, ok := m.layNodes(shape.Marks, grid.Step, maxSampledNodes)
	if ok {
		m.batch.g = numeric.Resize(m.batch.g, len(m.batch.x))
		e.Density(m.batch.g, m.batch.x)
		grid.Runs = []sim.Run{{First: first, Y: m.batch.g}}
	}
	return grid
}

// layNodes sets m.batch.x to the multiples of step that span marks, and
// returns the number of the first. It reports false if there are too many.
func (m *measurer) layNodes(marks []float64, step float64, limit float64) (first int, ok bool) {
	lo, hi := math.Floor(marks[0]/step), math.Ceil(marks[len(marks)-1]/step)
	if !(hi-lo < limit && math.Abs(lo) < 0x1p42) {
		return 0, false
	}
	m.batch.x = numeric.Resize(m.batch.x, int(hi-lo)+1)
	for i := range m.batch.x {
		m.batch.x[i] = (lo + float64(i)) * step
	}
	return int(lo), true
}

// truthLattice returns nil if the truth is too wide for this step.
func (m *measurer) truthLattice(step float64, nodes int) *truthLattice {
	if t, ok := m.lattices[step]; ok && len(t.f) <= nodes || len(m.truth.shape.Marks) == 0 {
		return t
	}
	first, ok := m.layNodes(m.truth.shape.Marks, step, float64(nodes))
	if !ok {
		return nil
	}
	n := len(m.batch.x)
	t := &truthLattice{first, make([]float64, n), make([]float64, n+1)}
	m.truth.Density(t.f, m.batch.x)
	for i, f := range t.f {
		t.before[i+1] = t.before[i] + m.loss.at(f, 0)
	}
	held := n
	for _, other := range m.lattices {
		held += len(other.f)
	}
	if m.lattices == nil || len(m.lattices) == maxLattices || nodes == maxCountsNodes && held > maxCountsNodes/2 {
		m.lattices = map[float64]*truthLattice{}
	}
	m.lattices[step] = t
	return t
}

// sum returns the integral over a run of nodes, in steps, of a loss that takes no logs.
func (l loss) sum(f, g []float64) (sum float64) {
	f = f[:len(g)]
	switch l {
	case squared:
		for i := range g {
			sum += (g[i] - f[i]) * (g[i] - f[i])
		}
		return sum
	case hellinger:
		for i := range g {
			sum += l.other(f[i], g[i])
		}
		return sum
	}
	previous := g[0] - f[0]
	for i := range g {
		d := g[i] - f[i]
		sum += math.Abs(d)
		if !(d*previous > 0) && (d*previous < 0 || (d == 0) != (previous == 0)) {
			// The Euler-Maclaurin term for a kink the fraction u along the step.
			jump := math.Abs(d - previous)
			u := math.Abs(previous) / jump
			if d*previous == 0 {
				jump /= 2 // a kink on a node is met from both sides
			}
			sum += jump * (u*u - u + 1.0/6)
		}
		previous = d
	}
	return sum
}
