package truths

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/internal/numeric"
)

// mass returns P(a < X ≤ b), with relative accuracy wherever the interval lies.
func (l *law) mass(a, b float64) float64 { return l.massFrom(a)(b) }

// massFrom returns mass as a function of its upper end.
func (l *law) massFrom(a float64) func(b float64) float64 {
	start := l.below(a)
	upper := start > 0.5
	if upper {
		start = l.above(a)
	}
	return func(b float64) float64 {
		if b <= a {
			return 0
		}
		var diff float64
		if upper {
			diff = start - l.above(b)
		} else {
			diff = l.below(b) - start
		}
		if !(diff < 1e-3*start) {
			return diff
		}
		if l.sliver != nil {
			return l.sliver(a, b)
		}
		// The difference has lost digits, but still shows when quadrature fails.
		if q := l.integrate(a, b); math.Abs(q-diff) < 1e-11*start {
			return q
		}
		return max(diff, 0)
	}
}

// integrate applies a Gauss-Legendre rule to the density on each smooth piece of [a, b].
func (l *law) integrate(a, b float64) float64 {
	var sum float64
	for _, at := range l.shape.Breaks {
		if a < at && at < b {
			sum += legendre(l.density, a, at)
			a = at
		}
	}
	return sum + legendre(l.density, a, b)
}

var legendreNodes, legendreWeights = func() (x, w [8]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

func legendre(f func(float64) float64, a, b float64) float64 {
	var sum float64
	for i, t := range legendreNodes {
		sum += legendreWeights[i] * f(a+t*(b-a))
	}
	return sum * (b - a)
}

// quantile returns the least x with P(X ≤ x) ≥ p, by bisection.
func (l *law) quantile(p float64) float64 {
	return numeric.Threshold(l.shape.Lo, l.shape.Hi, func(x float64) bool {
		if p > 0.5 {
			return l.above(x) <= 1-p
		}
		return l.below(x) >= p
	})
}
