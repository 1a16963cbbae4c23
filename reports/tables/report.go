package tables

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Options say what tables show beyond the usual.
type Options struct {
	// Times adds the time of a fit. Only that differs between two runs of one request.
	Times bool

	// Brief shows each error once: in its panel's table if a contest is small,
	// and otherwise only beside those of the other truths and estimators.
	Brief bool
}

// Of returns the tables of a report on which Compare has been called: for each
// contest, its comparisons and the errors of each panel; then the rates, the fits
// that failed or were flagged, and the verdicts. Empty tables are left out.
func Of(r *reports.Report, o Options) []Table {
	var tables []Table
	leastSizes := 2 // for a rate
	for _, c := range r.Contests {
		large := len(c.Comparisons)*len(c.Estimators) > 48 || len(c.Panels) > 4
		large = large && !c.Panels[0].Derived()
		if !large || !o.Brief {
			rest := c.Comparisons
			for _, p := range c.Panels {
				end := 0
				for end < len(rest) && rest[end].Panel == p {
					end++
				}
				tables, rest = append(tables, errorTable(c, rest[:end], o)), rest[end:]
			}
		}
		if large && o.Brief { // a row for each pair of sizes would push the comparison off the screen
			leastSizes = 3
		}
		g := errorGrid(c)
		if o.Times && (large || len(c.Rankings) > 0) {
			g.addTimes()
		}
		if o.Brief && !large {
			g.lines = slices.DeleteFunc(g.lines, func(l line) bool { return !l.summary })
			g.title, g.note = "ranks by "+c.Panels[0].Metric.Name+", over the truths", ""
		}
		if len(g.lines) > 0 && (large || len(c.Estimators) > 1 && !c.Panels[0].Derived()) {
			tables = append(tables, g.tables()...)
		}
		if c.Baseline.Name != "" && (large || !o.Brief) {
			tables = append(tables, ratioGrid(c).tables()...)
		}
	}
	tables = append(tables, rateTable(r, leastSizes), troubleTable(r), claimTable(r))
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

// Provenance says in a line or two where a report's numbers come from.
func Provenance(r *reports.Report) string {
	builds := make([]string, len(r.Builds))
	for i, b := range r.Builds {
		builds[i] = fmt.Sprintf("ratebench %s (build %s, %s, %s/%s)", b.Version, b.ID, b.Go, b.OS, b.Arch)
	}
	if len(builds) == 0 {
		return fmt.Sprintf("Seed %d. No fits are stored.", r.Seed)
	}
	made := fmt.Sprintf("Seed %d, computed by %s.", r.Seed, strings.Join(slices.Compact(builds), " and "))
	return strings.Join(append([]string{made}, scriptVersions(r)...), " ")
}

// errorTable lists one panel's errors, given its comparisons in a contest.
func errorTable(contest *reports.Contest, comparisons []*reports.Comparison, o Options) Table {
	p, comparedBy := comparisons[0].Panel, comparisons[0].Statistic
	t := Table{
		Kind:    Errors,
		Title:   fmt.Sprintf("%s: %s on %s", p.Scenario, p.Metric.Name+p.Unit(), p.Setting()),
		Columns: []Column{{Name: "estimator"}, {Name: "n", Right: true}, {Name: "fits", Right: true}},
	}
	statistics := p.Statistics()
	if reports.IsMedian(comparedBy) {
		statistics = append(statistics, comparedBy)
	} else if slices.ContainsFunc(p.Curves, func(c *reports.Curve) bool { return c.Trends[0].Statistic == sim.Median }) {
		statistics = append(statistics, sim.Median)
	}
	for _, s := range statistics {
		t.Columns = append(t.Columns, Column{Name: statisticName(p, s) + " ± se", Right: true})
	}
	entries := map[*reports.Cell]reports.Entry{}
	for _, m := range comparisons {
		for _, e := range m.Entries {
			if entries[e.Cell] = e; e.Best {
				t.Note = strings.TrimSpace(bestMark) + ": " + bestWords + "."
			}
		}
	}
	if why := comparisons[0].Note; reports.IsMedian(comparedBy) && why != "" && (t.Note != "" || contest.Baseline.Name != "") {
		t.Note = strings.TrimSpace(t.Note + " Medians are compared, since for some estimator " + why + ".")
	}
	t.Columns = append(t.Columns, Column{Name: "over " + contest.Baseline.Label + " (95%)", Right: true, Optional: true}, Column{Name: "time per fit", Right: true, Optional: true},
		Column{Name: "local slope (95%)", Right: true, Optional: true}, Column{Name: "worst truth", Optional: true},
		Column{Name: "not to be trusted", Wrap: 40, Optional: true})
	for _, c := range p.Curves {
		for i, cell := range c.Cells {
			row := []string{"", strconv.Itoa(cell.N), strconv.Itoa(cell.Count)}
			if asked := cell.Asked(); cell.Count < asked {
				row[2] += " of " + strconv.Itoa(asked)
			}
			var caveats []string
			entry := entries[&c.Cells[i]]
			for _, s := range statistics {
				f := estimateFigure(cell.Of(s))
				caveat := entry.Caveat(s)
				if f.best, f.doubtful = entry.Best && s == comparedBy, caveat != ""; f.doubtful {
					caveats = appendNew(caveats, caveat)
				}
				row = append(row, f.String())
			}
			var ratio, time string
			if contest.Baseline.Name != "" {
				f := ratioFigure(entry.ToBaseline)
				if ratio = f.String(); entry.ToBaseline.Pairs < cell.Count {
					ratio += fmt.Sprintf(", %d pairs", entry.ToBaseline.Pairs)
				}
			}
			if o.Times && !p.Derived() {
				time = duration(cell.Seconds)
			}
			row = append(row, ratio, time)
			if i == 0 {
				row[0] = c.Estimator.Label
				row = append(row, "")
			} else {
				row = append(row, withReach(c.Trends[0].Local[i-1]))
			}
			t.Rows = append(t.Rows, append(row, cell.Worst, strings.Join(caveats, "; ")))
		}
	}
	return t
}

func statisticName(p *reports.Panel, s sim.Statistic) string {
	if p.Profile == nil {
		return strings.Replace(string(s), "_abs", " |error|", 1)
	}
	return map[sim.Statistic]string{sim.SquaredBias: "∫bias²", sim.Variance: "∫variance", sim.Bias: "∫|bias|", sim.SD: "∫sd"}[s]
}

func rateTable(r *reports.Report, leastSizes int) Table {
	t := Table{Kind: Rates, Title: "Rates: slopes of log error on log n, with 95% intervals", Columns: append(curveColumns(),
		Column{Name: "all sizes", Right: true}, Column{Name: "upper half", Right: true},
		Column{Name: "nearest"}, Column{Name: "note", Wrap: 32, Optional: true})}
	for _, p := range r.Shown() {
		for _, c := range p.Curves {
			for _, trend := range c.Trends {
				if len(c.Cells) < leastSizes {
					continue
				}
				row, nearest := curveCells(r, c), ""
				if trend.Statistic != sim.Mean {
					row[3] += ", " + statisticName(p, trend.Statistic)
				}
				if !math.IsNaN(trend.Nearest) {
					nearest = "n^" + reports.Fraction(trend.Nearest)
				}
				t.Rows = append(t.Rows, append(row, withReach(trend.Overall), withReach(trend.Tail), nearest, trend.Note))
			}
		}
	}
	return t
}

func troubleTable(r *reports.Report) Table {
	t := Table{Kind: Trouble, Title: "Failed and flagged fits", Columns: append(curveColumns(), Column{Name: "fits", Right: true}, Column{Name: "what", Wrap: 60})}
	seen := map[[5]string]int{}
	for _, p := range r.Shown() {
		for _, c := range p.Curves {
			if p.Truth.Name == sim.Worst {
				break
			}
			var stored, failures int
			var first string
			flags := map[string]int{}
			for _, cell := range c.Cells {
				stored, failures = stored+cell.Replicates, failures+cell.Failures
				if cell.Failures > 0 {
					first = cmp.Or(first, fmt.Sprintf("failed; the first, replicate %d at n = %d: %s", cell.FirstFailure, cell.N, cell.Failure))
				}
				for flag, count := range cell.Flags {
					flags[flag] += count
				}
			}
			add := func(count int, what string) {
				row := append(curveCells(r, c), fmt.Sprintf("%d of %d", count, stored), what)
				// Trouble in the fit itself is the same for every metric.
				key := [...]string{row[0], row[1], row[2], row[4], row[5]}
				if i, ok := seen[key]; ok {
					t.Rows[i][3] += ", " + row[3]
				} else {
					seen[key], t.Rows = len(t.Rows), append(t.Rows, row)
				}
			}
			if failures > 0 {
				add(failures, first)
			}
			for _, flag := range slices.Sorted(maps.Keys(flags)) {
				add(flags[flag], flag)
			}
		}
	}
	return t
}

func claimTable(r *reports.Report) Table {
	t := Table{Kind: Claims, Title: "Claims", Columns: []Column{{Name: "scenario", Optional: true}, {Name: "claim", Wrap: 70}, {Name: "verdict"}, {Name: "reason", Wrap: 60}}}
	for _, f := range r.Findings {
		t.Rows = append(t.Rows, []string{curveCells(r, f.Curve)[0], f.Words, f.Outcome(), f.Reason})
	}
	return t
}

func curveColumns() []Column {
	return []Column{{Name: "scenario", Optional: true}, {Name: "truth"}, {Name: "estimator"}, {Name: "metric", Wrap: 30}}
}

// curveCells names a curve. The scenario goes without saying if it is the only one.
func curveCells(r *reports.Report, c *reports.Curve) []string {
	cells := []string{"", c.Setting(), c.Estimator.Label, c.Metric.Name}
	if slices.ContainsFunc(r.Panels, func(p *reports.Panel) bool { return p.Scenario != c.Scenario }) {
		cells[0] = c.Scenario
	}
	return cells
}

func flagCounts(flags map[string]int) string {
	var parts []string
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		parts = append(parts, fmt.Sprintf("%s: %d", flag, flags[flag]))
	}
	return strings.Join(parts, "; ")
}

func withReach(s reports.Slope) string {
	switch {
	case math.IsNaN(s.Value):
		return "-"
	case math.IsNaN(s.Reach):
		return fmt.Sprintf("%.3f", s.Value)
	}
	return fmt.Sprintf("%.3f ± %.3f", s.Value, s.Reach)
}

// Document returns a Markdown page of the tables that Of gave, verdicts first,
// which shows the PNG files among plots.
func Document(r *reports.Report, all []Table, plots []store.File) []byte {
	page := []byte("# ratebench report\n\n" + EscapeMarkdown(Provenance(r)) + "\n")
	add := func(kinds ...Kind) {
		for _, kind := range kinds {
			page = append(page, Markdown(slices.DeleteFunc(slices.Clone(all), func(t Table) bool { return t.Kind != kind })...)...)
		}
	}
	add(Claims, Trouble, Comparison, Rates)
	for _, f := range plots {
		if name, ok := strings.CutSuffix(path.Base(f.Name), ".png"); ok {
			page = fmt.Appendf(page, "\n![%s](%s)\n", EscapeMarkdown(name), f.Name)
		}
	}
	add(Other, Errors)
	return page
}
