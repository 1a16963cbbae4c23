package sieve

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Root is the square-root sieve (6.6): the likeliest density p(z)²φ(z)/scale,
// where z = (x - center)/scale and p is a polynomial with Dim coefficients. The
// zero value standardises by the sample's moments, and chooses Dim by AIC.
//
// The likelihood has many local maxima. Without noise p is held positive at the
// observations, which leaves one. With noise the estimate is the best of the
// stationary points reached from several starts, and may not be the best of all.
//
// The estimate's parameters are dim, center, scale, and objective, which is minus
// the mean log-likelihood.
type Root struct {
	Dim    Size          `key:"dim" default:"aic" choices:"aic|bic|oracle" help:"number of Hermite functions, from 1 to 100, or a rule"`
	Max    *int          `key:"max" help:"the largest dimension that a rule tries; by default 24, or n/2 if that is less"`
	Center *float64      `key:"center" help:"centre of the basis; by default the mean, less the noise's median"`
	Scale  *float64      `key:"scale" help:"scale of the basis; by default the standard deviation, less the noise's share"`
	Metric tuning.Metric `key:"metric" default:"l1" help:"the error that dim=oracle minimises"`

	score sim.Score
}

// Name returns the estimator's name on the command line.
func (r Root) Name() string { return spec.Name("rootsieve", r) }

func (r Root) sizing() sizing {
	return sizing{key: "dim", size: r.Dim, least: 1, most: r.Max, metric: r.Metric, score: r.score}
}

// Validate checks the options.
func (r Root) Validate() error {
	if r.Center != nil && math.IsNaN(*r.Center-*r.Center) {
		return fmt.Errorf("center must be finite, not %g", *r.Center)
	}
	if r.Scale != nil && bandwidth.Fixed(*r.Scale).Validate() != nil {
		return fmt.Errorf("scale must be from 1e-150 to 1e150, not %g", *r.Scale)
	}
	return r.sizing().validate()
}

// Given returns r for samples from t, which dim=oracle must know.
func (r Root) Given(t sim.Truth) (_ sim.Estimator, err error) {
	r.score, err = r.sizing().given(t)
	return r, err
}

// A frame standardises x to (x - center)/scale.
type frame struct{ center, scale float64 }

// flagQuartiles marks a fit whose frame does not come from the moments.
const flagQuartiles = "outliers inflate the sd, quartiles used"

// mostInflation is how many times the standard deviation may exceed its estimate
// from the quartiles. Beyond that the basis cannot resolve the bulk of the sample.
const mostInflation = 2

// isHeavy reports whether the tails are about those of t with 3 degrees of
// freedom, or heavier.
func isHeavy(z observed.Noise) bool {
	lo, hi := z.Span(1e-6)
	return hi-lo > 100*z.Unit()
}

func (r Root) frame(s *sim.Sample, z observed.Noise) (frame, error) {
	mean, sd := s.Moments()
	switch bulk := spread(s); {
	case z.Truth != nil && isHeavy(z):
		mean, sd = s.Quantile(0.5), bulk // the moments would be the noise's outliers'
	case sd > mostInflation*bulk && r.Scale == nil:
		mean, sd = s.Quantile(0.5), mostInflation*bulk
		s.Flag(flagQuartiles)
	}
	share := z.Unit() / sd
	f := frame{mean - z.Median, sd * math.Sqrt(max(1-share*share, 0.1))}
	if r.Center != nil {
		f.center = *r.Center
	}
	if r.Scale != nil {
		f.scale = *r.Scale
	}
	if !(f.scale > 0) {
		return f, errors.New("the square-root sieve needs two different values, or a scale")
	}
	if math.Abs(f.center) > 0x1p40*f.scale {
		return f, fmt.Errorf("values near %g are too far from zero for their spread; shift the data", f.center)
	}
	return f, nil
}

// A ladder fits one dimension after another, each from the last.
type ladder interface {
	// climb returns the coefficients in a higher dimension, and minus the mean
	// log-likelihood in the frame's unit, or its part that depends on them.
	climb(dim int) (c []float64, objective float64, err error)
}

// Fit returns the estimate.
func (r Root) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	if r.Dim.isCriterion() {
		return observed.Unrounded(s, r.fitSample)
	}
	return r.fitSample(s)
}

func (r Root) fitSample(s *sim.Sample) (sim.Estimate, error) {
	sorted, err := s.Sorted(nil)
	if err != nil {
		return nil, err
	}
	var z observed.Noise
	if s.Noise() != nil {
		if z, err = observed.NewNoise(s.Noise()); err != nil {
			return nil, err
		}
		z.FlagIfSwamping(s)
	}
	f, err := r.frame(s, z)
	if err != nil {
		return nil, err
	}
	return r.fitFrames(s, sorted, z, f)
}

// fitLadder returns the estimate and its rule's score. common is the likelihood's
// term that no size changes. It is kept from the rules, since the square of an
// outlier would leave them nothing but rounding.
func (r Root) fitLadder(s *sim.Sample, f frame, rungs ladder, common float64, within search) (sim.Estimate, float64, error) {
	common += math.Log(f.scale)
	e, score, err := r.sizing().choose(s, within, func(dim int) (_ sized, err error) {
		e := &rootEstimate{frame: f}
		if e.c, e.objective, err = rungs.climb(dim); err != nil {
			return sized{}, fmt.Errorf("in dimension %d: %w", dim, err)
		}
		rest := e.objective
		e.objective += common
		return sized{e, rest, dim - 1}, nil
	})
	if r.Dim.isCriterion() {
		score += common
	}
	return e, score, err
}
