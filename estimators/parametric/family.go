// Package parametric provides the fits that converge at the parametric rate:
// five ways to choose a law within a family, and the empirical distribution
// function.
//
// A fit is a law of package truths, with the parameters listed at [Family]. It
// fails if a value lies outside the family's support, or if the method's
// criterion has no optimum. A discrete fit may lie on the boundary, as p = 0 does.
package parametric

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

// A Family is a set of laws to fit. The zero value means Normal.
type Family string

const (
	Normal      Family = "normal"      // parameters mu and sigma
	Exponential Family = "exponential" // on [0, ∞); parameter rate
	Uniform     Family = "uniform"     // on [0, theta]; parameter theta
	Poisson     Family = "poisson"     // parameter lambda
	Binomial    Family = "binomial"    // with a known number of trials; parameter p
	Bernoulli   Family = "bernoulli"   // parameter p
	Geometric   Family = "geometric"   // failures before the first success; parameter p
)

func (f Family) discrete() bool {
	return f == Poisson || f == Binomial || f == Bernoulli || f == Geometric
}

// A model is a family and what is known of its parameters.
type model struct {
	family              Family
	mu, sigma, maxSigma *float64
	trials              int
}

func newModel(f Family, mu, sigma, maxSigma *float64, trials int) model {
	return model{cmp.Or(f, Normal), mu, sigma, maxSigma, trials}
}

func (m model) validate() error {
	if m.family != Normal && m.family != Exponential && m.family != Uniform && !m.family.discrete() {
		return spec.CheckChoices(MLE{Family: m.family})
	}
	for _, k := range [...]struct {
		name  string
		value *float64
		least float64
	}{{"mu", m.mu, -1e300}, {"sigma", m.sigma, 1e-300}, {"maxsigma", m.maxSigma, 1e-300}} {
		switch {
		case k.value == nil:
		case m.family != Normal:
			return m.misplaced(k.name, Normal)
		case !(k.least <= *k.value && *k.value <= 1e300):
			return fmt.Errorf("%s must be from %g to 1e300, not %g", k.name, k.least, *k.value)
		}
	}
	switch {
	case m.mu != nil && m.sigma != nil:
		return errors.New("with both mu and sigma known, nothing is left to estimate")
	case m.sigma != nil && m.maxSigma != nil:
		return errors.New("maxsigma bounds the estimate of sigma, so sigma cannot be known as well")
	case m.family != Binomial && m.trials != 0:
		return m.misplaced("m", Binomial)
	case m.family == Binomial && (m.trials < 1 || m.trials > 1e9):
		return errors.New("the binomial family needs its number of trials, from 1 to 1e9, as in m=10")
	}
	return nil
}

// validateContinuous is validate for a method that needs a density.
func (m model) validateContinuous(method string) error {
	if m.family.discrete() {
		return fmt.Errorf("%s needs a continuous family, and the %s family is discrete", method, m.family)
	}
	return m.validate()
}

func (m model) misplaced(key string, owner Family) error {
	return fmt.Errorf("%s= applies to the %s family, not the %s", key, owner, m.family)
}

// admit returns an error if the sample lies outside the support, or if the
// likelihood is unbounded.
func (m model) admit(s *sim.Sample) error {
	lo, hi := s.Range()
	switch {
	case m.family == Normal && m.mu != nil && lo == *m.mu && hi == lo:
		return errors.New("a normal fit needs a value that differs from mu")
	case m.family == Normal && m.mu == nil && m.sigma == nil && hi == lo:
		return errors.New("a normal fit needs at least two different values")
	case m.family == Normal:
		return nil
	case lo < 0:
		return fmt.Errorf("the %s family starts at 0, and the sample has negative values", m.family)
	case !m.family.discrete() && hi == 0:
		return fmt.Errorf("the %s family needs a positive value", m.family)
	case !m.family.discrete():
		return nil
	case hi > m.largestCount():
		return fmt.Errorf("the %s family ends at %g, and the sample has the value %g", m.family, m.largestCount(), hi)
	}
	view := s.Values
	if s.Counted() {
		view = func([]float64) ([]float64, error) {
			atoms, _, err := s.Weighted(1)
			return atoms, err
		}
	}
	return borrow(view, func(x []float64) error {
		for _, v := range x {
			if v != math.Floor(v) {
				return fmt.Errorf("the %s family has only whole numbers, and the sample has the value %v", m.family, v)
			}
		}
		return nil
	})
}

func (m model) largestCount() float64 {
	switch m.family {
	case Bernoulli:
		return 1
	case Binomial:
		return float64(m.trials)
	}
	return math.Inf(1)
}

// bound returns the greatest sigma allowed.
func (m model) bound() float64 {
	if m.maxSigma == nil {
		return math.Inf(1)
	}
	return *m.maxSigma
}

// normal returns the normal fit, with what is known in place of the estimates.
func (m model) normal(mu, sigma float64) (sim.Estimate, error) {
	if m.mu != nil {
		mu = *m.mu
	}
	if m.sigma != nil {
		sigma = *m.sigma
	}
	return validated(truths.Normal(mu, min(sigma, m.bound())))
}

// law returns the member of a family that has one parameter.
func (m model) law(parameter float64) (sim.Estimate, error) {
	switch m.family {
	case Exponential:
		return validated(truths.Exponential(parameter))
	case Uniform:
		return validated(truths.Uniform(0, parameter))
	case Poisson:
		return validated(truths.Poisson(parameter))
	case Binomial:
		return validated(truths.Binomial(m.trials, parameter))
	case Bernoulli:
		return validated(truths.Bernoulli(parameter))
	}
	e, err := validated(truths.Geometric(parameter))
	if err != nil {
		return nil, fmt.Errorf("the values are too large for a geometric fit: %w", err)
	}
	return e, nil
}

// validated returns a fitted law as an estimate, unless its parameters are unusable.
func validated(law sim.Truth) (sim.Estimate, error) {
	if err := sim.Validate(law); err != nil {
		return nil, err
	}
	return law, nil
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// borrow passes use a view of a sample, which it may change but not keep.
func borrow(view func(dst []float64) ([]float64, error), use func(x []float64) error) (err error) {
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	if *buffer, err = view(*buffer); err != nil {
		return err
	}
	return use(*buffer)
}
