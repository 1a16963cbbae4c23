package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A Projector is an estimator that knows where it converges.
type Projector interface {
	sim.Estimator

	// Project returns the allowed law p that minimises KL(t, p). It has the
	// parameters of an estimate, with loglik the expectation of log p under t.
	Project(t sim.Truth) (sim.Truth, error)
}

// An estimate is a fitted law.
type estimate interface {
	sim.Estimate
	sim.CDFer
	sim.Shaper
	sim.Parametric
}

// outside is the most mass that a projected truth may have off the support.
const outside = 1e-9

// projectAtoms fits a discrete estimator to the masses of t.
func projectAtoms(e sim.Estimator, t sim.Truth, support func() *atoms, fit func(*atoms) (estimate, error)) (sim.Truth, error) {
	if err := cmp.Or(sim.Validate(e), sim.Validate(t)); err != nil {
		return nil, err
	}
	a := support()
	a.f = make([]float64, len(a.x))
	if t.Density(a.f, a.x); t.Shape().Kind != sim.Atoms || !(math.Abs(numeric.Sum(a.f)-1) <= outside) {
		return nil, fmt.Errorf("%s is not a %s", t.Name(), a)
	}
	a.f = scaled(a.f, 1/numeric.Sum(a.f))
	fitted, err := fit(a)
	if err != nil {
		return nil, err
	}
	return newLimit(e, t, fitted), nil
}

// A limit is a fitted law as a truth.
type limit struct {
	name string
	estimate
}

func newLimit(e sim.Estimator, t sim.Truth, fitted estimate) sim.Truth {
	return limit{"limit of (" + e.Name() + ") on (" + t.Name() + ")", fitted}
}

func (l limit) Name() string { return l.name }

// Draw inverts the CDF.
func (l limit) Draw(dst []float64, src *sim.Stream) {
	shape, x, p := l.Shape(), make([]float64, 1), make([]float64, 1)
	cdf := func(v float64) float64 {
		x[0] = v
		l.CDF(p, x)
		return p[0]
	}
	steps := make([]float64, len(shape.Breaks))
	l.CDF(steps, shape.Breaks)
	src.Uniform(dst)
	for i, u := range dst {
		if shape.Kind == sim.Atoms {
			k, _ := slices.BinarySearch(steps, u)
			dst[i] = shape.Breaks[k]
		} else {
			dst[i] = numeric.Root(func(v float64) float64 { return cdf(v) - u }, shape.Lo, shape.Hi, -u, 1-u, 1e-14*(shape.Hi-shape.Lo))
		}
	}
}

// ToLimit is Metric taken against the limit of the estimator Of, in place of the
// truth. Under a false constraint, or with a fixed number of cosines, that is
// the error which tends to zero.
type ToLimit struct {
	Metric sim.Metric
	Of     Projector
}

// Name returns a name that holds those of the metric and the estimator.
func (m ToLimit) Name() string {
	if m.Metric == nil || m.Of == nil {
		return "to limit"
	}
	return m.Metric.Name() + " to the limit of " + m.Of.Name()
}

// Validate checks the metric and the estimator.
func (m ToLimit) Validate() error {
	if m.Metric == nil || m.Of == nil {
		return errors.New("a ToLimit needs a metric and an estimator")
	}
	return cmp.Or(sim.Validate(m.Metric), sim.Validate(m.Of))
}

// Squared reports whether the metric is on a squared scale.
func (m ToLimit) Squared() bool {
	s, ok := m.Metric.(sim.Squarer)
	return ok && s.Squared()
}

// Signed reports whether the metric is a signed error.
func (m ToLimit) Signed() bool {
	s, ok := m.Metric.(sim.Signer)
	return ok && s.Signed()
}

// For prepares to measure against the projection of t.
func (m ToLimit) For(t sim.Truth) (sim.Score, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	projection, err := m.Of.Project(t)
	if err != nil {
		return nil, err
	}
	return m.Metric.For(projection)
}
