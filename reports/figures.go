package reports

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
)

// A Figure is a plot of a report, not yet drawn.
type Figure struct {
	Name string // safe as a file name, and unique in the report
	plots.Figure
	Local bool // of local slopes, as opposed to errors
}

// Draw renders the figure as png, svg or pdf. The error is plots.ErrEmpty if
// it has no finite point.
func (f Figure) Draw(format string) ([]byte, error) {
	if f.Local {
		return plots.Slopes(f.Figure, format)
	}
	return plots.LogLog(f.Figure, format)
}

// Figures returns, for each panel, a log-log plot and a plot of local slopes.
// A signed error has both for each of its three statistics.
func (r *Report) Figures() []Figure {
	var figures []Figure
	styles, taken := map[string]int{}, map[string]bool{}
	for _, p := range r.Panels {
		for _, c := range p.Curves {
			if _, ok := styles[c.Estimator.Label]; !ok {
				styles[c.Estimator.Label] = len(styles)
			}
		}
		for k, trend := range p.Curves[0].Trends {
			parts := []string{p.Scenario, p.Truth.Label, p.Metric.Name}
			if p.Metric.Signed {
				parts = append(parts, string(trend.Statistic))
			}
			name := Slug(parts...)
			for i := 2; taken[name] || taken[name+"_slopes"]; i++ {
				name = fmt.Sprintf("%s_%d", Slug(parts...), i)
			}
			taken[name], taken[name+"_slopes"] = true, true
			errors, slopes := r.figuresOf(p, k, styles)
			figures = append(figures, Figure{name, errors, false}, Figure{name + "_slopes", slopes, true})
		}
	}
	return figures
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Slug joins texts into a name that is safe for a file on any system.
func Slug(texts ...string) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		part := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
		if parts[i] = strings.Trim(part[:min(len(part), 40)], "-"); parts[i] == "" {
			parts[i] = "x"
		}
	}
	return strings.Join(parts, "_")
}

// figuresOf draws up the k-th trend of each of the panel's curves.
func (r *Report) figuresOf(p *Panel, k int, styles map[string]int) (errors, slopes plots.Figure) {
	statistic := p.Curves[0].Trends[k].Statistic
	if slices.ContainsFunc(p.Curves, func(c *Curve) bool { return c.Trends[k].Statistic == sim.Mean }) {
		statistic = sim.Mean
	}
	errors = plots.Figure{
		Title:  plots.Plain("Truth: " + p.Truth.Label),
		XLabel: plots.Text{{Text: "Sample size "}, {Text: "n", Italic: true}},
		YLabel: plots.Plain(statisticWords[statistic] + " " + metricWords(p.Metric.Name)),
		Note:   plots.Plain(r.footnote(p)),
	}
	slopes = errors
	slopes.YLabel = plots.Plain("Local slope: " + string(statistic) + " " + metricWords(p.Metric.Name))
	for i, c := range p.Curves {
		t := c.Trends[k]
		label := c.Estimator.Label
		if t.Statistic != statistic {
			label += ", " + string(t.Statistic)
		}
		line := plots.Series{Label: plots.Plain(label), Style: styles[c.Estimator.Label]}
		local := line
		for j, cell := range c.Cells {
			e := cell.Of(t.Statistic)
			y, reach := math.Abs(e.Value), e.SE*critical(float64(max(cell.Count-1, 1)))
			line.Points = append(line.Points, plots.Point{X: float64(cell.N), Y: y, Low: y - reach, High: y + reach})
			if j > 0 {
				s, between := t.Local[j-1], math.Sqrt(float64(cell.N)*float64(c.Cells[j-1].N))
				local.Points = append(local.Points, plots.Point{X: between, Y: s.Value, Low: s.Low(), High: s.High()})
			}
		}
		if !math.IsNaN(t.Overall.Value) {
			line.Fit = &plots.Power{Factor: t.Factor, Exponent: t.Overall.Value}
			line.Label = plots.Plain(label + minus(fmt.Sprintf(" (slope %.3f)", t.Overall.Value)))
		}
		errors.Series, slopes.Series = append(errors.Series, line), append(slopes.Series, local)

		exponent := r.referenceExponent(c, k)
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
		if f.Curve == c && !f.Rate.ExpectFalse && (f.Rate.Statistic == c.Trends[k].Statistic || f.Rate.Statistic == "" && k == 0) {
			return f.Rate.Exponent
		}
	}
	return c.Trends[k].Nearest
}

func (r *Report) footnote(p *Panel) string {
	fewest, most, failures, missing := math.MaxInt, 0, 0, 0
	for _, c := range p.Curves {
		for _, cell := range c.Cells {
			fewest, most = min(fewest, cell.Replicates), max(most, cell.Replicates)
			failures, missing = failures+cell.Failures, missing+cell.Missing
		}
	}
	note := fmt.Sprintf("%d replicates, seed %d. Bars are 95%% intervals.", most, r.Seed)
	if fewest < most {
		note = fmt.Sprintf("%d to %s", fewest, note)
	}
	if failures > 0 {
		note += fmt.Sprintf(" %d failed fits are left out.", failures)
	}
	if missing > 0 {
		note += " The run is incomplete."
	}
	return note
}

var statisticWords = map[sim.Statistic]string{
	sim.Mean: "Mean", sim.Median: "Median", sim.RMS: "Root mean square", sim.Bias: "Absolute mean", sim.Variance: "Variance of",
}

// metricWords returns a metric's name as an axis would have it.
func metricWords(name string) string {
	base, keys, hasKeys := strings.Cut(name, ":")
	words, ok := map[string]string{
		"l1": "L1 error", "l2": "L2 error", "ise": "ISE", "sup": "sup-norm error", "tv": "total variation",
		"hellinger": "squared Hellinger distance", "kl": "KL divergence", "pearson": "Pearson divergence",
		"ks": "Kolmogorov distance", "point": "pointwise error", "param": "parameter error",
	}[base]
	switch {
	case !ok:
		return name
	case hasKeys:
		return words + " (" + keys + ")"
	}
	return words
}

// minus sets hyphens in numbers as minus signs.
func minus(number string) string { return strings.ReplaceAll(number, "-", "−") }
