package catalog_test

import (
	"strings"
	"testing"

	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
)

// fuzzEntries checks that any text gives an error, or an entry whose canonical
// name reads back as itself. Stored fits and replays depend on that.
func fuzzEntries[T interface{ Name() string }](f *testing.F, parse func(string) (T, error), unlabel func(T) T) {
	f.Fuzz(func(t *testing.T, text string) {
		item, err := parse(text)
		if err != nil || sim.Validate(unlabel(item)) != nil {
			return
		}
		again, err := parse(item.Name())
		if err == nil {
			err = sim.Validate(unlabel(again))
		}
		if err != nil {
			t.Fatalf("%q is called %q, which is refused: %v", text, item.Name(), err)
		}
		if again.Name() != item.Name() {
			t.Fatalf("%q is called %q, which is called %q", text, item.Name(), again.Name())
		}
	})
}

// addKeys seeds the corpus with every key of every entry.
func addKeys[T any](f *testing.F, entries []spec.Entry[T]) {
	for _, e := range entries {
		f.Add(e.Name)
		for _, o := range e.Options {
			for _, value := range append([]string{"2", "-1/3"}, o.Choices...) {
				f.Add(e.Name + ":" + o.Key + "=" + value)
			}
		}
	}
}

func FuzzEstimator(f *testing.F) {
	addKeys(f, catalog.Estimators())
	for text := range strings.FieldsSeq("kde:h=0.8*n^-0.2,from=0,label=a,b histogram:origin=range,h=fd r:file=a/../est.R,k='3' python:label=x,file=e.py") {
		f.Add(text)
	}
	fuzzEntries(f, catalog.Estimator, func(e sim.Estimator) sim.Estimator { return e.(sim.LabeledEstimator).Estimator })
}

func FuzzMetric(f *testing.F) {
	addKeys(f, metrics.Entries())
	f.Add("profile:from=-4,to=4,points=32")
	fuzzEntries(f, catalog.Metric, func(m sim.Metric) sim.Metric { return m })
}

func FuzzTruth(f *testing.F) {
	for text := range strings.FieldsSeq("normal:sd=2,label=a mw10:from=0 bd7 t:df=3 beta:a=2,b=3 poisson:to=9 binomial uniform:from=1,to=2 (0.5*normal+0.5*laplace):from=0 0.7*cauchy+0.3*gamma:shape=2") {
		f.Add(text)
	}
	fuzzEntries(f, catalog.Truth, func(t sim.Truth) sim.Truth { return t.(sim.LabeledTruth).Truth })
}
