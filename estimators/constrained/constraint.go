package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Constraint is one piece of knowledge about a law. No constructor panics:
// the estimator's Validate reports bad arguments.
type Constraint struct {
	key, value string
	err        error
	impose     func(*model) error
}

// String returns the constraint as on the command line.
func (c Constraint) String() string { return c.key + "=" + c.value }

// The shapes. None is strict, so a uniform law has them all.
var (
	Decreasing = monotone("decreasing", -1)
	Increasing = monotone("increasing", 1)

	// Unimodal rises and then falls, about a mode that is estimated. See also [Mode].
	Unimodal = Constraint{"shape", "unimodal", nil, func(m *model) error { m.unimodal = true; return nil }}
)

func monotone(name string, sign float64) Constraint {
	return Constraint{"shape", name, nil, func(m *model) error {
		m.slopes = append(m.slopes, slope{0, m.span(), sign})
		return nil
	}}
}

// Mode says that the law is unimodal, with its mode at x.
func Mode(x float64) Constraint {
	return Constraint{"mode", spec.FormatNumber(x), finite(x), func(m *model) error { return m.peak(m, x) }}
}

// Bounds is a closed interval, of which one end may be infinite.
type Bounds struct{ Min, Max float64 }

// AtLeast returns the bounds [x, ∞).
func AtLeast(x float64) Bounds { return Bounds{x, math.Inf(1)} }

// AtMost returns the bounds (-∞, x].
func AtMost(x float64) Bounds { return Bounds{math.Inf(-1), x} }

// Between returns the bounds [lo, hi].
func Between(lo, hi float64) Bounds { return Bounds{lo, hi} }

// Exactly returns the bounds [x, x].
func Exactly(x float64) Bounds { return Bounds{x, x} }

var unbounded = Bounds{math.Inf(-1), math.Inf(1)}

// String returns b as on the command line: 1..2, 1.., ..2, or one number.
func (b Bounds) String() string {
	text := func(x, absent float64) string {
		if x == absent {
			return ""
		}
		return spec.FormatNumber(x)
	}
	if b.Min == b.Max {
		return spec.FormatNumber(b.Min)
	}
	return text(b.Min, unbounded.Min) + ".." + text(b.Max, unbounded.Max)
}

func (b Bounds) check() error {
	switch {
	case b.Min > b.Max:
		return fmt.Errorf("%w: the lower bound is above the upper one", ErrInfeasible)
	case finite(b.Min) != nil && finite(b.Max) != nil, math.IsNaN(b.Min), math.IsNaN(b.Max):
		return errors.New("the bounds must be numbers, and one of them finite")
	}
	return nil
}

func (b Bounds) intersect(o Bounds) Bounds { return Bounds{max(b.Min, o.Min), min(b.Max, o.Max)} }

// Mean bounds E X.
func Mean(b Bounds) Constraint {
	return Constraint{"mean", b.String(), b.check(), func(m *model) error {
		m.mean = m.mean.intersect(b)
		return m.bound(m.expect(func(x float64) float64 { return x }), b)
	}}
}

// Moment bounds E X^order, for an order from 1 to 12.
func Moment(order int, b Bounds) Constraint {
	if order == 1 {
		return Mean(b)
	}
	err := cmp.Or(require(1 <= order && order <= 12, "the order must be from 1 to 12"), b.check())
	return Constraint{"moment", fmt.Sprint(order, "@", b), err, func(m *model) error {
		return m.bound(m.expect(func(x float64) float64 { return math.Pow(x, float64(order)) }), b)
	}}
}

// Variance bounds the variance. An upper bound is not convex, and where it binds
// it costs a search of some dozens of solves.
func Variance(b Bounds) Constraint {
	err := cmp.Or(b.check(), require(b.Max > 0, "the upper bound must be positive"))
	return Constraint{"variance", b.String(), err, func(m *model) error {
		m.variance = m.variance.intersect(b)
		return nil
	}}
}

// CDF bounds the probability that X ≤ x.
func CDF(x float64, b Bounds) Constraint {
	probability := func(p float64) bool { return 0 <= p && p <= 1 || math.IsInf(p, 0) }
	err := cmp.Or(finite(x), b.check(), require(probability(b.Min) && probability(b.Max), "the bounds must be from 0 to 1"))
	return Constraint{"cdf", spec.FormatNumber(x) + "@" + b.String(), err, func(m *model) error {
		// A cosine series cannot vanish on a stretch, though it can come too close
		// to that for the solver to tell.
		if c, ok := m.family.(*basis); ok && c.lo < x && x < c.hi && (b.Min == 1 || b.Max == 0) {
			return m.bound(m.expect(func(float64) float64 { return 1 }), AtMost(0))
		}
		return m.bound(m.upTo(x, true), b)
	}}
}

// Quantile says that a p-quantile lies within b: P(X < b.Min) ≤ p ≤ P(X ≤ b.Max).
func Quantile(p float64, b Bounds) Constraint {
	err := cmp.Or(require(0 < p && p < 1, "the level must lie between 0 and 1"), b.check())
	return Constraint{"quantile", spec.FormatNumber(p) + "@" + b.String(), err, func(m *model) error {
		return cmp.Or(m.bound(m.upTo(b.Min, false), AtMost(p)), m.bound(m.upTo(b.Max, true), AtLeast(p)))
	}}
}

// Fisher bounds the Fisher information of a density, ∫h′²/h, from above. The
// jumps at the ends of its interval do not count.
func Fisher(bound float64) Constraint {
	return Constraint{"fisher", spec.FormatNumber(bound), positive("the bound", bound), func(m *model) error {
		m.family.(*basis).limitInformation(m, bound)
		return nil
	}}
}

// varianceAtLeast returns Var/v - 1, which is concave.
func varianceAtLeast(f family, v float64) interior.Concave {
	first, second := standardMoments(f, v)
	return func(u, gradient []float64, z float64, curvature interior.Symmetric) float64 {
		mean := first.At(u)
		if gradient != nil {
			interior.AddScaled(gradient, 1, second[1:])
			interior.AddScaled(gradient, -2*mean, first[1:])
			curvature.AddOuter(2*z, first[1:])
		}
		return second.At(u) - mean*mean - 1
	}
}

// standardMoments returns two moments about the middle of the support, in units
// in which v is 1.
func standardMoments(f family, v float64) (first, second interior.Affine) {
	lo, hi := f.ends()
	standard := func(x float64) float64 { return (x - lo/2 - hi/2) / math.Sqrt(v) }
	return f.expect(standard), f.expect(func(x float64) float64 { return standard(x) * standard(x) })
}

func require(holds bool, message string) error {
	if holds {
		return nil
	}
	return errors.New(message)
}

func finite(x float64) error { return require(!math.IsNaN(x-x), "a value is not finite") }

func positive(what string, x float64) error {
	return require(x > 0 && !math.IsInf(x, 1), what+" must be positive and finite")
}
