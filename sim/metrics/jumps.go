package metrics

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
)

// An opaque estimate declares no breaks. Halving panels would close in on its
// jumps, but bisecting the estimate alone takes an eighth of the points.

// A jump is a stretch of a panel over which the estimate goes from gLo to gHi.
type jump struct {
	panel            int
	lo, hi, gLo, gHi float64
}

// nearlyAll is the share of a change that must lie in one part of a stretch for
// it to be taken as a jump.
const nearlyAll = 0.9

// suspect returns the quarter of panel i that holds nearly all of the estimate's
// change there, if one does.
func (m *measurer) suspect(i int) (_ jump, ok bool) {
	p := &m.panels[i]
	at, most, all := 0, 0.0, 0.0
	for k := range 4 {
		change := math.Abs(p.g[k+1] - p.g[k])
		if all += change; change > most {
			at, most = k, change
		}
	}
	return jump{i, m.node(p, at), m.node(p, at+1), p.g[at], p.g[at+1]}, most > nearlyAll*all
}

// cutAtJumps bisects each of m.jumps until its area is below small, or it turns
// out to be a slope. Then it cuts the panel at both its ends.
func (m *measurer) cutAtJumps(small float64) {
	b := &m.batch
	for open := m.jumps; len(open) > 0; {
		b.x, b.g = numeric.Resize(b.x, len(open)), numeric.Resize(b.g, len(open))
		for i, j := range open {
			b.x[i] = j.lo + (j.hi-j.lo)/2
		}
		m.estimate.Density(b.g, b.x)
		narrowed := open[:0]
		for i, j := range open {
			whole := math.Abs(j.gHi - j.gLo)
			if math.Abs(b.g[i]-j.gLo) > math.Abs(b.g[i]-j.gHi) {
				j.hi, j.gHi = b.x[i], b.g[i]
			} else {
				j.lo, j.gLo = b.x[i], b.g[i]
			}
			switch height, width := math.Abs(j.gHi-j.gLo), j.hi-j.lo; {
			case !(height > nearlyAll*whole):
				m.halve(j.panel)
			case height*width > small && width > 4*floorWidth(m.unit, j.lo):
				narrowed = append(narrowed, j)
			default:
				m.cut(j.panel, j.hi, fresh)
				m.cut(j.panel, j.lo, fresh)
			}
		}
		open = narrowed
	}
}

// teeth is how many more points are tried in a level panel. The area that stays
// hidden falls with the square of their number.
const teeth = 12

// cutAtHiddenSteps looks between the nodes of the panels on which an opaque
// estimate is level and positive, and reports whether it cut any at a step. Two
// boxes that barely overlap, or barely fail to, leave a narrow step far from any
// observation. Missing those would make every distance too small on average.
func (m *measurer) cutAtHiddenSteps() bool {
	if len(m.sorted) == 0 {
		return false
	}
	b, faint := &m.batch, m.loss.encode(1e-100/m.unit) // underflow makes steps of its own
	b.x, m.level = b.x[:0], m.level[:0]
	for i := range m.panels {
		if p := &m.panels[i]; !p.combed && p.g[2] > faint && p.isLevel() && p.b-p.a > 4*teeth*floorWidth(m.unit, p.a) {
			p.combed, m.level = true, append(m.level, i)
			for k := range teeth {
				b.x = append(b.x, p.at((float64(k)+0.5)/teeth))
			}
		}
	}
	if len(b.x) == 0 {
		return false
	}
	b.g = numeric.Resize(b.g, len(b.x))
	m.estimate.Density(b.g, b.x)
	for j, i := range m.level {
		level := m.loss.decode(m.panels[i].g[2])
		differs := func(g float64) bool { return math.Abs(g-level) > 1e-6*level }
		if k := slices.IndexFunc(b.g[j*teeth:][:teeth], differs); k >= 0 {
			m.cut(i, b.x[j*teeth+k], fresh)
		}
	}
	return len(m.pending) > 0
}
