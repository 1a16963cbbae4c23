package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A Contest holds the panels of one scenario and metric that have the same
// estimators, and so can share a table.
type Contest struct {
	Panels      []*Panel
	Estimators  []store.Named
	Baseline    store.Named   // zero for none; it may lie outside a selection
	Comparisons []*Comparison // by panel, then by size
	Rankings    []Ranking
}

// A Comparison sets the estimators of one panel side by side, at one size.
type Comparison struct {
	*Panel
	N         int
	Statistic sim.Statistic
	Note      string  // why the median stands in for the mean, or the mean has no interval
	Entries   []Entry // one for each of the contest's estimators
}

// An Entry is one estimator in a comparison. The cells of a derived panel are not
// paired, so its entries have no rank and no ratios.
type Entry struct {
	Cell *Cell // nil if the estimator was not run at this size

	// Rank is 1 for the smallest error, or 0 if there is nothing to rank. Each two
	// estimators are compared on the samples that both fitted, and ties share their
	// mean rank. One that failed more often than allowed ranks last.
	Rank float64

	// Best says that it is not distinguishable from the best. With probability
	// 95%, that is said of all the estimators that truly have the smallest error.
	Best bool

	ToSmallest, ToBaseline Ratio // with no Pairs if there is no such estimator

	sizes []Cell // all of its curve's, on which tails are judged
}

// Caveat says why the standard error of one of the entry's statistics cannot be
// trusted, or returns "".
func (e Entry) Caveat(statistic sim.Statistic) string {
	if whyUnfit(statistic, e.sizes) == heavyTails {
		return heavyTails
	}
	return e.Cell.Caveat(statistic)
}

// Rules say how to compare estimators. The zero value has the defaults.
type Rules struct {
	// Baseline, if set, names the estimator whose error divides the others'.
	Baseline string

	// Statistic is Mean or Median, and applies to distances. Empty means the mean
	// or, on a truth where one mean has no standard error, the median.
	Statistic sim.Statistic
}

// Check reports whether the rules apply to a request.
func (rules Rules) Check(request []store.Scenario) error {
	if s := rules.Statistic; s != "" && s != sim.Mean && s != sim.Median {
		return fmt.Errorf("the statistic must be %s or %s, not %q", sim.Mean, sim.Median, s)
	}
	if rules.Baseline == "" {
		return nil
	}
	var all catalogue
	studies := map[string]*catalogue{}
	for _, s := range request {
		studies[s.Name] = cmp.Or(studies[s.Name], new(catalogue))
		for _, e := range s.Estimators {
			all.add(e)
			studies[s.Name].add(e)
		}
	}
	if store.Matching(rules.Baseline, all.all) == nil {
		return store.Unknown("baseline", rules.Baseline, all.all)
	}
	for _, s := range request {
		if list := studies[s.Name].all; store.Matching(rules.Baseline, list) != nil {
			if _, err := store.Pick("baseline", rules.Baseline, list); err != nil {
				return err
			}
		}
	}
	return nil
}

// Compare sets r.Contests, by rules that have passed their Check.
func (r *Report) Compare(rules Rules) {
	r.Contests = nil
	found, studies := map[string]*Contest{}, map[string]*catalogue{}
	for _, p := range r.Panels {
		studies[p.Scenario] = cmp.Or(studies[p.Scenario], new(catalogue))
		for _, c := range cmp.Or(p.whole, p).Curves {
			studies[p.Scenario].add(c.Estimator)
		}
	}
	for _, p := range r.Shown() {
		var estimators []store.Named
		var names []string
		for _, c := range p.Curves {
			estimators, names = append(estimators, c.Estimator), append(names, c.Estimator.Name)
		}
		slices.Sort(names)
		var baseline store.Named
		if match := store.Matching(rules.Baseline, studies[p.Scenario].all); rules.Baseline != "" && len(match) == 1 && !p.Derived() {
			if c := cmp.Or(p.whole, p).curve(match[0]); c != nil {
				baseline = c.Estimator
			}
		}
		key := fmt.Sprintf("%q %q %t %q %q", p.Scenario, p.Metric.Name, p.Derived(), names, baseline.Name)
		if found[key] == nil {
			found[key] = &Contest{Estimators: estimators, Baseline: baseline}
			r.Contests = append(r.Contests, found[key])
		}
		found[key].add(p, rules.Statistic)
	}
	for _, c := range r.Contests {
		c.average()
	}
}

// curve returns the estimator's curve, or nil.
func (p *Panel) curve(e store.Named) *Curve {
	if i := slices.IndexFunc(p.Curves, func(c *Curve) bool { return c.Estimator.Name == e.Name }); i >= 0 {
		return p.Curves[i]
	}
	return nil
}

func (c *Contest) add(p *Panel, asked sim.Statistic) {
	c.Panels = append(c.Panels, p)
	// Tails are judged on all the sizes, so that a selection of them changes no number.
	whole := cmp.Or(p.whole, p)
	var shown, full []*Curve
	var sizes []int
	for _, e := range c.Estimators {
		shown, full = append(shown, p.curve(e)), append(full, whole.curve(e))
		for _, cell := range shown[len(shown)-1].Cells {
			sizes = append(sizes, cell.N)
		}
	}
	baseline := whole.curve(c.Baseline)
	if baseline != nil {
		full = append(full, baseline)
	}
	if p.usual("") != sim.Mean || p.Derived() {
		asked = ""
	}
	statistic, note := footing(asked, full...)
	heavy := make([]bool, len(full))
	for i, curve := range full {
		heavy[i] = whyUnfit(statistic, curve.Cells) == heavyTails
	}
	slices.Sort(sizes)
	for _, n := range slices.Compact(sizes) {
		m := &Comparison{Panel: p, N: n, Statistic: statistic, Note: note, Entries: make([]Entry, len(shown))}
		c.Comparisons = append(c.Comparisons, m)
		for i, curve := range shown {
			m.Entries[i] = Entry{Cell: curve.At(n), ToSmallest: noRatio, ToBaseline: noRatio, sizes: full[i].Cells}
		}
		if p.Derived() {
			continue
		}
		// over divides each entry by the k-th of the full curves.
		over := func(k int, set func(*Entry, Ratio)) {
			for i := range m.Entries {
				if e, bottom := &m.Entries[i], full[k].At(n); e.Cell != nil && bottom != nil {
					ratio := Ratio{Value: 1, Low: 1, High: 1, Pairs: bottom.Count, equal: true}
					if full[i] != full[k] {
						if ratio = pairedRatio(e.Cell.values, bottom.values, statistic, usualTail); heavy[i] || heavy[k] {
							ratio.Low, ratio.High, ratio.t = noRatio.Low, noRatio.High, noRatio.t
						}
					} else if bottom.Count == 0 {
						ratio = noRatio
					}
					set(e, ratio)
				}
			}
		}
		if baseline != nil {
			over(len(full)-1, func(e *Entry, r Ratio) { e.ToBaseline = r })
		}
		if smallest := m.rank(c.Estimators); smallest >= 0 {
			over(smallest, func(e *Entry, r Ratio) { e.ToSmallest = r })
			m.markBest()
		}
	}
}
