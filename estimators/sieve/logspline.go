package sieve

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Logspline is the exponential family sieve (6.8): the likeliest density whose
// logarithm is a cubic spline. The zero value has a natural spline on the whole
// line, and chooses the number of knots by AIC.
//
// The knots are the sample's quantiles at the levels Φ(z), with z evenly spaced
// and five values beyond each outer knot. Tied knots are merged.
//
// The estimate's parameters are knots, and objective, which is minus the mean
// log-likelihood.
type Logspline struct {
	Knots  Size          `key:"knots" default:"aic" choices:"aic|bic|oracle" help:"number of knots, from 3 to 100, or a rule"`
	Max    *int          `key:"max" help:"the most knots that a rule tries; by default 50, or n/4 if that is less"`
	At     Positions     `key:"at" help:"the knots themselves, such as -1;0;1"`
	Spline Spline        `key:"spline" default:"natural" choices:"natural|cubic" help:"linear or cubic beyond the outer knots; cubic needs from and to"`
	Metric tuning.Metric `key:"metric" default:"l1" help:"the error that knots=oracle minimises"`

	// From and To are known ends of the support, or nil. Use new(0.0) for zero.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`

	score sim.Score
}

// A Spline says how the log density goes on beyond the outer knots.
type Spline string

const (
	Natural Spline = "natural" // as a line
	Cubic   Spline = "cubic"   // as a cubic, up to From and To
)

// Positions are ascending points. In a name, semicolons or spaces separate them.
type Positions []float64

func (p Positions) String() string {
	texts := make([]string, len(p))
	for i, x := range p {
		texts[i] = spec.FormatNumber(x)
	}
	return strings.Join(texts, ";")
}

func init() {
	spec.Register(func(text string, _ []string) (p Positions, _ error) {
		for field := range strings.FieldsSeq(strings.ReplaceAll(text, ";", " ")) {
			x, err := spec.ParseNumber(field)
			if err != nil {
				return nil, err
			}
			p = append(p, x)
		}
		if p == nil {
			return nil, fmt.Errorf("%q holds no number", text)
		}
		return p, nil
	})
}

// Name returns the estimator's name on the command line.
func (l Logspline) Name() string { return spec.Name("logspline", l) }

const leastKnots = 3

func (l Logspline) sizing() sizing {
	return sizing{key: "knots", size: l.Knots, least: leastKnots, most: l.Max, metric: l.Metric, score: l.score}
}

func (l Logspline) support() (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if l.From != nil {
		lo = *l.From
	}
	if l.To != nil {
		hi = *l.To
	}
	return lo, hi
}

// Validate checks the options.
func (l Logspline) Validate() error {
	lo, hi := l.support()
	switch {
	case !(lo < hi):
		return fmt.Errorf("from=%g is not below to=%g", lo, hi)
	case l.Spline == Cubic && math.IsInf(hi-lo, 0):
		return errors.New("spline=cubic needs both from and to")
	case len(l.At) > 0 && (l.Knots != AIC || l.Max != nil):
		return errors.New("at gives the knots, so knots and max do not apply")
	case len(l.At) > maxSize || len(l.At) > 0 && len(l.At) < leastKnots && l.Spline != Cubic:
		return fmt.Errorf("at must have from %d to %d knots, not %d", leastKnots, maxSize, len(l.At))
	}
	for i, x := range l.At {
		if !(lo <= x && x <= hi) || math.IsInf(x, 0) || i > 0 && x <= l.At[i-1] {
			return fmt.Errorf("the knots at=%s must ascend, within the support", l.At)
		}
	}
	if err := spec.CheckChoices(l); err != nil {
		return err
	}
	return l.sizing().validate()
}

// Given returns l for samples from t, which knots=oracle must know.
func (l Logspline) Given(t sim.Truth) (_ sim.Estimator, err error) {
	l.score, err = l.sizing().given(t)
	return l, err
}

// knotsAtOnce is how many numbers of knots share one pass over the sample.
const knotsAtOnce = 16

// Fit fails if a value lies outside From and To, or if the sample has so few
// different values that the likelihood is unbounded.
func (l Logspline) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := l.Validate(); err != nil {
		return nil, err
	}
	if l.Knots.isCriterion() && len(l.At) == 0 {
		return observed.Unrounded(s, l.fitSample)
	}
	return l.fitSample(s)
}

func (l Logspline) fitSample(s *sim.Sample) (sim.Estimate, error) {
	from, to := l.support()
	if lo, hi := s.Range(); lo < from || hi > to {
		return nil, fmt.Errorf("the sample has values outside the support given, %g to %g", from, to)
	} else if lo == hi {
		return nil, errors.New("a logspline needs at least two different values")
	}
	sorted, err := s.Sorted(nil)
	if err != nil {
		return nil, err
	}
	if len(l.At) > 0 {
		f, err := l.fit(l.At, condense(cellsBetween(sorted, l.At), len(sorted)))
		return f.Estimate, err
	}
	var data points
	var ahead [][]float64 // the knots of the next sizes, for all of which data is exact
	within := search{surely: 18, most: max(min(50, s.Len()/4), leastKnots)}
	e, _, err := l.sizing().choose(s, within, func(size int) (sized, error) {
		if len(ahead) == 0 {
			for k := size; k == size || k < size+knotsAtOnce && l.Knots <= 0; k++ {
				ahead = append(ahead, quantileKnots(s, k))
			}
			edges := slices.Concat(ahead...)
			slices.Sort(edges)
			data = condense(cellsBetween(sorted, edges), len(sorted))
		}
		knots := ahead[0]
		ahead = ahead[1:]
		return l.fit(knots, data)
	})
	return e, err
}

func quantileKnots(s *sim.Sample, count int) []float64 {
	reach := -distuv.UnitNormal.Quantile(min(5/float64(s.Len()), 0.1))
	knots := make([]float64, count)
	for j := range knots {
		knots[j] = s.Quantile(distuv.UnitNormal.CDF(reach * float64(2*j+1-count) / float64(count-1)))
	}
	slices.Sort(knots) // against rounding among ties
	return slices.Compact(knots)
}

// fit needs data that is exact for cubics between the knots.
func (l Logspline) fit(knots []float64, data points) (sized, error) {
	lo, hi := l.support()
	var space *splineSpace
	switch {
	case l.Spline == Cubic:
		space = cubicSpace(knots, lo, hi)
	case len(knots) < leastKnots:
		return sized{}, errors.New("the sample has too many ties for three different knots")
	default:
		space = naturalSpace(knots, lo, hi)
	}
	e, err := space.fit(data)
	if err != nil {
		return sized{}, fmt.Errorf("with %d knots: %w; ties, a pole or very heavy tails can cause that", len(knots), err)
	}
	e.knots = len(knots)
	return sized{e, e.objective, space.size - 1}, nil
}
