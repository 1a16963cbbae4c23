package figures

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
)

// sharedStatistic returns what the axis of the panels' k-th trends is called by.
// A curve that has another says so in its label.
func sharedStatistic(k int, panels ...*reports.Panel) sim.Statistic {
	for _, p := range panels {
		if slices.ContainsFunc(p.Curves, func(c *reports.Curve) bool { return c.Trends[k].Statistic == sim.Mean }) {
			return sim.Mean
		}
	}
	return panels[0].Curves[0].Trends[k].Statistic
}

func pointOf(x float64, cell reports.Cell, statistic sim.Statistic) plots.Point {
	y, reach := cell.Of(statistic).Value, cell.Reach(statistic)
	if statistic == sim.Bias || statistic == sim.SquaredBias { // a user's negative loss keeps its sign
		y = math.Abs(y)
	}
	return plots.Point{X: x, Y: y, Low: y - reach, High: y + reach}
}

// errorSeries returns the points of c's k-th trend.
func (g *gallery) errorSeries(c *reports.Curve, k int, shared sim.Statistic) plots.Series {
	line := plots.Series{Label: seriesLabel(c.Estimator.Label, c.Trends[k], shared), Style: g.style(c.Scenario, c.Estimator.Label)}
	for _, cell := range c.Cells {
		line.Points = append(line.Points, pointOf(float64(cell.N), cell, c.Trends[k].Statistic))
	}
	return line
}

func localSlopes(c *reports.Curve, k int) (points []plots.Point) {
	for j, s := range c.Trends[k].Local {
		between := math.Sqrt(float64(c.Cells[j].N) * float64(c.Cells[j+1].N))
		points = append(points, plots.Point{X: between, Y: s.Value, Low: s.Low(), High: s.High()})
	}
	return points
}

// figuresOf draws up the k-th trend of each of the panel's curves.
func (g *gallery) figuresOf(p *reports.Panel, k int) (errors, slopes plots.Figure) {
	statistic := sharedStatistic(k, p)
	errors = plots.Figure{
		Title: plots.Plain("Truth: " + p.Setting()), XLabel: sizeWords, YLabel: errorWords(p, statistic),
		Note: plots.Plain(g.footnote("Bars", p.Curves...)),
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
			power := minus(reports.Fraction(exponent))
			errors.References = append(errors.References, plots.Reference{Label: plots.Text{{Text: "n", Italic: true}, {Text: power, Raised: true}}, Exponent: exponent, Near: i})
			slopes.References = append(slopes.References, plots.Reference{Label: plots.Plain(power), Exponent: exponent, Near: i})
		}
	}
	return errors, slopes
}

// referenceExponent returns the rate claimed for the curve's k-th trend, or
// else the nearest familiar one.
func (g *gallery) referenceExponent(c *reports.Curve, k int) float64 {
	for _, f := range g.Findings {
		rate := f.Claim.Rate
		if f.Curve == c && rate != nil && !rate.ExpectFalse && !rate.OfLog && (rate.Statistic == c.Trends[k].Statistic || rate.Statistic == "" && k == 0) {
			return rate.Exponent
		}
	}
	return c.Trends[k].Nearest
}
