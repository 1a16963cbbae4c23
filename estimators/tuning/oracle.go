package tuning

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
)

// Oracle fits each sample with the h whose estimate is nearest to the truth. It
// is a benchmark, not a method, and a sim.Oracle.
//
// It scans down from the top of the range until the error is a quarter above
// the least so far (a half, if it is squared or a histogram's), and refines the
// best h to 0.5%. A histogram's error is ragged in h, so its oracle is the best
// of about four widths to each halving, not of all.
type Oracle struct {
	Of Tunable

	// Metric is minimised whatever else is measured; if signed, its size is.
	// The default is L1.
	Metric sim.Metric
}

func (o Oracle) metric() sim.Metric {
	if o.Metric == nil {
		return metrics.L1
	}
	return o.Metric
}

// Name is such as oracle(mine), or oracle(mine):metric=ise.
func (o Oracle) Name() string {
	if metric := o.metric().Name(); metric != metrics.L1.Name() {
		return name("oracle", o.Of) + ":metric=" + metric
	}
	return name("oracle", o.Of)
}

// Validate checks the estimator and the metric.
func (o Oracle) Validate() error {
	if err := sim.Validate(o.Metric); err != nil {
		return err
	}
	return validate(o.Of)
}

// Fit fails with errors.ErrUnsupported: fit what Given returns.
func (o Oracle) Fit(*sim.Sample) (sim.Estimate, error) {
	return nil, sim.Unsupported("%s needs to be given the truth", o.Name())
}

// Given returns the estimator for samples from t, for use by one goroutine.
func (o Oracle) Given(t sim.Truth) (sim.Estimator, error) { return o.given(t) }

func (o Oracle) given(t sim.Truth) (toldOracle, error) {
	if err := o.Validate(); err != nil {
		return toldOracle{}, err
	}
	score, err := o.metric().For(t)
	if err != nil {
		err = fmt.Errorf("the oracle's metric, %s: %w", o.metric().Name(), err)
	}
	return toldOracle{o, score}, err
}

type toldOracle struct {
	Oracle
	score sim.Score
}

func (o toldOracle) Fit(s *sim.Sample) (sim.Estimate, error) { return fitChosen(o.Of, s, o.Select) }

func (o toldOracle) Select(s *sim.Sample) (float64, error) {
	search, err := newSearch(o.Of, s)
	if err != nil {
		return 0, err
	}
	search.Rise = 1.25
	if m, ok := o.Metric.(sim.Squarer); ok && m.Squared() || isRagged(o.Of) {
		search.Rise = 1.5
	}
	if m, ok := o.Metric.(sim.Signer); ok && m.Signed() {
		search.Rise = 0 // its size may fall to zero again
	}
	trial, fitted := sweep(o.Of, s), map[float64]float64{}
	h, err := search.Minimize(s, func(h float64) (float64, error) {
		e, at, err := trial(h)
		if err != nil {
			return 0, err
		}
		fitted[h] = at
		value, err := o.score(e, s)
		return math.Abs(value), err
	})
	return fitted[h], err
}
