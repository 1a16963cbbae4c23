package plots

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	keyWidth  = 16
	keyRoom   = keyWidth + 4 // from the start of a key to its label
	rowGap    = 2
	columnGap = 12
)

// An entry explains one line and its marker.
type entry struct {
	label Text
	line  draw.LineStyle
	mark  func(draw.Canvas, vg.Point) // or nil
}

// A legend is entries set in columns, from its top left corner.
type legend struct {
	size    vg.Point
	entries []entry
	labels  []block
}

// newLegend sets the entries that have a label in as few rows as fit in width,
// using at most the given number of columns. A label wider than that wraps.
func newLegend(entries []entry, width vg.Length, columns int) legend {
	var l legend
	for _, e := range entries {
		if b := typeset(e.label, legendSize, width-keyRoom, 0); len(b.letters) > 0 {
			l.entries, l.labels = append(l.entries, e), append(l.labels, b)
		}
	}
	for rows := (len(l.labels) + columns - 1) / columns; rows > 0; rows++ {
		l.arrange(rows)
		if l.size.X <= width || rows >= len(l.labels) {
			break
		}
	}
	return l
}

// arrange places the labels down columns of the given length.
func (l *legend) arrange(rows int) {
	l.size = vg.Point{}
	var x, y vg.Length
	for i, b := range l.labels {
		if i > 0 && i%rows == 0 {
			x, y = l.size.X+columnGap, 0
		}
		b = b.place(x+keyRoom, y, 0, 1)
		l.labels[i] = b
		l.size = vg.Point{X: max(l.size.X, b.Max.X), Y: max(l.size.Y, -b.Min.Y)}
		y = b.Min.Y - rowGap
	}
}

// move shifts the legend by d.
func (l *legend) move(d vg.Point) {
	for i, b := range l.labels {
		l.labels[i].Rectangle = b.Add(d)
	}
}

func (l legend) draw(c draw.Canvas) {
	for i, e := range l.entries {
		b := l.labels[i]
		x, y := b.Min.X-keyRoom, b.Max.Y-0.55*leading*legendSize
		c.StrokeLine2(e.line, x, y, x+keyWidth, y)
		if e.mark != nil {
			e.mark(c, vg.Point{X: x + keyWidth/2, Y: y})
		}
		b.draw(c, color.Black)
	}
}
