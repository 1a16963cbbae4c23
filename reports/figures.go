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

	// Draw renders it as png, svg or pdf. The error is plots.ErrEmpty if it has
	// no finite point.
	Draw func(format string) ([]byte, error)
}

// Figures returns, for each statistic of each panel, a log-log plot and a plot
// of local slopes; and for each curve of a profile, its bias and variance along x.
func (r *Report) Figures() []Figure {
	var figures []Figure
	taken := map[string]bool{}
	add := func(draw func(string) ([]byte, error), parts ...string) {
		name := Slug(parts...)
		for i := 2; taken[name]; i++ {
			name = fmt.Sprintf("%s_%d", Slug(parts...), i)
		}
		taken[name], figures = true, append(figures, Figure{name, draw})
	}
	styles := map[string]map[string]int{} // by scenario and label
	for _, p := range r.Shown() {
		if styles[p.Scenario] == nil {
			styles[p.Scenario] = map[string]int{}
		}
		style := styles[p.Scenario]
		for _, c := range p.Curves {
			if _, ok := style[c.Estimator.Label]; !ok {
				style[c.Estimator.Label] = len(style)
			}
			if p.Profile != nil {
				add(func(format string) ([]byte, error) { return plots.Curves(format, r.alongX(c)...) }, p.Scenario, p.Setting(), c.Estimator.Label, "profile")
			}
		}
		for k, statistic := range p.Statistics() {
			parts := []string{p.Scenario, p.Setting(), p.Metric.Name}
			if len(p.Statistics()) > 1 {
				parts = append(parts, string(statistic))
			}
			errors, slopes := r.figuresOf(p, k, style)
			add(func(format string) ([]byte, error) { return plots.LogLog(errors, format) }, parts...)
			add(func(format string) ([]byte, error) { return plots.Slopes(slopes, format) }, append(parts, "slopes")...)
		}
	}
	return figures
}

// alongX draws up a profile's bias and variance, at up to four of its sizes.
func (r *Report) alongX(c *Curve) []plots.Chart {
	x := plots.Text{{Text: "x", Italic: true}}
	charts := []plots.Chart{
		{Title: plots.Plain("Truth: " + c.Setting()), XLabel: x, YLabel: plots.Plain("Bias"), Note: plots.Plain(r.footnote(c.Panel, "Bands"))},
		{Title: plots.Plain("Estimator: " + c.Estimator.Label), XLabel: x, YLabel: plots.Plain("Variance")},
	}
	shown := min(len(c.Cells), 4)
	for k := range shown {
		cell := c.Cells[k*(len(c.Cells)-1)/max(shown-1, 1)]
		t := critical(float64(max(cell.Count-1, 1)))
		for i, statistic := range []sim.Statistic{sim.Bias, sim.Variance} {
			line := plots.Line{Label: plots.Text{{Text: "n", Italic: true}, {Text: fmt.Sprint(" = ", cell.N)}}, Style: k, X: c.Profile.X}
			for _, point := range cell.Along {
				e := point.Of(statistic)
				line.Y, line.Low, line.High = append(line.Y, e.Value), append(line.Low, e.Value-t*e.SE), append(line.High, e.Value+t*e.SE)
			}
			charts[i].Lines = append(charts[i].Lines, line)
		}
	}
	return charts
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
		Title:  plots.Plain("Truth: " + p.Setting()),
		XLabel: plots.Text{{Text: "Sample size "}, {Text: "n", Italic: true}},
		YLabel: plots.Plain(axisWords(p, statistic)),
		Note:   plots.Plain(r.footnote(p, "Bars")),
	}
	slopes = errors
	slopes.YLabel = plots.Plain("Local slope of " + strings.ToLower(axisWords(p, statistic)[:1]) + axisWords(p, statistic)[1:])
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
		rate := f.Claim.Rate
		if f.Curve == c && rate != nil && !rate.ExpectFalse && (rate.Statistic == c.Trends[k].Statistic || rate.Statistic == "" && k == 0) {
			return rate.Exponent
		}
	}
	return c.Trends[k].Nearest
}

func (r *Report) footnote(p *Panel, marks string) string {
	fewest, most, failures, missing := math.MaxInt, 0, 0, 0
	for _, c := range p.Curves {
		for _, cell := range c.Cells {
			fewest, most = min(fewest, cell.Replicates), max(most, cell.Replicates)
			failures, missing = failures+cell.Failures, missing+cell.Missing
		}
	}
	note := fmt.Sprintf("%d replicates, seed %d. %s are 95%% intervals.", most, r.Seed, marks)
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

func axisWords(p *Panel, statistic sim.Statistic) string {
	if p.Profile != nil {
		return "Integrated " + map[sim.Statistic]string{
			sim.SquaredBias: "squared bias", sim.Variance: "variance", sim.Bias: "absolute bias", sim.SD: "standard deviation",
		}[statistic]
	}
	return map[sim.Statistic]string{
		sim.Mean: "Mean ", sim.Median: "Median ", sim.RMS: "Root mean square ", sim.Bias: "Absolute mean ", sim.Variance: "Variance of ",
	}[statistic] + metricWords(p.Metric.Name)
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
