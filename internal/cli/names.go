package cli

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A kind is what a flag can name: a truth, a noise, an estimator or a metric.
type kind[T interface{ Name() string }] struct {
	word    string
	catalog func(text string) (T, error)
	of      func(sim.Scenario) []T
	put     func(*sim.Scenario, T) // in place of what it lists
	unlabel func(T) (T, string)
	label   func(T, string) T
}

var (
	truthKind = kind[sim.Truth]{
		word: "truth", catalog: catalog.Truth, unlabel: sim.UnlabelTruth, label: labelTruth,
		of:  func(s sim.Scenario) []sim.Truth { return s.Truths },
		put: func(s *sim.Scenario, t sim.Truth) { s.Truths = []sim.Truth{t} },
	}
	noiseKind = kind[sim.Truth]{
		word: "noise", catalog: catalog.Truth, unlabel: sim.UnlabelTruth, label: labelTruth, of: noisesOf,
		put: func(s *sim.Scenario, t sim.Truth) { s.Noise = t },
	}
	estimatorKind = kind[sim.Estimator]{
		word: "estimator", catalog: catalogEstimator, unlabel: sim.UnlabelEstimator, label: labelEstimator, of: estimatorsOf,
		put: func(s *sim.Scenario, e sim.Estimator) { s.Estimators = []sim.Estimator{e} },
	}
	metricKind = kind[sim.Metric]{
		word: "metric", catalog: catalog.Metric,
		unlabel: func(m sim.Metric) (sim.Metric, string) { return m, "" },
		label:   func(m sim.Metric, _ string) sim.Metric { return m },
		of:      func(s sim.Scenario) []sim.Metric { return s.Metrics },
		put:     func(s *sim.Scenario, m sim.Metric) { s.Metrics = []sim.Metric{m} },
	}
)

func labelEstimator(e sim.Estimator, label string) sim.Estimator {
	return sim.LabeledEstimator{Label: label, Estimator: e}
}

func labelTruth(t sim.Truth, label string) sim.Truth { return sim.LabeledTruth{Label: label, Truth: t} }

// catalogEstimator says how to name a script, if text is its bare file.
func catalogEstimator(text string) (sim.Estimator, error) {
	e, err := catalog.Estimator(text)
	if language := map[string]string{".r": "r", ".py": "python"}[strings.ToLower(filepath.Ext(text))]; err != nil && language != "" && !strings.Contains(text, "=") {
		err = fmt.Errorf("%s: name a script as %s:file=%[1]s", text, language)
	}
	return e, err
}

func noisesOf(s sim.Scenario) []sim.Truth {
	list := []sim.Truth{s.Noise}
	if s.Sweep != nil && s.Sweep.Noise != nil {
		for _, value := range s.Sweep.Values {
			list = append(list, s.Sweep.Noise(value))
		}
	}
	return list
}

func estimatorsOf(s sim.Scenario) []sim.Estimator {
	list := slices.Clone(s.Estimators)
	if s.Sweep != nil && s.Sweep.Estimators != nil {
		for _, value := range s.Sweep.Values {
			list = append(list, s.Sweep.Estimators(value)...)
		}
	}
	return list
}

// in yields the things of this kind that the scenarios list, and their labels if any.
func (k kind[T]) in(scenarios []sim.Scenario) iter.Seq2[T, string] {
	return func(yield func(T, string) bool) {
		for _, s := range scenarios {
			for _, item := range k.of(s) {
				if item, label := k.unlabel(item); interface{ Name() string }(item) != nil && !yield(item, label) {
					return
				}
			}
		}
	}
}

// called returns the first thing in the scenarios that has this canonical name.
func (k kind[T]) called(name string, scenarios []sim.Scenario) (_ T, found bool) {
	for item := range k.in(scenarios) {
		if item.Name() == name {
			return item, true
		}
	}
	return *new(T), false
}

// parse reads a flag's value: the name of a thing in the user's own scenarios,
// or else an entry of the catalogue, or else the label of one of their own.
func (k kind[T]) parse(own []sim.Scenario, text string) (T, error) {
	name, label := spec.CutLabel(text)
	label = cmp.Or(label, name)
	if item, found, err := k.only(own, name, func(item T, _ string) string { return item.Name() }); found {
		return k.label(item, label), err
	}
	parsed, err := k.catalog(text)
	if err == nil {
		return parsed, nil
	}
	if item, found, err := k.only(own, name, func(_ T, label string) string { return label }); found {
		return k.label(item, label), err
	}
	if names := k.beyondCatalog(own); names != nil {
		err = fmt.Errorf("%w; this program's own are %s", err, strings.Join(names, ", "))
	}
	return parsed, fmt.Errorf("--%s %w", k.word, err)
}

// only returns the thing in the scenarios that goes by this name. It is an error
// if two different ones do.
func (k kind[T]) only(scenarios []sim.Scenario, name string, goesBy func(item T, label string) string) (first T, found bool, err error) {
	var home sim.Scenario
	for i, s := range scenarios {
		for item, label := range k.in(scenarios[i : i+1]) {
			switch {
			case name == "" || goesBy(item, label) != name:
			case !found:
				first, found, home = item, true, s
			case k.differ(home, first, item):
				return first, true, fmt.Errorf("--%s %s is one thing in the scenario %s and another in %s; give each its own name", k.word, name, home.Name, s.Name)
			}
		}
	}
	return first, found, nil
}

// differ tells two things apart as the runner would, if both stood in the scenario s.
func (k kind[T]) differ(s sim.Scenario, a, b T) bool {
	if a.Name() != b.Name() {
		return true
	}
	s.Estimators, s.Sweep, s.Claims, s.Replicates = estimatorsOf(s), nil, nil, 1
	s.Estimators = s.Estimators[:min(len(s.Estimators), 1)]
	other := s
	k.put(&s, a)
	k.put(&other, b)
	plan, err := runners.NewPlan(s, other)
	return err == nil && plan.CheckNames() != nil
}

func (k kind[T]) parseAll(own []sim.Scenario, texts []string) ([]T, error) {
	return parseAll(texts, func(text string) (T, error) { return k.parse(own, text) })
}

// beyondCatalog returns the names in the scenarios that the catalogue lacks.
func (k kind[T]) beyondCatalog(scenarios []sim.Scenario) (names []string) {
	for item := range k.in(scenarios) {
		if _, err := k.catalog(item.Name()); err != nil && !slices.Contains(names, item.Name()) {
			names = append(names, item.Name())
		}
	}
	return names
}

// stored finds a canonical name that a run has stored. Names are unique only
// within a study, so that of the run comes first.
func (k kind[T]) stored(a *app, scenario, name string) (T, error) {
	for _, study := range a.studies {
		if study.Name != scenario {
			continue
		}
		if item, found := k.called(name, study.Scenarios()); found {
			return item, nil
		}
	}
	if item, err := k.parse(a.own, name); err == nil && item.Name() == name {
		return item, nil
	}
	for _, study := range a.studies {
		if item, found := k.called(name, study.Scenarios()); found {
			return item, nil
		}
	}
	return *new(T), fmt.Errorf("this program does not know the %s %s; replay it with the program that made the run", k.word, name)
}
