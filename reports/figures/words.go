package figures

import (
	"fmt"
	"math"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
)

var sizeWords = plots.Text{{Text: "Sample size "}, {Text: "n", Italic: true}}

func errorWords(p *reports.Panel, statistic sim.Statistic) plots.Text {
	return plots.Plain(p.Words(statistic) + p.Unit())
}

func slopeWords(p *reports.Panel, statistic sim.Statistic) plots.Text {
	words := p.Words(statistic)
	return plots.Plain("Local slope of " + strings.ToLower(words[:1]) + words[1:])
}

func seriesLabel(label string, t reports.Trend, shared sim.Statistic) plots.Text {
	if t.Statistic != shared {
		label += ", " + string(t.Statistic)
	}
	return plots.Plain(label)
}

// footnote says how the curves' numbers were made, and what a plot of them leaves
// out. marks is what shows their intervals.
func (g *gallery) footnote(marks string, curves ...*reports.Curve) string {
	var cells []reports.Cell
	for _, c := range curves {
		cells = append(cells, c.Cells...)
	}
	return g.footnoteOf(marks, cells)
}

func (g *gallery) footnoteOf(marks string, cells []reports.Cell) string {
	fewest, most, failures, missing, infinite := math.MaxInt, 0, 0, 0, false
	for _, cell := range cells {
		fewest, most = min(fewest, cell.Replicates), max(most, cell.Replicates)
		failures, missing = failures+cell.Failures, missing+cell.Missing
		infinite = infinite || cell.Infinite > 0
	}
	note := fmt.Sprintf("%d replicates, seed %d. %s are 95%% intervals.", most, g.Seed, marks)
	if most == 1 {
		note = fmt.Sprintf("1 replicate, seed %d.", g.Seed)
	}
	if fewest < most {
		note = fmt.Sprintf("%d to %s", fewest, note)
	}
	if failures > 0 {
		note += fmt.Sprintf(" %d failed fits are left out.", failures)
	}
	if infinite {
		note += " Points at infinity are not drawn."
	}
	if missing > 0 {
		note += " The run is incomplete."
	}
	return note
}

// minus sets hyphens in numbers as minus signs.
func minus(number string) string { return strings.ReplaceAll(number, "-", "−") }
