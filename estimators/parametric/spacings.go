package parametric

import (
	"cmp"
	"errors"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Spacings is the continuous law that maximises the product of the masses of
// the n+1 gaps that the sample leaves. A gap of no width counts as the density
// there. The fields are those of [MLE].
//
// The logarithm of the product is concave, in the rate or in (mu/sigma, 1/sigma),
// so the stationary point that Fit finds is the global maximum.
type Spacings struct {
	Family   Family   `key:"family" default:"normal" choices:"normal|exponential|uniform" help:"the family; all but normal start at 0"`
	Mu       *float64 `key:"mu" help:"normal: the mean, if known"`
	Sigma    *float64 `key:"sigma" help:"normal: the standard deviation, if known"`
	MaxSigma *float64 `key:"maxsigma" help:"normal: an upper bound on sigma"`
}

func (e Spacings) model() model { return newModel(e.Family, e.Mu, e.Sigma, e.MaxSigma, 0) }

// Name returns the estimator's name on the command line.
func (e Spacings) Name() string { return spec.Name("spacings", e) }

// Validate checks the options.
func (e Spacings) Validate() error { return e.model().validateContinuous("the method of spacings") }

// Fit fails if the product has no maximum.
func (e Spacings) Fit(s *sim.Sample) (fit sim.Estimate, err error) {
	m := e.model()
	if err := cmp.Or(e.Validate(), m.admit(s)); err != nil {
		return nil, err
	}
	if m.family == Uniform {
		_, hi := s.Range()
		return m.law(hi + hi/float64(s.Len()))
	}
	err = borrow(s.Sorted, func(x []float64) (err error) {
		if m.family == Exponential {
			mean, _ := s.Moments()
			fit, err = m.law(exponentialSpacings(x, mean))
		} else {
			fit, err = m.normalSpacings(x, m.centre(s), deviation(s, m.centre(s)))
		}
		return err
	})
	return fit, err
}

// exponentialSpacings returns the rate at which rate·mean is the mean of
// u/(e^u - 1) over the gaps, where u is rate·gap. It overwrites x.
func exponentialSpacings(x []float64, mean float64) float64 {
	previous := 0.0
	for i, v := range x {
		x[i], previous = (v-previous)/mean, v
	}
	excess := func(r float64) float64 {
		sum := 0.0
		for _, gap := range x {
			if u := r * gap; u < 0.03 {
				sum += 1 - u*(0.5-u*(1.0/12-u*u*(1.0/720)))
			} else {
				sum += u / math.Expm1(u)
			}
		}
		return sum/float64(len(x)) - r
	}
	return numeric.Root(excess, 0, 1, 1, excess(1), 1e-13) / mean
}

// normalSpacings starts from the maximum likelihood fit, centre and sigma. It
// overwrites x.
func (m model) normalSpacings(x []float64, centre, sigma float64) (sim.Estimate, error) {
	for i := range x {
		x[i] -= centre
	}
	var shift float64
	var err error
	switch {
	case m.mu != nil:
		sigma, err = spacingsScale(x, sigma)
	case m.sigma != nil:
		shift, err = spacingsShift(x, *m.sigma)
	default:
		if shift, sigma, err = spacingsNewton(x, sigma); err == nil && sigma > m.bound() {
			shift, err = spacingsShift(x, m.bound())
		}
	}
	if err != nil {
		return nil, err
	}
	return m.normal(centre+shift, sigma)
}

var errNoConvergence = errors.New("the search for the optimum did not converge")

// spacingsShift returns the best mean for this sigma. It lies among the values.
func spacingsShift(x []float64, sigma float64) (float64, error) {
	lo, hi := x[0], x[len(x)-1]
	if hi-lo > 1e100*sigma {
		return 0, errors.New("the sample's range is over 1e100 times sigma")
	}
	slope := func(mu float64) float64 { return spacingsSlopes(x, mu, sigma).a }
	atLo, atHi := slope(lo), slope(hi)
	if atLo <= 0 || atHi >= 0 { // beside sigma, the values are all one
		return lo/2 + hi/2, nil
	}
	return numeric.Root(slope, lo, hi, atLo, atHi, 1e-13*(hi-lo)), nil
}

// spacingsScale returns the best sigma for the mean 0.
func spacingsScale(x []float64, start float64) (float64, error) {
	if len(x) == 1 {
		return 0, errors.New("with one value, the product of the spacings grows with sigma and has no maximum")
	}
	slope := func(t float64) float64 { return spacingsSlopes(x, 0, start*math.Exp(t)).b }
	from, before := 0.0, slope(0)
	step := -math.Copysign(0.25, before)
	for range 10 {
		to := from + step
		after := slope(to)
		if after*before <= 0 {
			return start * math.Exp(numeric.Root(slope, from, to, before, after, 1e-13)), nil
		}
		from, before, step = to, after, 2*step
	}
	return 0, errNoConvergence
}

// spacingsNewton returns the best mean and sigma, starting from 0 and sigma.
func spacingsNewton(x []float64, sigma float64) (float64, float64, error) {
	mu := 0.0
	for range 100 {
		s := spacingsSlopes(x, mu, sigma)
		det := s.aa*s.bb - s.ab*s.ab
		da, db := (s.ab*s.b-s.bb*s.a)/det, (s.ab*s.a-s.aa*s.b)/det
		size := max(math.Abs(da), 2*math.Abs(db))
		damping := 1 / max(size, 1)
		sigma /= 1 + damping*db
		mu += damping * da * sigma
		if size < 1e-8 {
			return mu, sigma, nil
		}
	}
	return 0, 0, errNoConvergence
}
