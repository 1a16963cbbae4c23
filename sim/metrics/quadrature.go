package metrics

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
)

// quadrature is the scratch space of the adaptive integration.
type quadrature struct {
	panels  []panel
	pending []int // the panels that await their nodes
	jumps   []jump
	level   []int // the panels being searched for hidden steps
	batch   batch
	probed  int       // the index in the sample at which the last panel ended
	cuts    []float64 // new edges
	halves  [][2]int  // the panels on each side of each
	cdf     []float64 // the truth's CDF at cuts
}

const (
	// chunk is how many first panels are refined together. It bounds memory
	// for estimates with millions of breaks.
	chunk = 2048

	maxPanels = 1 << 19 // in a chunk
)

// integrate refines panels between the edges until their doubt is within tol of
// their value, and passes them to visit, chunk by chunk. For L1 it goes from left
// to right. Other losses may gather in the bulk and leave the tails little to
// add, so they begin there. Each chunk may also take its share of tol times the
// value known so far, which at most doubles the doubt of the whole.
func (m *measurer) integrate(edges []float64, tol float64, visit func([]panel)) error {
	all, known := len(edges)-1, m.direct.integral
	chunks, first := (all+chunk-1)/chunk, 0
	if m.loss != absolute {
		first = piecewise.Search(edges, m.truth.median, 0) / chunk
	}
	for k := range chunks {
		from := (first + k) % chunks * chunk
		part := edges[from : min(from+chunk, all)+1]
		m.layPanels(part)
		value, err := m.refine(tol, tol*known*float64(len(part)-1)/float64(all))
		if err == errUnsettled {
			return fmt.Errorf("the error integral did not converge between %g and %g: the estimate is too rough", part[0], part[len(part)-1])
		} else if err != nil {
			return err
		}
		known += value
		visit(m.panels)
	}
	return nil
}

var errUnsettled = errors.New("unsettled")

// layPanels makes one between each two edges, but not within the direct stretches.
func (m *measurer) layPanels(edges []float64) {
	m.cdf = numeric.Resize(m.cdf, len(edges))
	m.law.CDF(m.cdf, edges)
	m.panels = slices.Grow(m.panels[:0], len(edges))
	m.pending, m.cuts, m.halves = m.pending[:0], m.cuts[:0], m.halves[:0] // the last estimate may have panicked
	done := m.direct.stretches
	done = done[sort.Search(len(done), func(i int) bool { return done[i].hi >= edges[0] }):]
	for i, b := range edges[1:] {
		for len(done) > 0 && done[0].hi < b {
			done = done[1:]
		}
		if len(done) == 0 || edges[i] < done[0].lo {
			m.pending, m.panels = append(m.pending, len(m.panels)), m.panels[:len(m.panels)+1]
			p := &m.panels[len(m.panels)-1]
			p.a, p.b, p.cdfA, p.cdfB = edges[i], b, m.cdf[i], m.cdf[i+1]
			p.missing, p.next = fresh, int32(len(m.panels))
		}
	}
	if len(m.panels) > 0 {
		m.panels[len(m.panels)-1].next = 0
	}
}

// ascending yields the panels of a chunk from left to right.
func ascending(panels []panel) iter.Seq[*panel] {
	return func(yield func(*panel) bool) {
		for i := int32(0); len(panels) > 0 && yield(&panels[i]) && panels[i].next > 0; {
			i = panels[i].next
		}
	}
}

// refine splits panels until their doubt and their scatter are each within tol
// of their value, plus slack. It returns that value.
func (m *measurer) refine(tol, slack float64) (float64, error) {
	for first := true; ; first = false {
		if err := m.complete(); err != nil {
			return 0, err
		}
		if first {
			slack += m.rounding()
		}
		total, doubt, squares, guess := 0.0, 0.0, 0.0, 0.0
		for i := range m.panels {
			v := &m.panels[i].verdict
			total, doubt, guess = total+v.value, doubt+v.doubt, guess+v.guess
		}
		allowed, count := tol*total+slack, float64(len(m.panels))
		for i := 0; m.sketched && i < len(m.panels); i++ {
			scatter := m.panels[i].scatter / allowed
			squares += scatter * scatter
		}
		switch settled := doubt <= allowed && !(squares > 1); {
		case math.IsInf(total, 1):
			return 0, errInfinite
		case settled && guess > max(allowed, 1e-3*total):
			return 0, errors.New("the estimate has a pole, or a peak too narrow to integrate")
		case settled && len(m.panels) <= maxPanels && m.cutAtHiddenSteps():
			continue
		case settled:
			return total, nil
		case len(m.panels) > maxPanels || math.IsNaN(doubt+total):
			return 0, errUnsettled
		}
		// Split the panels that have more than an even share of what is exceeded.
		mostDoubt, mostScatter := allowed, allowed
		if doubt > allowed {
			mostDoubt /= count
		}
		if squares > 1 {
			mostScatter /= math.Sqrt(count)
		}
		m.split(mostDoubt, mostScatter)
	}
}

