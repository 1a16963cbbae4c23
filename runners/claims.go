package runners

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/store"
)

// expand returns a copy of the claim for each curve of s that it is about.
func expand(claim sim.Claim, s store.Scenario, metrics []store.Named) ([]store.Claim, error) {
	if p, ok := claim.(*sim.Rate); ok && p != nil {
		claim = *p
	}
	rate, ok := claim.(sim.Rate)
	if !ok {
		return nil, errors.New("it is not a sim.Rate")
	}
	if sum := rate.Exponent + rate.Log + rate.Margin; math.IsNaN(sum-sum) || rate.Margin < 0 {
		return nil, errors.New("its exponents must be finite and its margin positive")
	}
	truths, errT := pick("truth", rate.Truth, s.Truths)
	estimators, errE := pick("estimator", rate.Estimator, s.Estimators)
	metrics, errM := pick("metric", rate.Metric, metrics)
	if err := errors.Join(errT, errE, errM); err != nil {
		return nil, err
	}
	for _, m := range s.Metrics {
		known := []sim.Statistic{"", sim.Mean, sim.Median}
		if m.Signed {
			known = []sim.Statistic{"", sim.Bias, sim.Variance, sim.RMS}
		}
		if slices.Contains(metrics, store.Named{Name: m.Name, Label: m.Name}) && !slices.Contains(known, rate.Statistic) {
			return nil, fmt.Errorf("%s has no statistic %q, only %v", m.Name, rate.Statistic, known[1:])
		}
	}
	var claims []store.Claim
	for _, t := range truths {
		for _, e := range estimators {
			for _, m := range metrics {
				one := rate
				one.Truth, one.Estimator, one.Metric = t.Name, e.Name, m.Name
				claims = append(claims, store.Claim{Rate: &one})
			}
		}
	}
	return claims, nil
}

// pick returns the entry that name refers to, or all of them if it is empty.
// A name may leave out its keys, as "kde" does, if only one entry fits.
func pick(kind, name string, list []store.Named) ([]store.Named, error) {
	if name == "" {
		return list, nil
	}
	for _, fits := range []func(store.Named) bool{
		func(n store.Named) bool { return n.Label == name },
		func(n store.Named) bool { return n.Name == name },
		func(n store.Named) bool { return strings.HasPrefix(n.Name, name+":") },
	} {
		found := slices.DeleteFunc(slices.Clone(list), func(n store.Named) bool { return !fits(n) })
		if len(found) > 1 {
			return nil, fmt.Errorf("the %s %q could be %q or %q", kind, name, found[0].Label, found[1].Label)
		}
		if len(found) == 1 {
			return found, nil
		}
	}
	labels := make([]string, len(list))
	for i, n := range list {
		labels[i] = n.Label
	}
	return nil, spec.Unknown(kind, name, labels)
}
