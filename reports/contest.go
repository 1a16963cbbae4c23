package reports

import (
	"cmp"
	"fmt"
	"math"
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

// A Ranking averages the comparisons at one size over the truths.
type Ranking struct {
	Noise  store.Named
	Counts bool
	N      int
	Truths int
	Places []Place // one for each of the contest's estimators
}

// A Place is one estimator in a ranking.
type Place struct {
	Rank float64 // on average
	Best int     // the truths on which it is not distinguishable from the best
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

// competes reports whether the entry has an error that stands for all its samples.
func (e Entry) competes() bool { return e.Cell != nil && e.Cell.Count > 0 && !e.Cell.TooManyFailures }

// rank ranks the entries by how many of the others each one loses to, and returns
// the first. With no rival, or no finite error, it ranks none and returns -1.
func (m *Comparison) rank(estimators []store.Named) int {
	var ranked []int
	merit := make([]float64, len(m.Entries)) // NaN, which compares lowest, if it does not compete
	for i, e := range m.Entries {
		if e.Cell != nil && e.Cell.Replicates > 0 {
			ranked = append(ranked, i)
		}
		if merit[i] = math.NaN(); e.competes() {
			merit[i] = -e.Cell.Of(m.Statistic).Value
		}
	}
	if len(ranked) < 2 || !slices.ContainsFunc(merit, func(v float64) bool { return v > math.Inf(-1) }) {
		return -1
	}
	for k, i := range ranked {
		a := &m.Entries[i]
		a.Rank++
		for _, j := range ranked[:k] {
			b, worse := &m.Entries[j], compareErrors(merit[j], merit[i])
			if a.competes() && b.competes() {
				if x, y, ok := sharedErrors(a.Cell, b.Cell, m.Statistic); ok {
					worse = compareErrors(x, y)
				}
			}
			a.Rank, b.Rank = a.Rank+float64(1+worse)/2, b.Rank+float64(1-worse)/2
		}
	}
	return slices.MinFunc(ranked, func(i, j int) int {
		return cmp.Or(cmp.Compare(m.Entries[i].Rank, m.Entries[j].Rank), cmp.Compare(merit[j], merit[i]), cmp.Compare(estimators[i].Name, estimators[j].Name))
	})
}

// compareErrors is cmp.Compare, with a tie for numbers that differ only by rounding.
func compareErrors(x, y float64) int {
	if math.Abs(x/y-1) < 1e-9 {
		return 0
	}
	return cmp.Compare(x, y)
}

// sharedErrors returns a statistic of two cells' errors on the samples that both
// fitted, since an estimator that fails on the hard ones has a flattering error of
// its own. It reports false if those are all of their samples, or none.
func sharedErrors(a, b *Cell, statistic sim.Statistic) (x, y float64, ok bool) {
	if n := len(a.values); a.Count == n && b.Count == n && len(b.values) == n {
		return 0, 0, false
	}
	ofA, ofB, release := pairUp(a.values, b.values)
	defer release()
	return Summarize(ofA).Of(statistic).Value, Summarize(ofB).Of(statistic).Value, len(ofA) > 0
}

// markBest drops the entries that the smallest surely beats, step by step. If b of
// k are truly best, one of them can be dropped only by one of b(k − 1) one-sided
// tests; and until that happens, b is at most the number left.
func (m *Comparison) markBest() {
	var rivals []*Entry
	chances := map[*Entry]float64{}
	for i := range m.Entries {
		if e := &m.Entries[i]; e.competes() {
			rivals, chances[e], e.Best = append(rivals, e), 1, true
			if e.ToSmallest.t > 0 {
				chances[e] = e.ToSmallest.chance()
			}
		}
	}
	slices.SortFunc(rivals, func(a, b *Entry) int { return cmp.Compare(chances[a], chances[b]) })
	for dropped, e := range rivals {
		if len(rivals) < 2 || chances[e] > 0.05/float64((len(rivals)-dropped)*(len(rivals)-1)) {
			break
		}
		e.Best = false
	}
}

// average makes a ranking for each noise and size, over the truths on which all
// the estimators have a rank, if there are several.
func (c *Contest) average() {
	at := map[store.Cell]int{}
	for _, m := range slices.SortedStableFunc(slices.Values(c.Comparisons), func(a, b *Comparison) int { return a.N - b.N }) {
		if slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Rank == 0 }) {
			continue
		}
		key := store.Cell{Noise: m.Noise.Name, Counts: m.Counts, N: m.N}
		if _, ok := at[key]; !ok {
			at[key] = len(c.Rankings)
			c.Rankings = append(c.Rankings, Ranking{Noise: m.Noise, Counts: m.Counts, N: m.N, Places: make([]Place, len(m.Entries))})
		}
		ranking := &c.Rankings[at[key]]
		ranking.Truths++
		for i, e := range m.Entries {
			p := &ranking.Places[i]
			p.Rank += e.Rank
			if e.Best {
				p.Best++
			}
		}
	}
	c.Rankings = slices.DeleteFunc(c.Rankings, func(r Ranking) bool { return r.Truths < 2 })
	for _, r := range c.Rankings {
		for i := range r.Places {
			r.Places[i].Rank /= float64(r.Truths)
		}
	}
}

// Setting describes the ranking's samples, as a panel's does.
func (r Ranking) Setting() string { return setting(fmt.Sprint(r.Truths, " truths"), r.Noise, r.Counts) }
