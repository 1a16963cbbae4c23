package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// A panel is a stretch of the line with five equally spaced nodes. The nodes at
// a first panel's ends lie just inside it, so that jumps there do no harm.
type panel struct {
	a, b       float64
	cdfA, cdfB float64    // of the truth
	f, g, loss [5]float64 // f and g are as the loss takes them

	value, doubt float64
	excess       float64 // the integral of g - f, unless the loss takes logs
	byMass       bool    // the value comes from the truth's mass, not from the nodes
	guess        float64 // doubt that halving cannot remove
}

// quadrature is the scratch space of the adaptive integration.
type quadrature struct {
	panels  []panel
	pending []int // the panels that await their nodes
	batch   batch
	probed  int       // the index in the sample at which the last panel ended
	cuts    []float64 // new edges
	cdf     []float64 // the truth's CDF at cuts
}

const (
	// chunk is how many first panels are refined together. It bounds memory
	// for estimates with millions of breaks.
	chunk = 2048

	maxPanels = 1 << 19 // in a chunk
)

// integrate refines panels between the edges until their doubt is within tol of
// their value, and passes them to visit, chunk by chunk from left to right.
func (m *measurer) integrate(edges []float64, tol float64, visit func([]panel)) error {
	// Truth and estimate may agree to rounding, which no refinement improves.
	level := 1 / m.truth.iqr
	noise := m.truth.iqr * m.loss.at(m.loss.encode(level), m.loss.encode(level*(1+1e-12)))
	for done, all := m.direct.stretches, len(edges)-1; len(edges) > 1; {
		n := min(len(edges)-1, chunk)
		done = m.layPanels(edges[:n+1], done)
		if err := m.refine(edges[:n+1], tol, noise+tol*m.direct.integral*float64(n)/float64(all)); err != nil {
			return err
		}
		visit(m.panels)
		edges = edges[n:]
	}
	return nil
}

// layPanels makes one between each two edges, but not within the stretches
// that are done. It returns those that it has not passed.
func (m *measurer) layPanels(edges []float64, done []interval) []interval {
	m.cdf = resize(m.cdf, len(edges))
	m.law.CDF(m.cdf, edges)
	m.panels, m.pending = slices.Grow(m.panels[:0], len(edges)), m.pending[:0]
	for i, b := range edges[1:] {
		for len(done) > 0 && done[0].hi < b {
			done = done[1:]
		}
		if len(done) == 0 || edges[i] < done[0].lo {
			m.pending = append(m.pending, len(m.panels))
			m.panels = append(m.panels, panel{a: edges[i], b: b, cdfA: m.cdf[i], cdfB: m.cdf[i+1]})
		}
	}
	return done
}

// refine halves panels until their doubt is within tol of their value, plus noise.
func (m *measurer) refine(edges []float64, tol, noise float64) error {
	for stride := 1; ; stride = 2 {
		if err := m.complete(stride); err != nil {
			return err
		}
		total, doubt, guess := 0.0, 0.0, 0.0
		for i := range m.panels {
			total += m.panels[i].value
			doubt += m.panels[i].doubt
			guess += m.panels[i].guess
		}
		allowed := tol*total + noise
		switch {
		case math.IsInf(total, 1):
			return errInfinite
		case doubt <= allowed && guess > max(allowed, 1e-3*total):
			return errors.New("the estimate has a pole, or a peak too narrow to integrate")
		case doubt <= allowed:
			return nil
		case len(m.panels) > maxPanels || math.IsNaN(doubt+total):
			return fmt.Errorf("the error integral did not converge between %g and %g: the estimate is too rough", edges[0], edges[len(edges)-1])
		}
		m.halve(allowed / float64(len(m.panels)))
	}
}

// halve splits each panel whose doubt is above share. The halves keep the
// nodes, as their nodes 0, 2 and 4.
func (m *measurer) halve(share float64) {
	m.pending, m.cuts = m.pending[:0], m.cuts[:0]
	for i := range len(m.panels) {
		if m.panels[i].doubt <= share {
			continue
		}
		m.panels = append(m.panels, m.panels[i])
		left, right := &m.panels[i], &m.panels[len(m.panels)-1]
		left.b += (left.a - left.b) / 2
		right.a = left.b
		for _, v := range [...][2]*[5]float64{{&left.f, &right.f}, {&left.g, &right.g}, {&left.loss, &right.loss}} {
			l, r := v[0], v[1]
			l[2], l[4] = l[1], l[2]
			r[0], r[2] = r[2], r[3]
		}
		m.pending = append(m.pending, i, len(m.panels)-1)
		m.cuts = append(m.cuts, left.b)
	}
	m.cdf = resize(m.cdf, len(m.cuts))
	m.law.CDF(m.cdf, m.cuts)
	for k, c := range m.cdf {
		m.panels[m.pending[2*k]].cdfB, m.panels[m.pending[2*k+1]].cdfA = c, c
	}
}

