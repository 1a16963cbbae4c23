package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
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
	*Report
	figures []Figure
	taken   FileNames
	styles  map[string]map[string]int // by scenario and label
}

func (g *gallery) add(f Figure, name ...string) {
	f.Name = g.taken.Take(Slug(name...))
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

// Figures returns a plot for each sweep; for each statistic of each panel, a
// log-log plot and a plot of local slopes; for each curve of a profile, its bias
// and variance along x; and overviews of each scenario's truths.
func (r *Report) Figures() []Figure {
	g := &gallery{Report: r, taken: FileNames{}, styles: map[string]map[string]int{}}
	for _, s := range r.Sweeps() {
		g.addSweep(s)
	}
	for _, p := range r.Shown() {
		for _, c := range p.Curves {
			if p.Profile != nil {
				g.add(Figure{
					Caption: fmt.Sprintf("%s: bias and variance of %s on %s", p.Scenario, c.Estimator.Label, p.Setting()),
					Draw:    func(format string) ([]byte, error) { return plots.Curves(format, r.alongX(c)...) },
				}, p.Scenario, p.Setting(), c.Estimator.Label, "profile")
			}
		}
		if !r.plotsAgainstSize(p) {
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

// alongX draws up a profile's bias and variance, at up to four of its sizes.
func (r *Report) alongX(c *Curve) []plots.Chart {
	x := plots.Text{{Text: "x", Italic: true}}
	charts := []plots.Chart{
		{Title: plots.Plain("Truth: " + c.Setting()), XLabel: x, YLabel: plots.Plain("Bias"), Note: plots.Plain(r.footnote("Bands", c.Panel))},
		{Title: plots.Plain("Estimator: " + c.Estimator.Label), XLabel: x, YLabel: plots.Plain("Variance")},
	}
	shown := min(len(c.Cells), 4)
	for k := range shown {
		cell := c.Cells[k*(len(c.Cells)-1)/max(shown-1, 1)]
		for i, statistic := range []sim.Statistic{sim.Bias, sim.Variance} {
			line := plots.Line{Label: plots.Text{{Text: "n", Italic: true}, {Text: fmt.Sprint(" = ", cell.N)}}, Style: k, X: c.Profile.X}
			for _, point := range cell.Along {
				y, reach := point.Of(statistic).Value, point.Reach(statistic)
				line.Y, line.Low, line.High = append(line.Y, y), append(line.Low, y-reach), append(line.High, y+reach)
			}
			charts[i].Lines = append(charts[i].Lines, line)
		}
	}
	return charts
}

var sizeWords = plots.Text{{Text: "Sample size "}, {Text: "n", Italic: true}}

func errorWords(p *Panel, statistic sim.Statistic) plots.Text {
	return plots.Plain(p.Words(statistic) + p.Unit())
}

func slopeWords(p *Panel, statistic sim.Statistic) plots.Text {
	words := p.Words(statistic)
	return plots.Plain("Local slope of " + strings.ToLower(words[:1]) + words[1:])
}

// sharedStatistic returns what the axis of the panels' k-th trends is called by.
// A curve that has another says so in its label.
func sharedStatistic(k int, panels ...*Panel) sim.Statistic {
	for _, p := range panels {
		if slices.ContainsFunc(p.Curves, func(c *Curve) bool { return c.Trends[k].Statistic == sim.Mean }) {
			return sim.Mean
		}
	}
	return panels[0].Curves[0].Trends[k].Statistic
}

func seriesLabel(label string, t Trend, shared sim.Statistic) plots.Text {
	if t.Statistic != shared {
		label += ", " + string(t.Statistic)
	}
	return plots.Plain(label)
}

func pointOf(x float64, cell Cell, statistic sim.Statistic) plots.Point {
	y, reach := math.Abs(cell.Of(statistic).Value), cell.Reach(statistic)
	return plots.Point{X: x, Y: y, Low: y - reach, High: y + reach}
}

// errorSeries returns the points of c's k-th trend.
func (g *gallery) errorSeries(c *Curve, k int, shared sim.Statistic) plots.Series {
	line := plots.Series{Label: seriesLabel(c.Estimator.Label, c.Trends[k], shared), Style: g.style(c.Scenario, c.Estimator.Label)}
	for _, cell := range c.Cells {
		line.Points = append(line.Points, pointOf(float64(cell.N), cell, c.Trends[k].Statistic))
	}
	return line
}

func localSlopes(c *Curve, k int) (points []plots.Point) {
	for j, s := range c.Trends[k].Local {
		between := math.Sqrt(float64(c.Cells[j].N) * float64(c.Cells[j+1].N))
		points = append(points, plots.Point{X: between, Y: s.Value, Low: s.Low(), High: s.High()})
	}
	return points
}

// figuresOf draws up the k-th trend of each of the panel's curves.
func (g *gallery) figuresOf(p *Panel, k int) (errors, slopes plots.Figure) {
	statistic := sharedStatistic(k, p)
	errors = plots.Figure{
		Title: plots.Plain("Truth: " + p.Setting()), XLabel: sizeWords, YLabel: errorWords(p, statistic),
		Note: plots.Plain(g.footnote("Bars", p)),
	}
	slopes = errors
	slopes.YLabel = slopeWords(p, statistic)
	for i, c := range p.Curves {
		line := g.errorSeries(c, k, statistic)
		slopes.Series = append(slopes.Series, plots.Series{Label: line.Label, Style: line.Style, Points: localSlopes(c, k)})
		if t := c.Trends[k]; !math.IsNaN(t.Overall.Value) {
			words := " (slope %.3f)"
			if t.Unreliable {
				words = " (slope %.3f, unreliable)"
			}
			line.Fit = &plots.Power{Factor: t.Factor, Exponent: t.Overall.Value}
			line.Label = plots.Plain(line.Label[0].Text + minus(fmt.Sprintf(words, t.Overall.Value)))
		}
		errors.Series = append(errors.Series, line)

		exponent := g.referenceExponent(c, k)
		if exponent < 0 && !slices.ContainsFunc(errors.References, func(o plots.Reference) bool { return math.Abs(o.Exponent-exponent) < 1e-3 }) {
			power := minus(Fraction(exponent))
			errors.References = append(errors.References, plots.Reference{Label: plots.Text{{Text: "n", Italic: true}, {Text: power, Raised: true}}, Exponent: exponent, Near: i})
			slopes.References = append(slopes.References, plots.Reference{Label: plots.Plain(power), Exponent: exponent, Near: i})
		}
	}
	return errors, slopes
}

// referenceExponent returns the rate claimed for the curve's k-th trend, or
// else the nearest familiar one.
func (r *Report) referenceExponent(c *Curve, k int) float64 {
	for _, f := range r.Findings {
		rate := f.Claim.Rate
		if f.Curve == c && rate != nil && !rate.ExpectFalse && !rate.OfLog && (rate.Statistic == c.Trends[k].Statistic || rate.Statistic == "" && k == 0) {
			return rate.Exponent
		}
	}
	return c.Trends[k].Nearest
}

// footnote says how the panels' numbers were made, and what a plot of them leaves
// out. marks is what shows their intervals.
func (r *Report) footnote(marks string, panels ...*Panel) string {
	var cells []Cell
	for _, p := range panels {
		for _, c := range p.Curves {
			cells = append(cells, c.Cells...)
		}
	}
	return r.footnoteOf(marks, cells)
}

func (r *Report) footnoteOf(marks string, cells []Cell) string {
	fewest, most, failures, missing, infinite := math.MaxInt, 0, 0, 0, false
	for _, cell := range cells {
		fewest, most = min(fewest, cell.Replicates), max(most, cell.Replicates)
		failures, missing = failures+cell.Failures, missing+cell.Missing
		infinite = infinite || cell.Infinite > 0
	}
	note := fmt.Sprintf("%d replicates, seed %d. %s are 95%% intervals.", most, r.Seed, marks)
	if most == 1 {
		note = fmt.Sprintf("1 replicate, seed %d.", r.Seed)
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
