package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A storedFit is one estimator's fit to one sample, with a row for each metric.
type storedFit struct {
	scenario                string
	truth, noise, estimator store.Named
	counts                  bool
	n, replicate            int
	rows                    []store.Row
	builds                  []store.Build
}

// findStored returns the one fit of the run that the flags describe.
func findStored(dir string, m *store.Manifest, f replayFlags) (*storedFit, error) {
	var fits []storedFit
	for _, s := range m.Request {
		for _, t := range s.Truths {
			for _, e := range s.Estimators {
				for _, n := range s.Sizes {
					fits = append(fits, storedFit{scenario: s.Name, truth: t, noise: s.Noise, counts: s.Counts, estimator: e, n: n, replicate: f.replicate})
				}
			}
		}
	}
	size := ""
	if f.n > 0 {
		size = strconv.Itoa(f.n)
	}
	plain := func(name string) store.Named { return store.Named{Name: name, Label: name} }
	choices := []replayChoice{
		{"scenario", f.scenario, f.scenario, func(s storedFit) store.Named { return plain(s.scenario) }},
		{"truth", f.truth, canonical(f.truth, catalog.Truth), func(s storedFit) store.Named { return s.truth }},
		{"noise", f.noise, canonical(f.noise, catalog.Truth), func(s storedFit) store.Named { return cmp.Or(s.noise, plain("none")) }},
		{"sampling", f.sampling, f.sampling, func(s storedFit) store.Named { return plain(store.Source(s.counts)) }},
		{"estimator", f.estimator, canonical(f.estimator, catalog.Estimator), func(s storedFit) store.Named { return s.estimator }},
		{"n", size, size, func(s storedFit) store.Named { return plain(strconv.Itoa(s.n)) }},
	}
	for _, c := range choices {
		narrowed := c.narrow(fits)
		if len(narrowed) == 0 {
			return nil, fmt.Errorf("%s has no such fit with --%s %s; it has %s", dir, c.flag, c.given, c.list(fits))
		}
		fits = narrowed
	}
	var open []string
	for _, c := range choices {
		if slices.ContainsFunc(fits, func(s storedFit) bool { return c.of(s).Name != c.of(fits[0]).Name }) {
			open = append(open, fmt.Sprintf("\n\t--%s: %s", c.flag, c.list(fits)))
		}
	}
	if open != nil {
		return nil, fmt.Errorf("%s has several such fits; choose with%s", dir, strings.Join(open, ""))
	}
	return &fits[0], fits[0].load(dir, m)
}

// A replayChoice is a flag that picks among stored fits.
type replayChoice struct {
	flag, given, canonical string
	of                     func(storedFit) store.Named
}

// canonical returns the name of the catalogue's entry, or else text.
func canonical[T interface{ Name() string }](text string, parse func(string) (T, error)) string {
	if item, err := parse(text); err == nil {
		return item.Name()
	}
	return text
}

// narrow returns the fits with the given label or, failing that, the given name,
// which may be spelt otherwise or leave out its keys.
func (c replayChoice) narrow(fits []storedFit) (kept []storedFit) {
	for _, fitsFlag := range []func(store.Named) bool{
		func(n store.Named) bool { return c.given == "" || n.Label == c.given },
		func(n store.Named) bool { return n.Name == c.given || n.Name == c.canonical },
		func(n store.Named) bool { return strings.HasPrefix(n.Name, c.given+":") },
	} {
		kept = slices.DeleteFunc(slices.Clone(fits), func(s storedFit) bool { return !fitsFlag(c.of(s)) })
		if len(kept) > 0 {
			break
		}
	}
	return kept
}

func (c replayChoice) list(fits []storedFit) string {
	var labels []string
	for _, s := range fits {
		if label := strconv.Quote(c.of(s).Label); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return strings.Join(labels, ", ")
}

// load reads the fit's rows for the metrics of the latest request, in its order.
func (f *storedFit) load(dir string, m *store.Manifest) error {
	var metrics []string
	replicates := 0
	for _, s := range m.Request {
		if s.Name == f.scenario && s.Noise == f.noise && s.Counts == f.counts && slices.Contains(s.Truths, f.truth) && slices.Contains(s.Estimators, f.estimator) && slices.Contains(s.Sizes, f.n) {
			replicates = max(replicates, s.Replicates)
			for _, metric := range s.Metrics {
				metrics = append(metrics, metric.Name)
			}
		}
	}
	err := store.Scan(dir, m, func(build store.Build, rows []store.Row) {
		for i := range rows {
			r := &rows[i]
			if r.Replicate == int64(f.replicate) && r.N == int64(f.n) && r.Scenario == f.scenario && r.Truth == f.truth.Name &&
				r.Estimator == f.estimator.Name && r.Noise == f.noise.Name && r.Source == store.Source(f.counts) && slices.Contains(metrics, r.Metric) &&
				!slices.ContainsFunc(f.rows, func(o store.Row) bool { return o.Metric == r.Metric }) {
				f.rows, f.builds = append(f.rows, *r), append(f.builds, build)
			}
		}
	})
	slices.SortFunc(f.rows, func(a, b store.Row) int {
		return cmp.Compare(slices.Index(metrics, a.Metric), slices.Index(metrics, b.Metric))
	})
	switch {
	case err != nil || len(f.rows) > 0:
		return err
	case f.replicate > replicates:
		return fmt.Errorf("%s has replicates 1 to %d, not %d", dir, replicates, f.replicate)
	}
	return fmt.Errorf("replicate %d is not computed yet in %s; running it again resumes it", f.replicate, dir)
}

// resolve returns the things that a stored fit names.
func (a *app) resolve(f *storedFit) (model sim.Model, e sim.Estimator, metrics []sim.Metric, err error) {
	model.Counts = f.counts
	model.Truth, err = truthKind.stored(a, f.scenario, f.truth.Name)
	if err == nil && f.noise.Name != "" {
		model.Noise, err = noiseKind.stored(a, f.scenario, f.noise.Name)
	}
	if err == nil {
		e, err = estimatorKind.stored(a, f.scenario, f.estimator.Name)
	}
	metrics = make([]sim.Metric, len(f.rows))
	for i := 0; err == nil && i < len(metrics); i++ {
		metrics[i], err = metricKind.stored(a, f.scenario, f.rows[i].Metric)
	}
	return model, e, metrics, err
}
