package sieve

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	// climb returns the coefficients with one more dimension, and minus the mean
	// log-likelihood in the frame's unit, or its part that depends on them.
	climb() (c []float64, objective float64, err error)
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
	var rungs ladder
	// The likelihood's term that no size changes is kept from the rules, since the
	// square of an outlier would leave them nothing but rounding.
	common := math.Log(f.scale)
	within := search{surely: maxSize, most: max(min(24, s.Len()/2), 1)}
	if z.Truth == nil {
		direct := newDirectLadder(sorted, f)
		rungs, common = direct, common+direct.normalLoss()
	} else {
		rungs, within.surely = newNoisyLadder(sorted, f, z), noisyDimensions
	}
	reached := 0
	return r.sizing().choose(s, within, func(dim int) (sized, error) {
		e := &rootEstimate{frame: f}
		for ; reached < dim; reached++ {
			e.c, e.objective, err = rungs.climb()
		}
		if err != nil {
			return sized{}, fmt.Errorf("in dimension %d: %w", dim, err)
		}
		rest := e.objective
		e.objective += common
		return sized{e, rest, dim - 1}, nil
	})
}

// directLadder minimises c'c - mean log p(Z)², which makes |c| = 1 by itself.
type directLadder struct {
	n     int
	cells [][]float64 // of standardised values
	data  points
	basis [][]float64 // each polynomial so far, at data
	c     []float64
}

func newDirectLadder(sorted []float64, f frame) *directLadder {
	for i, x := range sorted {
		sorted[i] = (x - f.center) / f.scale
	}
	l := &directLadder{n: len(sorted), cells: cellsOfWidth(sorted, 1.0/16, fewValues)}
	l.data = condense(l.cells, l.n)
	return l
}

func (l *directLadder) climb() (c []float64, objective float64, err error) {
	l.c = append(l.c, 0)
	c = slices.Clone(l.c)
	for again := true; again; again = l.refine(c) {
		l.basis = extendBasis(l.basis, l.data.x, len(c))
		l.enter(c)
		if err = minimiseFor(l.data.w, l.objective, c, len(c)); err != nil {
			return nil, 0, err
		}
	}
	floats.Scale(1/floats.Norm(c, 2), c)
	copy(l.c, c)
	for i, p := range l.values(nil, c) {
		objective -= 2 * l.data.w[i] * math.Log(p)
	}
	return c, objective, nil
}

// normalLoss returns -mean log φ(Z).
func (l *directLadder) normalLoss() float64 {
	loss := logRoot2Pi
	for i, z := range l.data.x {
		loss += l.data.w[i] * z * z / 2
	}
	return loss
}

// values returns the polynomial at the data, in dst if that is not nil.
func (l *directLadder) values(dst, c []float64) []float64 {
	dst = append(dst[:0], make([]float64, len(l.data.x))...)
	for j, b := range l.basis {
		floats.AddScaled(dst, c[j], b)
	}
	return dst
}

// enter moves c towards the constant until the polynomial is positive at the data.
func (l *directLadder) enter(c []float64) {
	if least := slices.Min(l.values(nil, c)); least <= 0 {
		c[0] += 0.01 - 2*least
		floats.Scale(1/floats.Norm(c, 2), c)
	}
}

func (l *directLadder) objective(weights []float64) objective {
	var p []float64
	first, second := make([]float64, len(l.data.x)), make([]float64, len(l.data.x))
	return func(c, gradient []float64, hessian skyline) float64 {
		value := floats.Dot(c, c)
		p = l.values(p, c)
		for i, w := range weights {
			if !(p[i] > 0) {
				return math.Inf(1)
			}
			value -= 2 * w * math.Log(p[i])
			first[i] = 2 * w / p[i]
			second[i] = first[i] / p[i]
		}
		for j, b := range l.basis {
			gradient[j] = 2*c[j] - floats.Dot(first, b)
			floats.MulTo(p, second, b)
			for k := range hessian[j] {
				hessian[j][k] = floats.Dot(p, l.basis[k])
			}
			hessian[j][j] += 2
		}
		return value
	}
}

// refine halves the cells across which the polynomial changes by a fifth, until
// there are none, and reports whether there were any. On the rest, two points give
// the mean of its logarithm to about 1e-6.
func (l *directLadder) refine(c []float64) bool {
	cells := make([][]float64, 0, len(l.cells))
	var visit func(cell []float64)
	visit = func(cell []float64) {
		if lo, hi := cell[0], cell[len(cell)-1]; len(cell) > 2 && lo < hi {
			a, b, d := polynomial(c, lo), polynomial(c, (lo+hi)/2), polynomial(c, hi)
			if !(max(a, b, d) < 1.2*min(a, b, d) && math.Abs(a-2*b+d) < 0.01*b) {
				below, _ := slices.BinarySearch(cell, max((lo+hi)/2, math.Nextafter(lo, hi)))
				visit(cell[:below])
				visit(cell[below:])
				return
			}
		}
		cells = append(cells, cell)
	}
	for _, cell := range l.cells {
		visit(cell)
	}
	if len(cells) == len(l.cells) {
		return false
	}
	l.cells, l.data, l.basis = cells, condense(cells, l.n), nil
	return true
}
