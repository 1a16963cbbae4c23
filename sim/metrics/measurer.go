package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
)

// A measurer computes one distance from one truth, for one estimate after another.
type measurer struct {
	truth  *surveyed
	window interval
	faint  bool // the window holds less than faintMass
	loss   loss

	// The estimate being measured.
	estimate  sim.Estimate
	shape     sim.Shape
	sorted    []float64 // the sample if the estimate is opaque, else empty
	unit      float64   // the scale on which truth and estimate vary
	vanished  frontiers // of a divergence's denominator
	undefined frontiers // of an opaque estimate
	dropped   dropped
	law       sim.Truth // the truth, or its sketch if sketched is set
	sketched  bool
	direct    direct

	lattices               map[float64]*truthLattice // by step
	sketch                 *sketch                   // nil until needed
	marks, unsorted, edges []float64
	brackets               [2][][2]level
	quadrature
}

// tolerance is the doubt allowed in an integral, as a fraction of it.
const tolerance = 3e-4

// faintMass is so little of the truth that its CDF may lack the digits, and its
// own edges may not reach far enough. Such a window is covered with panels.
const faintMass = 1e-6

var (
	errNoDensity = sim.Unsupported("the estimate has no density; only ks applies to it")
	errSigned    = sim.Unsupported("the estimate may be negative, so this distance is undefined")
	errTabulated = sim.Unsupported("this divergence depends on far tails, which the estimate does not have when fitted to counts")
	errEnd       = sim.Unsupported("beyond n = 2^32 the estimate's support ends too close to the truth's for this distance; l1, tv, hellinger and param still apply")
	errRough     = sim.Unsupported("the estimate is too rough for its largest error to be found from counts")

	// errInfinite ends an integration whose value is +Inf.
	errInfinite = errors.New("infinite")
)

// integral returns the integral of the loss over the window.
func (m *measurer) integral(e sim.Estimate, s *sim.Sample) (float64, error) {
	e = m.standIn(e, false)
	ripple := m.ripple(e)
	if ripple > 0 && m.loss == absolute {
		return math.Inf(1), nil
	}
	if total, ok := m.latticeSum(e, s); ok && ripple == 0 {
		return total, nil
	}
	if err := m.begin(e, s); err != nil {
		return 0, err
	}
	total, err := m.generalIntegral(s)
	if err == errInfinite {
		return math.Inf(1), nil
	}
	return total + ripple, cmp.Or(err, m.dropped.check(total))
}

// A rippler goes on beyond its Shape in ripples that fade like 1/x, and so have
// no absolute integral. Ripple is the integral of their square, or 0 for none.
type rippler interface{ Ripple() float64 }

// ripple returns the part of e's Ripple that lies in the window's unbounded ends.
func (m *measurer) ripple(e sim.Estimate) (squares float64) {
	for _, end := range [...]float64{m.window.lo, m.window.hi} {
		if r, ok := e.(rippler); ok && math.IsInf(end, 0) {
			squares += r.Ripple() / 2
		}
	}
	return squares
}

func (m *measurer) generalIntegral(s *sim.Sample) (float64, error) {
	for _, z := range m.shape.Zeros {
		if m.loss == forwardPearson && m.window.contains(z) && logDensityOf(m.truth.Truth)(z) > math.Inf(-1) {
			return 0, errInfinite
		}
	}
	for _, p := range m.truth.singular {
		if !p.within(m.window) || !m.loss.diverges(p.order) {
			continue
		}
		// A zero of the truth matters only where the estimate has none.
		if p.order < 0 || valueAt(m.estimate.Density, p.at+p.side*floorWidth(m.unit, p.at)) > 0 {
			return 0, errInfinite
		}
	}
	over := m.window
	if m.loss.isMassWhereEmpty() && !m.faint {
		over = interval{m.window.clamp(m.shape.Lo), m.window.clamp(m.shape.Hi)}
	}
	m.sumSteps()
	m.sumGrid()
	edges := m.layEdges(over)
	first, last := edges[0], edges[len(edges)-1]

	total := m.direct.integral + m.truth.mass(m.window.lo, over.lo) + m.truth.mass(over.hi, m.window.hi)
	for _, tail := range []struct{ edge, end float64 }{{first, over.lo}, {last, over.hi}} {
		rest, err := m.beyond(tail.edge, tail.end)
		if err != nil {
			return 0, err
		}
		total += rest
	}
	mass := 0.0
	err := m.integrate(edges, tolerance, func(panels []panel) {
		for i := range panels {
			total += panels[i].value
		}
		mass += estimateMass(panels)
	})
	for _, spike := range m.shape.Spikes {
		if m.window.contains(spike.At) {
			f := m.loss.encode(valueAt(m.truth.Density, spike.At))
			total += spike.Width * m.loss.at(f, m.loss.encode(spike.Mass/spike.Width))
		}
	}
	// No method sees all of an opaque estimate, but a missed bump shows in its
	// mass. That need not be 1, so it is no failure.
	if err == nil && len(m.sorted) > 0 && m.loss == absolute && m.window == line && math.Abs(mass-1) > 0.003*total+1e-6 {
		s.Flag("mass is not 1")
	}
	return total, err
}

// beyond returns the integral from the outermost edge to the end of the range.
func (m *measurer) beyond(edge, end float64) (float64, error) {
	switch {
	case edge == end || m.loss == squared:
		return 0, nil
	case !m.loss.takesLogs():
		return m.truth.mass(min(edge, end), max(edge, end)), nil
	case !slices.Contains([]float64{m.shape.Lo, m.shape.Hi, m.truth.shape.Lo, m.truth.shape.Hi}, end):
		return 0, nil // neither support reaches that far
	}
	// This far out the loss follows a power of x, or falls faster than any.
	b := &m.batch
	b.x = append(b.x[:0], edge/2, edge)
	if err := m.evaluate(b); err != nil {
		return 0, err
	}
	inner, outer := math.Abs(b.x[0])*b.loss[0], math.Abs(b.x[1])*b.loss[1]
	if outer == 0 {
		return 0, nil
	}
	if decay := math.Log2(inner / outer); decay > 10*orderTolerance {
		return outer / decay, nil
	}
	return 0, errInfinite
}

