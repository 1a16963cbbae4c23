package metrics

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A sketch is a truth that is quick to evaluate, for estimates that need it at
// very many points. In its plain cells the density is a quartic, right to a
// relative sketchError. Elsewhere, as at poles and far out, it asks the truth.
type sketch struct {
	sim.Truth
	cells []cell    // the plain ones, ascending
	ends  []float64 // of each cell
	hint  int

	// The points of a batch that lie in no plain cell.
	others []int
	x, y   []float64
}

type cell struct {
	a, b, perWidth float64
	density        quartic
	below, scale   float64 // the CDF is below + scale·density.integral
	broken         bool    // the truth has a break at a
}

const (
	sketchError = 1e-7
	maxCells    = 1 << 13

	// An estimate with fewer breaks and marks gains too little from a sketch.
	manyEdges = 400

	// From a larger sample, an estimate may come too close to the truth for one.
	maxSketched = 1 << 27
)

// sketchNodes places a cell's five nodes, and then its probes.
var sketchNodes = [...]float64{0, 0.25, 0.5, 0.75, 1, 0.09, 0.382, 0.91}

func newSketch(t *surveyed) *sketch {
	s := &sketch{Truth: t.Truth}
	var pending, next []interval
	for i, b := range t.edges[1:] {
		pending = append(pending, interval{t.edges[i], b})
	}
	s.addEmpty(t)
	var x, f, ends, cdf []float64
	for ; len(pending) > 0 && len(s.cells)+len(pending) <= maxCells; pending, next = next, pending[:0] {
		pending = slices.DeleteFunc(pending, func(c interval) bool { return !(c.hi-c.lo > 0x1p24*floorWidth(t.iqr, c.lo)) })
		x, ends = x[:0], ends[:0]
		for _, c := range pending {
			inside := interval{c.lo + floorWidth(t.iqr, c.lo)/8, c.hi - floorWidth(t.iqr, c.hi)/8}
			for _, at := range sketchNodes {
				x = append(x, inside.clamp(c.lo+(c.hi-c.lo)*at))
			}
			ends = append(ends, c.lo, c.hi)
		}
		f, cdf = numeric.Resize(f, len(x)), numeric.Resize(cdf, len(ends))
		t.Density(f, x)
		t.CDF(cdf, ends)
		for i, c := range pending {
			mass := cdf[2*i+1] - cdf[2*i]
			if !(mass > cdfNoise) {
				continue
			}
			q, misfit := fitCell(f[i*len(sketchNodes):][:len(sketchNodes)], mass, c.hi-c.lo)
			if misfit <= 1 && !slices.ContainsFunc(t.singular, func(p singularity) bool { return p.within(c) }) {
				_, broken := slices.BinarySearch(t.shape.Breaks, c.lo)
				broken = broken || c.lo == t.shape.Lo
				s.cells = append(s.cells, cell{c.lo, c.hi, 1 / (c.hi - c.lo), q, cdf[2*i], mass / q.integral(1), broken})
				continue
			}
			// The misfit falls with the fifth power of the width.
			parts, from := 3.0, c.lo
			if 1 < misfit && misfit < 1e4 {
				parts = math.Ceil(1.1 * math.Pow(misfit, 0.2))
			}
			for k := 1.0; k < parts; k++ {
				to := c.lo + (c.hi-c.lo)*k/parts
				next, from = append(next, interval{from, to}), to
			}
			next = append(next, interval{from, c.hi})
		}
	}
	slices.SortFunc(s.cells, func(c, d cell) int { return cmp.Compare(c.a, d.a) })
	for i := range s.cells {
		s.ends = append(s.ends, s.cells[i].b)
	}
	return s
}

// addEmpty adds a cell for each gap in the support, and one beyond each of its ends.
func (s *sketch) addEmpty(t *surveyed) {
	const beyond = 1e6 // interquartile ranges
	ends := finite(slices.Concat([]float64{t.shape.Lo - beyond*t.iqr, t.shape.Lo}, t.shape.Breaks, []float64{t.shape.Hi, t.shape.Hi + beyond*t.iqr}))
	if _, exact := t.Truth.(sim.LogDensitier); !exact {
		return // a zero may be an underflow
	}
	for i := 1; i < len(ends); i++ {
		if a, b := ends[i-1], ends[i]; a < b && t.mass(a, b) == 0 && math.IsInf(logDensityOf(t.Truth)(a+(b-a)/2), -1) {
			s.cells = append(s.cells, cell{a: a, b: b, perWidth: 1 / (b - a), below: valueAt(t.CDF, b), broken: true})
		}
	}
}

