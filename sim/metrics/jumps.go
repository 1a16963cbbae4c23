package metrics

import (
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
)

// An opaque estimate declares no breaks. Halving panels would close in on its
// jumps, but bisecting the estimate alone takes an eighth of the points.

// A jump is a stretch of a panel over which the estimate goes from gLo to gHi.
type jump struct {
	panel            int
	lo, hi, gLo, gHi float64
}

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
	return jump{i, m.node(p, at), m.node(p, at+1), p.g[at], p.g[at+1]}, most > 0.9*all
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
			case !(height > 0.9*whole):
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
