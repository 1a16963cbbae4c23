package runners

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/store"
)

// A Plan is a set of scenarios that has been checked and can be run.
type Plan struct {
	request []store.Scenario
	studies map[string]*study
	checked bool
}

// A study holds the parts of the scenarios that share a name.
type study struct {
	truths     roster[sim.Truth]
	noises     roster[sim.Truth]
	estimators roster[sim.Estimator]
	metrics    roster[sim.Metric]
}

// Request returns the scenarios as a manifest holds them.
func (p *Plan) Request() []store.Scenario { return p.request }

// NewPlan checks the scenarios' options, names, sizes and claims. It fits nothing.
func NewPlan(scenarios ...sim.Scenario) (*Plan, error) {
	if len(scenarios) == 0 {
		return nil, errors.New("there is no scenario to run")
	}
	p := &Plan{studies: map[string]*study{}}
	for _, s := range scenarios {
		if err := checkName(s.Name); err != nil {
			return nil, fmt.Errorf("a scenario's name %w", err)
		}
		if p.studies[s.Name] == nil {
			p.studies[s.Name] = new(study)
		}
		described, err := p.studies[s.Name].addAll(s)
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
		}
		p.request = append(p.request, described...)
	}
	if err := cmp.Or(store.CheckSize(p.request), store.CheckMemory(p.request)); err != nil {
		return nil, err
	}
	return p, nil
}

func (st *study) addAll(s sim.Scenario) ([]store.Scenario, error) {
	if s.Sweep != nil {
		return st.addSwept(s)
	}
	described, err := st.add(s)
	return []store.Scenario{described}, err
}

func (st *study) add(s sim.Scenario) (d store.Scenario, err error) {
	d = store.Scenario{Name: s.Name, Sizes: slices.Clone(s.Sizes), Replicates: s.Replicates, AllowFailures: s.AllowFailures, Counts: s.Counts}
	if err := checkCounts(s); err != nil {
		return d, err
	}
	if d.Truths, err = st.truths.add("truth", s.Truths, sim.UnlabelTruth); err != nil {
		return d, err
	}
	if slices.ContainsFunc(d.Truths, func(t store.Named) bool { return t.Name == sim.Worst || t.Label == sim.Worst }) {
		return d, fmt.Errorf("no truth may be called %q, which claims use for the worst of them", sim.Worst)
	}
	if s.Noise != nil {
		noise, err := st.noises.add("noise", []sim.Truth{s.Noise}, sim.UnlabelTruth)
		if err != nil {
			return d, err
		}
		if d.Noise = noise[0]; s.Noise.Shape().Kind == sim.Atoms {
			return d, fmt.Errorf("the noise %s is discrete, and it needs a density", d.Noise.Label)
		}
	}
	if d.Estimators, err = st.estimators.add("estimator", s.Estimators, sim.UnlabelEstimator); err != nil {
		return d, err
	}
	if len(s.Metrics) == 0 {
		s.Metrics = []sim.Metric{metrics.L1}
	}
	named, err := st.metrics.add("metric", s.Metrics, func(m sim.Metric) (sim.Metric, string) { return m, "" })
	if err != nil {
		return d, err
	}
	st.describeMetrics(&d, s.Metrics)
	for _, t := range d.Truths {
		if d.Profiles != nil && st.truths.byName[t.Name].Shape().Kind == sim.Atoms {
			return d, fmt.Errorf("a profile does not apply to the discrete truth %s; use point or ise", t.Label)
		}
	}
	if err := store.CheckSize([]store.Scenario{d}); err != nil {
		return d, err // before its claims are multiplied out
	}
	for i, c := range s.Claims {
		claims, err := expand(c, d, named)
		if err != nil {
			return d, fmt.Errorf("claim %d: %w", i+1, err)
		}
		d.Claims = append(d.Claims, claims...)
	}
	return d, nil
}