// complete evaluates the pending panels in one batch: all their nodes if stride
// is 1, and nodes 1 and 3 if it is 2.
func (m *measurer) complete(stride int) error {
	b := &m.batch
	b.x = b.x[:0]
	for _, i := range m.pending {
		p := &m.panels[i]
		if stride == 1 && m.isSliver(p) {
			continue
		}
		for k := stride - 1; k < 5; k += stride {
			b.x = append(b.x, m.node(p, k))
		}
		b.x = m.appendProbes(b.x, p)
	}
	if err := m.evaluate(b); err != nil {
		return err
	}
	probes := m.probes()
	next := 0
	for _, i := range m.pending {
		p := &m.panels[i]
		if stride == 1 && m.isSliver(p) {
			*p = panel{a: p.a, b: p.b, excess: p.cdfA - p.cdfB}
			if m.loss.isMassWhereEmpty() {
				p.value = -p.excess
			}
			continue
		}
		for k := stride - 1; k < 5; k += stride {
			p.f[k], p.g[k], p.loss[k] = b.f[next], b.g[next], b.loss[next]
			next++
		}
		if p.b-p.a < floorWidth(m.unit, p.a) {
			m.settle(p)
		} else {
			m.assess(p, next, next+probes)
		}
		next += probes
	}
	return nil
}

// isSliver reports whether p lies between two edges that differ only by
// rounding, such as a bin's edge and the end of the truth's support. What the
// densities do there means nothing.
func (m *measurer) isSliver(p *panel) bool { return p.b-p.a < floorWidth(m.unit, p.a)/2 }

func (m *measurer) node(p *panel, k int) float64 {
	switch k {
	case 0:
		return p.a + floorWidth(m.unit, p.a)/8
	case 4:
		return p.b - floorWidth(m.unit, p.b)/8
	}
	return p.a + (p.b-p.a)*(float64(k)/4)
}

// probes returns how many each panel gets. Under a step function only the truth
// varies, and its CDF is a better check.
func (m *measurer) probes() int {
	switch {
	case len(m.sorted) > 0:
		return 2
	case m.shape.Kind == sim.Steps && m.loss == absolute:
		return 0
	}
	return 1
}

// appendProbes adds points between the nodes at which the loss is checked. An
// opaque estimate may hide a bump at an observation or a dip in a gap, so it
// gets the middle observation and the centre of the widest gap.
func (m *measurer) appendProbes(x []float64, p *panel) []float64 {
	w := p.b - p.a
	switch m.probes() {
	case 0:
		return x
	case 1:
		return append(x, p.a+0.382*w)
	}
	from := piecewise.Search(m.sorted, m.node(p, 0), min(m.probed, len(m.sorted)))
	m.probed = piecewise.Search(m.sorted, m.node(p, 4), from)
	inside := m.sorted[from:max(from, m.probed)]
	if len(inside) == 0 {
		return append(x, p.a+0.382*w, p.a+0.882*w)
	}
	previous, widest, start := p.a, p.b-inside[len(inside)-1], inside[len(inside)-1]
	for _, v := range inside {
		if v-previous > widest {
			widest, start = v-previous, previous
		}
		previous = v
	}
	return append(x, inside[len(inside)/2], start+widest/2)
}

