package tuning

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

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
	folds, err := c.split(s)
	if err != nil {
		return 0, err
	}
	return search.Minimize(s, func(h float64) (total float64, err error) {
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
	})
}

func (c HeldOut) split(s *sim.Sample) ([]*fold, error) {
	if s.Counted() && s.Len() > 1 {
		return c.splitCounts(s)
	}
	x, err := s.Values(nil)
	if err != nil {
		return nil, err
	}
	n := len(x)
	if n < 2 {
		return nil, errors.New("cross-validation needs at least two values")
	}
	shuffle(x)
	folds := make([]*fold, min(cmp.Or(c.Folds, defaultFolds), n))
	rest := make([]float64, 0, n)
	for k := range folds {
		from, to := k*n/len(folds), (k+1)*n/len(folds)
		train, errTrain := sim.NewSample(append(append(rest, x[:from]...), x[to:]...))
		test, err := sim.NewSample(x[from:to])
		if err = cmp.Or(errTrain, err); err != nil {
			return nil, err
		}
		folds[k] = newFold(c.Of, train, test, x[from:to])
	}
	return folds, nil
}

// shuffle puts x in an order that depends on its length alone. A user's file may
// be sorted or grouped, and its folds must still be alike.
func shuffle(x []float64) {
	rand.New(sim.NewStream(sim.Key{Truth: "folds", N: len(x)})).Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
}