// rounding returns about the panels' value if truth and estimate agreed to
// rounding, which no refinement would improve.
func (m *measurer) rounding() float64 {
	mass := 0.0
	for i := range m.panels {
		p := &m.panels[i]
		mass += max(p.cdfB-p.cdfA, (p.b-p.a)*p.f[2])
	}
	level := min(mass, 1) / m.truth.iqr
	const underflow, agreement = 1e-290, 1e-12
	return underflow + m.truth.iqr*m.loss.at(m.loss.encode(level), m.loss.encode(level*(1+agreement)))
}

// split divides each panel that has more doubt or scatter than this.
func (m *measurer) split(doubt, scatter float64) {
	m.jumps = m.jumps[:0]
	for i := range len(m.panels) {
		if m.panels[i].doubt <= doubt && m.panels[i].scatter <= scatter {
			continue
		}
		if len(m.sorted) > 0 && !m.loss.takesLogs() {
			if j, ok := m.suspect(i); ok {
				m.jumps = append(m.jumps, j)
				continue
			}
		}
		m.halve(i)
	}
	m.cutAtJumps(doubt / 2)
}

// completeCuts gives the truth's CDF to the panels on each side of the new edges.
func (m *measurer) completeCuts() {
	if len(m.cuts) == 0 {
		return
	}
	m.cdf = numeric.Resize(m.cdf, len(m.cuts))
	m.law.CDF(m.cdf, m.cuts)
	for k, c := range m.cdf {
		left, right := &m.panels[m.halves[k][0]], &m.panels[m.halves[k][1]]
		left.cdfB, right.cdfA, right.cdfB = c, c, left.cdfB
	}
	m.cuts, m.halves = m.cuts[:0], m.halves[:0]
}

// halve cuts panel i in the middle. The halves keep the nodes, as their nodes 0, 2 and 4.
func (m *measurer) halve(i int) {
	m.cut(i, m.panels[i].b+(m.panels[i].a-m.panels[i].b)/2, odd)
	left, right := &m.panels[i], &m.panels[len(m.panels)-1]
	share := func(l, r *[5]float64) { l[2], l[4], r[0], r[2], r[4] = l[1], l[2], l[2], l[3], l[4] }
	share(&left.f, &right.f)
	share(&left.g, &right.g)
	share(&left.loss, &right.loss)
}

// cut ends panel i at x, and appends one for the rest.
func (m *measurer) cut(i int, x float64, missing nodes) {
	rest := len(m.panels)
	m.panels = slices.Grow(m.panels, 1)[:rest+1]
	left, right := &m.panels[i], &m.panels[rest]
	if left.missing == 0 {
		m.pending = append(m.pending, i)
	}
	left.b, right.a, right.b, left.missing, right.missing = x, x, left.b, missing, missing
	left.next, right.next = int32(rest), left.next
	m.pending, m.cuts, m.halves = append(m.pending, rest), append(m.cuts, x), append(m.halves, [2]int{i, rest})
}

// complete evaluates the missing nodes of the pending panels, in one batch.
func (m *measurer) complete() error {
	m.completeCuts()
	b, probes := &m.batch, m.probes()
	x := slices.Grow(b.x[:0], (5+probes)*len(m.pending))
	for _, i := range m.pending {
		switch p := &m.panels[i]; {
		case p.missing == odd:
			x = m.appendProbes(append(x, p.at(0.25), p.at(0.75)), p, probes)
		case !m.isSliver(p):
			x = m.appendProbes(append(x, m.node(p, 0), p.at(0.25), p.at(0.5), p.at(0.75), m.node(p, 4)), p, probes)
		}
	}
	b.x = x
	if err := m.evaluate(b); err != nil {
		return err
	}
	next := 0
	for _, i := range m.pending {
		p := &m.panels[i]
		stride := int(p.missing)
		if p.missing = 0; nodes(stride) == fresh && m.isSliver(p) {
			m.settleSliver(p)
			continue
		}
		for k := stride - 1; k < 5; k += stride {
			p.f[k], p.g[k], p.loss[k] = b.plainF[next], b.g[next], b.loss[next]
			next++
		}
		if p.verdict = (verdict{}); p.b-p.a < floorWidth(m.unit, p.a) {
			m.settle(p)
		} else {
			m.assess(p, next, next+probes)
		}
		next += probes
	}
	m.pending = m.pending[:0]
	return nil
}
