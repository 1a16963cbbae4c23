package figures

import (
	"fmt"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
)

// alongX draws up a profile's bias and variance, at up to four of its sizes.
func (g *gallery) alongX(c *reports.Curve) []plots.Chart {
	x := plots.Text{{Text: "x", Italic: true}}
	charts := []plots.Chart{
		{Title: plots.Plain("Truth: " + c.Setting()), XLabel: x, YLabel: plots.Plain("Bias"), Note: plots.Plain(g.footnote("Bands", c))},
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
