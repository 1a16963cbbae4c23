package counts

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/internal/numeric"
)

// A Law is what counts are drawn from.
type Law struct {
	CDF, Density func(dst, x []float64) // Density may be nil
	Lo, Hi       float64                // of the support

	// Points are where the density needs care: its breaks and its narrow peaks.
	Points []float64

	// Discrete says that all the mass lies on Points, which ascend, and that
	// Density gives it.
	Discrete bool
}

func (l Law) cdf(x float64) float64 {
	v := []float64{0, x}
	l.CDF(v[:1], v[1:])
	return v[0]
}

func (l Law) quantile(p float64) float64 {
	return numeric.Threshold(l.Lo, l.Hi, func(x float64) bool { return l.cdf(x) >= p })
}

// The tails that are left out. The upper one is as small as a CDF can show.
const lowerTail, upperTail = 1e-20, 0x1p-52

var errHeavy = errors.New("its tails reach beyond 1e150, or its CDF does not rise from 0 to 1")

// span returns the ascending ends of all but a negligible part of l, with its
// Points between.
func (l Law) span() ([]float64, error) {
	if l.Discrete {
		return l.Points, nil
	}
	lo, hi := l.Lo, l.Hi
	if lo < -1e150 {
		lo = l.quantile(lowerTail)
	}
	if hi > 1e150 {
		hi = l.quantile(1 - upperTail)
	}
	if !(-1e150 <= lo && lo < hi && hi <= 1e150) {
		return nil, errHeavy
	}
	return within(lo, hi, l.Points), nil
}

// within returns lo, the points between lo and hi, and hi, in ascending order.
func within(lo, hi float64, points []float64) []float64 {
	edges := slices.DeleteFunc(slices.Clone(points), func(x float64) bool { return !(lo < x && x < hi) })
	edges = append(edges, lo, hi)
	slices.Sort(edges)
	return slices.Compact(edges)
}

// masses returns those of a discrete law's Points.
func (l Law) masses() []float64 {
	p := make([]float64, len(l.Points))
	l.Density(p, l.Points)
	return p
}

// The Gauss-Legendre rule on [0, 1].
var nodes, weights = func() (x, w [10]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

// A quadrature holds the scratch space of one application of the rule.
type quadrature struct{ x, y [len(nodes)]float64 }

func (q *quadrature) integrate(f func(dst, x []float64), a, b float64) (sum float64) {
	for i, t := range nodes {
		q.x[i] = a + t*(b-a)
	}
	f(q.y[:], q.x[:])
	for i, w := range weights {
		sum += w * q.y[i]
	}
	return sum * (b - a)
}

// ulps returns about n spacings of the floats between a and b.
func ulps(n, a, b float64) float64 { return n * 0x1p-52 * max(math.Abs(a), math.Abs(b)) }
