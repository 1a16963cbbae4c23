package shape

import (
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
)

// A spline is a convex function that is linear between its knots. Both the
// convex estimate and minus the logarithm of the log-concave one are splines.
// Their likelihoods couple only neighbouring knots, so a Newton step is a
// tridiagonal solve.
type spline struct{ knots, values []float64 }

// between returns the value at x of the line through knots i and j.
func (s *spline) between(i, j int, x float64) float64 {
	a, b := s.knots[i], s.knots[j]
	return s.values[i]*((b-x)/(b-a)) + s.values[j]*((x-a)/(b-a))
}

// interpolate sets dst[i] to the value at x[i], or to outside beyond the knots.
func (s *spline) interpolate(dst, x []float64, outside float64) {
	k := 0
	for i, v := range x {
		dst[i] = outside
		if s.knots[0] <= v && v <= s.knots[len(s.knots)-1] {
			if k == 0 || v <= s.knots[k-1] || v > s.knots[k] {
				k = max(piecewise.Search(s.knots, v, k), 1)
			}
			dst[i] = s.between(k-1, k, v)
		}
	}
}

// split adds a knot at x, after knot i, and leaves the function as it is.
func (s *spline) split(i int, x float64) {
	s.values = slices.Insert(s.values, i+1, s.between(i, i+1, x))
	s.knots = slices.Insert(s.knots, i+1, x)
}

// keep cuts s down to the elements at these ascending indices.
func keep[T any](s []T, indices []int) []T {
	for i, k := range indices {
		s[i] = s[k]
	}
	return s[:len(indices)]
}

// A piece is the gradient and the Hessian of an objective's part between two
// knots, with respect to the values there.
type piece struct{ g0, g1, h00, h01, h11 float64 }

// join returns the piece on [a, c] that p on [a, b] and q on [b, c] make when
// the knot b goes.
func (p piece) join(q piece, a, b, c float64) piece {
	l, r := (c-b)/(c-a), (b-a)/(c-a)
	g, h := p.g1+q.g0, p.h11+q.h00
	return piece{
		g0: p.g0 + l*g, g1: q.g1 + r*g,
		h00: p.h00 + l*(2*p.h01+l*h), h01: r*p.h01 + l*q.h01 + l*r*h, h11: q.h11 + r*(2*q.h01+r*h),
	}
}

// derivatives returns the first and second derivative of the model along step.
func derivatives(model []piece, step []float64) (first, second float64) {
	for i, p := range model {
		a, b := step[i], step[i+1]
		first += p.g0*a + p.g1*b
		second += p.h00*a*a + 2*p.h01*a*b + p.h11*b*b
	}
	return first, second
}

// An activeSet takes Newton steps that keep a spline convex.
type activeSet struct {
	// pinned says that the spline is 0 from its last knot on.
	pinned bool

	// The results of propose.
	target spline    // where a full step leads
	kept   []int     // the knots that target has
	step   []float64 // the change at every knot of the old spline

	model        []piece // expanded about the spline 0
	least, ratio []float64
}

// propose descends the quadratic model of the objective at s. Whenever a knot
// straightens out on the way it is dropped, until the minimum over the
// remaining knots is convex.
func (a *activeSet) propose(s spline, model []piece) {
	t := &a.target
	t.knots, t.values = append(t.knots[:0], s.knots...), append(t.values[:0], s.values...)
	a.model, a.kept = a.model[:0], append(a.kept[:0], 0)
	// Solving for values, not for changes, keeps a value exact when it must fall
	// by many orders, as at the knot before a far outlier.
	for i, p := range model {
		p.g0 -= p.h00*s.values[i] + p.h01*s.values[i+1]
		p.g1 -= p.h01*s.values[i] + p.h11*s.values[i+1]
		a.model, a.kept = append(a.model, p), append(a.kept, i+1)
	}
	for {
		a.solve()
		length, straight := a.reach()
		for i, v := range a.least {
			t.values[i] = (1-length)*t.values[i] + length*v
		}
		if straight == 0 {
			break
		}
		a.drop(straight)
	}
	a.step = numeric.Resize(a.step, len(s.knots))
	j := 0 // the first of target's knots at or after knot i
	for i, v := range s.values {
		switch {
		case j == len(a.kept):
			a.step[i] = -v
		case a.kept[j] == i:
			a.step[i] = t.values[j] - v
			j++
		default:
			a.step[i] = t.between(j-1, j, s.knots[i]) - v
		}
	}
}

// solve sets least to the values that minimise the model, convex or not.
func (a *activeSet) solve() {
	last := len(a.model)
	a.least, a.ratio = numeric.Resize(a.least, last+1), numeric.Resize(a.ratio, last)
	pivot, rhs := 0.0, 0.0
	for i, p := range a.model {
		perPivot := 1 / (pivot + p.h00)
		a.least[i], a.ratio[i] = (rhs-p.g0)*perPivot, p.h01*perPivot
		pivot, rhs = p.h11-p.h01*a.ratio[i], -p.g1-p.h01*a.least[i]
	}
	a.least[last] = 0
	if !a.pinned {
		a.least[last] = rhs / pivot
	}
	for i := last - 1; i >= 0; i-- {
		a.least[i] -= a.ratio[i] * a.least[i+1]
	}
}

// reach returns how far towards least the target stays convex, and the knot that
// is then straight, or 0 if it does all the way.
func (a *activeSet) reach() (length float64, straight int) {
	length = 1
	knots, values, last := a.target.knots, a.target.values, len(a.model)
	var slope, least float64 // the slopes of target and least before knot i
	for i := range knots {
		var nextSlope, nextLeast float64
		if i < last {
			perWidth := 1 / (knots[i+1] - knots[i])
			nextSlope, nextLeast = (values[i+1]-values[i])*perWidth, (a.least[i+1]-a.least[i])*perWidth
		} else if !a.pinned || last == 1 {
			break
		}
		if bend, final := max(nextSlope-slope, 0), nextLeast-least; i > 0 && final < 0 && bend <= length*(bend-final) {
			length, straight = bend/(bend-final), i
		}
		slope, least = nextSlope, nextLeast
	}
	return length, straight
}

func (a *activeSet) drop(i int) {
	t := &a.target
	if i == len(a.model) {
		a.model, t.values[i-1] = a.model[:i-1], 0
	} else {
		a.model[i-1] = a.model[i-1].join(a.model[i], t.knots[i-1], t.knots[i], t.knots[i+1])
		a.model = slices.Delete(a.model, i, i+1)
	}
	t.knots, t.values, a.kept = slices.Delete(t.knots, i, i+1), slices.Delete(t.values, i, i+1), slices.Delete(a.kept, i, i+1)
}

// advance moves s by this fraction of the proposed step. A full step drops knots.
func (a *activeSet) advance(s *spline, fraction float64) {
	if fraction == 1 {
		s.knots, s.values = keep(s.knots, a.kept), append(s.values[:0], a.target.values...)
		return
	}
	for i, d := range a.step {
		s.values[i] += fraction * d
	}
}

// Caps on the solvers' iterations, far above what any sample is known to need.
const (
	maxRounds = 500 // of adding knots
	maxSteps  = 500 // Newton steps in a round
)
