// Package numeric holds the scalar solvers, quadrature rules and sums that gonum lacks.
package numeric

import "math"

// Root returns a zero of the continuous function f between a and b, to within
// tol, given fa = f(a) and fb = f(b) of opposite signs. It is Chandrupatla's
// method: inverse quadratic steps where they are safe, and bisection elsewhere.
func Root(f func(float64) float64, a, b, fa, fb, tol float64) float64 {
	t := min(max(fa/(fa-fb), 0.01), 0.99)
	for range 200 {
		// a is the newest point, b has the other sign, and c was just dropped.
		x := a + t*(b-a)
		fx := f(x)
		c, fc := a, fa
		if (fx < 0) != (fa < 0) {
			c, fc, b, fb = b, fb, a, fa
		}
		a, fa = x, fx
		least := tol / 2 / math.Abs(b-a)
		if fa == 0 || least >= 0.5 {
			break
		}
		t = 0.5
		if xi, phi := (a-b)/(c-b), (fa-fb)/(fc-fb); phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
			t = fa/(fb-fa)*fc/(fb-fc) + (c-a)/(b-a)*fa/(fc-fa)*fb/(fc-fb)
		}
		t = min(max(t, least), 1-least)
	}
	if math.Abs(fb) < math.Abs(fa) {
		return b
	}
	return a
}

// Threshold returns the least float in [lo, hi] at which holds is true, given
// that it is false below some point and true from there on; if there is none,
// hi. It bisects bit patterns, so it takes at most 64 steps at any scale.
// Infinite bounds stand for the largest finite floats.
func Threshold(lo, hi float64, holds func(float64) bool) float64 {
	a, b := ordinal(max(lo, -math.MaxFloat64)), ordinal(min(hi, math.MaxFloat64))
	for a < b {
		if mid := a>>1 + b>>1 + a&b&1; holds(fromOrdinal(mid)) {
			b = mid
		} else {
			a = mid + 1
		}
	}
	return fromOrdinal(a)
}

// ordinal numbers the floats in order, with zero at zero.
func ordinal(x float64) int64 {
	k := int64(math.Float64bits(math.Abs(x)))
	if x < 0 {
		return -k
	}
	return k
}

func fromOrdinal(k int64) float64 {
	if k < 0 {
		return -math.Float64frombits(uint64(-k))
	}
	return math.Float64frombits(uint64(k))
}
