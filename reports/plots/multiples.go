package plots

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Multiples draws the figures small, side by side on log-log axes, and returns the
// file in the given format. They share the first one's axis labels, and one legend
// and one note. References are not drawn.
func Multiples(format string, figures ...Figure) ([]byte, error) {
	shape := gridShape{columns: min(len(figures), 4), frame: vg.Point{X: 1.15 * vg.Inch, Y: 1.15 * vg.Inch}}
	if len(figures) < 4 || len(figures) <= 9 && len(figures)%4 != 0 {
		shape = gridShape{columns: min(len(figures), 3), frame: vg.Point{X: 1.45 * vg.Inch, Y: 1.45 * vg.Inch}}
	}
	var layouts []layout
	var curves [][]curve
	var entries []entry
	for _, f := range figures {
		own, l, err := curvesOf(f, true)
		if err != nil {
			continue // an empty one
		}
		for _, e := range l.entries {
			if !slices.ContainsFunc(entries, func(o entry) bool { return slices.Equal(o.label, e.label) }) {
				entries = append(entries, e)
			}
		}
		l.x, l.y, l.entries = l.x.pad(xPad), coverBars(l.y, own).widen(0.2).pad(yPad), nil
		layouts, curves = append(layouts, l), append(curves, own)
	}
	if layouts == nil {
		return nil, ErrEmpty
	}
	for i := range layouts {
		if i%shape.columns != 0 {
			layouts[i].yLabel = nil
		}
		if i+shape.columns < len(layouts) {
			layouts[i].xLabel = nil
		}
	}
	g := arrangeGrid(layouts, entries, shape)
	return encode(g.size, format, func(c draw.Canvas) {
		g.draw(c, func(i int, c draw.Canvas) {
			var traces []trace
			for _, curve := range curves[i] {
				traces = append(traces, curve.trace(g.pages[i], 0))
			}
			drawTraces(c, traces)
		})
	})
}
