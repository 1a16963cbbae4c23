package parametric

import (
	"cmp"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// MLE is the maximum likelihood fit. The zero value fits a normal law, whose
// sigma has the divisor n. A field that does not apply to the family must be zero.
type MLE struct {
	Family Family `key:"family" default:"normal" choices:"normal|exponential|uniform|poisson|binomial|bernoulli|geometric" help:"the family; all but normal start at 0"`

	// These are for the normal family, and nil if unknown. Use new(0.0) for zero.
	Mu       *float64 `key:"mu" help:"normal: the mean, if known"`
	Sigma    *float64 `key:"sigma" help:"normal: the standard deviation, if known"`
	MaxSigma *float64 `key:"maxsigma" help:"normal: an upper bound on sigma"`

	Trials int `key:"m" unset:"0" help:"binomial: the number of trials, which must be given"`
}

func (e MLE) model() model { return newModel(e.Family, e.Mu, e.Sigma, e.MaxSigma, e.Trials) }

// Name returns the estimator's name on the command line.
func (e MLE) Name() string { return spec.Name("mle", e) }

// Validate checks the options.
func (e MLE) Validate() error { return e.model().validate() }

// Fit fails if the likelihood has no maximum, or is zero throughout the family.
func (e MLE) Fit(s *sim.Sample) (sim.Estimate, error) {
	m := e.model()
	if err := cmp.Or(m.validate(), m.admit(s)); err != nil {
		return nil, err
	}
	if m.family == Uniform {
		_, hi := s.Range()
		return m.law(hi)
	}
	return m.matchMoments(s)
}
