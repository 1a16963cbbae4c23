package metrics

import (
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A level holds both distribution functions at x.
type level struct{ x, f, g float64 }

// bracketGap returns sup |G-F| over the window, to 0.1%. As both increase,
// their values at two points bound the gap between, and a stretch is cut
// only while it might hold a greater gap. The work grows as the gap shrinks, not
// with the estimate's roughness. It reports false if panels would be quicker.
func (m *measurer) bracketGap(e sim.CDFer) (largest float64, ok bool) {
	const tol, noise, far = 1e-3, 1e-14, 1e290
	// A signed estimate's G does not, until its negative mass is added to both.
	curve, isCurve := e.(interface{ AddNegativeMass(dst, x []float64) })
	if m.shape.Signed && !isCurve {
		return 0, false
	}
	over := interval{m.window.clamp(-far), m.window.clamp(far)}
	b := &m.batch
	b.x = append(b.x[:0], over.lo)
	for _, x := range m.truth.edges {
		if b.x[len(b.x)-1] < x && x < over.hi {
			b.x = append(b.x, x)
		}
	}
	b.x = append(b.x, over.hi)
	look := func() {
		b.f, b.g = numeric.Resize(b.f, len(b.x)), numeric.Resize(b.g, len(b.x))
		m.truth.CDF(b.f, b.x)
		e.CDF(b.g, b.x)
		if m.shape.Signed {
			curve.AddNegativeMass(b.f, b.x)
			curve.AddNegativeMass(b.g, b.x)
		}
		for i := range b.x {
			largest = max(largest, math.Abs(b.g[i]-b.f[i]))
		}
	}
	at := func(i int) level { return level{b.x[i], b.f[i], b.g[i]} }
	look()
	open, next := m.brackets[0][:0], m.brackets[1][:0]
	defer func() { m.brackets[0], m.brackets[1] = open, next }()
	for i := range b.x[1:] {
		open = append(open, [2]level{at(i), at(i + 1)})
	}
	for budget := 4096 + 16*(len(m.shape.Breaks)+len(m.shape.Marks)); ; open, next = next, open[:0] {
		b.x = b.x[:0]
		for _, s := range open {
			if max(s[1].g-s[0].f, s[1].f-s[0].g) > largest*(1+tol)+noise {
				if x := m.between(s[0].x, s[1].x); s[0].x < x && x < s[1].x {
					open[len(b.x)], b.x = s, append(b.x, x)
				}
			}
		}
		if budget -= len(b.x); len(b.x) == 0 || budget < 0 {
			return largest, len(b.x) == 0 && largest < math.Inf(1) && !m.lobesMayExceed(e, largest)
		}
		look()
		for i, s := range open[:len(b.x)] {
			next = append(next, [2]level{s[0], at(i)}, [2]level{at(i), s[1]})
		}
	}
}

// lobesMayExceed reports whether the gap may pass largest within a spike of a
// signed estimate, whose lobes all lie at one point.
func (m *measurer) lobesMayExceed(e sim.CDFer, largest float64) bool {
	if !m.shape.Signed || len(m.shape.Spikes) == 0 {
		return false
	}
	x, mass := make([]float64, len(m.shape.Spikes)), 0.0
	for i, s := range m.shape.Spikes {
		x[i], mass = s.At, mass+math.Abs(s.Mass)
	}
	f, g := make([]float64, len(x)), make([]float64, len(x))
	m.truth.CDF(f, x)
	e.CDF(g, x)
	for i := range x {
		if m.window.contains(x[i]) && math.Abs(g[i]-f[i])+mass > largest {
			return true
		}
	}
	return false
}

// between returns the middle of [a, b], or a point nearer to the truth if the
// stretch reaches far into a tail.
func (m *measurer) between(a, b float64) float64 {
	centre, middle := m.truth.edges[len(m.truth.edges)/2], a+(b-a)/2
	switch {
	case a >= centre:
		return min(middle, a+8*(a-centre+m.truth.iqr))
	case b <= centre:
		return max(middle, b-8*(centre-b+m.truth.iqr))
	}
	return middle
}
