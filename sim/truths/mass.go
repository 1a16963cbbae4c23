package truths

import (
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
)

// mass returns P(a < X ≤ b), with relative accuracy wherever the interval lies.
func (l *law) mass(a, b float64) float64 { return l.massFrom(l.origin(a), b) }

// An origin is the lower end of an interval, with the smaller of its tails.
type origin struct {
	x, tail float64
	upper   bool // which tail that is
}

func (l *law) origin(x float64) origin {
	if p := l.below(x); p <= 0.5 {
		return origin{x, p, false}
	}
	return origin{x, l.above(x), true}
}

// massFrom is mass for callers that keep the lower end.
func (l *law) massFrom(a origin, b float64) float64 {
	if b <= a.x {
		return 0
	}
	var diff float64
	if a.upper {
		diff = a.tail - l.above(b)
	} else {
		diff = l.below(b) - a.tail
	}
	if !(diff < 1e-3*a.tail) {
		return diff
	}
	if l.sliver != nil {
		return l.sliver(a.x, b)
	}
	// The difference has lost digits, but still shows when quadrature fails.
	if q := l.integrate(a.x, b); math.Abs(q-diff) < 1e-11*a.tail {
		return q
	}
	return max(diff, 0)
}

// integrate applies a Gauss-Legendre rule to the density on each smooth piece of [a, b].
func (l *law) integrate(a, b float64) float64 {
	var sum float64
	for _, at := range l.shape.Breaks {
		if a < at && at < b {
			sum += gauss.Integrate(l.density, a, at)
			a = at
		}
	}
	return sum + gauss.Integrate(l.density, a, b)
}

var gauss = numeric.Legendre(8, 0, 1)

// quantile returns the least x with P(X ≤ x) ≥ p, by bisection.
func (l *law) quantile(p float64) float64 {
	return numeric.Threshold(l.shape.Lo, l.shape.Hi, func(x float64) bool {
		if p > 0.5 {
			return l.above(x) <= 1-p
		}
		return l.below(x) >= p
	})
}
