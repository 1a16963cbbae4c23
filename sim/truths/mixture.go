package truths

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Part is one term of a mixture.
type Part struct {
	Weight float64
	Truth  sim.Truth
}

// Mixture returns the law that draws from each part with its weight as the
// probability. Weights must be positive and sum to 1, within 1e-9. The order of
// the parts is kept in the name, and so affects the values drawn. Either all
// the parts are discrete, or none is.
func Mixture(parts ...Part) sim.Truth {
	if len(parts) == 0 {
		return invalid("()", errors.New("a mixture needs at least one part"))
	}
	var (
		laws           []*law
		terms          []string
		sum            float64
		partErr, cause error
	)
	for _, p := range parts {
		l := asLaw(p.Truth)
		term := l.name
		if !l.keyed && l.cut == nil && strings.ContainsAny(term, "+*") {
			term = "(" + term + ")"
		}
		laws, terms = append(laws, l), append(terms, spec.FormatNumber(p.Weight)+"*"+term)
		sum += p.Weight
		partErr = cmp.Or(partErr, l.err)
		if !(p.Weight > 0) {
			cause = fmt.Errorf("the weight of %s must be positive", term)
		}
		if (l.atoms == nil) != (laws[0].atoms == nil) {
			cause = errors.New("a discrete law cannot be mixed with one that has a density")
		}
	}
	name := strings.Join(terms, "+")
	if cause == nil && math.Abs(sum-1) > 1e-9 {
		cause = fmt.Errorf("the weights sum to %.12g, not 1", sum)
	}
	if err := cmp.Or(partErr, checkNesting(name)); err != nil {
		return invalid(name, err)
	}
	if cause != nil {
		return invalidf(name, "%w", cause)
	}

	var m mixture
	for i, l := range laws {
		weight := parts[i].Weight / sum
		if l.parts == nil {
			m = append(m, component{law: l, weight: weight})
		}
		for _, inner := range l.parts {
			m = append(m, component{law: inner.law, weight: max(weight*inner.weight, tiniest)})
		}
	}
	if m[0].atoms != nil {
		return m.discrete(name)
	}
	return m.law(name)
}

// A component is a part that is no mixture itself.
type component struct {
	*law
	weight, logWeight float64

	// last is the greatest point at which its density counts. Where one part
	// ends and another begins, only the second does.
	last float64
}

type mixture []component

func (m mixture) law(name string) *law {
	l := &law{name: name, parts: m, pdf: m.density, logPDF: m.logDensity}
	var total float64 // dividing by it makes the CDF reach 1 exactly
	for i := range m {
		p := &m[i]
		p.logWeight, p.last = log(p.weight), p.shape.Hi
		if slices.ContainsFunc(m, func(q component) bool { return q.shape.Lo == p.last }) {
			p.last = math.Nextafter(p.last, -inf)
		}
		total += p.weight
		l.coarse = l.coarse || p.coarse
	}
	average := func(f func(*law) float64) float64 {
		var sum float64
		for i := range m {
			sum += m[i].weight * f(m[i].law)
		}
		return sum / total
	}
	l.cdf = func(x float64) float64 { return average(func(p *law) float64 { return p.below(x) }) }
	l.sf = func(x float64) float64 { return average(func(p *law) float64 { return p.above(x) }) }
	l.sliver = func(a, b float64) float64 { return average(func(p *law) float64 { return p.mass(a, b) }) }
	w := newWheel(m)
	if normal := asBumps(m); normal != nil {
		l.shape, l.pdf, l.draw = normal.shape(), normal.density, normal.sampler(w)
		l.normals = normal.batched()
	} else {
		l.shape = m.shape()
		l.draw = inBlocks(func(dst []float64, src *sim.Stream) { m.draw(dst, w, src) })
	}
	return l
}

func (m mixture) density(x float64) float64 {
	var sum float64
	for i := range m {
		if p := &m[i]; !(x < p.shape.Lo || x > p.last) {
			sum += p.weight * p.pdf(x)
		}
	}
	return sum
}

func (m mixture) logDensity(x float64) float64 {
	top, sum := -inf, 1.0 // the density so far is sum·exp(top)
	for i := range m {
		p := &m[i]
		if x < p.shape.Lo || x > p.last {
			continue
		}
		switch v := p.logWeight + p.logPDF(x); {
		case !(v < inf):
			return v
		case v > top:
			top, sum = v, 1+sum*exp(top-v)
		case v > top-45:
			sum += exp(v - top)
		}
	}
	return top + math.Log(sum)
}

// shape joins the shapes of the parts, and marks quantiles of those that
// neither breaks nor marks of their own would reveal.
func (m mixture) shape() sim.Shape {
	s := sim.Shape{Kind: sim.Steps, Lo: inf, Hi: -inf}
	for _, p := range m {
		s.Lo, s.Hi = min(s.Lo, p.shape.Lo), max(s.Hi, p.shape.Hi)
		s.Breaks = append(s.Breaks, support(p.shape.Lo, p.shape.Hi, p.shape.Breaks...).Breaks...)
		s.Marks = append(s.Marks, p.shape.Marks...)
		if p.shape.Kind == sim.Steps {
			continue
		}
		s.Kind = sim.Smooth
		if p.shape.Scale == 0 {
			for _, q := range [...]float64{1e-6, 1e-3, 0.1, 0.5, 0.9, 1 - 1e-3, 1 - 1e-6} {
				s.Marks = append(s.Marks, p.quantile(q))
			}
		}
	}
	slices.Sort(s.Breaks)
	slices.Sort(s.Marks)
	s.Breaks, s.Marks = slices.Compact(s.Breaks), slices.Compact(s.Marks)
	return s
}

// draw picks a part for each place in up to a block, draws each part's values
// in one batch, and deals them out to their places.
func (m mixture) draw(dst []float64, w *wheel, src *sim.Stream) {
	var (
		words   [block / 4]uint64
		labels  [block]int32
		grouped [block]float64
		few     [32]int
	)
	next := few[:] // each part's count, and then its next value in grouped
	if len(m) > len(few) {
		next = make([]int, len(m))
	}
	src.Words(words[:(len(dst)+3)/4])
	for i := range dst {
		slot := vec.Slot(words[:], i)
		label := w.owner[slot]
		if label == shared {
			label = w.settle(slot, src)
		}
		labels[i] = label
		next[label]++
	}
	start := 0
	for i := range m {
		n := next[i]
		if n > 0 {
			m[i].draw(dst[start:start+n], src)
		}
		next[i] = start
		start += n
	}
	copy(grouped[:], dst)
	for i, label := range labels[:len(dst)] {
		dst[i] = grouped[next[label]]
		next[label]++
	}
}
