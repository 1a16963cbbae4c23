package runners

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// expand returns a copy of the claim for each curve of s that it is about.
// metrics are those that the scenario lists, profiles included.
func expand(claim sim.Claim, s store.Scenario, metrics []store.Named) ([]store.Claim, error) {
	stored := store.NewClaim(claim)
	subject, ok := stored.Subject()
	if !ok {
		return nil, errors.New("it is not a sim.Rate, Value, Bound, Law, Order, Beats or Share")
	}
	if err := checkNumbers(stored); err != nil {
		return nil, err
	}
	truths, errT := pick("truth", *subject.Truth, s.Truths)
	if *subject.Truth == sim.Worst {
		truths, errT = []store.Named{{Name: sim.Worst}}, nil
		if *subject.OtherEstimator != "" || stored.Order != nil || stored.Beats != nil || stored.Share != nil {
			errT = errors.New("a worst case cannot be paired with another curve, nor counted by sample")
		}
	}
	estimators, errE := pick("estimator", *subject.Estimator, s.Estimators)
	chosen, errM := pick("metric", *subject.Metric, metrics)
	otherEstimator, errOE := pickOne("estimator", *subject.OtherEstimator, s.Estimators)
	otherMetric, errOM := pickOne("metric", *subject.OtherMetric, metrics)
	if err := errors.Join(errT, errE, errM, errOE, errOM); err != nil {
		return nil, err
	}
	if otherMetric != "" {
		if err := checkStatistic(stored, s, otherMetric); err != nil {
			return nil, err
		}
	}
	others := []store.Named{{Name: otherEstimator}}
	if stored.Beats != nil && otherEstimator == "" {
		others = s.Estimators
	}
	var claims []store.Claim
	for _, m := range chosen {
		if err := checkStatistic(stored, s, m.Name); err != nil {
			return nil, err
		}
		for _, t := range truths {
			for _, e := range estimators {
				for _, o := range others {
					if (o.Name != "" || stored.Order != nil) && (o.Name == "" || o.Name == e.Name) && (otherMetric == "" || otherMetric == m.Name) {
						continue // a curve against itself
					}
					one := store.NewClaim(claim)
					to, _ := one.Subject()
					*to.Truth, *to.Estimator, *to.Metric = t.Name, e.Name, m.Name
					*to.OtherEstimator, *to.OtherMetric = o.Name, otherMetric
					claims = append(claims, one)
				}
			}
		}
	}
	if claims == nil {
		return nil, errors.New("it compares a curve with itself")
	}
	for i := range claims {
		if stored.Beats != nil {
			claims[i].Family = len(claims)
		}
	}
	return claims, nil
}

func checkNumbers(c store.Claim) error {
	if _, err := json.Marshal(c); err != nil {
		return errors.New("its numbers must be finite")
	}
	laws := []sim.LimitLaw{sim.NormalLaw, sim.ExponentialLaw, sim.KolmogorovLaw}
	switch {
	case c.Rate != nil && c.Rate.Margin < 0, c.Value != nil && c.Value.Margin < 0, c.Bound != nil && c.Bound.Margin < 0, c.Law != nil && c.Law.Margin < 0,
		c.Share != nil && c.Share.Margin < 0:
		return errors.New("its margin is negative")
	case c.Rate != nil && c.Rate.OfLog && c.Rate.Log != 0:
		return errors.New("a logarithmic rate has its power of log n in Exponent, not in Log")
	case c.Beats != nil && c.Beats.Estimator == "" && c.Beats.Than == "":
		return errors.New("it must name the estimator that wins, or the one that loses")
	case c.Share != nil && (c.Share.Want < 0 || c.Share.Want > 1):
		return errors.New("a share must be from 0 to 1")
	case c.Share != nil && c.Share.Than != "" && c.Share.Below != 0:
		return errors.New("a share is below a number or below another estimator, not both")
	case c.Value != nil && c.Value.Want == 0 && c.Value.Margin == 0:
		return errors.New("a value of 0 needs a margin")
	case c.Value != nil && c.Value.Limit && c.Value.N != 0:
		return errors.New("a limit cannot be at one size")
	case c.Law != nil && !slices.Contains(laws, c.Law.Limit):
		return fmt.Errorf("its limit must be one of %v", laws)
	case c.Law != nil && c.Law.Scale == 0 && c.Law.Limit != sim.NormalLaw:
		return fmt.Errorf("the %s law needs a scale", c.Law.Limit)
	}
	return nil
}

// checkStatistic checks that the claim can be made of the named metric.
func checkStatistic(c store.Claim, s store.Scenario, metric string) error {
	subject, _ := c.Subject()
	paired := *subject.OtherEstimator != ""
	known := []sim.Statistic{sim.SquaredBias, sim.Variance, sim.Bias, sim.SD}
	switch i := slices.IndexFunc(s.Metrics, func(m store.Metric) bool { return m.Name == metric }); {
	case i < 0 && (paired || c.Law != nil || c.Order != nil || c.Beats != nil || c.Share != nil || *subject.Truth == sim.Worst):
		return fmt.Errorf("%s has only integrals, so it takes a plain rate, value or bound on one truth", metric)
	case i < 0, c.Share != nil:
	case c.Beats != nil && s.Metrics[i].Signed:
		known = []sim.Statistic{sim.RMS, sim.MSE}
	case c.Beats != nil:
		known = []sim.Statistic{sim.Mean, sim.Median}
	case *subject.Truth == sim.Worst && s.Metrics[i].Signed: // the statistics that pick the worst truth
		known = []sim.Statistic{sim.RMS, sim.MSE}
	case *subject.Truth == sim.Worst:
		known = []sim.Statistic{sim.Mean}
	case s.Metrics[i].Signed && paired && c.Order == nil:
		if subject.Statistic != sim.MSE {
			return fmt.Errorf("a ratio of the signed error %s needs the statistic %s", metric, sim.MSE)
		}
		return nil
	case s.Metrics[i].Signed:
		known = []sim.Statistic{sim.RMS, sim.MSE, sim.Bias, sim.Variance}
	case paired:
		known = []sim.Statistic{sim.Mean}
	default:
		known = []sim.Statistic{sim.Mean, sim.Median, sim.Variance}
	}
	if subject.Statistic != "" && !slices.Contains(known, subject.Statistic) {
		return fmt.Errorf("%s has no statistic %q for this claim, only %v", metric, subject.Statistic, known)
	}
	return nil
}

// pickOne returns the canonical name of the entry that name refers to, or "" if
// it is empty.
func pickOne(kind, name string, list []store.Named) (string, error) {
	found, err := pick(kind, name, list)
	if err != nil || name == "" {
		return "", err
	}
	return found[0].Name, nil
}

// pick returns the entry that name refers to, or all of them if it is empty.
func pick(kind, name string, list []store.Named) ([]store.Named, error) {
	if name == "" {
		return list, nil
	}
	found, err := store.Pick(kind, name, list)
	return []store.Named{found}, err
}
