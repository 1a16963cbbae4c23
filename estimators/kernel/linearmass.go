package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
)

// A correction tabulates what the linear boundary kernel adds to the plain
// estimate's distribution function. It changes only within reach of an end.
type correction struct {
	edges           []float64
	added, negative []float64 // up to each edge; negative is a bound
}

// cellsPerH keeps the error of the kinks within cells near 1e-4 of the noise.
const cellsPerH = 32

// CDF is the plain estimate's, from the lower end on, with the correction.
func (l *linear) CDF(dst, x []float64) {
	if !l.plain.ready(dst) {
		return
	}
	c := l.tabulated()
	inside, from := make([]float64, len(x)+1), make([]float64, len(x))
	for i, v := range x {
		inside[i] = min(max(v, l.bounds.lo), l.bounds.hi)
	}
	inside[len(x)] = l.bounds.lo
	plain := make([]float64, len(inside))
	l.plain.CDF(plain, inside)
	for i, k := 0, 0; i < len(x); i++ {
		k = piecewise.Search(c.edges, inside[i], k)
		dst[i], from[i] = plain[i]-plain[len(x)]+c.added[max(k-1, 0)], c.edges[max(k-1, 0)]
	}
	added, _ := l.integrate(from, inside[:len(x)])
	for i := range dst {
		dst[i] += added[i]
	}
}

// AddNegativeMass adds to dst[i] an increasing bound on the negative mass up to x[i].
func (l *linear) AddNegativeMass(dst, x []float64) {
	c := l.tabulated()
	for i, k := 0, 0; i < len(x); i++ {
		if k = piecewise.Search(c.edges, x[i], k); k == len(c.edges) {
			dst[i] += c.negative[k-1]
		} else if k > 0 {
			dst[i] += c.negative[k-1] + (c.negative[k]-c.negative[k-1])*(x[i]-c.edges[k-1])/(c.edges[k]-c.edges[k-1])
		}
	}
}

// tabulated returns the correction, whose cells end at every break and cover the
// reach of each end.
func (l *linear) tabulated() *correction {
	if l.correction != nil {
		return l.correction
	}
	shape := l.Shape()
	edges := slices.DeleteFunc(append(shape.Breaks, shape.Lo, shape.Hi), func(x float64) bool { return !(l.depth(x) < l.reach) })
	width := l.bounds.hi - l.bounds.lo
	cells := math.Ceil(cellsPerH * min(l.reach, width) / min(l.h, width))
	for k := 0.0; k <= cells; k++ {
		depth := min(l.reach, width) * k / cells
		edges = append(edges, l.bounds.lo+depth, l.bounds.hi-depth)
	}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return math.IsInf(x, 0) })
	slices.Sort(edges)
	edges = slices.Compact(edges)
	added, negative := l.integrate(edges[:len(edges)-1], edges[1:])
	c := &correction{edges, make([]float64, len(edges)), make([]float64, len(edges))}
	floats.CumSum(c.added[1:], added)
	floats.CumSum(c.negative[1:], negative)
	l.correction = c
	return c
}

// integrate returns, for each stretch within one cell, the integral of the
// correction by a Gauss rule, and twice that of the estimate's negative part.
func (l *linear) integrate(from, to []float64) (added, negative []float64) {
	var near []int
	var x []float64
	for i, a := range from {
		if width := to[i] - a; width > 0 && l.depth(a+width/2) < l.reach {
			near, x = append(near, i), append(x, a+width*(0.5-numeric.GaussOffset), a+width*(0.5+numeric.GaussOffset))
		}
	}
	plain := make([]float64, len(x))
	l.plain.Density(plain, x)
	added, negative = make([]float64, len(from)), make([]float64, len(from))
	for j, v := range x {
		i, g := near[j/2], l.corrected(v, plain[j])
		added[i] += (g - plain[j]) * (to[i] - from[i]) / 2
		negative[i] -= min(g, 0) * (to[i] - from[i])
	}
	return added, negative
}
