package metrics

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// A peak is a guess at a local maximum of |g-f|, within step of x.
type peak struct{ x, step, height float64 }

// supremum returns sup |g-f| over the window. It resolves the difference as
// for ISE, then climbs the highest peaks.
func (m *measurer) supremum(e sim.Estimate, s *sim.Sample) (float64, error) {
	if err := m.begin(m.standIn(e, true), s); err != nil {
		return 0, err
	}
	if m.shape.Rough {
		return 0, errRough
	}
	best := 0.0 // of the squared difference
	for _, p := range m.truth.singular {
		if p.within(m.window) {
			best = max(best, m.loss.at(p.limit, valueAt(m.estimate.Density, p.at+p.side*floorWidth(m.unit, p.at)/8)))
		}
	}
	if math.IsInf(best, 1) {
		return best, nil
	}
	m.sumSteps()
	m.screenGrid()
	best = max(best, m.direct.largest)
	var peaks []peak
	err := m.integrate(m.layEdges(m.window), tolerance, func(panels []panel) {
		for i := range panels {
			best = max(best, slices.Max(panels[i].loss[:]))
		}
		for i := range panels {
			if p := &panels[i]; slices.Max(p.loss[:]) > best/2 {
				peaks = append(peaks, m.highest(p))
			}
		}
		slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
		peaks = peaks[:min(len(peaks), 8)]
	})
	for _, spike := range m.shape.Spikes {
		if m.window.contains(spike.At) {
			best = max(best, m.loss.at(0, spike.Peak))
		}
	}
	if err != nil {
		return 0, err
	}
	top, err := m.climb(peaks)
	return math.Sqrt(max(best, top)), err
}

// highest returns the peak of the quartic through the differences in p.
func (m *measurer) highest(p *panel) (top peak) {
	const points = 16
	var q quartic
	q.fit(new(p.differences()))
	step := (p.b - p.a) / points
	for k := range points + 1 {
		if h := math.Abs(q.at(float64(k) / points)); h > top.height {
			top = peak{min(max(p.a+float64(k)*step, m.node(p, 0)), m.node(p, 4)), 2 * step, h}
		}
	}
	return top
}

// climb returns the greatest loss found by stepping uphill from each peak,
// with ever shorter steps.
func (m *measurer) climb(peaks []peak) (float64, error) {
	inner := m.window
	if !math.IsInf(inner.lo, 0) {
		inner.lo += floorWidth(m.unit, inner.lo) / 8
	}
	if !math.IsInf(inner.hi, 0) {
		inner.hi -= floorWidth(m.unit, inner.hi) / 8
	}
	b, best := &m.batch, 0.0
	for i := range peaks {
		peaks[i].height = 0
	}
	for range 16 {
		b.x = b.x[:0]
		for i := range peaks {
			// Uneven steps never land on an edge, where a jump's value is arbitrary.
			p := &peaks[i]
			b.x = append(b.x, p.x, inner.clamp(p.x-p.step*0.97), inner.clamp(p.x+p.step*0.97))
			p.step /= 2
		}
		if err := m.evaluate(b); err != nil {
			return 0, err
		}
		for i, l := range b.loss {
			if p := &peaks[i/3]; l > p.height {
				p.x, p.height, best = b.x[i], l, max(best, l)
			}
		}
	}
	return best, nil
}
