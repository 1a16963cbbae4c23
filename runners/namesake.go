package runners

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Within a study a name stands for one thing, since fits are stored by name.
// Functions cannot be compared, so namesakes are told apart by what they do.

// CheckNames refuses a study that has two things of one name which differ. It is
// a part of Check.
func (p *Plan) CheckNames() error {
	var w fitter
	for _, s := range p.request {
		st := p.studies[s.Name]
		for kind, truths := range map[string]*roster[sim.Truth]{"truths": &st.truths, "noises": &st.noises} {
			for _, named := range append(slices.Clone(s.Truths), s.Noise) {
				if truths.differ(named.Name, behaviourOfTruth) {
					return errNamesakes(s, kind, named)
				}
			}
		}
		for _, named := range s.Estimators {
			if st.estimators.differ(named.Name, func(e sim.Estimator) string { return w.behaviour(st, &s, named.Name, e) }) {
				return errNamesakes(s, "estimators", named)
			}
		}
		for _, m := range s.Metrics {
			if st.metrics.differ(m.Name, func(m sim.Metric) string { return w.behaviourOfMetric(st, &s, m) }) {
				return errNamesakes(s, "metrics", store.Named{Name: m.Name})
			}
		}
	}
	return nil
}

func errNamesakes(s store.Scenario, kind string, named store.Named) error {
	return fmt.Errorf("scenario %s: two different %s have the name %q; give each its own", s.Name, kind, named.Name)
}

// list makes item the one of its name, or else notes it as a namesake.
func (r *roster[T]) list(name string, item T) {
	if first, ok := r.byName[name]; !ok {
		r.byName[name] = item
	} else if !reflect.DeepEqual(first, item) {
		r.namesakes[name] = append(r.namesakes[name], item)
	}
}

// differ reports whether any namesake behaves otherwise than the first of its
// name. Nothing can be told of one that does not even behave like itself.
func (r *roster[T]) differ(name string, behaviour func(T) string) bool {
	if len(r.namesakes[name]) == 0 {
		return false
	}
	first := behaviour(r.byName[name])
	if slices.ContainsFunc(r.namesakes[name], func(o T) bool { return behaviour(o) != first }) && behaviour(r.byName[name]) == first {
		return true
	}
	delete(r.namesakes, name)
	return false
}

func behaviourOfTruth(t sim.Truth) string {
	x := make([]float64, 16)
	err := guard(func() error {
		s, err := sim.Draw(t, 1, len(x), 1)
		if err == nil {
			x, err = s.Values(x[:0])
		}
		return err
	})
	return fmt.Sprint(x, err)
}

// drawTrial turns to one small sample of the scenario, with nothing kept by name.
func (w *fitter) drawTrial(st *study, s *store.Scenario) {
	w.draw(st.newJob(s.Cell(s.Truths[0].Name, "", "", min(s.Sizes[0], trialSize))), 1)
	clear(w.told)
	clear(w.scores)
}

// behaviourOfMetric describes m's value for the scenario's first estimator.
func (w *fitter) behaviourOfMetric(st *study, s *store.Scenario, m sim.Metric) string {
	w.drawTrial(st, s)
	name, value := s.Estimators[0].Name, 0.0
	estimate, err := w.estimate(&fit{name: name, estimator: st.estimators.byName[name]}, new(string))
	if err == nil {
		value, err = w.score(&measure{name: m.Name(), metric: m}, estimate)
	}
	return fmt.Sprint(value, err)
}

// behaviour describes e's estimate from one small sample of the scenario.
func (w *fitter) behaviour(st *study, s *store.Scenario, name string, e sim.Estimator) string {
	w.drawTrial(st, s)
	var parameters string
	x, y := make([]float64, 16), make([]float64, 16)
	estimate, err := w.estimate(&fit{name: name, estimator: e}, &parameters)
	if err == nil {
		err = guard(func() error {
			for i := range x {
				x[i] = w.sample.Quantile(float64(i) / float64(len(x)-1))
			}
			estimate.Density(y, x)
			return nil
		})
	}
	return fmt.Sprint(y, parameters, err)
}