// assess gives p its value, and as its doubt the largest of three signs of error.
// Its probes are those of the batch in [from, to).
func (m *measurer) assess(p *panel, from, to int) {
	w, b := p.b-p.a, &m.batch
	f, g, empty := &p.f, &p.g, 0.0
	if m.loss.takesLogs() {
		f, empty = new(m.decoded(f)), math.Inf(-1)
	}
	// In a gap of a declared estimate, the truth's mass is all there is to know.
	if mass := p.cdfB - p.cdfA; g[2] == empty && *g == [5]float64{empty, empty, empty, empty, empty} && len(m.sorted) == 0 && m.loss.isMassWhereEmpty() && mass > 1e4*cdfNoise {
		p.value, p.excess, p.doubt, p.byMass = mass, -mass, 0, true
		return
	}
	meanF := boole(f)
	p.value, p.excess = w*boole(&p.loss), w*(boole(g)-meanF)

	// |g-f| has a kink at each crossing, but g-f has none: fit that instead.
	y := p.loss
	if m.loss == absolute {
		for k := range y {
			y[k] = g[k] - f[k]
		}
	}
	q := newQuartic(&y)
	doubt := math.Abs(y[0]-4*y[1]+6*y[2]-4*y[3]+y[4]) / 12
	for i := from; i < to; i++ {
		probe := b.loss[i]
		if m.loss == absolute {
			probe = b.g[i] - b.f[i]
		}
		doubt = max(doubt, math.Abs(probe-q.at((b.x[i]-p.a)/w)))
	}
	if m.loss == absolute {
		p.value = w * q.meanAbs(doubt)
	}
	// Mass that the CDF has and the nodes have not is a hidden peak of the truth.
	if missed := math.Abs(p.cdfB - p.cdfA - w*meanF); missed > cdfNoise {
		doubt = max(doubt, m.effect(p, f[2], missed/w))
	}
	p.doubt = w * doubt

	// On a step that the truth stays clear of, L1 is a difference of masses.
	if m.loss == absolute && m.shape.Kind == sim.Steps && p.cdfB-p.cdfA > 1e6*cdfNoise && math.Abs(q[0]) > q.swing()+8*doubt {
		p.excess = w*g[2] - (p.cdfB - p.cdfA)
		p.value, p.doubt, p.byMass = math.Abs(p.excess), 0, true
	}
}

// effect returns how much the loss in the middle of p would change if the true
// density there, f, were higher by rise.
func (m *measurer) effect(p *panel, f, rise float64) (most float64) {
	if m.loss.takesLogs() && rise < f/100 {
		// This bounds it for each divergence, and takes no logarithm.
		return rise / f * (2*(p.loss[2]+math.Sqrt(p.loss[2])*math.Sqrt(f)) + rise)
	}
	more := m.loss.encode(f + rise)
	for _, change := range [...]float64{m.loss.at(more, p.g[2]) - p.loss[2], m.loss.at(more, p.f[2])} {
		if !math.IsInf(change, 0) {
			most = max(most, math.Abs(change))
		}
	}
	return most
}

// cdfNoise is the error allowed for in a difference of the truth's CDF.
const cdfNoise = 1e-13

// settle gives a value to a panel too narrow to halve. The truth's mass there
// is known even if its density is not, which is what settles poles.
func (m *measurer) settle(p *panel) {
	w, mass := p.b-p.a, p.cdfB-p.cdfA
	f, g := m.decoded(&p.f), m.decoded(&p.g)
	p.value, p.doubt, p.excess, p.byMass = w*p.loss[2], 0, w*boole(&g)-mass, true
	if mass > 1e3*cdfNoise && f[2] > 0 {
		p.value = w * m.loss.at(m.loss.encode(mass/w), p.g[2])
	}
	for _, s := range m.truth.singular {
		if (s.side > 0 && s.at != p.a) || (s.side < 0 && s.at != p.b) {
			continue
		}
		if power := m.loss.growth(s.order) * s.order; power < 0 && !m.loss.diverges(s.order) {
			// The loss follows distance^power, and node 2 is halfway out.
			p.value = w * p.loss[2] * math.Exp2(power) / (1 + power)
		} else if m.loss == forwardKL && s.order < 0 {
			p.value += mass * (math.Log1p(s.order) - s.order/(1+s.order))
		}
	}
	// All that takes the estimate to be level here.
	if highest := slices.Max(g[:]); highest > 1.1*slices.Min(g[:]) {
		p.guess = w * m.loss.at(m.loss.encode(highest/2), m.loss.encode(highest))
	}
}

// decoded returns the densities for which the loss takes y.
func (m *measurer) decoded(y *[5]float64) [5]float64 {
	d := *y
	if m.loss.takesLogs() {
		for k := range d {
			d[k] = math.Exp(d[k])
		}
	}
	return d
}
