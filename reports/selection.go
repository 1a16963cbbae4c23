package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A Selection names part of a report. An empty list means all. Names are matched
// as by store.Matching within the scenarios chosen, and their order becomes that of
// the tables. One that matches nothing is read as several, separated by commas. The
// label of a sweep's series names its estimators at all the values.
type Selection struct {
	Scenarios, Truths, Estimators, Metrics []string
	Sizes                                  []int
}

// Select returns part of r, with slopes fitted to the sizes that are left. A
// claim keeps the verdict that the whole run gave it, and stays if its curve does.
func (r *Report) Select(s Selection) (*Report, error) {
	if len(s.Scenarios)+len(s.Truths)+len(s.Estimators)+len(s.Metrics)+len(s.Sizes) == 0 {
		return r, nil
	}
	var scenarios, truths, estimators, metrics catalogue
	sizes := map[int]bool{}
	for _, p := range r.Shown() {
		scenarios.add(store.Named{Name: p.Scenario, Label: p.Scenario})
	}
	if err := scenarios.choose("scenario", s.Scenarios); err != nil {
		return nil, err
	}
	for _, p := range r.Shown() {
		if !scenarios.has(p.Scenario) {
			continue
		}
		truths.add(p.Truth)
		metrics.add(store.Named{Name: p.Metric.Name, Label: p.Metric.Name})
		for _, c := range p.Curves {
			estimators.add(c.Estimator)
			for _, cell := range c.Cells {
				sizes[cell.N] = true
			}
		}
	}
	for _, sweep := range r.Sweeps() {
		for _, series := range sweep.Series {
			for _, c := range series.Curves {
				if scenarios.has(c.Scenario) {
					estimators.add(store.Named{Name: c.Estimator.Name, Label: series.Label})
				}
			}
		}
	}
	for _, n := range s.Sizes {
		if !sizes[n] {
			return nil, fmt.Errorf("the run has no size %d, only %v", n, slices.Sorted(maps.Keys(sizes)))
		}
	}
	if err := errors.Join(truths.choose("truth", s.Truths), estimators.choose("estimator", s.Estimators), metrics.choose("metric", s.Metrics)); err != nil {
		return nil, err
	}
	unwanted := func(n int) bool { return len(s.Sizes) > 0 && !slices.Contains(s.Sizes, n) }
	part := r.rebuild(func(c *Curve) []Cell {
		if !scenarios.has(c.Scenario) || !truths.has(c.Truth.Name) || !estimators.has(c.Estimator.Name) || !metrics.has(c.Metric.Name) {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(c.Cells), func(cell Cell) bool { return unwanted(cell.N) })
	})
	if len(part.Panels) == 0 {
		return nil, errors.New("no cell of the run matches all parts of the selection")
	}
	first := map[string]int{}
	for i, p := range slices.Backward(part.Panels) {
		first[p.Scenario] = i
		slices.SortStableFunc(p.Curves, func(a, b *Curve) int { return estimators.place[a.Estimator.Name] - estimators.place[b.Estimator.Name] })
	}
	slices.SortStableFunc(part.Panels, func(a, b *Panel) int {
		return cmp.Or(scenarios.place[a.Scenario]-scenarios.place[b.Scenario], first[a.Scenario]-first[b.Scenario],
			truths.place[a.Truth.Name]-truths.place[b.Truth.Name], metrics.place[a.Metric.Name]-metrics.place[b.Metric.Name])
	})
	part.Request = nil
	for _, q := range r.Request {
		if !truths.has(sim.Worst) { // which rests on them all
			q.Truths = truths.filter(q.Truths)
		}
		q.Estimators, q.Sizes = estimators.filter(q.Estimators), slices.DeleteFunc(slices.Clone(q.Sizes), unwanted)
		q.Metrics = slices.DeleteFunc(slices.Clone(q.Metrics), func(m store.Metric) bool { return !metrics.has(m.Name) })
		q.Profiles = slices.DeleteFunc(slices.Clone(q.Profiles), func(p store.Profile) bool { return !metrics.has(p.Name) })
		if scenarios.has(q.Name) && len(q.Truths)*len(q.Estimators)*len(q.Sizes)*(len(q.Metrics)+len(q.Profiles)) > 0 {
			part.Request = append(part.Request, q)
		}
	}
	return part, nil
}

// A catalogue holds the names of one kind in a report, and those chosen.
type catalogue struct {
	all   []store.Named
	seen  map[store.Named]bool
	place map[string]int // by canonical name, from 1; nil if all are chosen
}

func (c *catalogue) add(n store.Named) {
	if c.seen == nil {
		c.seen = map[store.Named]bool{}
	}
	if !c.seen[n] {
		c.seen[n], c.all = true, append(c.all, n)
	}
}

func (c *catalogue) choose(kind string, names []string) error {
	if len(names) > 0 {
		c.place = map[string]int{}
	}
	for _, name := range names {
		found := store.Matching(name, c.all)
		if found == nil {
			for piece := range strings.SplitSeq(name, ",") {
				more := store.Matching(piece, c.all)
				if more == nil && found == nil {
					piece = name
				}
				if found = append(found, more...); more == nil {
					return store.Unknown(kind, piece, c.all)
				}
			}
		}
		for _, n := range found {
			if c.place[n.Name] == 0 {
				c.place[n.Name] = len(c.place) + 1
			}
		}
	}
	return nil
}

func (c *catalogue) has(name string) bool { return c.place == nil || c.place[name] > 0 }

func (c *catalogue) filter(list []store.Named) []store.Named {
	return slices.DeleteFunc(slices.Clone(list), func(n store.Named) bool { return !c.has(n.Name) })
}

// rebuild returns a copy of r in which each curve has the cells given. Curves
// with none are left out, and so are their claims.
func (r *Report) rebuild(cells func(*Curve) []Cell) *Report {
	copied := *r
	copied.Panels, copied.Findings, copied.Contests = nil, nil, nil
	become := map[*Curve]*Curve{}
	for _, p := range r.Panels {
		panel := *p
		panel.Curves, panel.whole = nil, cmp.Or(p.whole, p)
		for _, c := range p.Curves {
			if curve := (&Curve{Panel: &panel, Estimator: c.Estimator, Cells: cells(c)}); len(curve.Cells) > 0 {
				curve.fitTrends()
				panel.Curves, become[c] = append(panel.Curves, curve), curve
			}
		}
		if panel.Curves != nil {
			copied.Panels = append(copied.Panels, &panel)
		}
	}
	for _, f := range r.Findings {
		if f.Curve = become[f.Curve]; f.Curve != nil {
			copied.Findings = append(copied.Findings, f)
		}
	}
	return &copied
}
