package deconv

import (
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A tailed estimate goes on where its grid gives out: beyond the data, and in the
// gaps between them. KL and Pearson divergences depend on those parts.
//
// Each method's equation ties f to r(y) = mean k(X_i - y)/g(X_i), where g is the
// fitted density of X. The fit settles g, and so r everywhere. The equation then
// carries log f outwards from the last nodes that can be trusted.
type tailed struct {
	*estimate
	setting setting
	problem *problem
	p       []float64
	law     tailLaw

	gaps []gap // nil until needed
	r    ratio
}

// A tailLaw is a method's equation, for its tails.
type tailLaw interface {
	// trusts reports whether the grid is right at a node that has this density, and
	// lies so far from the data and from an end of the grid that is not the support's.
	trusts(density, fromData, fromEnd float64) bool
	// across returns log f between two trusted nodes, one of which may be at infinity.
	across(r *ratio, left, right node) func(y float64) float64
}

// A node holds log f at y, with its first two derivatives.
type node struct{ y, log, slope, bend float64 }

type gap struct {
	left, right node
	log         func(y float64) float64 // nil until needed
}

// result returns t, or its grid alone if the law of its tails is not known.
func (t *tailed) result() sim.Estimate {
	if t.law == nil {
		return t.estimate
	}
	return t
}

func (t *tailed) Approximation(bool) sim.Estimate { return t.estimate }

func (t *tailed) Shape() sim.Shape {
	shape := t.estimate.Shape()
	shape.Lo, shape.Hi = t.lo, t.hi
	return shape
}

func (t *tailed) Density(dst, x []float64) {
	t.estimate.Density(dst, x)
	t.inGaps(x, func(i int, log float64) { dst[i] = math.Exp(log) })
}

func (t *tailed) LogDensity(dst, x []float64) {
	t.estimate.Density(dst, x)
	vec.Log(dst, dst)
	t.inGaps(x, func(i int, log float64) { dst[i] = log })
}

// inGaps calls set for each x[i] that lies in a gap.
func (t *tailed) inGaps(x []float64, set func(i int, log float64)) {
	if t.gaps == nil {
		t.findGaps()
	}
	for i, y := range x {
		k := sort.Search(len(t.gaps), func(k int) bool { return y < t.gaps[k].right.y })
		if k == len(t.gaps) || y <= t.gaps[k].left.y || y < t.lo || y > t.hi {
			continue
		}
		g := &t.gaps[k]
		if g.log == nil {
			g.log = t.law.across(&t.r, g.left, g.right)
		}
		set(i, g.log(y))
	}
}

// findGaps sets r and the gaps. There are none if the sample cannot be read.
func (t *tailed) findGaps() {
	t.gaps = []gap{}
	if t.r.load(t.setting, t.problem) != nil {
		return
	}
	pr, next := t.problem, 0
	last, open := node{y: math.Inf(-1)}, true // open says that untrusted ground follows last
	for _, s := range pr.segments {
		p := s.of(t.p)
		nodeAt := func(i int) node {
			below, here, above := math.Log(p[max(i-1, 0)]), math.Log(p[i]), math.Log(p[min(i+1, len(p)-1)])
			return node{pr.node(s.first + i), here - math.Log(pr.step), (above - below) / (2 * pr.step), (above - 2*here + below) / (pr.step * pr.step)}
		}
		for i, mass := range p {
			y := pr.node(s.first + i)
			for next+1 < len(t.r.x) && t.r.x[next]+t.r.x[next+1] < 2*y {
				next++
			}
			fromEnd := math.Inf(1)
			if s.first != pr.first {
				fromEnd = float64(i) * pr.step
			}
			if s.first+s.size-1 != pr.last {
				fromEnd = min(fromEnd, float64(s.size-1-i)*pr.step)
			}
			switch trusted := fromEnd > 0 && t.law.trusts(mass/pr.step, math.Abs(y-t.r.x[next]), fromEnd); {
			case trusted && open:
				if open = false; s.first+i != pr.first {
					t.gaps = append(t.gaps, gap{left: last, right: nodeAt(i)})
				}
			case !trusted && !open:
				last, open = nodeAt(i-1), true
			}
		}
	}
	if open && !math.IsInf(last.y, -1) {
		t.gaps = append(t.gaps, gap{left: last, right: node{y: math.Inf(1)}})
	}
}

// A ratio is the function r, for normal or Laplace noise. Without noise it is zero
// away from the data.
type ratio struct {
	noise   *noise
	x, logQ []float64 // the data less the noise's centre, and the logarithms of their weights over g
	terms   []float64 // scratch
}

// load takes g from the problem's last product with K.
func (r *ratio) load(c setting, pr *problem) error {
	z := c.noise
	if z.law == nil {
		*r = ratio{noise: z, x: []float64{0}}
		return nil
	}
	x, counts, err := c.sample.Weighted(z.scale / 16)
	if err != nil {
		return err
	}
	if counts == nil {
		x, counts = order.Condense(order.Cells(x, z.scale/16), 1)
	}
	logG := pr.logG()
	logPeak := math.Log(pr.step / (2*z.laplace + math.Sqrt(2*math.Pi)*z.sigma)) // of the noise, by the step as g is
	*r = ratio{noise: z, x: make([]float64, len(x)), logQ: pr.places(x, z)}
	for i, at := range r.logQ {
		r.x[i], r.logQ[i] = x[i]-z.centre, math.Log(counts[i]/float64(c.sample.Len()))-parabola(logG, at)+logPeak
	}
	return nil
}

// log returns log r(y).
func (r *ratio) log(y float64) float64 {
	if r.noise.law == nil {
		return math.Inf(-1)
	}
	exponent := func(i int) float64 {
		if d := r.x[i] - y; r.noise.sigma > 0 {
			return -(d / r.noise.sigma) * (d / r.noise.sigma) / 2
		}
		return -math.Abs(r.x[i]-y) / r.noise.laplace
	}
	above, _ := slices.BinarySearch(r.x, y)
	nearest := max(exponent(max(above-1, 0)), exponent(min(above, len(r.x)-1)))
	if nearest < -1e14 { // its rounding exceeds all else
		return nearest
	}
	const negligible = 16
	r.terms = r.terms[:0]
	for i := above - 1; i >= 0 && exponent(i) > nearest-negligible; i-- {
		r.terms = append(r.terms, exponent(i)-nearest+r.logQ[i])
	}
	for i := above; i < len(r.x) && exponent(i) > nearest-negligible; i++ {
		r.terms = append(r.terms, exponent(i)-nearest+r.logQ[i])
	}
	if len(r.terms) == 1 {
		return nearest + r.terms[0]
	}
	vec.Exp(r.terms, r.terms)
	return nearest + math.Log(numeric.Sum(r.terms))
}
