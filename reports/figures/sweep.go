package figures

import (
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim/store"
)

func (g *gallery) addSweep(s *reports.Sweep) {
	statistic := s.Statistic()
	f := plots.Figure{
		Title:  plots.Text{{Text: "Truth: " + s.Setting() + "; "}, {Text: "n", Italic: true}, {Text: fmt.Sprint(" = ", s.N)}},
		XLabel: plots.Plain(s.Parameter), YLabel: errorWords(s.Panel, statistic),
	}
	var cells []reports.Cell
	for _, series := range s.Series {
		line := plots.Series{Label: plots.Plain(series.Label), Style: g.style(s.Scenario, series.Label)}
		for i, cell := range series.Cells {
			line.Points, cells = append(line.Points, pointOf(series.Values[i], *cell, statistic)), append(cells, *cell)
		}
		f.Series = append(f.Series, line)
	}
	f.Note = plots.Plain(g.footnoteOf("Bars", cells) + " A ring marks any minimum within the range.")
	g.add(Figure{
		Caption: fmt.Sprintf("%s: %s on %s against %s", s.Scenario, s.Metric.Name, s.Setting(), s.Parameter),
		Draw:    func(format string) ([]byte, error) { return plots.Sweep(f, format) },
	}, s.Scenario, s.Setting(), s.Metric.Name, fmt.Sprint("n", s.N), s.Parameter)
}

// plotsAgainstSize reports whether some curve of p has several sizes, and few enough
// belong to a sweep that a plot against n can still be read.
func (g *gallery) plotsAgainstSize(p *reports.Panel) bool {
	return slices.ContainsFunc(p.Curves, func(c *reports.Curve) bool { return len(c.Cells) > 1 }) && !(g.swept(p) && len(p.Curves) > 8)
}

// swept reports whether p is part of a sweep.
func (g *gallery) swept(p *reports.Panel) bool {
	return slices.ContainsFunc(g.Request, func(s store.Scenario) bool {
		return s.Sweep != nil && s.Cell(p.Truth.Name, "", p.Metric.Name, 0) == p.Key() && slices.Contains(s.Truths, p.Truth)
	})
}
