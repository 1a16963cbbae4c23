package plots

import (
	"math"

	"gonum.org/v1/plot/vg"
)

func rect(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}
}

// inside reports whether p is in r and at least gap from its edges.
func inside(p vg.Point, r vg.Rectangle, gap vg.Length) bool {
	return r.Min.X+gap <= p.X && p.X <= r.Max.X-gap && r.Min.Y+gap <= p.Y && p.Y <= r.Max.Y-gap
}

func abs(l vg.Length) vg.Length           { return max(l, -l) }
func clamp(l, lo, hi vg.Length) vg.Length { return max(lo, min(l, hi)) }
func norm(p vg.Point) vg.Length           { return vg.Length(math.Sqrt(float64(p.Dot(p)))) }
func cross(p, q vg.Point) vg.Length       { return p.X*q.Y - p.Y*q.X }

// A capsule is all that lies within radius of the segment from a to b. It
// stands for a marker, a line or a label when looking for free space.
type capsule struct {
	a, b   vg.Point
	radius vg.Length
}

// around returns a capsule that covers r.
func around(r vg.Rectangle) capsule {
	y := (r.Min.Y + r.Max.Y) / 2
	return capsule{vg.Point{X: r.Min.X, Y: y}, vg.Point{X: r.Max.X, Y: y}, r.Size().Y / 2}
}

// near reports whether any of others comes within gap of c.
func (c capsule) near(others []capsule, gap vg.Length) bool {
	for _, o := range others {
		reach := gap + c.radius + o.radius
		if min(o.a.X, o.b.X)-max(c.a.X, c.b.X) > reach || min(c.a.X, c.b.X)-max(o.a.X, o.b.X) > reach {
			continue
		}
		if c.splits(o) && o.splits(c) || min(c.distance(o.a), c.distance(o.b), o.distance(c.a), o.distance(c.b)) < reach {
			return true
		}
	}
	return false
}

// splits reports whether the ends of o are on opposite sides of the line of c.
func (c capsule) splits(o capsule) bool {
	d := c.b.Sub(c.a)
	return cross(d, o.a.Sub(c.a))*cross(d, o.b.Sub(c.a)) < 0
}

// distance returns the distance from p to the segment of c.
func (c capsule) distance(p vg.Point) vg.Length {
	d, p := c.b.Sub(c.a), p.Sub(c.a)
	if square := d.Dot(d); square > 0 {
		p = p.Sub(d.Scale(clamp(p.Dot(d)/square, 0, 1)))
	}
	return norm(p)
}
