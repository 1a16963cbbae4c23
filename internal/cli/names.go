package cli

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A kind is what a flag can name: a truth, a noise, an estimator or a metric.
type kind[T interface{ Name() string }] struct {
	word    string
	catalog func(text string) (T, error)
	of      func(sim.Scenario) []T
	unlabel func(T) (T, string)
	label   func(T, string) T
}

var (
	truthKind = kind[sim.Truth]{"truth", catalog.Truth, func(s sim.Scenario) []sim.Truth { return s.Truths }, sim.UnlabelTruth, labelTruth}
	noiseKind = kind[sim.Truth]{"noise", catalog.Truth, noisesOf, sim.UnlabelTruth, labelTruth}

	estimatorKind = kind[sim.Estimator]{"estimator", catalogEstimator, estimatorsOf, sim.UnlabelEstimator,
		func(e sim.Estimator, label string) sim.Estimator {
			return sim.LabeledEstimator{Label: label, Estimator: e}
		}}

	metricKind = kind[sim.Metric]{"metric", catalog.Metric, func(s sim.Scenario) []sim.Metric { return s.Metrics },
		func(m sim.Metric) (sim.Metric, string) { return m, "" }, func(m sim.Metric, _ string) sim.Metric { return m }}
)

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
	if item, found := k.called(name, own); found {
		return k.label(item, label), nil
	}
	parsed, err := k.catalog(text)
	if err == nil {
		return parsed, nil
	}
	for item, its := range k.in(own) {
		if its == name && name != "" {
			return k.label(item, label), nil
		}
	}
	if names := k.beyondCatalog(own); names != nil {
		err = fmt.Errorf("%w; this program's own are %s", err, strings.Join(names, ", "))
	}
	return parsed, fmt.Errorf("--%s %w", k.word, err)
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
