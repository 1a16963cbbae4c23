package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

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
