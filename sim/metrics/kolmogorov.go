package metrics

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/sim"
)

// kolmogorov returns sup |G-F| over the window. Unless it can be bracketed, G-F
// is taken as the running integral of g-f. Its extremes lie at the crossings,
// which the L1 integral resolves.
func (m *measurer) kolmogorov(e sim.Estimate, s *sim.Sample) (float64, error) {
	if err := m.begin(m.standIn(e, false), s); err != nil {
		if cdf, ok := e.(sim.CDFer); ok && err == errNoDensity {
			return m.kolmogorovOfAtoms(cdf), nil
		}
		return 0, err
	}
	cdf, hasCDF := m.estimate.(sim.CDFer)
	if hasCDF && (s == nil || s.Len() <= maxSketched) && !m.windowIsPlain() {
		if largest, ok := m.bracketGap(cdf); ok {
			return largest, nil
		}
	}
	over := interval{line.lo, m.window.hi}
	if hasCDF && len(m.shape.Spikes) == 0 {
		over = m.withoutRipples(cdf, s)
	}
	edges := m.layEdges(over, m.window.lo)
	start := -m.truth.mass(line.lo, edges[0])
	if over.lo > line.lo {
		start += valueAt(cdf.CDF, edges[0])
	}
	largest, l1, err := m.largestGap(edges, start, tolerance)
	// Where the densities cross often, G-F is small beside the doubt in L1.
	if needed := 1e-3 * largest / l1; err == nil && needed < tolerance {
		largest, _, err = m.largestGap(edges, start, max(needed, 1e-7))
	}
	return largest, err
}

// withoutRipples returns the part of the window that can hold the largest gap. A
// signed estimate's ripples may go on for ever. If they are all that lies well
// beyond the data, they only fade there, and so does the gap.
func (m *measurer) withoutRipples(e sim.CDFer, s *sim.Sample) interval {
	const widths, onlyRipples = 128, 1e-4
	reach, w := widths*m.shape.Width, m.window
	if !m.shape.Signed || s == nil || reach == 0 {
		return w
	}
	lo, hi := s.Range()
	if beyond := math.Abs(valueAt(e.CDF, lo-reach)) + math.Abs(1-valueAt(e.CDF, hi+reach)); !(beyond < onlyRipples) {
		return w
	}
	return interval{w.clamp(min(lo, w.hi) - reach), w.clamp(max(hi, w.lo) + reach)}
}

// windowIsPlain reports whether there is a window with so few of a smooth
// estimate's edges that panels are quicker than brackets.
func (m *measurer) windowIsPlain() bool {
	edges := 0
	for _, points := range [...][]float64{m.shape.Breaks, m.shape.Marks} {
		edges += sort.SearchFloat64s(points, m.window.hi) - sort.SearchFloat64s(points, m.window.lo)
	}
	return m.window != line && m.shape.Kind == sim.Smooth && len(m.shape.Spikes) == 0 && edges < 32
}

// largestGap is given G-F at the first edge.
func (m *measurer) largestGap(edges []float64, gap, tol float64) (largest, l1 float64, err error) {
	spikes := m.shape.Spikes
	reach := func(x, gap float64) {
		if m.window.contains(x) {
			largest = max(largest, math.Abs(gap))
		}
	}
	// passSpikes adds those up to b. Where they lie, the estimate has no other mass.
	passSpikes := func(a, b float64) {
		for ; len(spikes) > 0 && spikes[0].At <= b; spikes = spikes[1:] {
			s, passed := spikes[0], m.truth.mass(a, spikes[0].At)
			reach(s.At, gap-passed)
			gap += s.Mass
			reach(s.At, gap-passed)
		}
	}
	passSpikes(edges[0], edges[0])
	reach(edges[0], gap)
	err = m.integrate(edges, tol, func(panels []panel) {
		for p := range ascending(panels) {
			reach(p.a, gap)
			if m.window.contains(p.a) {
				largest = max(largest, largestInside(p, gap))
			}
			passSpikes(p.a, p.b)
			gap += p.excess
			l1 += p.value
			reach(p.b, gap)
		}
	})
	passSpikes(edges[len(edges)-1], m.window.hi)
	return largest, l1, err
}

// largestInside returns the greatest |G-F| where the densities cross within p,
// given its value at p.a.
func largestInside(p *panel, gap float64) (largest float64) {
	if p.byMass {
		return 0
	}
	var q quartic
	q.fit(new(p.differences()))
	for _, t := range q.appendZeros(make([]float64, 0, 4), 0) {
		largest = max(largest, math.Abs(gap+(p.b-p.a)*q.integral(t)))
	}
	return largest
}

// kolmogorovOfAtoms is exact. Both functions increase, so their values at two
// atoms bound the gap between them, and most atoms need no look.
func (m *measurer) kolmogorovOfAtoms(e sim.CDFer) (largest float64) {
	type point struct{ f, g float64 }
	v := make([]float64, 2)
	at := func(cdf func(dst, x []float64), x float64) float64 {
		v[1] = x
		cdf(v[:1], v[1:])
		return v[0]
	}
	look := func(x float64) point {
		p := point{at(m.truth.CDF, x), at(e.CDF, x)}
		largest = max(largest, math.Abs(p.g-p.f))
		return p
	}
	first, last := point{0, 0}, point{1, 1}
	if !math.IsInf(m.window.lo, 0) {
		first = look(m.window.lo)
	}
	if !math.IsInf(m.window.hi, 0) {
		last = look(m.window.hi)
	}
	atoms := m.shape.Breaks
	atoms = atoms[sort.Search(len(atoms), func(i int) bool { return atoms[i] > m.window.lo }):]
	atoms = atoms[:sort.Search(len(atoms), func(i int) bool { return atoms[i] > m.window.hi })]

	type stretch struct {
		left, right point
		atoms       []float64 // between them
	}
	for queue := []stretch{{first, last, atoms}}; len(queue) > 0; queue = queue[1:] {
		switch s := queue[0]; {
		case len(s.atoms) == 0:
			largest = max(largest, s.right.f-s.left.g) // just before the next atom
		case max(s.right.g-s.left.f, s.right.f-s.left.g) > largest:
			half := len(s.atoms) / 2
			middle := look(s.atoms[half])
			queue = append(queue, stretch{s.left, middle, s.atoms[:half]}, stretch{middle, s.right, s.atoms[half+1:]})
		}
	}
	return largest
}
