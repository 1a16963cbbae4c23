// Package parametric provides the fits that converge at the parametric rate:
// maximum likelihood within a family, and the empirical distribution function.
package parametric

import (
	"errors"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

// A Family is a set of laws to fit.
type Family string

const (
	Normal      Family = "normal"      // parameters mu and sigma
	Exponential Family = "exponential" // on [0, ∞); parameter rate
	Uniform     Family = "uniform"     // on [0, theta]; parameter theta
)

// MLE is the maximum likelihood fit. The zero value fits a normal law, whose
// sigma has the divisor n.
type MLE struct {
	Family Family `key:"family" default:"normal" choices:"normal|exponential|uniform" help:"the family; exponential and uniform start at 0"`
}

// Name returns the estimator's name on the command line.
func (m MLE) Name() string { return spec.Name("mle", m) }

// Validate checks the family.
func (m MLE) Validate() error { return spec.CheckChoices(m) }

// Fit fails if the likelihood has no maximum, or is zero throughout the family.
func (m MLE) Fit(s *sim.Sample) (sim.Estimate, error) {
	mean, sd := s.Moments()
	lo, hi := s.Range()
	switch m.Family {
	case Normal, "":
		if sd == 0 {
			return nil, errors.New("a normal fit needs at least two different values")
		}
		n := float64(s.Len())
		return validated(truths.Normal(mean, sd*math.Sqrt((n-1)/n)))
	case Exponential, Uniform:
	default:
		return nil, m.Validate()
	}
	switch {
	case lo < 0:
		return nil, errors.New("the " + string(m.Family) + " family starts at 0, and the sample has negative values")
	case hi == 0:
		return nil, errors.New("the " + string(m.Family) + " family needs a positive value")
	case m.Family == Uniform:
		return validated(truths.Uniform(0, hi))
	}
	return validated(truths.Exponential(1 / mean))
}

// validated returns a fitted law as an estimate, unless its parameters are unusable.
func validated(law sim.Truth) (sim.Estimate, error) {
	if v, ok := law.(sim.Validator); ok {
		if err := v.Validate(); err != nil {
			return nil, err
		}
	}
	return law, nil
}
