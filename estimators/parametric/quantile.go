package parametric

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Quantile is the continuous law that has the sample's quantile (of type 7) at
// Level. The normal sigma comes from the interquartile range, unless Mu is known
// and Level is not 1/2: then it comes from that quantile. The other fields are
// those of [MLE].
type Quantile struct {
	Family   Family   `key:"family" default:"normal" choices:"normal|exponential|uniform" help:"the family; all but normal start at 0"`
	Mu       *float64 `key:"mu" help:"normal: the mean, if known"`
	Sigma    *float64 `key:"sigma" help:"normal: the standard deviation, if known"`
	MaxSigma *float64 `key:"maxsigma" help:"normal: an upper bound on sigma"`
	Level    Level    `key:"p" default:"0.5" help:"the level of the quantile, between 0 and 1"`
}

// A Level is a probability strictly between 0 and 1. The zero value means 1/2.
type Level float64

func (p Level) String() string { return spec.FormatNumber(float64(p)) }

func (p Level) validate() error {
	if !(0 < p && p < 1) {
		return fmt.Errorf("the level must lie strictly between 0 and 1, not %s", p)
	}
	return nil
}

// On the command line, p=0 is a mistake and not the default.
func init() {
	spec.Register(func(text string, _ []string) (Level, error) {
		p, err := spec.ParseNumber(text)
		return Level(p), cmp.Or(err, Level(p).validate())
	})
}

func (e Quantile) model() model { return newModel(e.Family, e.Mu, e.Sigma, e.MaxSigma, 0) }

func (e Quantile) level() Level { return cmp.Or(e.Level, 0.5) }

// Name returns the estimator's name on the command line.
func (e Quantile) Name() string {
	e.Level = e.level()
	return spec.Name("quantile", e)
}

// Validate checks the options.
func (e Quantile) Validate() error {
	return cmp.Or(e.model().validateContinuous("quantile matching"), e.level().validate())
}

// Fit fails if no law of the family has the quantiles.
func (e Quantile) Fit(s *sim.Sample) (sim.Estimate, error) {
	m := e.model()
	if err := cmp.Or(e.Validate(), m.admit(s)); err != nil {
		return nil, err
	}
	p := float64(e.level())
	x := s.Quantile(p)
	switch {
	case m.family != Normal && x == 0:
		return nil, fmt.Errorf("the sample's %g-quantile is 0, as that of no %s law is", p, m.family)
	case m.family == Exponential:
		return m.law(-math.Log1p(-p) / x)
	case m.family == Uniform:
		return m.law(x / p)
	}
	z := mathext.NormalQuantile(p)
	var sigma float64
	switch {
	case m.sigma != nil:
		sigma = *m.sigma
	case m.mu != nil && p != 0.5:
		if sigma = (x - *m.mu) / z; sigma <= 0 {
			return nil, fmt.Errorf("the sample's %g-quantile is on the wrong side of mu", p)
		}
	default:
		if sigma = (s.Quantile(0.75) - s.Quantile(0.25)) / normalIQR; sigma == 0 {
			return nil, errors.New("the interquartile range is 0, as that of no normal law is")
		}
	}
	return m.normal(x-z*min(sigma, m.bound()), sigma)
}

// normalIQR is the interquartile range of the standard normal law.
const normalIQR = 1.3489795003921634
