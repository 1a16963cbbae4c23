package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sweep draws errors against a parameter, and returns the file in the given
// format. An axis is logarithmic if its values are positive and span a factor of
// ten. A series' least point has a ring, unless it is at an end.
func Sweep(f Figure, format string) ([]byte, error) {
	curves, l, err := curvesOn(f, spread(f, func(p Point) float64 { return p.X }), spread(f, func(p Point) float64 { return p.Y }))
	if err != nil {
		return nil, err
	}
	l.x, l.y = l.x.pad(xPad), coverBars(l.y, curves).pad(yPad)
	p := l.arrange()
	return p.render(format, func(c draw.Canvas) {
		var traces []trace
		for _, curve := range curves {
			traces = append(traces, curve.trace(p, 0))
			if len(curve.points) < 3 {
				continue
			}
			least := slices.MinFunc(curve.points, func(a, b Point) int { return cmp.Compare(a.Y, b.Y) })
			if least.Y < curve.points[0].Y && least.Y < curve.points[len(curve.points)-1].Y {
				ring := polygon{corners: 32, radius: markerRadius + 2}.points(p.at(least.X, least.Y), 0)
				c.StrokeLines(curve.style.line(thinWidth), append(ring, ring[0]))
			}
		}
		drawTraces(c, traces)
	})
}

// spread returns the kind of axis that suits one coordinate of f's points.
func spread(f Figure, of func(Point) float64) axis {
	a := newAxis(false)
	for _, s := range f.Series {
		for _, p := range s.Points {
			a.cover(of(p))
		}
	}
	return newAxis(a.min > 0 && a.max >= 10*a.min)
}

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
