package parametric

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Moments is the law that has the sample's mean and, if it is normal, its
// variance. That is the [MLE] for every family but Uniform, whose theta is twice
// the mean. The fields are those of MLE, and Order.
type Moments struct {
	Family   Family   `key:"family" default:"normal" choices:"normal|exponential|uniform|poisson|binomial|bernoulli|geometric" help:"the family; all but normal start at 0"`
	Mu       *float64 `key:"mu" help:"normal: the mean, if known"`
	Sigma    *float64 `key:"sigma" help:"normal: the standard deviation, if known"`
	MaxSigma *float64 `key:"maxsigma" help:"normal: an upper bound on sigma"`
	Trials   int      `key:"m" unset:"0" help:"binomial: the number of trials, which must be given"`

	// Order 2 makes the exponential rate √(2/mean X²). Zero means 1.
	Order int `key:"order" default:"1" help:"exponential: the moment to match, 1 or 2"`
}

func (e Moments) model() model { return newModel(e.Family, e.Mu, e.Sigma, e.MaxSigma, e.Trials) }

// Name returns the estimator's name on the command line.
func (e Moments) Name() string {
	e.Order = cmp.Or(e.Order, 1)
	return spec.Name("moments", e)
}

// Validate checks the options.
func (e Moments) Validate() error {
	switch m := e.model(); {
	case e.Order < 0 || e.Order > 2:
		return fmt.Errorf("order must be 1 or 2, not %d", e.Order)
	case e.Order == 2 && m.family != Exponential:
		return cmp.Or(m.validate(), m.misplaced("order", Exponential))
	default:
		return m.validate()
	}
}

// Fit returns the law.
func (e Moments) Fit(s *sim.Sample) (sim.Estimate, error) {
	m := e.model()
	if err := cmp.Or(e.Validate(), m.admit(s)); err != nil {
		return nil, err
	}
	if e.Order == 2 {
		return m.law(math.Sqrt2 / deviation(s, 0))
	}
	return m.matchMoments(s)
}

func (m model) matchMoments(s *sim.Sample) (sim.Estimate, error) {
	mean, _ := s.Moments()
	switch m.family {
	case Normal:
		centre := m.centre(s)
		return m.normal(centre, deviation(s, centre))
	case Exponential:
		return m.law(1 / mean)
	case Uniform:
		return m.law(2 * mean)
	case Binomial:
		return m.law(mean / float64(m.trials))
	case Geometric:
		return m.law(1 / (1 + mean))
	}
	return m.law(mean)
}

// centre returns the known mu, or else the mean.
func (m model) centre(s *sim.Sample) float64 {
	if m.mu != nil {
		return *m.mu
	}
	mean, _ := s.Moments()
	return mean
}

// deviation returns the root mean square of the distances from centre.
func deviation(s *sim.Sample, centre float64) float64 {
	mean, sd := s.Moments()
	n := float64(s.Len())
	return math.Hypot(sd*math.Sqrt((n-1)/n), mean-centre)
}
