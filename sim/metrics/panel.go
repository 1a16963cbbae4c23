package metrics

import (
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// A panel is a stretch of the line with five equally spaced nodes. The nodes at
// a first panel's ends lie just inside it, so that jumps there do no harm.
type panel struct {
	a, b       float64
	cdfA, cdfB float64    // of the truth
	f, g, loss [5]float64 // g is as the loss takes it
	missing    nodes
	next       int32 // the panel on its right, or 0 for none
	verdict
}

// nodes says which of a panel's nodes are meant. Its value is their stride.
type nodes uint8

const (
	fresh nodes = 1 // all five
	odd   nodes = 2 // 1 and 3, which a halved panel lacks
)

// at returns the point the fraction t along p.
func (p *panel) at(t float64) float64 { return p.a + (p.b-p.a)*t }

// differences returns g - f at the nodes.
func (p *panel) differences() [5]float64 {
	return [5]float64{p.g[0] - p.f[0], p.g[1] - p.f[1], p.g[2] - p.f[2], p.g[3] - p.f[3], p.g[4] - p.f[4]}
}

// isLevel reports whether the estimate is the same at all nodes.
func (p *panel) isLevel() bool {
	g := &p.g
	return g[0] == g[2] && g[1] == g[2] && g[3] == g[2] && g[4] == g[2]
}

// isSliver reports whether p lies between two edges that differ only by
// rounding, such as a bin's edge and the end of the truth's support. What the
// densities do there means nothing.
func (m *measurer) isSliver(p *panel) bool { return p.b-p.a < floorWidth(m.unit, p.a)/2 }

// node returns the position of p's node k.
func (m *measurer) node(p *panel, k int) float64 {
	switch k {
	case 0:
		return p.a + floorWidth(m.unit, p.a)/8
	case 4:
		return p.b - floorWidth(m.unit, p.b)/8
	}
	return p.at(float64(k) / 4)
}

// probeAt is the golden section, which no periodic estimate has in step with the nodes.
const probeAt = 0.382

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
func (m *measurer) appendProbes(x []float64, p *panel, probes int) []float64 {
	switch probes {
	case 0:
		return x
	case 1:
		return append(x, p.at(probeAt))
	}
	from := piecewise.Search(m.sorted, m.node(p, 0), min(m.probed, len(m.sorted)))
	m.probed = piecewise.Search(m.sorted, m.node(p, 4), from)
	inside := m.sorted[from:max(from, m.probed)]
	if len(inside) == 0 {
		return append(x, p.at(probeAt), p.at(probeAt+0.5))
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
