package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	levelLabelWidth = 80 // at which the label of a level wraps
	leaderRoom      = 9  // from the frame to that label
)

// Slopes draws local slopes, on a linear axis, against sample size, on a log
// axis, and returns the file in the given format: "png", "svg" or "pdf".
//
// Points are joined by lines, and series are moved slightly apart along x so
// that their bars show. Each reference is a dashed horizontal line at its
// exponent, labelled right of the frame. Fit and Near are not used. Points and
// references that are not finite are left out, as are sizes that are not positive.
func Slopes(f Figure, format string) ([]byte, error) {
	p, traces, levels, err := arrangeSlopes(f)
	if err != nil {
		return nil, err
	}
	return p.render(format, func(c draw.Canvas) {
		drawGuides(c, levels)
		leader := draw.LineStyle{Color: guideLine.Color, Width: frameLine.Width}
		for _, g := range levels {
			if len(g.label.letters) > 0 {
				c.StrokeLine2(leader, g.to.X, g.to.Y, g.label.Min.X-2, (g.label.Min.Y+g.label.Max.Y)/2)
			}
		}
		drawTraces(c, traces)
	})
}

func arrangeSlopes(f Figure) (*page, []trace, []guide, error) {
	curves, l, err := curvesOf(f, false)
	if err != nil {
		return nil, nil, nil, err
	}
	var levels []guide
	for _, r := range f.References {
		same := func(g guide) bool { return g.ref.Exponent == r.Exponent && slices.Equal(g.ref.Label, r.Label) }
		if !finite(l.y.coord(r.Exponent)) || slices.ContainsFunc(levels, same) {
			continue
		}
		label := typeset(r.Label, guideSize, levelLabelWidth, 0)
		levels = append(levels, guide{ref: r, label: label})
		l.y.cover(r.Exponent)
		l.gutter = vg.Point{X: max(l.gutter.X, leaderRoom+label.Size().X), Y: l.gutter.Y + label.Size().Y}
	}
	l.x, l.y = l.x.pad(xPad), coverBars(l.y, curves).widen(0.1).pad(yPad)
	p := l.arrange()
	placeLevels(p, levels)
	return p, dodged(p, curves), levels, nil
}

// dodged returns the traces of the curves that have points, side by side.
func dodged(p *page, curves []curve) []trace {
	curves = slices.DeleteFunc(curves, func(c curve) bool { return len(c.points) == 0 })
	// The points of one size stay in the frame, and apart from those of the next.
	room := xPad * p.frame.Size().X
	for _, c := range curves {
		for i, pt := range c.points[1:] {
			if gap := p.at(pt.X, 0).X - p.at(c.points[i].X, 0).X; gap > 0 {
				room = min(room, 0.6*gap)
			}
		}
	}
	n := vg.Length(len(curves))
	step := min(3, room/n)
	traces := make([]trace, len(curves))
	for i, c := range curves {
		traces[i] = c.trace(p, step*(vg.Length(i)-(n-1)/2))
	}
	return traces
}

// placeLevels sorts the levels and lays them across the frame, with each label
// as near to its line as the others allow.
func placeLevels(p *page, levels []guide) {
	slices.SortStableFunc(levels, func(a, b guide) int { return cmp.Compare(a.ref.Exponent, b.ref.Exponent) })

	// Labels that touch form a stack, which sits where they want it on average.
	type stack struct {
		first, n       int
		height, wanted vg.Length // wanted is summed over the labels
	}
	bottom := func(s stack) vg.Length {
		return clamp(s.wanted/vg.Length(s.n), p.frame.Min.Y, p.frame.Max.Y-s.height)
	}
	var stacks []stack
	for i := range levels {
		g := &levels[i]
		g.from, g.to = p.at(p.x.min, g.ref.Exponent), p.at(p.x.max, g.ref.Exponent)
		height := g.label.Size().Y
		s := stack{i, 1, height, g.to.Y - height/2}
		for len(stacks) > 0 {
			under := stacks[len(stacks)-1]
			if bottom(under)+under.height <= bottom(s) {
				break
			}
			wanted := under.wanted + s.wanted - vg.Length(s.n)*under.height
			s = stack{under.first, under.n + s.n, under.height + s.height, wanted}
			stacks = stacks[:len(stacks)-1]
		}
		stacks = append(stacks, s)
	}
	for _, s := range stacks {
		y := bottom(s)
		for i := s.first; i < s.first+s.n; i++ {
			levels[i].label = levels[i].label.place(p.frame.Max.X+leaderRoom, y, 0, 0)
			y = levels[i].label.Max.Y
		}
	}
}
