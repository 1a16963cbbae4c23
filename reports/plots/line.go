package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	curveWidth = 1.0
	rugHeight  = 5
	rugWidth   = 0.3 // of one mark
	grain      = 0.2 // detail narrower than this is merged
	bandAlpha  = 0x30
)

// dashes has a length prime to that of colours, so any 42 styles in a row differ.
var dashes = [...][]vg.Length{nil, {4, 1.6}, {1.1, 1.3}, {5, 1.4, 1.1, 1.4}, {8, 2}, {4, 1.3, 1.1, 1.3, 1.1, 1.3}}

func (l Line) look() (style, draw.LineStyle) {
	s := styleOf(l.Style)
	if l.Reference {
		s.colour, s.fill = color.Gray{Y: 0x88}, hollow
	}
	line := s.line(curveWidth)
	if l.Masses || l.Reference && len(l.Label) == 0 {
		line.Width = thinWidth
	}
	if !l.Masses {
		line.Dashes = dashes[mod(l.Style, len(dashes))]
	}
	return s, line
}

func (l Line) entry() entry {
	s, line := l.look()
	e := entry{label: l.Label, line: line}
	if l.Masses {
		e.mark = s.mark
	}
	return e
}

// draw draws the bands, the references, the other lines and the rug, in that order.
func (c Chart) draw(canvas draw.Canvas, p *page) {
	for _, l := range c.Lines {
		l.drawBand(canvas, p)
	}
	// Stems at one x stand side by side, within half the gap to the next.
	stems, room := 0, xPad*p.frame.Size().X
	for _, l := range c.Lines {
		if l.Masses {
			stems++
			for i := 1; i < len(l.X); i++ {
				if gap := p.at(l.X[i], 0).X - p.at(l.X[i-1], 0).X; gap > 0 {
					room = min(room, gap)
				}
			}
		}
	}
	step := min(2*markerRadius-2, 0.7*room/vg.Length(max(stems, 1)))
	dodge := -step * vg.Length(stems-1) / 2
	for _, reference := range []bool{true, false} {
		for _, l := range c.Lines {
			switch {
			case l.Reference != reference:
			case l.Masses:
				l.drawMasses(canvas, p, dodge, room > markerRadius)
				dodge += step
			default:
				l.drawLine(canvas, p)
			}
		}
	}
	drawRug(canvas, p, c.Rug)
}

// runs returns the unbroken pieces of the curve through (x, y), on the page.
// Points far beyond the frame are moved closer, so that clipping stays accurate.
func runs(p *page, x, y []float64, ok func(i int) bool) [][]vg.Point {
	var all [][]vg.Point
	var run []vg.Point
	for i := range len(x) + 1 {
		if i < len(x) && finite(p.x.coord(x[i])) && ok(i) {
			height := max(-1e6, min(p.y.unit(y[i]), 1e6))
			run = append(run, p.within(vg.Length(p.x.unit(x[i])), vg.Length(height)))
		} else if len(run) > 0 {
			all, run = append(all, thin(run)), nil
		}
	}
	return all
}

// thin keeps the first, lowest, highest and last of the points in each grain.
func thin(points []vg.Point) []vg.Point {
	var kept []vg.Point
	for len(points) > 0 {
		n, low, high := 1, 0, 0
		for ; n < len(points) && abs(points[n].X-points[0].X) < grain; n++ {
			if points[n].Y < points[low].Y {
				low = n
			}
			if points[n].Y > points[high].Y {
				high = n
			}
		}
		for _, i := range [...]int{0, min(low, high), max(low, high), n - 1} {
			kept = append(kept, points[i])
		}
		points = points[n:]
	}
	return slices.Compact(kept)
}

func (l Line) drawLine(c draw.Canvas, p *page) {
	s, line := l.look()
	for _, run := range runs(p, l.X, l.Y, func(i int) bool { return finite(p.y.coord(l.Y[i])) }) {
		if len(run) > 1 {
			c.StrokeLines(line, c.ClipLinesY(run)...)
		} else if c.ContainsY(run[0].Y) {
			c.FillPolygon(s.colour, polygon{corners: 12, radius: curveWidth}.points(run[0], 0))
		}
	}
}

func (l Line) drawBand(c draw.Canvas, p *page) {
	if len(l.Low) == 0 {
		return
	}
	s, _ := l.look()
	tint := color.NRGBAModel.Convert(s.colour).(color.NRGBA)
	tint.A = bandAlpha
	ok := func(i int) bool {
		return finite(p.y.coord(l.Y[i])) && !math.IsNaN(l.Low[i]) && !math.IsNaN(l.High[i])
	}
	lows := runs(p, l.X, l.Low, ok)
	for i, high := range runs(p, l.X, l.High, ok) {
		slices.Reverse(high)
		c.FillPolygon(tint, c.ClipPolygonY(slices.Concat(lows[i], high)))
	}
}

// drawMasses draws the tallest stem of each grain, with markers if they have room.
func (l Line) drawMasses(c draw.Canvas, p *page, dodge vg.Length, marked bool) {
	s, line := l.look()
	base := p.at(0, 0).Y
	var tops []vg.Point
	for i, x := range l.X {
		if !finite(p.x.coord(x)) || !finite(p.y.coord(l.Y[i])) {
			continue
		}
		top := p.at(x, min(l.Y[i], p.y.max)).Add(vg.Point{X: dodge})
		if last := len(tops) - 1; last < 0 || abs(top.X-tops[last].X) >= grain {
			tops = append(tops, top)
		} else if abs(top.Y-base) > abs(tops[last].Y-base) {
			tops[last].Y = top.Y
		}
	}
	for _, top := range tops {
		c.StrokeLine2(line, top.X, base, top.X, top.Y)
		if marked && top.Y < p.frame.Max.Y {
			s.mark(c, top)
		}
	}
}

// drawRug marks the values along the foot of the frame, as one path in which
// marks that touch are merged.
func drawRug(c draw.Canvas, p *page, values []float64) {
	taken := make([]bool, int(p.frame.Size().X/grain)+1)
	last := float64(len(taken) - 1)
	for _, v := range values {
		if u := p.x.unit(v); 0 <= u && u <= 1 {
			taken[int(u*last+0.5)] = true
		}
	}
	at := func(i int) vg.Length { return p.within(vg.Length(float64(i)/last), 0).X }
	var path vg.Path
	for i := 0; i < len(taken); i++ {
		if !taken[i] {
			continue
		}
		first := i
		for i+1 < len(taken) && taken[i+1] {
			i++
		}
		path = append(path, rect(at(first)-rugWidth/2, p.frame.Min.Y, at(i)+rugWidth/2, p.frame.Min.Y+rugHeight).Path()...)
	}
	if len(path) > 0 {
		c.SetColor(softInk)
		c.Fill(path)
	}
}
