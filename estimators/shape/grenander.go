package shape

import (
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// Grenander is the maximum likelihood estimator of a decreasing density on
// [0, ∞): the slope of the least concave majorant of the empirical distribution
// function. The estimate is a left-continuous step function that is 0 beyond
// the greatest value. At 0 it takes its limit from the right, which is
// inconsistent.
type Grenander struct{}

// Name returns the estimator's name on the command line.
func (Grenander) Name() string { return "grenander" }

// Validate returns nil: there are no options.
func (Grenander) Validate() error { return nil }

// Fit fails unless all values are positive.
func (Grenander) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := checkPositive(s); err != nil {
		return nil, err
	}
	w := sieves.Get().(*sieve)
	defer sieves.Put(w)
	vertices, err := w.majorant(s)
	if err != nil {
		return nil, err
	}
	n := float64(s.Len())
	e := &staircase{piecewise.Steps{Edges: make([]float64, 0, len(vertices)), Heights: make([]float64, 0, len(vertices))}}
	for i, b := range vertices[1:] {
		a := vertices[i]
		e.Add(a.x, b.x, (b.count-a.count)/n/(b.x-a.x))
	}
	return e, nil
}

// A staircase is a step function whose first step includes 0.
type staircase struct{ piecewise.Steps }

func (s *staircase) Density(dst, x []float64) {
	s.Steps.Density(dst, x)
	for i, v := range x {
		if v == 0 {
			dst[i] = s.Heights[0]
		}
	}
}

// Shape gives the first step as the narrowest: at a pole it may be tiny.
func (s *staircase) Shape() sim.Shape {
	shape := s.Steps.Shape()
	shape.Width = s.Edges[1]
	return shape
}

// A vertex is a point x and a number of values at or below it.
type vertex struct{ x, count float64 }

// A hull is the least concave majorant of the origin and the points added.
type hull []vertex

func (h hull) reset() hull { return append(h[:0], vertex{}) }

// add takes points from left to right, and upwards where they tie.
func (h hull) add(p vertex) hull {
	for len(h) > 1 {
		a, b := h[len(h)-2], h[len(h)-1]
		if (b.count-a.count)*(p.x-b.x) > (p.count-b.count)*(b.x-a.x) {
			break
		}
		h = h[:len(h)-1]
	}
	return append(h, p)
}

// A ruler gives the height of a hull at points that go from left to right.
type ruler struct {
	rest  hull
	from  vertex
	slope float64
}

func (r *ruler) at(x float64) float64 {
	for len(r.rest) > 1 && x >= r.rest[0].x {
		r.from, r.rest = r.rest[0], r.rest[1:]
		r.slope = (r.rest[0].count - r.from.count) / (r.rest[0].x - r.from.x)
	}
	return r.from.count + r.slope*(x-r.from.x)
}
