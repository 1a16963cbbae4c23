package runners

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// addSwept adds a scenario for each value of s's sweep.
func (st *study) addSwept(s sim.Scenario) ([]store.Scenario, error) {
	sweep := s.Sweep
	if err := checkSweep(s); err != nil {
		return nil, fmt.Errorf("its sweep %w", err)
	}
	var list []store.Scenario
	for _, value := range sweep.Values {
		at, point := s, &store.Sweep{Parameter: sweep.Parameter, Value: value, OfNoise: sweep.Noise != nil, Series: map[string]string{}}
		at.Estimators = slices.Clone(s.Estimators)
		var swept []string // the series of the estimators that follow the scenario's own
		if sweep.Noise != nil {
			if at.Noise = sweep.Noise(value); at.Noise != nil && slices.ContainsFunc(list, func(d store.Scenario) bool { return d.Noise.Name == at.Noise.Name() }) {
				return nil, fmt.Errorf("its sweep has the noise %s at two values; give each a name of its own", at.Noise.Name())
			}
		} else {
			at.Claims = nil // they may compare one value with another
			for _, e := range sweep.Estimators(value) {
				e, series := sim.UnlabelEstimator(e)
				if series == "" && e != nil {
					series, _, _ = strings.Cut(e.Name(), ":")
				}
				swept = append(swept, series)
				at.Estimators = append(at.Estimators, sim.LabeledEstimator{Label: sweep.Label(series, value), Estimator: e})
			}
		}
		described, err := st.add(at)
		if err != nil {
			return nil, fmt.Errorf("at %s = %g: %w", sweep.Parameter, value, err)
		}
		for i, e := range described.Estimators {
			series := e.Label
			if i >= len(s.Estimators) {
				series = swept[i-len(s.Estimators)]
			}
			if slices.Contains(slices.Collect(maps.Values(point.Series)), series) {
				return nil, fmt.Errorf("two estimators of its sweep are called %q; give them labels", series)
			}
			point.Series[e.Name] = series
		}
		described.Sweep = point
		list = append(list, described)
	}
	if sweep.Noise != nil || len(s.Claims) == 0 {
		return list, nil
	}
	// The claims go with one more scenario, which holds the estimators of all the others.
	s.Estimators = nil
	listed := map[string]bool{}
	for _, at := range list {
		for _, e := range at.Estimators {
			if !listed[e.Name] {
				listed[e.Name] = true
				s.Estimators = append(s.Estimators, sim.LabeledEstimator{Label: e.Label, Estimator: st.estimators.byName[e.Name]})
			}
		}
	}
	whole, err := st.add(s)
	return append(list, whole), err
}

const maxSweepValues = 1000

func checkSweep(s sim.Scenario) error {
	switch sweep := s.Sweep; {
	case checkName(sweep.Parameter) != nil:
		return errors.New("needs the name of its parameter")
	case (sweep.Estimators == nil) == (sweep.Noise == nil):
		return errors.New("must vary either the estimators or the noise")
	case sweep.Noise != nil && s.Noise != nil:
		return errors.New("varies the noise, so it can have no other")
	case len(sweep.Values) == 0:
		return errors.New("has no values")
	case len(sweep.Values) > maxSweepValues:
		return fmt.Errorf("has %d values, and the limit is %d", len(sweep.Values), maxSweepValues)
	}
	for i, v := range s.Sweep.Values {
		if math.IsNaN(v-v) || i > 0 && v <= s.Sweep.Values[i-1] {
			return fmt.Errorf("needs finite values that increase, not %v", s.Sweep.Values)
		}
	}
	return nil
}
