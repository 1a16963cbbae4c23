package tables

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A grid holds one quantity for each truth, size and estimator of a contest. Text
// and LaTeX both lay it out, with the estimators as columns if they are few.
type grid struct {
	contest *reports.Contest
	name    string // for its files; empty for the errors
	title   string
	note    string // how to read a figure
	lines   []line
}

// A line has a figure for each estimator.
type line struct {
	setting string
	n       int  // 0 if it is about all sizes
	summary bool // it is over the truths
	figures []figure
}

// newGrid makes a line of each of the contest's comparisons.
func newGrid(c *reports.Contest, name, title, note string, of func(*reports.Comparison, reports.Entry) figure) grid {
	g := grid{contest: c, name: name, title: title, note: note}
	for _, m := range c.Comparisons {
		l := line{setting: m.Setting(), n: m.N, figures: make([]figure, len(m.Entries))}
		for i, e := range m.Entries {
			if e.Cell != nil {
				l.figures[i] = of(m, e)
			}
		}
		g.lines = append(g.lines, l)
	}
	return g
}

// usualStatistic returns what the contest's tables are called by.
func usualStatistic(c *reports.Contest) sim.Statistic {
	if !slices.ContainsFunc(c.Comparisons, func(m *reports.Comparison) bool { return !reports.IsMedian(m.Statistic) }) {
		return c.Comparisons[0].Statistic
	}
	return c.Panels[0].Statistics()[0]
}

func lacking(c *reports.Cell) int { return c.Asked() - c.Count }

// errorGrid holds what the estimators are compared by, and their average ranks.
func errorGrid(c *reports.Contest) grid {
	p, usual := c.Panels[0], usualStatistic(c)
	g := newGrid(c, "", p.Words(usual)+p.Unit(), "Monte Carlo standard errors", func(m *reports.Comparison, e reports.Entry) figure {
		f := estimateFigure(e.Cell.Of(m.Statistic))
		f.best, f.median, f.lacking = e.Best, m.Statistic != usual, lacking(e.Cell)
		f.doubtful = e.Caveat(m.Statistic) != ""
		return f
	})
	g.summarize("average rank", func(p reports.Place) string { return fixed(p.Rank, 2) })
	if len(c.Estimators) <= mostColumns { // otherwise each would take a row
		g.summarize("in the best set", func(p reports.Place) string { return strconv.Itoa(p.Best) })
	}
	return g
}

// summarize adds a line for each of the contest's rankings.
func (g *grid) summarize(what string, of func(reports.Place) string) {
	for _, r := range g.contest.Rankings {
		l := line{setting: what, n: r.N, summary: true}
		if r.Truths < len(g.contest.Panels) {
			l.setting += ", " + r.Setting()
		}
		for _, p := range r.Places {
			l.figures = append(l.figures, figure{value: of(p)})
		}
		g.lines = append(g.lines, l)
	}
}

// addTimes puts the time of a fit below the errors, as a mean over the truths.
// Fits to counts are another kind of work, and get lines of their own.
func (g *grid) addTimes() {
	if !g.contest.Panels[0].Derived() {
		g.addTimesOf("time per fit", false)
		g.addTimesOf("time per fit (counts)", true)
	}
}

func (g *grid) addTimesOf(what string, counts bool) {
	type total struct{ seconds, cells float64 }
	totals := map[int][]total{}
	for _, m := range g.contest.Comparisons {
		if m.Counts != counts {
			continue
		}
		if totals[m.N] == nil {
			totals[m.N] = make([]total, len(m.Entries))
		}
		for i, e := range m.Entries {
			if t := &totals[m.N][i]; e.Cell != nil && e.Cell.Replicates > 0 {
				t.seconds, t.cells = t.seconds+e.Cell.Seconds, t.cells+1
			}
		}
	}
	for _, n := range slices.Sorted(maps.Keys(totals)) {
		l := line{setting: what, n: n, summary: true}
		for _, t := range totals[n] {
			l.figures = append(l.figures, figure{value: duration(t.seconds / t.cells)})
		}
		g.lines = append(g.lines, l)
	}
}

// otherGrids hold the further statistics of a signed error or a profile.
func otherGrids(c *reports.Contest) (grids []grid) {
	p := c.Panels[0]
	for _, s := range p.Statistics()[1:] {
		title := strings.Replace(p.Words(s), "Absolute mean", "Mean", 1) // a table keeps the sign
		grids = append(grids, newGrid(c, string(s), title+p.Unit(), "Monte Carlo standard errors", func(_ *reports.Comparison, e reports.Entry) figure {
			f := estimateFigure(e.Cell.Of(s))
			f.doubtful, f.lacking = e.Caveat(s) != "", lacking(e.Cell)
			return f
		}))
	}
	return grids
}

func ratioGrid(c *reports.Contest) grid {
	usual := usualStatistic(c)
	return newGrid(c, "ratios", c.Panels[0].Words(usual)+" over that of "+c.Baseline.Label, "95% intervals from paired samples",
		func(m *reports.Comparison, e reports.Entry) figure {
			f := ratioFigure(e.ToBaseline)
			f.median, f.lacking = m.Statistic != usual, e.Cell.Asked()-e.ToBaseline.Pairs
			return f
		})
}

// slopeGrid has a line for each truth on which some curve has several sizes.
func slopeGrid(c *reports.Contest) grid {
	g := grid{contest: c, name: "slopes", note: "95% intervals, fitted over all the sizes"}
	words := c.Panels[0].Words(c.Panels[0].Statistics()[0])
	g.title = "Slope against n, on logarithmic scales, of the " + strings.ToLower(words[:1]) + words[1:]
	for _, p := range c.Panels {
		l := line{setting: p.Setting(), figures: make([]figure, len(c.Estimators))}
		for _, curve := range p.Curves {
			t, f := curve.Trends[0], figure{value: "-"}
			if s := t.Overall; !math.IsNaN(s.Value) {
				if f.value, f.median = fixed(s.Value, 3), t.Statistic == sim.Median; !math.IsNaN(s.Reach) {
					f.low, f.high = fixed(s.Low(), 3), fixed(s.High(), 3)
				}
			}
			f.doubtful = t.Unreliable
			for i := range curve.Cells {
				f.lacking += lacking(&curve.Cells[i])
			}
			l.figures[slices.IndexFunc(c.Estimators, func(e store.Named) bool { return e.Name == curve.Estimator.Name })] = f
		}
		if slices.ContainsFunc(p.Curves, func(c *reports.Curve) bool { return len(c.Cells) > 1 }) {
			g.lines = append(g.lines, l)
		}
	}
	return g
}
