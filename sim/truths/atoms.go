package truths

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/ratebench/ratebench/sim"
)

// An atomLister returns, in ascending order, the atoms of a law that hold all
// but about 1e-20 of its mass in [lo, hi]. The caller must not change them.
type atomLister func(lo, hi float64) []float64

// discrete completes a law that has pdf, logPDF and the ends of its support.
// Its tables are built when first used, since a fit may need only its parameters.
func (l *law) discrete(list atomLister) *law {
	l.shape.Kind, l.atoms = sim.Atoms, list
	l.table = sync.OnceValue(l.tabulate)
	l.cdf = func(x float64) float64 {
		t := l.table()
		if i := sort.Search(len(t.x), func(i int) bool { return t.x[i] > x }); i > 0 {
			return t.upTo[i-1]
		}
		return l.sum(l.shape.Lo, x)
	}
	l.sf = func(x float64) float64 { return l.sum(math.Nextafter(x, inf), l.shape.Hi) }
	guide := sync.OnceValue(func() []int32 { return l.table().guide() })
	l.draw = func(dst []float64, src *sim.Stream) { l.table().draw(dst, guide(), src) }
	return l
}

// sum returns the mass of a discrete law in [lo, hi].
func (l *law) sum(lo, hi float64) (mass float64) {
	for _, x := range l.atoms(lo, hi) {
		mass += l.pdf(x)
	}
	return mass
}

// An atomTable holds a discrete law's atoms and its CDF there, which ends at 1.
type atomTable struct{ x, upTo []float64 }

func (l *law) tabulate() *atomTable {
	x := l.atoms(l.shape.Lo, l.shape.Hi)
	t := &atomTable{x, make([]float64, len(x))}
	total := l.sum(l.shape.Lo, math.Nextafter(x[0], -inf))
	for i, v := range x {
		total += l.pdf(v)
		t.upTo[i] = total
	}
	for i := range t.upTo {
		t.upTo[i] /= total
	}
	return t
}

// guide returns, for each of many equal parts of (0, 1), the first atom that a
// uniform value in it can select.
func (t *atomTable) guide() []int32 {
	first := make([]int32, 1<<max(bits.Len(uint(len(t.x))), 10))
	var i int32
	for part := range first {
		for t.upTo[i]*float64(len(first)) <= float64(part) {
			i++
		}
		first[part] = i
	}
	return first
}

// draw inverts the CDF.
func (t *atomTable) draw(dst []float64, guide []int32, src *sim.Stream) {
	x, upTo, parts := t.x, t.upTo, float64(len(guide))
	for block := range slices.Chunk(dst, block) {
		src.Uniform(block)
		for j, u := range block {
			i := guide[int(u*parts)]
			for upTo[i] < u {
				i++
			}
			block[j] = x[i]
		}
	}
}

// listed returns the lister of a law that has no atoms but x.
func listed(x []float64) atomLister {
	return func(lo, hi float64) []float64 {
		rest := x[sort.SearchFloat64s(x, lo):]
		return rest[:sort.Search(len(rest), func(i int) bool { return rest[i] > hi })]
	}
}

// discrete is law for a mixture of discrete parts.
func (m mixture) discrete(name string) *law {
	l := &law{name: name, parts: m, pdf: m.density, logPDF: m.logDensity, shape: sim.Shape{Lo: inf, Hi: -inf}}
	for i := range m {
		p := &m[i]
		p.logWeight, p.last = log(p.weight), p.shape.Hi
		l.shape.Lo, l.shape.Hi = min(l.shape.Lo, p.shape.Lo), max(l.shape.Hi, p.shape.Hi)
	}
	return l.discrete(func(lo, hi float64) (x []float64) {
		for _, p := range m {
			x = append(x, p.atoms(lo, hi)...)
		}
		slices.Sort(x)
		return slices.Compact(x)
	})
}

// discrete is law for a truncation of a discrete law. Atoms at the bounds stay.
func (c *cut) discrete(name string) *law {
	whole := c.whole
	lo, hi := max(c.from, whole.shape.Lo), min(c.to, whole.shape.Hi)
	mass := whole.sum(lo, hi)
	if !(mass >= leastMass) {
		return invalidf(name, "there is no mass between the bounds, or too little to compute (under %g)", leastMass)
	}
	logMass := math.Log(mass)
	l := &law{
		name: name, cut: c, shape: sim.Shape{Lo: lo, Hi: hi},
		pdf:    func(x float64) float64 { return exp(whole.logPDF(x) - logMass) },
		logPDF: func(x float64) float64 { return whole.logPDF(x) - logMass },
	}
	return l.discrete(func(a, b float64) []float64 { return whole.atoms(max(a, lo), min(b, hi)) })
}
