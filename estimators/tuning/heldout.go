package tuning

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// HeldOut chooses h by cross-validation. It splits the sample into folds, and
// scores on each the fit to all the others. The h with the best mean score is
// then fitted, as it is, to the whole sample.
type HeldOut struct {
	Of    Tunable
	Folds int   // the default is 5; a smaller sample has a fold for each value
	Score Score // the default is LeastSquares
}

// A Score judges an estimate g on values that it was not fitted to.
type Score string

const (
	LeastSquares Score = "leastsquares" // ∫g² - 2 mean g(X), which estimates ISE but for a constant
	Likelihood   Score = "likelihood"   // -mean log g(X), which heavy tails mislead
)

const defaultFolds = 5

// Name is such as heldout(mine), or heldout(mine):folds=10,score=likelihood.
func (c HeldOut) Name() string {
	var args []spec.Arg
	if c.Folds != 0 && c.Folds != defaultFolds {
		args = append(args, spec.Arg{Key: "folds", Value: strconv.Itoa(c.Folds)})
	}
	if c.Score != "" && c.Score != LeastSquares {
		args = append(args, spec.Arg{Key: "score", Value: string(c.Score)})
	}
	return spec.Join(name("heldout", c.Of), args)
}

// Validate checks the options and the estimator.
func (c HeldOut) Validate() error {
	if c.Folds < 0 || c.Folds == 1 {
		return fmt.Errorf("cross-validation needs at least 2 folds, not %d", c.Folds)
	}
	if c.Score != "" && c.Score != LeastSquares && c.Score != Likelihood {
		return spec.Unknown("score", string(c.Score), []string{string(LeastSquares), string(Likelihood)})
	}
	return validate(c.Of)
}

// Fit returns the estimate at the chosen h.
func (c HeldOut) Fit(s *sim.Sample) (sim.Estimate, error) { return fitChosen(c.Of, s, c.Select) }

// Select returns the chosen h.
func (c HeldOut) Select(s *sim.Sample) (float64, error) {
	if err := c.Validate(); err != nil {
		return 0, err
	}
	search, err := newSearch(c.Of, s)
	if err != nil {
		return 0, err
	}
	score, err := c.scorer(s, search.Lo)
	if err != nil {
		return 0, err
	}
	return search.Minimize(s, score)
}

// scorer returns the mean score over the folds, as a function of h, which is about unit.
func (c HeldOut) scorer(s *sim.Sample, unit float64) (func(h float64) (float64, error), error) {
	if s.Len() < 2 {
		return nil, errors.New("cross-validation needs at least two values")
	}
	count := min(cmp.Or(c.Folds, defaultFolds), s.Len())
	// The sums over pairs take the folds to be of one size.
	if of, ok := c.Of.(Chooser); ok && of.Choice().GaussianKDE && c.Score != Likelihood && !s.Counted() && s.Len() >= 200*count {
		return pairScorer(s, count, unit)
	}
	split := c.splitValues
	if s.Counted() {
		split = c.splitCounts
	}
	folds, err := split(s, count)
	return func(h float64) (total float64, err error) {
		for _, f := range folds {
			e, _, err := f.trial(h)
			if err != nil {
				return 0, err
			}
			score := f.leastSquares
			if c.Score == Likelihood {
				score = f.likelihood
			}
			value, err := score(e, h)
			if err != nil {
				return 0, err
			}
			total += value * float64(f.test.Len())
		}
		return total / float64(s.Len()), nil
	}, err
}

// pairScorer is scorer for the Gaussian kernel estimate and least squares. Of K
// training sets, a pair within a fold is in K-1, and any other pair in K-2.
func pairScorer(s *sim.Sample, count int, unit float64) (func(h float64) (float64, error), error) {
	x, err := shuffled(s)
	if err != nil {
		return nil, err
	}
	origin := s.Quantile(0.25)
	whole, folds := rebin.NewPairs(s, origin, unit, rebin.ManyPilots), make([]*rebin.Pairs, count)
	for k := range folds {
		test, err := sim.NewSample(x[k*len(x)/count : (k+1)*len(x)/count])
		if err != nil {
			return nil, err
		}
		folds[k] = rebin.NewPairs(test, origin, unit, rebin.ManyPilots)
	}
	return func(h float64) (_ float64, err error) {
		// sums returns those over all pairs, and over the pairs within a fold, over n².
		sums := func(a float64) (all, within float64) {
			sum := func(p *rebin.Pairs) float64 {
				share := float64(p.Sample.Len()) / float64(s.Len())
				value := share * share * p.Roughness(0, a/unit) / unit
				err, p.Err = cmp.Or(err, p.Err), nil
				return value
			}
			for _, fold := range folds {
				within += sum(fold)
			}
			return sum(whole), within
		}
		k := float64(count)
		all, within := sums(math.Sqrt2 * h)
		squares := ((k-2)*all + within) * k / ((k - 1) * (k - 1))
		all, within = sums(h)
		return squares - 2*(all-within)*k/(k-1), err
	}, nil
}

func (c HeldOut) splitValues(s *sim.Sample, count int) ([]*fold, error) {
	x, err := shuffled(s)
	if err != nil {
		return nil, err
	}
	folds, rest := make([]*fold, count), make([]float64, 0, len(x))
	for k := range folds {
		from, to := k*len(x)/count, (k+1)*len(x)/count
		train, errTrain := sim.NewSample(append(append(rest, x[:from]...), x[to:]...))
		test, err := sim.NewSample(x[from:to])
		if err = cmp.Or(errTrain, err); err != nil {
			return nil, err
		}
		folds[k] = newFold(c.Of, train, test, x[from:to])
	}
	return folds, nil
}

// shuffled returns the values in an order that depends on their number alone. A
// user's file may be sorted or grouped, and its folds must still be alike.
func shuffled(s *sim.Sample) ([]float64, error) {
	x, err := s.Values(nil)
	rand.New(sim.NewStream(sim.Key{Truth: "folds", N: len(x)})).Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
	return x, err
}
