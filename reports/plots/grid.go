package plots

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A gridShape is the number of columns, and the least size of a frame.
type gridShape struct {
	columns int
	frame   vg.Point
}

var pairs = gridShape{2, vg.Point{X: 2 * vg.Inch, Y: 1.7 * vg.Inch}}

// A grid is pages side by side, with a legend and a note for all of them.
type grid struct {
	size    vg.Point
	pages   []*page
	offsets []vg.Point
	legend  legend
	note    block
}

// arrangeGrid sets the layouts in rows, with frames of one size that line up.
func arrangeGrid(layouts []layout, entries []entry, shape gridShape) grid {
	columns := shape.columns
	var notes []Text
	for _, l := range layouts {
		if len(l.note) > 0 && !slices.ContainsFunc(notes, func(t Text) bool { return slices.Equal(t, l.note) }) {
			notes = append(notes, l.note)
		}
	}
	var note Text
	if len(notes) == 1 {
		note = notes[0]
		for i := range layouts {
			layouts[i].note = nil
		}
	}

	// The room that each column and row needs on either side of its frames.
	g := grid{pages: make([]*page, len(layouts))}
	rows := (len(layouts) + columns - 1) / columns
	left, right := make([]vg.Length, columns), make([]vg.Length, columns)
	var above, below []vg.Length
	measure := func(frameWidth vg.Length) (width vg.Length) {
		above, below = make([]vg.Length, rows), make([]vg.Length, rows)
		for i, l := range layouts {
			l.panel = vg.Point{X: frameWidth, Y: shape.frame.Y}
			p, row, column := l.arrange(), i/columns, i%columns
			g.pages[i] = p
			left[column], right[column] = max(left[column], p.frame.Min.X), max(right[column], p.size.X-p.frame.Max.X)
			below[row], above[row] = max(below[row], p.frame.Min.Y), max(above[row], p.size.Y-p.frame.Max.Y)
		}
		for column := range columns {
			width += left[column] + frameWidth + right[column]
		}
		return width
	}
	frameWidth := shape.frame.X + max(0, pageWidth-measure(shape.frame.X))/vg.Length(columns)
	if g.size.X = measure(frameWidth); g.size.X < pageWidth+1e-6 {
		g.size.X = pageWidth
	}

	// Up the page, from the note.
	textWidth := g.size.X - 2*margin
	start := func(w vg.Length) vg.Length { return clamp(left[0], margin, g.size.X-margin-w) }
	g.note = typeset(note, noteSize, textWidth, 0)
	g.note = g.note.place(start(g.note.Size().X), margin, 0, 0)
	y := g.note.room(margin)
	if g.legend = newLegend(entries, textWidth, max(1, len(entries))); g.legend.size.Y > 0 {
		y += margin + g.legend.size.Y
		g.legend.move(vg.Point{X: start(g.legend.size.X), Y: y})
	}
	g.offsets = make([]vg.Point, len(layouts))
	for row := rows - 1; row >= 0; row-- {
		var x vg.Length
		for i := row * columns; i < min((row+1)*columns, len(layouts)); i++ {
			column := i % columns
			g.offsets[i] = vg.Point{X: x + left[column], Y: y + below[row]}.Sub(g.pages[i].frame.Min)
			x += left[column] + frameWidth + right[column]
		}
		y += below[row] + shape.frame.Y + above[row]
	}
	g.size.Y = y
	return g
}

// draw draws each page, with what content draws in its frame.
func (g grid) draw(c draw.Canvas, content func(int, draw.Canvas)) {
	for i, p := range g.pages {
		c.Push()
		c.Translate(g.offsets[i])
		p.draw(c, func(c draw.Canvas) { content(i, c) })
		c.Pop()
	}
	g.legend.draw(c)
	g.note.draw(c, softInk)
}
