package plots

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// The page grows beyond its usual size before the frame shrinks below its least.
	pageWidth, pageHeight   = 6 * vg.Inch, 3.6 * vg.Inch
	leastWidth, leastHeight = 3.1 * vg.Inch, 2.45 * vg.Inch

	margin     = 6
	textGap    = 4
	legendGap  = 9
	tickLength = 3.5
	tickRoom   = tickLength + 2 // from the frame to the label of a tick
)

// A layout lists what surrounds the data of a figure. It takes the place of
// plot.Plot, whose package parses twelve fonts when a program starts and whose
// text is only strings.
type layout struct {
	title, xLabel, yLabel, note Text
	x, y                        axis
	entries                     []entry
	gutter                      vg.Point // the size of a space kept free right of the frame
	panel                       vg.Point // if not zero, the exact size of the frame of a panel in a grid
}

// A page is a layout with everything in its place.
type page struct {
	size           vg.Point
	frame          vg.Rectangle
	x, y           axis
	xTicks, yTicks []setTick
	labels         []block // the title, and the labels of axes and ticks
	note           block
	legend         legend
}

// A setTick is a tick with its label typeset.
type setTick struct {
	unit  vg.Length // how far along the axis it is, from 0 to 1
	label block
}

// setTicks returns as many ticks as have room for their labels in a frame of
// the least size. If even the fewest are crowded, some lose their labels, but if
// possible not the last.
func setTicks(a axis, horizontal bool, least vg.Point) []setTick {
	const most, fewest = 8, 5
	for n := most; ; n-- {
		var ticks []setTick
		var crowded bool
		free, earlier := -unwrapped, -unwrapped // where the last two labels end
		all, latest := a.ticks(n), 0
		for i, t := range all {
			s := setTick{vg.Length(a.unit(t.at)), typeset(t.label, tickSize, unwrapped, 0)}
			at, half := s.unit*least.Y, s.label.Size().Y/2
			if horizontal {
				at, half = s.unit*least.X, s.label.Size().X/2+textGap
			}
			switch {
			case t.label == nil:
			case at-half < free && i == len(all)-1 && earlier > -unwrapped && at-half >= earlier:
				ticks[latest].label, crowded = block{}, true
			case at-half < free:
				s.label, crowded = block{}, true
			default:
				free, earlier, latest = at+half, free, i
			}
			ticks = append(ticks, s)
		}
		if !crowded || n == fewest {
			return ticks
		}
	}
}

// arrange places everything. The legend goes right of the frame if it fits
// there unwrapped, and otherwise below.
func (l layout) arrange() *page {
	paper, least := vg.Point{X: pageWidth, Y: pageHeight}, vg.Point{X: leastWidth, Y: leastHeight}
	if l.panel.X > 0 {
		paper, least = vg.Point{}, l.panel
	}
	p := &page{x: l.x, y: l.y, xTicks: setTicks(l.x, true, least), yTicks: setTicks(l.y, false, least)}

	// Across the page.
	yLabel := typeset(l.yLabel, labelSize, least.Y, 0.5)
	var left, right vg.Length
	for _, t := range p.yTicks {
		left = max(left, t.label.Size().X)
	}
	left += margin + yLabel.room(textGap) + tickRoom
	for _, t := range p.xTicks {
		half := t.label.Size().X / 2
		left = max(left, margin+half-t.unit*least.X)
		right = max(right, half-(1-t.unit)*least.X)
	}
	right = margin + max(right, l.gutter.X)
	p.size.X = max(paper.X, left+least.X+right)
	width, textWidth := p.size.X-left-right, p.size.X-2*margin
	height := max(least.Y, l.gutter.Y, min(17*vg.Length(len(l.entries)), 3.3*vg.Inch)) // more for many series
	if l.panel.X > 0 {
		height = l.panel.Y
	}

	p.legend = newLegend(l.entries, textWidth, 1)
	var legendRoom vg.Length // below the frame
	switch s := p.legend.size; {
	case s.X == 0:
	case s.X+legendGap <= width-least.X && s.Y <= height:
		width -= s.X + legendGap
	default:
		p.legend = newLegend(l.entries, textWidth, len(l.entries))
		legendRoom = p.legend.size.Y + textGap
	}

	// Up the page.
	title := typeset(l.title, titleSize, textWidth, 0.5)
	xLabel := typeset(l.xLabel, labelSize, width, 0.5)
	note := typeset(l.note, noteSize, textWidth, 0)
	foot := margin + note.room(textGap) + legendRoom
	bottom := foot + xLabel.room(textGap/2) + leading*tickSize + tickRoom
	top := margin + max(title.room(textGap), textGap)
	p.size.Y = max(paper.Y, bottom+height+top)
	p.frame = rect(left, bottom, left+width, p.size.Y-top)

	// Text lines up with the frame as far as the margins allow.
	middle := p.frame.Min.Add(p.frame.Max).Scale(0.5)
	start := func(x, w vg.Length) vg.Length { return clamp(x, margin, p.size.X-margin-w) }
	if legendRoom > 0 {
		p.legend.move(vg.Point{X: start(left, p.legend.size.X), Y: foot - textGap})
	} else {
		p.legend.move(vg.Point{X: p.size.X - margin - p.legend.size.X, Y: p.frame.Max.Y})
	}
	p.note = note.place(start(left, note.Size().X), margin, 0, 0)
	p.labels = []block{
		title.place(start(middle.X-title.Size().X/2, title.Size().X), p.size.Y-margin, 0, 1),
		xLabel.place(middle.X, foot, 0.5, 0),
		yLabel.turn().place(margin, middle.Y, 0, 0.5),
	}
	for _, t := range p.xTicks {
		p.labels = append(p.labels, t.label.place(p.within(t.unit, 0).X, bottom-tickRoom, 0.5, 1))
	}
	for _, t := range p.yTicks {
		p.labels = append(p.labels, t.label.place(left-tickRoom, p.within(0, t.unit).Y, 1, 0.5))
	}
	return p
}

// within returns the point at the given fractions of the frame.
func (p *page) within(fx, fy vg.Length) vg.Point {
	size := p.frame.Size()
	return p.frame.Min.Add(vg.Point{X: fx * size.X, Y: fy * size.Y})
}

// at returns the point with the given coordinates on the axes.
func (p *page) at(x, y float64) vg.Point {
	return p.within(vg.Length(p.x.unit(x)), vg.Length(p.y.unit(y)))
}

// render encodes the page, with what content draws in its frame.
func (p *page) render(format string, content func(draw.Canvas)) ([]byte, error) {
	return encode(p.size, format, func(c draw.Canvas) { p.draw(c, content) })
}

func (p *page) draw(c draw.Canvas, content func(draw.Canvas)) {
	c.Rectangle = p.frame
	content(c)
	p.drawFrame(c)
	for _, b := range p.labels {
		b.draw(c, color.Black)
	}
	p.legend.draw(c)
	p.note.draw(c, softInk)
}

func (p *page) drawFrame(c draw.Canvas) {
	path := p.frame.Path()
	add := func(t setTick, from, outwards vg.Point) {
		length := vg.Length(tickLength)
		if len(t.label.letters) == 0 {
			length *= 0.55
		}
		path.Move(from)
		path.Line(from.Add(outwards.Scale(length)))
	}
	for _, t := range p.xTicks {
		add(t, p.within(t.unit, 0), vg.Point{Y: -1})
	}
	for _, t := range p.yTicks {
		add(t, p.within(0, t.unit), vg.Point{X: -1})
	}
	c.SetLineStyle(frameLine)
	c.Stroke(path)
}
