package plots

import (
	"errors"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// ErrEmpty is returned when a figure has no point that can be drawn.
var ErrEmpty = errors.New("plots: no point can be drawn")

const capRadius = 1.5 // half the width of the cap of an error bar

// A curve is the part of a series that can be drawn, in axis coordinates.
type curve struct {
	style  style
	points []Point
	fit    []Point // the ends of the fitted line, or nil to join the points
}

// curvesOf returns a curve for each series of f, and a layout whose axes just
// cover their points.
func curvesOf(f Figure, logY bool) ([]curve, layout, error) {
	return curvesOn(f, newAxis(true), newAxis(logY))
}

// curvesOn is curvesOf, for any two kinds of axis.
func curvesOn(f Figure, x, y axis) ([]curve, layout, error) {
	l := layout{title: f.Title, xLabel: f.XLabel, yLabel: f.YLabel, note: f.Note, x: x, y: y}
	curves := make([]curve, len(f.Series))
	for i, s := range f.Series {
		c := curve{style: styleOf(s.Style)}
		for _, p := range s.Points {
			p = Point{l.x.coord(p.X), l.y.coord(p.Y), l.y.coord(p.Low), l.y.coord(p.High)}
			if finite(p.X) && finite(p.Y) {
				c.points = append(c.points, p)
				l.x.cover(p.X)
				l.y.cover(p.Y)
			}
		}
		width := vg.Length(thinWidth)
		if y.log && s.Fit != nil {
			if c.fit = s.Fit.across(c.points); c.fit != nil {
				width = fitWidth
			}
		}
		curves[i] = c
		l.entries = append(l.entries, entry{s.Label, c.style.line(width), c.style.mark})
	}
	if l.x.span() < 0 {
		return nil, l, ErrEmpty
	}
	return curves, l, nil
}

// across returns the ends of p over points, both in log-log coordinates, or
// nil if it cannot be drawn.
func (p Power) across(points []Point) []Point {
	if len(points) == 0 {
		return nil
	}
	ends := []Point{points[0], points[len(points)-1]}
	for i, e := range ends {
		ends[i].Y = math.Log10(p.Factor) + p.Exponent*e.X
		if !(math.Abs(ends[i].Y) < 1e6) { // NaN, or too far out to clip accurately
			return nil
		}
	}
	return ends
}

// coverBars returns y extended to the error bars, except those so long that
// showing them whole would flatten the points.
func coverBars(y axis, curves []curve) axis {
	reach := max(y.span()/2, 0.5)
	lo, hi := y.min-reach, y.max+reach
	for _, c := range curves {
		for _, p := range c.points {
			for _, end := range []float64{p.Low, p.High} {
				if finite(end) {
					y.cover(max(lo, min(end, hi)))
				}
			}
		}
	}
	return y
}

// A trace is a curve on the page, clipped to the frame.
type trace struct {
	style   style
	width   vg.Length
	lines   [][]vg.Point
	bars    [][]vg.Point // the stems and caps
	markers []vg.Point
}

// trace places c on p, moved right by dodge. A bar that is clipped has no cap.
func (c curve) trace(p *page, dodge vg.Length) trace {
	at := func(x, y float64) vg.Point { return p.at(x, y).Add(vg.Point{X: dodge}) }
	t := trace{style: c.style, width: thinWidth}
	for _, pt := range c.points {
		marker := at(pt.X, pt.Y)
		t.markers = append(t.markers, marker)
		for _, y := range []float64{pt.Low, pt.High} {
			if math.IsNaN(y) {
				continue
			}
			shown := max(p.y.min, min(y, p.y.max))
			end, half := at(pt.X, shown), vg.Point{X: capRadius}
			t.bars = append(t.bars, []vg.Point{marker, end})
			// A cap that only peeps out from behind the marker would blur its shape.
			if shown == y && abs(end.Y-marker.Y) > markerRadius*0.7 {
				t.bars = append(t.bars, []vg.Point{end.Sub(half), end.Add(half)})
			}
		}
	}
	t.lines = [][]vg.Point{t.markers}
	if c.fit != nil {
		frame := draw.Canvas{Rectangle: p.frame}
		t.lines = frame.ClipLinesY([]vg.Point{at(c.fit[0].X, c.fit[0].Y), at(c.fit[1].X, c.fit[1].Y)})
		t.width = fitWidth
	}
	return t
}

// drawTraces draws all lines and bars first, so that none covers a marker.
func drawTraces(c draw.Canvas, traces []trace) {
	for _, t := range traces {
		c.StrokeLines(t.style.line(t.width), t.lines...)
		c.StrokeLines(t.style.line(thinWidth), t.bars...)
	}
	for _, t := range traces {
		for _, at := range t.markers {
			t.style.mark(c, at)
		}
	}
}

// ink returns the space that t takes.
func (t trace) ink() []capsule {
	var cs []capsule
	for _, lines := range [][][]vg.Point{t.lines, t.bars} {
		for _, line := range lines {
			for i := 1; i < len(line); i++ {
				cs = append(cs, capsule{line[i-1], line[i], t.width / 2})
			}
		}
	}
	for _, at := range t.markers {
		cs = append(cs, capsule{at, at, markerRadius})
	}
	return cs
}
