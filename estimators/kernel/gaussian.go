package kernel

import (
	"math"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
)

// gaussianSum is a fast Gauss transform. The observations form blocks no wider
// than h, and each block's sum is one exponential times a power series, so an
// evaluation's cost does not grow with n.
type gaussianSum struct {
	x       []float64
	blocks  []block
	firsts  []float64 // the first value of each block
	centres []float64
	h, logN float64
	right   int                    // the first block to the right of the last point
	near    window                 // over centres
	bumps   [fewValues + 4]float64 // scratch
}

// A block's sum at d bandwidths from its centre is e^(-d²/2) Σ series[k] d^k.
type block struct {
	x, weights []float64
	series     *[terms]float64 // nil until needed
	start      int             // the index of x[0] in the sample
	before     float64         // the weight of the earlier blocks
}

const (
	terms = 20

	sqrt2Pi = math.Sqrt2 * math.SqrtPi

	// seriesReach limits d times the block's radius. The series' relative
	// error is below 1e-4 there, where only far tails depend on it.
	seriesReach = 4

	// negligible is the logarithm of the share of the sum that may be left out.
	negligible = -24

	// fewValues are summed one by one more quickly than their blocks are.
	fewValues = 64
)

func newGaussianSum(sorted, weights []float64, h float64) sum {
	s := &gaussianSum{x: sorted, h: h}
	n := 0.0
	for start := 0; start < len(sorted); {
		end := start + 1
		for end < len(sorted) && sorted[end]-sorted[start] <= h {
			end++
		}
		b := block{x: sorted[start:end], start: start, before: n}
		if weights == nil {
			n += float64(end - start)
		} else {
			b.weights = weights[start:end]
			for _, w := range b.weights {
				n += w
			}
		}
		s.blocks, s.firsts, s.centres = append(s.blocks, b), append(s.firsts, b.x[0]), append(s.centres, b.centre())
		start = end
	}
	s.blocks = append(s.blocks, block{start: len(sorted), before: n}) // marks the end
	s.logN, s.near.x = math.Log(n), s.centres
	return s
}

func (b *block) centre() float64 { return b.x[0] + (b.x[len(b.x)-1]-b.x[0])/2 }

func (s *gaussianSum) scaled(factors, exponents, x []float64) {
	for i, v := range x {
		factors[i], exponents[i] = s.at(v)
	}
}

// gap returns the distance from x to a block, in bandwidths.
func (s *gaussianSum) gap(x float64, k int) float64 {
	if k < 0 || k == len(s.firsts) {
		return math.Inf(1)
	}
	b := s.blocks[k].x
	return max(b[0]-x, x-b[len(b)-1], 0) / s.h
}

// at returns the sum as total·e^exponent.
func (s *gaussianSum) at(x float64) (total, exponent float64) {
	s.right = piecewise.Search(s.firsts, x, s.right)
	nearest := min(s.gap(x, s.right-1), s.gap(x, s.right))
	exponent = -nearest * nearest / 2
	cutoff := exponent + negligible - s.logN
	switch {
	case !(nearest <= 1e7): // the exponent's rounding exceeds all else
		return 1, exponent
	case nearest < 6 && s.h > 1e-300:
		return s.nearby(x, math.Sqrt(-2*cutoff)) / (sqrt2Pi * s.h), 0
	}
	for _, walk := range [...]struct{ from, by int }{{s.right - 1, -1}, {s.right, 1}} {
		for k := walk.from; ; k += walk.by {
			if gap := s.gap(x, k); -gap*gap/2 < cutoff {
				break
			}
			total += s.blocks[k].at(x, s.h, exponent, cutoff)
		}
	}
	return total / (sqrt2Pi * s.h), exponent
}

