package figures

import (
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim/store"
)

// mostMultiples is how many small plots a page can hold.
const mostMultiples = 24

// addOverviews adds the figures that gather the truths of a scenario.
func (g *gallery) addOverviews() {
	var order []store.Cell
	families := map[store.Cell][]*reports.Panel{}
	for _, p := range g.Shown() {
		key := p.Key()
		if key.Truth = ""; families[key] == nil {
			order = append(order, key)
		}
		families[key] = append(families[key], p)
	}
	for _, key := range order {
		var curved, single []*reports.Panel
		for _, p := range families[key] {
			if g.plotsAgainstSize(p) {
				curved = append(curved, p)
			} else if !g.swept(p) {
				single = append(single, p)
			}
		}
		for part := range slices.Chunk(curved, mostMultiples) {
			if len(curved) > 1 {
				g.addMultiples(part)
			}
			g.addSettling(part)
		}
		for part := range slices.Chunk(single, mostMultiples) {
			g.addDots(part)
		}
	}
}

func curvesOf(panels []*reports.Panel) (curves []*reports.Curve) {
	for _, p := range panels {
		curves = append(curves, p.Curves...)
	}
	return curves
}

// familyOf returns the name of a figure of curves whose panels differ only in their truth, and its note.
func (g *gallery) familyOf(curves []*reports.Curve, kind ...string) (name []string, note plots.Text) {
	p, samples := curves[0].Panel, ""
	name = []string{p.Scenario, p.Metric.Name}
	if p.Noise.Name != "" {
		name, samples = append(name, p.Noise.Label), "Noise: "+p.Noise.Label+". "
	}
	if p.Counts {
		name, samples = append(name, store.Counts), samples+"Samples are drawn as counts. "
	}
	return append(name, kind...), plots.Plain(samples + g.footnote("Bars", curves...))
}

func (g *gallery) addMultiples(panels []*reports.Panel) {
	name, note := g.familyOf(curvesOf(panels), "overview")
	statistic := sharedStatistic(0, panels...)
	figures := make([]plots.Figure, len(panels))
	for i, p := range panels {
		f := plots.Figure{Title: plots.Plain(p.Truth.Label), XLabel: sizeWords, YLabel: errorWords(p, statistic), Note: note}
		for _, c := range p.Curves {
			f.Series = append(f.Series, g.errorSeries(c, 0, statistic))
		}
		figures[i] = f
	}
	g.add(Figure{Draw: func(format string) ([]byte, error) { return plots.Multiples(format, figures...) }}, name...)
}

// addSettling adds, if the panels have a rate claim, each estimator's local slopes
// on all of their truths.
func (g *gallery) addSettling(panels []*reports.Panel) {
	claimed := func(c *reports.Curve) bool {
		return slices.ContainsFunc(g.Findings, func(f reports.Finding) bool { return f.Curve == c && f.Claim.Rate != nil })
	}
	var order []string
	var rates []plots.Reference // those claimed for any of the estimators
	curves := map[string][]*reports.Curve{}
	for _, p := range panels {
		for _, c := range p.Curves {
			if curves[c.Estimator.Label] == nil {
				order = append(order, c.Estimator.Label)
			}
			curves[c.Estimator.Label] = append(curves[c.Estimator.Label], c)
			if claimed(c) {
				exponent := g.referenceExponent(c, 0)
				rates = append(rates, plots.Reference{Label: plots.Plain(minus(reports.Fraction(exponent))), Exponent: exponent})
			}
		}
	}
	for _, label := range order {
		if rates == nil || len(curves[label]) < 3 {
			continue
		}
		name, note := g.familyOf(curves[label], label, "slopes")
		statistic := sharedStatistic(0, panels...)
		f := plots.Figure{Title: plots.Plain("Estimator: " + label), XLabel: sizeWords, YLabel: slopeWords(panels[0], statistic), Note: note, References: rates}
		for i, c := range curves[label] {
			f.Series = append(f.Series, plots.Series{Label: seriesLabel(c.Truth.Label, c.Trends[0], statistic), Style: i, Points: localSlopes(c, 0)})
		}
		g.add(Figure{
			Caption: fmt.Sprintf("%s: local slopes of %s in %s", name[0], label, name[1]),
			Draw:    func(format string) ([]byte, error) { return plots.Slopes(f, format) },
		}, name...)
	}
}

// addDots adds the figure of panels whose curves have one size each.
func (g *gallery) addDots(panels []*reports.Panel) {
	name, note := g.familyOf(curvesOf(panels), "overview")
	statistic := sharedStatistic(0, panels...)
	f := plots.Figure{YLabel: errorWords(panels[0], statistic), Note: note}
	var rows []string
	for _, p := range panels {
		for _, c := range p.Curves {
			own := g.errorSeries(c, 0, statistic)
			i := slices.IndexFunc(f.Series, func(s plots.Series) bool { return slices.Equal(s.Label, own.Label) })
			if i < 0 {
				i, f.Series = len(f.Series), append(f.Series, plots.Series{Label: own.Label, Style: own.Style})
			}
			for _, point := range own.Points {
				row := fmt.Sprintf("%s, n = %.0f", p.Truth.Label, point.X)
				if !slices.Contains(rows, row) {
					rows = append(rows, row)
				}
				point.X = float64(slices.Index(rows, row))
				f.Series[i].Points = append(f.Series[i].Points, point)
			}
		}
	}
	g.add(Figure{
		Caption: name[0] + ": " + name[1],
		Draw:    func(format string) ([]byte, error) { return plots.Dots(f, rows, format) },
	}, name...)
}
