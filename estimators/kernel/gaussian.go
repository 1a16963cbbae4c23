package kernel

import (
	"math"
	"sort"
)

// gaussianSum is a fast Gauss transform. The observations form blocks no wider
// than h, and each block's sum is one exponential times a power series, so an
// evaluation's cost does not grow with n.
type gaussianSum struct {
	blocks []block
	h      float64
	n      float64
}

// A block's sum at d bandwidths from its centre is e^(-d²/2) Σ series[k] d^k.
type block struct {
	x, weights []float64
	series     *[terms]float64 // nil until needed
}

const (
	terms = 20

	// seriesReach limits d times the block's radius. The series' relative
	// error is below 1e-4 there, where only far tails depend on it.
	seriesReach = 4

	// negligible is the logarithm of the share of the sum that may be left out.
	negligible = -24
)

func newGaussianSum(sorted, weights []float64, h float64) sum {
	s := &gaussianSum{h: h, n: float64(len(sorted))}
	for _, w := range weights {
		s.n += w - 1
	}
	for len(sorted) > 0 {
		count := sort.Search(len(sorted), func(i int) bool { return sorted[i]-sorted[0] > h })
		b := block{x: sorted[:count]}
		if weights != nil {
			b.weights, weights = weights[:count], weights[count:]
		}
		s.blocks, sorted = append(s.blocks, b), sorted[count:]
	}
	return s
}

func (s *gaussianSum) at(x float64) float64 {
	total, exponent := s.scaled(x)
	return total * math.Exp(exponent)
}

func (s *gaussianSum) logAt(x float64) float64 {
	total, exponent := s.scaled(x)
	return math.Log(total) + exponent
}

// scaled returns the sum as total·e^exponent, so that it cannot underflow.
func (s *gaussianSum) scaled(x float64) (total, exponent float64) {
	// gap is the distance from x to a block, in bandwidths.
	gap := func(k int) float64 {
		if k < 0 || k == len(s.blocks) {
			return math.Inf(1)
		}
		b := s.blocks[k].x
		return max(b[0]-x, x-b[len(b)-1], 0) / s.h
	}
	right := sort.Search(len(s.blocks), func(k int) bool { return s.blocks[k].x[0] > x })
	nearest := min(gap(right-1), gap(right))
	exponent = -nearest * nearest / 2
	if nearest > 1e7 { // the exponent's rounding exceeds all else
		return 1, exponent
	}
	cutoff := exponent + negligible - math.Log(s.n)
	for _, walk := range [...]struct{ from, by int }{{right - 1, -1}, {right, 1}} {
		for k := walk.from; -gap(k)*gap(k)/2 >= cutoff; k += walk.by {
			total += s.blocks[k].at(x, s.h, exponent, cutoff)
		}
	}
	return total / (math.Sqrt2 * math.SqrtPi * s.h), exponent
}

// at returns the block's sum of e^(-u²/2 - exponent). Terms whose -u²/2 is
// below cutoff may be left out.
func (b *block) at(x, h, exponent, cutoff float64) (total float64) {
	first, last := b.x[0], b.x[len(b.x)-1]
	centre := first + (last-first)/2
	d := (x - centre) / h
	// Within ten bandwidths of the data, a block beyond that reach hardly counts.
	if len(b.x) > 3 && (math.Abs(d)*(last-centre)/h <= seriesReach || exponent > -50) {
		if b.series == nil {
			b.expand(centre, h)
		}
		even, odd := 0.0, 0.0
		for k := terms - 2; k >= 0; k -= 2 {
			even, odd = even*d*d+b.series[k], odd*d*d+b.series[k+1]
		}
		return (even + d*odd) * math.Exp(-d*d/2-exponent)
	}
	for i := range b.x {
		if d > 0 {
			i = len(b.x) - 1 - i // nearest first
		}
		u := (x - b.x[i]) / h
		if -u*u/2 < cutoff {
			break
		}
		total += weightAt(b.weights, i) * math.Exp(-u*u/2-exponent)
	}
	return total
}

// expand makes the series Σ e^(-t²/2) t^k/k! from the moments of the offsets t,
// which spares an exponential for each observation.
func (b *block) expand(centre, h float64) {
	var moments [terms + 4]float64
	for i, v := range b.x {
		t, w := (v-centre)/h, weightAt(b.weights, i)
		square := t * t
		p0, p1, p2, p3, fourth := w, w*t, w*square, w*square*t, square*square
		for k := 0; k < len(moments); k += 4 {
			m := (*[4]float64)(moments[k:])
			m[0], m[1], m[2], m[3] = m[0]+p0, m[1]+p1, m[2]+p2, m[3]+p3
			p0, p1, p2, p3 = p0*fourth, p1*fourth, p2*fourth, p3*fourth
		}
	}
	b.series = new([terms]float64)
	first := 1.0 // 1/k!
	for k := range terms {
		for j, c := 0, first; k+2*j < len(moments); j++ {
			b.series[k] += c * moments[k+2*j]
			c *= -0.5 / float64(j+1)
		}
		first /= float64(k + 1)
	}
}
