package plots

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart is a set of lines over linear axes, which cover the lines and their
// bands.
type Chart struct {
	Title, XLabel, YLabel, Note Text
	Lines                       []Line

	// Rug holds values to mark along the x axis, in any order. Those beyond
	// the lines are left out.
	Rug []float64

	// Ceiling, if positive, is the greatest height that the y axis must show.
	// Lines that go higher, as at a pole, leave the frame.
	Ceiling float64
}

// A Line joins the points (X[i], Y[i]). A point that is not finite breaks it,
// and two points at the same x make a jump.
type Line struct {
	Label     Text // a line with none is not in the legend
	Style     int  // picks colour and dashes, with the colours of Series.Style
	X, Y      []float64
	Low, High []float64 // a band about the line, or nil
	Reference bool      // drawn in grey, under the others: a truth, or a zero line
	Masses    bool      // a marker on a stem from zero for each point, and no line
}

// Curves draws charts, and returns the file in the given format: "png", "svg"
// or "pdf". Several charts are set in rows of two, above one legend if no label
// or style has two meanings, and above one note if only one is given.
func Curves(format string, panels ...Chart) ([]byte, error) {
	g, err := arrangeCurves(panels)
	if err != nil {
		return nil, err
	}
	return encode(g.size, format, func(c draw.Canvas) {
		g.draw(c, func(i int, c draw.Canvas) { panels[i].draw(c, g.pages[i]) })
	})
}

func arrangeCurves(panels []Chart) (grid, error) {
	layouts, empty := make([]layout, len(panels)), true
	for i, c := range panels {
		if err := c.check(); err != nil {
			return grid{}, err
		}
		var drawn bool
		layouts[i], drawn = c.layout()
		empty = empty && !drawn
	}
	if empty {
		return grid{}, ErrEmpty
	}
	if len(panels) == 1 {
		p := layouts[0].arrange()
		return grid{size: p.size, pages: []*page{p}, offsets: []vg.Point{{}}}, nil
	}
	entries := sharedEntries(panels)
	if entries != nil {
		for i := range layouts {
			layouts[i].entries = nil
		}
	}
	return arrangeGrid(layouts, entries, pairs), nil
}

func (c Chart) check() error {
	for i, l := range c.Lines {
		n := len(l.X)
		if len(l.Y) != n || len(l.Low) != len(l.High) || len(l.Low) != 0 && len(l.Low) != n {
			return fmt.Errorf("plots: line %d has %d X, %d Y, %d Low and %d High", i+1, n, len(l.Y), len(l.Low), len(l.High))
		}
	}
	return nil
}

// layout returns what surrounds the lines, and whether they have a point to draw.
func (c Chart) layout() (l layout, drawn bool) {
	l = layout{title: c.Title, xLabel: c.XLabel, yLabel: c.YLabel, note: c.Note, x: newAxis(false), y: newAxis(false)}
	cover := func(y float64) {
		if c.Ceiling > 0 {
			y = min(y, c.Ceiling)
		}
		l.y.cover(l.y.coord(y))
	}
	masses, whole := false, true
	for _, line := range c.Lines {
		l.entries = append(l.entries, line.entry())
		for i, x := range line.X {
			if !finite(l.x.coord(x)) || !finite(l.y.coord(line.Y[i])) {
				continue
			}
			l.x.cover(x)
			cover(line.Y[i])
			if len(line.Low) > 0 {
				cover(line.Low[i])
				cover(line.High[i])
			}
			if line.Masses {
				masses, whole = true, whole && x == math.Round(x)
				cover(0)
			}
		}
	}
	if drawn = l.x.span() >= 0; !drawn {
		l.x, l.y = axis{max: 1}, axis{max: 1}
	}
	l.x, l.y = opened(l.x), padded(opened(l.y), yPad)
	if masses {
		l.x = padded(l.x, xPad)
		l.x.whole = whole && l.x.span() > 2
	}
	return l, drawn
}

// opened returns a with some width if it holds a single value. A narrow range
// far from zero is real here, as with times, and stays as it is.
func opened(a axis) axis {
	switch size := max(math.Abs(a.min), math.Abs(a.max)); {
	case size == 0:
		return axis{min: -1, max: 1}
	case a.span() <= max(1e-14*size, 1e-300):
		return a.widen(0)
	}
	return a
}

func padded(a axis, fraction float64) axis {
	return axis{min: a.min - fraction*a.span(), max: a.max + fraction*a.span()}
}

// sharedEntries returns one legend for all the panels, or nil if it would mislead.
func sharedEntries(panels []Chart) []entry {
	var lines []Line
	var entries []entry
	for _, c := range panels {
	next:
		for _, l := range c.Lines {
			if len(l.Label) == 0 {
				continue
			}
			for _, o := range lines {
				sameLabel := slices.Equal(o.Label, l.Label)
				if sameLabel != (o.Style == l.Style && o.Reference == l.Reference && o.Masses == l.Masses) {
					return nil
				}
				if sameLabel {
					continue next
				}
			}
			lines, entries = append(lines, l), append(entries, l.entry())
		}
	}
	return entries
}
