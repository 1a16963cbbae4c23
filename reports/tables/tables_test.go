package tables

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

func TestLongNamesStayApartInLaTeX(t *testing.T) {
	part, huge := strings.Repeat("0.1*normal:mu=1+", 7), strings.Repeat("word ", 400)
	for _, names := range [][]string{{part + "a" + part, part + "b" + part}, {huge + "a", huge + "b"}} {
		for _, style := range texStyles {
			table := tabular{sheet: sheet{heads: names}, texStyle: style}
			if slices.Equal(table.stubLines(names[0]), table.stubLines(names[1])) || slices.Equal(table.headLines(0), table.headLines(1)) {
				t.Errorf("two names of %d letters look alike in %+v", len(names[0]), style)
			}
			if lines := len(table.stubLines(names[0])) + len(table.headLines(0)); float64(lines)*style.line > pageHeight {
				t.Errorf("a heading and a row take %d lines in %+v", lines, style)
			}
		}
	}
}

func TestAHeavyTailedMeanIsMarkedInEveryTable(t *testing.T) {
	pareto := make([]float64, 2500)
	for i := range pareto {
		pareto[i] = math.Pow(float64(i+1), -2)
	}
	p := &reports.Panel{}
	p.Curves = []*reports.Curve{{Panel: p, Cells: []reports.Cell{{N: 10, Summary: reports.Summarize(pareto)}}, Trends: []reports.Trend{{Statistic: sim.Mean}}}}
	r := &reports.Report{Panels: []*reports.Panel{p}}
	r.Compare(reports.Rules{Statistic: sim.Mean})
	contest := r.Contests[0]
	for _, table := range append(errorGrid(contest).tables(), errorTable(contest, contest.Comparisons, Options{})) {
		if text := string(Text(table)); !strings.Contains(text, "(?) 0.00066") { // π²/6 over 2500
			t.Error(text)
		}
	}
}

func TestMethodsNameTheBaseline(t *testing.T) {
	r := &reports.Report{Contests: []*reports.Contest{{Baseline: store.Named{Name: "kde", Label: "SJ"}}}}
	if text := string(methods(r)); !strings.Contains(text, "SJ (kde)") {
		t.Error(text)
	}
}

func TestTimesOfCountsStayApart(t *testing.T) {
	r := &reports.Report{}
	for counts, seconds := range map[bool]float64{false: 0.07, true: 0.03} {
		p := &reports.Panel{Counts: counts}
		cell := reports.Cell{N: 10, Replicates: 2, Seconds: seconds, Summary: reports.Summarize([]float64{1, 2})}
		p.Curves = []*reports.Curve{{Panel: p, Cells: []reports.Cell{cell}, Trends: []reports.Trend{{Statistic: sim.Mean}}}}
		r.Panels = append(r.Panels, p)
	}
	r.Compare(reports.Rules{})
	g := errorGrid(r.Contests[0])
	g.addTimes()
	if text := string(Text(g.tables()[0])); !strings.Contains(text, "70 ms") || !strings.Contains(text, "30 ms") {
		t.Error(text)
	}
}
