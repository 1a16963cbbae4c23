package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Type sizes, in points.
const (
	titleSize  = 11
	labelSize  = 10 // of axes
	tickSize   = 9
	guideSize  = 9.5
	legendSize = 8.5
	noteSize   = 7.5
)

// Line widths, in points.
const (
	fitWidth  = 0.9
	thinWidth = 0.55
)

// markerRadius bounds every marker.
const markerRadius = 3.7

var (
	frameLine = draw.LineStyle{Color: color.Black, Width: 0.5}
	guideLine = draw.LineStyle{Color: color.Gray{Y: 0x70}, Width: 0.75, Dashes: []vg.Length{3.5, 2}}
	ruleLine  = draw.LineStyle{Color: color.Gray{Y: 0xd8}, Width: 0.4}
	softInk   = color.Gray{Y: 0x40} // for notes and the labels of guides
)

// colours are those of Okabe and Ito, without the yellow.
var colours = [...]color.RGBA{
	{R: 0x00, G: 0x72, B: 0xb2, A: 0xff}, // blue
	{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff}, // vermilion
	{R: 0x00, G: 0x9e, B: 0x73, A: 0xff}, // green
	{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff}, // purple
	{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff}, // orange
	{R: 0x00, G: 0x00, B: 0x00, A: 0xff}, // black
	{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff}, // sky blue
}

// A polygon is a regular polygon or star.
type polygon struct {
	corners int
	radius  vg.Length
	turn    float64   // the direction of the first corner, in degrees
	notch   vg.Length // the radius of every other corner of a star, or 0
}

// shapes are sized to look equally heavy.
var shapes = [...]polygon{
	{corners: 32, radius: 2.2},
	{corners: 4, radius: 2.8, turn: 45},
	{corners: 3, radius: 3.1, turn: 90},
	{corners: 4, radius: 2.8},
	{corners: 3, radius: 3.1, turn: 270},
	{corners: 10, radius: 3.3, turn: 90, notch: 1.7},
	{corners: 3, radius: 3.1},
	{corners: 3, radius: 3.1, turn: 180},
}

// points returns the corners of p about centre, with its edges moved in by inset.
func (p polygon) points(centre vg.Point, inset vg.Length) []vg.Point {
	pts := make([]vg.Point, p.corners)
	for i := range pts {
		r := p.radius
		if p.notch > 0 && i%2 == 1 {
			r = p.notch
		}
		sin, cos := math.Sincos(2 * math.Pi * (p.turn/360 + float64(i)/float64(p.corners)))
		pts[i] = vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(r)
	}
	edge := pts[1].Sub(pts[0])
	apothem := cross(pts[0], edge) / norm(edge)
	for i := range pts {
		pts[i] = pts[i].Scale(1 - inset/apothem).Add(centre)
	}
	return pts
}

// How much of a marker is filled.
const (
	solid = iota
	hollow
	halfFilled
	fills
)

// A style is the look of a series.
type style struct {
	colour color.Color
	shape  polygon
	fill   int
}

// styleOf returns the ith style. Any 24 in a row differ without their colours,
// and any 168 with them.
func styleOf(i int) style {
	return style{
		colour: colours[mod(i, len(colours))],
		shape:  shapes[mod(i, len(shapes))],
		fill:   mod(i, fills*len(shapes)) / len(shapes),
	}
}

func (s style) line(width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: s.colour, Width: width}
}

// mark draws the marker. It only fills, since the formats join strokes differently.
func (s style) mark(c draw.Canvas, at vg.Point) {
	const rim = 0.55
	if s.fill == solid {
		c.FillPolygon(s.colour, s.shape.points(at, 0))
		return
	}
	c.FillPolygon(s.colour, s.shape.points(at, -rim/4))
	hole := s.shape.points(at, rim*3/4)
	if s.fill == halfFilled {
		c.Min.X, c.Max.X = at.X, at.X+markerRadius
		hole = c.ClipPolygonX(hole)
	}
	c.FillPolygon(color.White, hole)
}
