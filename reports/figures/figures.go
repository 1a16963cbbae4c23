// Package figures chooses the plots of a report, and what each shows. Package
// plots draws them.
package figures

import (
	"fmt"

	"github.com/ratebench/ratebench/internal/filename"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
)

// A Figure is a plot of a report, not yet drawn.
type Figure struct {
	Name string // safe as a file name, and unique in the report

	// Caption says what it shows. It is empty for a figure that others make
	// redundant on a page.
	Caption string

	// Draw renders it as png, svg, pdf or plots.Inline. The error is
	// plots.ErrEmpty if it has no finite point.
	Draw func(format string) ([]byte, error)
}

// A gallery collects a report's figures.
type gallery struct {
	*reports.Report
	figures []Figure
	taken   filename.Taken
	styles  map[string]map[string]int // by scenario and label
}

func (g *gallery) add(f Figure, name ...string) {
	f.Name = g.taken.Take(filename.Slug(name...))
	g.figures = append(g.figures, f)
}

// style returns the look that a label keeps in all of a scenario's figures.
func (g *gallery) style(scenario, label string) int {
	if g.styles[scenario] == nil {
		g.styles[scenario] = map[string]int{}
	}
	styles := g.styles[scenario]
	if _, ok := styles[label]; !ok {
		styles[label] = len(styles)
	}
	return styles[label]
}

// Of returns a plot for each sweep; for each statistic of each panel, a
// log-log plot and a plot of local slopes; for each curve of a profile, its bias
// and variance along x; and overviews of each scenario's truths.
func Of(r *reports.Report) []Figure {
	g := &gallery{Report: r, taken: filename.Taken{}, styles: map[string]map[string]int{}}
	for _, s := range r.Sweeps() {
		g.addSweep(s)
	}
	for _, p := range r.Shown() {
		for _, c := range p.Curves {
			if p.Profile != nil {
				g.add(Figure{
					Caption: fmt.Sprintf("%s: bias and variance of %s on %s", p.Scenario, c.Estimator.Label, p.Setting()),
					Draw:    func(format string) ([]byte, error) { return plots.Curves(format, g.alongX(c)...) },
				}, p.Scenario, p.Setting(), c.Estimator.Label, "profile")
			}
		}
		if !g.plotsAgainstSize(p) {
			continue
		}
		for k, statistic := range p.Statistics() {
			name, what := []string{p.Scenario, p.Setting(), p.Metric.Name}, p.Metric.Name
			if len(p.Statistics()) > 1 {
				name, what = append(name, string(statistic)), string(statistic)+" of "+what
			}
			errors, slopes := g.figuresOf(p, k)
			g.add(Figure{
				Caption: fmt.Sprintf("%s: %s on %s", p.Scenario, what, p.Setting()),
				Draw:    func(format string) ([]byte, error) { return plots.LogLog(errors, format) },
			}, name...)
			g.add(Figure{Draw: func(format string) ([]byte, error) { return plots.Slopes(slopes, format) }}, append(name, "slopes")...)
		}
	}
	g.addOverviews()
	return g.figures
}