// describeMetrics lists the metrics to store. A profile stands for its points.
func (st *study) describeMetrics(d *store.Scenario, list []sim.Metric) {
	var profiles []metrics.Profile
	for _, m := range list {
		if profile, ok := m.(metrics.Profile); ok {
			profiles = append(profiles, profile)
			continue
		}
		squarer, canSquare := m.(sim.Squarer)
		signer, canSign := m.(sim.Signer)
		d.Metrics = append(d.Metrics, store.Metric{Name: m.Name(), Squared: canSquare && squarer.Squared(), Signed: canSign && signer.Signed()})
	}
	part := func(m sim.Metric, described store.Metric) string {
		described.Name, described.InProfile = m.Name(), true
		if !slices.ContainsFunc(d.Metrics, func(o store.Metric) bool { return o.Name == described.Name }) {
			st.metrics.byName[described.Name], d.Metrics = m, append(d.Metrics, described)
		}
		return described.Name
	}
	for _, profile := range profiles {
		stored := store.Profile{Name: profile.Name(), ISE: part(profile.Check(), store.Metric{Squared: true})}
		for _, point := range profile.Parts() {
			stored.X, stored.Points = append(stored.X, point.X), append(stored.Points, part(point, store.Metric{Signed: true}))
		}
		d.Profiles = append(d.Profiles, stored)
	}
}

// MaxSizes is the most sample sizes that a scenario may have.
const MaxSizes = 10_000

func checkCounts(s sim.Scenario) error {
	switch {
	case s.Replicates < 1:
		return fmt.Errorf("replicates must be at least 1, not %d", s.Replicates)
	case len(s.Sizes) == 0:
		return errors.New("it has no sample sizes")
	case len(s.Sizes) > MaxSizes:
		return fmt.Errorf("it has %d sample sizes, and the limit is %d", len(s.Sizes), MaxSizes)
	case !(0 <= s.AllowFailures && s.AllowFailures <= 1):
		return fmt.Errorf("the fraction of failures allowed must be from 0 to 1, not %g", s.AllowFailures)
	}
	for i, n := range s.Sizes {
		if n < 1 {
			return fmt.Errorf("a sample size must be at least 1, not %d", n)
		}
		if i > 0 && n <= s.Sizes[i-1] {
			return fmt.Errorf("sizes must increase, but %d follows %d", n, s.Sizes[i-1])
		}
	}
	return nil
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" {
		return errors.New("is empty")
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("%q is not valid UTF-8", name)
	}
	return nil
}

// A roster holds a study's truths, estimators or metrics by canonical name.
type roster[T interface{ Name() string }] struct {
	byName map[string]T
	labels map[string]string // by name
	names  map[string]string // by label

	namesakes map[string][]T // by name: later entries that are not known to equal the first
}

// add checks one scenario's list, and returns its names and labels.
func (r *roster[T]) add(kind string, list []T, unlabel func(T) (T, string)) ([]store.Named, error) {
	if len(list) == 0 {
		return nil, fmt.Errorf("it has no %s", kind)
	}
	if r.byName == nil {
		*r = roster[T]{map[string]T{}, map[string]string{}, map[string]string{}, map[string][]T{}}
	}
	var named []store.Named
	for i, item := range list {
		item, label := unlabel(item)
		var namer interface{ Name() string } = item
		if namer == nil {
			return nil, fmt.Errorf("%s %d is nil", kind, i+1)
		}
		name := item.Name()
		if label == "" {
			label = name
		}
		if err := sim.Validate(namer); err != nil {
			return nil, fmt.Errorf("%s %s: %w", kind, label, err)
		}
		for _, text := range []string{name, label} {
			if err := checkName(text); err != nil {
				return nil, fmt.Errorf("the name of %s %d %w", kind, i+1, err)
			}
		}
		if other, ok := r.labels[name]; ok && (other != label || slices.Contains(named, store.Named{Name: name, Label: label})) {
			return nil, fmt.Errorf("the %s %s is listed twice, as %q and as %q", kind, name, other, label)
		}
		if other, ok := r.names[label]; ok && other != name {
			return nil, fmt.Errorf("the label %q is given to both %s and %s", label, other, name)
		}
		r.list(name, item)
		r.labels[name], r.names[label] = label, name
		named = append(named, store.Named{Name: name, Label: label})
	}
	return named, nil
}