// standIn returns a cheaper estimate that serves as well as e, or e.
func (m *measurer) standIn(e sim.Estimate, pointwise bool) sim.Estimate {
	if m.loss.takesLogs() {
		return e
	}
	return m.approximation(e, pointwise)
}

// approximation returns e's stand-in if it has one that suits the window, or e.
func (m *measurer) approximation(e sim.Estimate, pointwise bool) sim.Estimate {
	a, ok := e.(sim.Approximator)
	if !ok {
		return e
	}
	cheap := a.Approximation(pointwise)
	if m.window == line {
		return cheap
	}
	// In a narrow or empty window the error may be as small as the stand-in's.
	if s, ok := cheap.(sim.Shaper); ok && m.window.hi-m.window.lo > 4*s.Shape().Width && m.truth.mass(m.window.lo, m.window.hi) > 0.05 {
		return cheap
	}
	return e
}

// begin turns to the estimate e, which must have a density.
func (m *measurer) begin(e sim.Estimate, s *sim.Sample) (err error) {
	m.estimate, m.sorted = e, m.sorted[:0]
	m.vanished, m.undefined, m.dropped = frontiers{}, frontiers{}, dropped{}
	if shaper, ok := e.(sim.Shaper); ok {
		m.shape = shaper.Shape()
	} else {
		if s == nil {
			return errors.New("an estimate that is no sim.Shaper needs its sample to be measured")
		}
		if s.Counted() {
			m.sorted, _, err = s.Weighted(m.truth.iqr / 16)
		} else {
			m.sorted, err = s.Sorted(m.sorted)
		}
		if err != nil {
			return err
		}
		lo, hi := s.Range()
		m.shape = sim.Shape{Lo: line.lo, Hi: line.hi, Marks: []float64{lo, hi}}
	}
	m.direct = direct{stretches: m.direct.stretches[:0]}
	m.chooseLaw(s)
	m.unit = m.truth.iqr
	if width := max(m.shape.Width, m.shape.Scale); width > 0 {
		m.unit = min(m.unit, 0x1p20*width)
	}
	switch {
	case m.missesEnd(s):
		return errEnd
	case m.shape.Kind == sim.Atoms:
		return errNoDensity
	case m.shape.Signed && m.loss.needsNonnegative():
		return errSigned
	case m.shape.Tabulated && m.loss.takesLogs():
		return errTabulated
	case !(m.shape.Lo <= m.shape.Hi):
		return fmt.Errorf("the estimate's support, %g to %g, is empty", m.shape.Lo, m.shape.Hi)
	}
	return nil
}

// missesEnd reports whether the loss depends on a gap of about 1/n between the
// ends of the two supports, which may be too narrow for a panel. That is so for
// a fit of the uniform family. The losses that take masses there are safe.
func (m *measurer) missesEnd(s *sim.Sample) bool {
	if s == nil || s.Len() <= 1<<32 || m.shape.Width > 0 || m.loss == absolute || m.loss == hellinger {
		return false
	}
	near := func(a, b float64) bool { return a != b && math.Abs(a-b) < 64*m.truth.iqr/float64(s.Len()) }
	return near(m.shape.Lo, m.truth.shape.Lo) || near(m.shape.Hi, m.truth.shape.Hi)
}

// layEdges returns the first panels' edges, within over. Where that is
// unbounded they reach out until neither density has mass to speak of.
func (m *measurer) layEdges(over interval, extra ...float64) []float64 {
	edges := append(append(m.unsorted[:0], m.shape.Breaks...), m.shape.Marks...)
	edges = finite(append(edges, m.shape.Lo, m.shape.Hi))
	if m.faint {
		edges = finite(append(edges, over.lo, over.hi))
	}
	lo, hi := m.truth.edges[0], m.truth.edges[len(m.truth.edges)-1]
	if len(edges) > 0 {
		lo, hi = slices.Min(edges), slices.Max(edges)
	}
	// A divergence may peak far from both densities' bulk, so it gets more edges.
	ratio := 16.0
	if m.loss.takesLogs() {
		ratio = 4
	}
	// The marks of a normal mixture span it.
	reaches := m.shape.Scale == 0 || m.loss.takesLogs() || m.faint
	for r, k := max(hi-lo, m.truth.iqr), 1.0; k <= 0x1p40 && reaches; k *= ratio {
		if m.shape.Lo < lo || m.faint {
			edges = append(edges, lo-r*k)
		}
		if m.shape.Hi > hi || m.faint {
			edges = append(edges, hi+r*k)
		}
	}
	edges = finite(append(append(append(edges, m.truth.edges...), extra...), over.lo, over.hi))
	edges = slices.DeleteFunc(edges, func(x float64) bool { return !over.contains(x) })
	for _, p := range m.truth.singular {
		// The panel at a singularity must reach it, and be as wide as the floor.
		edges = slices.DeleteFunc(edges, func(x float64) bool {
			return x != p.at && x != over.lo && x != over.hi && math.Abs(x-p.at) < floorWidth(m.unit, x)
		})
	}
	m.unsorted, m.edges = edges, numeric.Resize(m.edges, len(edges))
	order.Sort(m.edges, edges, edges)
	m.edges = slices.Compact(m.edges)
	if len(m.edges) == 0 {
		return []float64{over.lo}
	}
	return m.edges
}