// nearby returns the sum of e^(-u²/2) over the blocks within reach bandwidths of
// x. It takes all its exponentials in one batch.
func (s *gaussianSum) nearby(x, reach float64) (total float64) {
	from, to := s.near.around(x, (reach+0.5)*s.h)
	perH := 1 / s.h
	if start, end := s.blocks[from].start, s.blocks[to].start; end-start <= fewValues && s.blocks[0].weights == nil {
		for _, bump := range s.bumpsAt(s.x, start, end, x) {
			total += bump
		}
		return total
	}
	for i, bump := range s.bumpsAt(s.centres, from, to, x)[:to-from] {
		total += bump * s.blocks[from+i].polynomial((x-s.centres[from+i])*perH, s.h)
	}
	return total
}

// bumpsAt returns e^(-u²/2) for points[from:to], and for the few after them that
// fill a vector.
func (s *gaussianSum) bumpsAt(points []float64, from, to int, x float64) []float64 {
	points = points[from:min(from+(to-from+3)&^3, len(points))]
	bumps := s.bumps[:len(points)]
	clear(bumps)
	vec.AddNormal(bumps, points, x, 1/s.h, 1)
	return bumps
}

func (s *gaussianSum) upTo(x float64) float64 {
	from, to := s.near.around(x, 8.5*s.h)
	total := s.blocks[from].before
	for k := from; k < to; k++ {
		total += s.blocks[k].upTo(x, s.h, s.blocks[k+1].before-s.blocks[k].before)
	}
	return total
}

// upTo returns the block's sum of Φ(u), given its weight.
func (b *block) upTo(x, h, weight float64) float64 {
	d := (x - b.centre()) / h
	total := weight * math.Erfc(-d/math.Sqrt2) / 2
	if b.x[0] == b.x[len(b.x)-1] {
		return total
	}
	if b.series == nil {
		b.expand(h)
	}
	// The rest is e^(-d²/2) Q(d), where Q′ - dQ is the series but for a constant.
	var q, above, further float64
	for k := terms - 1; k > 0; k-- {
		above, further = float64(k+1)*further-b.series[k], above
		q = q*d + above
	}
	return total + q*math.Exp(-d*d/2)/sqrt2Pi
}

// polynomial returns the block's series at d.
func (b *block) polynomial(d, h float64) float64 {
	if b.series == nil {
		if len(b.x) == 1 {
			return weightAt(b.weights, 0)
		}
		b.expand(h)
	}
	c, d2 := b.series, d*d
	d4 := d2 * d2
	p0, p1, p2, p3 := c[16], c[17], c[18], c[19]
	for k := terms - 8; k >= 0; k -= 4 {
		p0, p1, p2, p3 = p0*d4+c[k], p1*d4+c[k+1], p2*d4+c[k+2], p3*d4+c[k+3]
	}
	return p0 + d*p1 + d2*(p2+d*p3)
}

// at returns the block's sum of e^(-u²/2 - exponent). Terms whose -u²/2 is
// below cutoff may be left out.
func (b *block) at(x, h, exponent, cutoff float64) (total float64) {
	centre := b.centre()
	d := (x - centre) / h
	// Within ten bandwidths of the data, a block beyond that reach hardly counts.
	if len(b.x) > 3 && (math.Abs(d)*(centre-b.x[0])/h <= seriesReach || exponent > -50) {
		return b.polynomial(d, h) * math.Exp(-d*d/2-exponent)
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
func (b *block) expand(h float64) {
	centre := b.centre()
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
	for k := range terms {
		for j := 0; k+2*j < len(moments); j++ {
			b.series[k] += seriesFactors[k][j] * moments[k+2*j]
		}
	}
}

// seriesFactors[k][j] is (-1/2)^j/(j!k!).
var seriesFactors = func() (c [terms][terms/2 + 2]float64) {
	first := 1.0
	for k := range c {
		c[k][0] = first
		for j := 1; j < len(c[k]); j++ {
			c[k][j] = c[k][j-1] * -0.5 / float64(j)
		}
		first /= float64(k + 1)
	}
	return c
}()
