package plots

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Dots draws errors across the page, in a row for each name, and returns the file
// in the given format. A point's X is the index of its row, from the top.
func Dots(f Figure, rows []string, format string) ([]byte, error) {
	curves, l, err := curvesOn(f, newAxis(false), spread(f, func(p Point) float64 { return p.Y }))
	if err != nil {
		return nil, err
	}
	const apart = 4.0 // the series within a row
	rowHeight := max(16, apart*vg.Length(len(curves)+1))
	entries := l.entries
	l.x, l.y = coverBars(l.y, curves).pad(xPad), axis{min: 0.5 - float64(len(rows)), max: 0.5, names: rows}
	l.xLabel, l.yLabel, l.entries = l.yLabel, nil, nil
	g := arrangeGrid([]layout{l}, entries, gridShape{1, vg.Point{X: leastWidth, Y: rowHeight * vg.Length(len(rows))}})
	p := g.pages[0]
	return encode(g.size, format, func(c draw.Canvas) {
		g.draw(c, func(_ int, c draw.Canvas) {
			for row := 1; row < len(rows); row++ {
				y := p.at(0, 0.5-float64(row)).Y
				c.StrokeLine2(ruleLine, p.frame.Min.X, y, p.frame.Max.X, y)
			}
			var traces []trace
			for i, curve := range curves {
				t, dodge := trace{style: curve.style}, vg.Point{Y: apart * (vg.Length(len(curves)-1)/2 - vg.Length(i))}
				for _, pt := range curve.points {
					at := func(value float64) vg.Point { return p.at(max(p.x.min, min(value, p.x.max)), -pt.X).Add(dodge) }
					if t.markers = append(t.markers, at(pt.Y)); !math.IsNaN(pt.Low + pt.High) {
						t.bars = append(t.bars, []vg.Point{at(pt.Low), at(pt.High)})
					}
				}
				traces = append(traces, t)
			}
			drawTraces(c, traces)
		})
	})
}
