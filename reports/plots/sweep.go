package plots

import (
	"cmp"
	"slices"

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