// fitCell returns the quartic through the densities at sketchNodes, and by what
// multiple of the error allowed it misses the probes or the mass.
func fitCell(f []float64, mass, width float64) (q quartic, misfit float64) {
	least := slices.Min(f)
	if !(least > slices.Max(f)/4) {
		return q, math.Inf(1)
	}
	q.fit((*[5]float64)(f))
	misfit = (math.Abs(mass-width*q.integral(1)) - cdfNoise/10) / width
	for k := 5; k < len(f); k++ {
		misfit = max(misfit, math.Abs(f[k]-q.at(sketchNodes[k])))
	}
	return q, misfit / (sketchError * least)
}

// cellAt returns the plain cell that has x inside it, or nil.
func (s *sketch) cellAt(x float64) *cell {
	if s.hint = piecewise.Search(s.ends, x, s.hint); s.hint < len(s.cells) && s.cells[s.hint].holds(x) {
		return &s.cells[s.hint]
	}
	return nil
}

func (c *cell) holds(x float64) bool { return c != nil && c.a < x && x < c.b }

func (c *cell) at(x float64) float64 { return c.density.at((x - c.a) * c.perWidth) }

func (s *sketch) Density(dst, x []float64) {
	s.plain(dst, x)
	s.ask(s.Truth.Density, dst, x)
}

// plain sets dst to the density in plain cells, and lists the other points.
func (s *sketch) plain(dst, x []float64) {
	s.others = s.others[:0]
	var c *cell
	for i, v := range x {
		if !c.holds(v) {
			if c = s.cellAt(v); c == nil {
				s.others, dst[i] = append(s.others, i), 0
				continue
			}
		}
		dst[i] = c.at(v)
	}
}

// onGrid returns the density at count nodes, in b's space. Between the first and
// the last, the plain cells must leave no gap.
func (s *sketch) onGrid(b *batch, grid sim.Grid, first, count int) []float64 {
	b.plainF = numeric.Resize(b.plainF, count)
	for f := b.plainF; len(f) > 0; {
		x := grid.Node(first)
		s.hint = piecewise.Search(s.ends, x, s.hint)
		c := &s.cells[min(s.hint, len(s.cells)-1)]
		n := int(max(min((c.b-x)/grid.Step, float64(len(f))), 1))
		q0, q1, q2, q3, q4 := c.density[0], c.density[1], c.density[2], c.density[3], c.density[4]
		u, step := 2*(x-c.a)*c.perWidth-1, 2*grid.Step*c.perWidth
		for i := range f[:n] {
			square := u * u
			f[i] = q0 + u*q1 + square*(q2+u*q3+square*q4)
			u += step
		}
		f, first = f[n:], first+n
	}
	return b.plainF
}

func (s *sketch) CDF(dst, x []float64) {
	s.others = s.others[:0]
	for i, v := range x {
		if c := s.cellAt(v); c != nil {
			dst[i] = c.below + c.scale*c.density.integral((v-c.a)*c.perWidth)
		} else {
			s.others = append(s.others, i)
		}
	}
	s.ask(s.Truth.CDF, dst, x)
}

// ask fills in the other points from the truth itself.
func (s *sketch) ask(exact func(dst, x []float64), dst, x []float64) {
	s.x, s.y = s.x[:0], numeric.Resize(s.y, len(s.others))
	for _, i := range s.others {
		s.x = append(s.x, x[i])
	}
	exact(s.y, s.x)
	for k, i := range s.others {
		dst[i] = s.y[k]
	}
}

// A logSketch is the sketch of a truth that has exact logarithms.
type logSketch struct{ *sketch }

func (s logSketch) LogDensity(dst, x []float64) {
	s.plain(dst, x)
	vec.Log(dst, dst)
	s.ask(s.Truth.(sim.LogDensitier).LogDensity, dst, x)
}

// chooseLaw decides whether the panels see the truth or its sketch.
func (m *measurer) chooseLaw(s *sim.Sample) {
	m.law = m.truth.Truth
	m.sketched = len(m.shape.Breaks)+len(m.shape.Marks) >= manyEdges && s != nil && s.Len() <= maxSketched
	if !m.sketched {
		return
	}
	if m.sketch == nil {
		m.sketch = newSketch(m.truth)
	}
	if _, ok := m.law.(sim.LogDensitier); ok {
		m.law = logSketch{m.sketch}
	} else {
		m.law = m.sketch
	}
}
