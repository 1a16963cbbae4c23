package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	guideLabelWidth = 100 // at which a label wraps
	lineClearance   = 4   // between a guide and anything else
	labelClearance  = 2   // between its label and anything else
)

// A guide is a reference on the page: a dashed line and its label.
type guide struct {
	ref      Reference
	from, to vg.Point
	label    block
}

func drawGuides(c draw.Canvas, guides []guide) {
	for _, g := range guides {
		c.StrokeLines(guideLine, []vg.Point{g.from, g.to})
		g.label.draw(c, softInk)
	}
}

// placeGuides finds free places for references on a log-log page, and also
// returns those that have none.
func placeGuides(p *page, traces []trace, refs []Reference) (guides []guide, unplaced []Reference) {
	// Those with a good place choose first. Otherwise the guide of a series
	// within a bundle takes the place of one at its edge.
	searches := make([]search, len(refs))
	for i, r := range refs {
		searches[i] = newSearch(p, traces, r)
		_, searches[i].costAlone = searches[i].best()
	}
	slices.SortStableFunc(searches, func(a, b search) int { return cmp.Compare(a.costAlone, b.costAlone) })

	var placed []capsule
	for _, s := range searches {
		s.taken = append(s.taken, placed...)
		g, cost := s.best()
		if !finite(cost.Points()) {
			unplaced = append(unplaced, s.ref)
			continue
		}
		guides = append(guides, g)
		beyond := s.along.Scale(12) // two guides end to end would read as one
		placed = append(placed, capsule{g.from.Sub(beyond), g.to.Add(beyond), 2}, around(g.label.Rectangle))
	}
	return guides, unplaced
}

// A search looks for the place of one guide.
type search struct {
	ref       Reference
	label     block
	along     vg.Point // the unit vector of the slope
	frame     vg.Rectangle
	taken     []capsule  // all that is drawn so far
	rivals    []capsule  // the series that the guide does not belong to
	beside    []vg.Point // the points of the one that it does
	costAlone vg.Length  // of the best place if there were no other guides
}

func newSearch(p *page, traces []trace, r Reference) search {
	near := r.Near
	if near < 0 || near >= len(traces) || len(traces[near].markers) == 0 {
		near = slices.IndexFunc(traces, func(t trace) bool { return len(t.markers) > 0 })
	}
	decade := p.at(1, 1).Sub(p.at(0, 0))
	sin, cos := math.Sincos(math.Atan(r.Exponent * float64(decade.Y/decade.X)))
	s := search{
		ref:    r,
		label:  typeset(r.Label, guideSize, guideLabelWidth, 0),
		along:  vg.Point{X: vg.Length(cos), Y: vg.Length(sin)},
		frame:  p.frame,
		beside: traces[near].markers,
	}
	for i, t := range traces {
		if i != near {
			s.rivals = append(s.rivals, t.ink()...)
		}
	}
	s.taken = append(traces[near].ink(), s.rivals...)
	return s
}

// best returns the free guide that costs least, or an infinite cost if there is
// none. The cost is its distance from the series in points, plus penalties for
// being short, for being far from the larger sample sizes, where rates show,
// and for seeming to belong to another series.
func (s search) best() (best guide, least vg.Length) {
	first, last := s.beside[0].X, s.beside[len(s.beside)-1].X
	ideal := first + 0.75*(last-first)
	size := s.frame.Size()

	least = vg.Length(math.Inf(1))
	for offset := vg.Length(0); offset < min(size.Y, least); offset += 2 + offset/16 {
		for x := s.frame.Min.X; x < s.frame.Max.X; x += size.X / 24 {
			anchor := s.anchor(x)
			for _, length := range []vg.Length{64, 47.5, 31} { // each ends on a whole dash
				cost := offset + abs(x-anchor.X) + abs(x-ideal)/12 + (64-length)*0.6
				for _, side := range []vg.Length{-1, 1} {
					if cost >= least {
						break
					}
					middle, half := vg.Point{X: x, Y: anchor.Y + side*offset}, s.along.Scale(length/2)
					g := guide{ref: s.ref, from: middle.Sub(half), to: middle.Add(half)}
					if !s.freeLine(g) {
						continue
					}
					extra := s.confusion(anchor, middle)
					for i, b := range labelPlaces(s.label, middle, s.along, length, side) {
						if total := cost + extra + 4*vg.Length(i); total < least && s.freeLabel(b) {
							g.label = b
							best, least = g, total
						}
					}
				}
			}
		}
	}
	return best, least
}

// anchor returns the point of the series at x, or else its nearer end.
func (s search) anchor(x vg.Length) vg.Point {
	i := slices.IndexFunc(s.beside, func(p vg.Point) bool { return p.X > x })
	switch i {
	case 0:
		return s.beside[0]
	case -1:
		return s.beside[len(s.beside)-1]
	}
	a, b := s.beside[i-1], s.beside[i]
	return a.Add(b.Sub(a).Scale((x - a.X) / (b.X - a.X)))
}

// confusion returns the penalty for a guide whose middle has a rival between it
// and its anchor, or not clearly farther away than that.
func (s search) confusion(anchor, middle vg.Point) vg.Length {
	distance := abs(cross(s.along, middle.Sub(anchor)))
	switch {
	case capsule{a: anchor, b: middle}.near(s.rivals, 0):
		return 40
	case capsule{a: middle, b: middle}.near(s.rivals, 1.5*distance):
		return 15
	}
	return 0
}

func (s search) freeLine(g guide) bool {
	return inside(g.from, s.frame, lineClearance) && inside(g.to, s.frame, lineClearance) &&
		!capsule{a: g.from, b: g.to}.near(s.taken, lineClearance)
}

func (s search) freeLabel(b block) bool {
	return inside(b.Min, s.frame, labelClearance) && inside(b.Max, s.frame, labelClearance) &&
		!around(b.Rectangle).near(s.taken, labelClearance)
}

// labelPlaces returns places for the label of a guide, best first: above it if
// side is 1 or below if -1, after its end, and before its start.
func labelPlaces(b block, middle, along vg.Point, length, side vg.Length) [3]block {
	const gap = 1.5
	out := vg.Point{X: -along.Y, Y: along.X}.Scale(side)

	// From the centre of the label to its corner nearest the line. That corner
	// is kept near the middle, or a wide label would slide off the end.
	corner := b.Size().Scale(-0.5)
	if out.X < 0 {
		corner.X = -corner.X
	}
	if out.Y < 0 {
		corner.Y = -corner.Y
	}
	slide := clamp(corner.Dot(along), -length/4, length/4)
	centre := middle.Add(along.Scale(slide)).Add(out.Scale(gap)).Sub(corner)

	from, to := middle.Sub(along.Scale(length/2)), middle.Add(along.Scale(length/2))
	return [...]block{
		b.place(centre.X, centre.Y, 0.5, 0.5),
		b.place(to.X+2*gap, to.Y, 0, 0.5),
		b.place(from.X-2*gap, from.Y, 1, 0.5),
	}
}
