package reports

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// Scaled returns r with each mean, median, variance, root mean square and
// integral times factor, for tables and plots. Claims keep their own units.
func (r *Report) Scaled(factor float64) *Report {
	if factor == 1 {
		return r
	}
	scaled := r.rebuild(func(c *Curve) []Cell { return scaleCells(c.Cells, factor) })
	for _, p := range scaled.Panels {
		p.scale = cmp.Or(p.scale, 1) * factor
	}
	return scaled
}

func scaleCells(cells []Cell, factor float64) []Cell {
	times := func(e Estimate) Estimate { return Estimate{e.Value * factor, e.SE * factor} }
	cells = slices.Clone(cells)
	for i := range cells {
		c := &cells[i]
		c.Mean, c.Median, c.Variance, c.RMS = times(c.Mean), times(c.Median), times(c.Variance), times(c.RMS)
		c.medianAbs = times(c.medianAbs)
		c.integrals = maps.Clone(c.integrals)
		for statistic, e := range c.integrals {
			c.integrals[statistic] = times(e)
		}
	}
	return cells
}

// Unit returns what follows the name of the panel's error if it is scaled, such
// as " × 1000", and otherwise "".
func (p *Panel) Unit() string {
	if p.scale == 0 {
		return ""
	}
	return " × " + strconv.FormatFloat(p.scale, 'f', -1, 64)
}
