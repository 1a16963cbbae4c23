package sieve

import (
	"math"
	"slices"
)

// A cubic on [0, 1] is held as its Bézier control values. Unlike powers of t,
// they do not cancel at either end, however unequal the gaps between knots.
type cubic [4]float64

// at takes t and 1-t, so that each can be exact where it is small.
func (c *cubic) at(t, u float64) float64 {
	return u*u*(u*c[0]+3*t*c[1]) + t*t*(3*u*c[2]+t*c[3])
}

func (c *cubic) halves() (left, right cubic) {
	a, b, d := (c[0]+c[1])/2, (c[1]+c[2])/2, (c[2]+c[3])/2
	e, f := (a+b)/2, (b+d)/2
	return cubic{c[0], a, e, (e + f) / 2}, cubic{(e + f) / 2, f, d, c[3]}
}

// gentle reports whether the Gauss rule integrates e^c to about eleven digits.
func (c *cubic) gentle() bool {
	// These are the coefficients of the powers of 2t-1.
	linear := 3 * (c[3] + c[2] - c[1] - c[0]) / 8
	square := 3 * (c[3] - c[2] - c[1] + c[0]) / 8
	cube := (c[3] - 3*c[2] + 3*c[1] - c[0]) / 8
	return math.Abs(linear)/5+math.Abs(square)/1.5+math.Abs(cube)/0.4 <= 1
}

// A form is a linear function of four consecutive parameters.
type form [4]float64

// blend returns the mean of f and g with these weights.
func blend(a float64, f form, b float64, g form) (mean form) {
	for k := range mean {
		mean[k] = a/(a+b)*f[k] + b/(a+b)*g[k]
	}
	return mean
}

// A piece is the spline on a bounded interval.
type piece struct {
	lo, hi  float64
	first   int     // of its parameters
	control [4]form // its control values
}

func (p *piece) cubic(theta []float64) (c cubic) {
	for k, v := range theta[p.first:min(p.first+4, len(theta))] {
		for i := range c {
			c[i] += p.control[i][k] * v
		}
	}
	return c
}

// A tail is a natural spline beyond an outer knot, out to infinity. At the
// distance d from the knot it is θ[level] - θ[drop]·(1 + d/length).
type tail struct {
	knot, side  float64 // side is -1 or 1
	length      float64
	level, drop int
}

// A splineSpace is a space of splines that holds the constants. Its parameters
// are the coefficients of B-splines, but for the drops of a natural spline.
type splineSpace struct {
	size    int
	natural bool
	pieces  []piece // ascending and adjacent
	tails   []tail
	unit    float64 // of length, in which densities are fitted
}

// addPieces adds those between the knots. coefficient gives that of the i-th
// B-spline, in terms of the parameters from first on.
func (s *splineSpace) addPieces(knots []float64, first func(piece int) int, coefficient func(i, first int) form) {
	knot := func(j int) float64 { return knots[min(max(j, 0), len(knots)-1)] }
	for j := range len(knots) - 1 {
		p := piece{lo: knots[j], hi: knots[j+1], first: first(j)}
		var d [4]form
		for k := range d {
			d[k] = coefficient(j+k, p.first)
		}
		a, b, before, after := p.lo, p.hi, knot(j-1), knot(j+2)
		p.control[1] = blend(after-a, d[1], a-before, d[2])
		p.control[2] = blend(after-b, d[1], b-before, d[2])
		p.control[0] = blend(b-a, blend(b-a, d[0], a-knot(j-2), d[1]), a-before, p.control[1])
		p.control[3] = blend(after-b, p.control[2], b-a, blend(knot(j+3)-b, d[2], b-a, d[3]))
		s.pieces = append(s.pieces, p)
	}
}

// cubicSpace returns the cubic splines on [lo, hi].
func cubicSpace(inner []float64, lo, hi float64) *splineSpace {
	knots := slices.Compact(slices.Concat([]float64{lo}, inner, []float64{hi}))
	s := &splineSpace{size: len(knots) + 2, unit: hi - lo}
	s.addPieces(knots, func(j int) int { return j }, func(i, first int) (f form) {
		f[i-first] = 1
		return f
	})
	return s
}

// naturalSpace returns the cubic splines on [lo, hi] that are linear beyond the
// outer knots. The first and last parameters are drops from their neighbours, so
// that the slope of a tail stays exact when an outlier makes it almost level.
func naturalSpace(knots []float64, lo, hi float64) *splineSpace {
	last := len(knots) - 1
	s := &splineSpace{size: len(knots), natural: true, unit: knots[last] - knots[0], pieces: make([]piece, 0, last+2)}
	left := tail{knots[0], -1, (knots[1] - knots[0] + (knots[2] - knots[0])) / 3, 1, 0}
	right := tail{knots[last], 1, (knots[last] - knots[last-1] + (knots[last] - knots[last-2])) / 3, last - 1, last}
	s.addTail(left, lo)
	s.addPieces(knots, func(j int) int { return max(j-1, 0) }, func(i, first int) (f form) {
		switch i {
		case 0, 1:
			return left.form(-float64(i)*(knots[1]-knots[0])/3, first)
		case last + 1, last + 2:
			return right.form(-float64(last+2-i)*(knots[last]-knots[last-1])/3, first)
		}
		f[i-1-first] = 1
		return f
	})
	s.addTail(right, hi)
	return s
}

// form returns the tail's line at the distance d from its knot.
func (t tail) form(d float64, first int) (f form) {
	f[t.level-first], f[t.drop-first] = 1, -(1 + d/t.length)
	return f
}

// addTail adds t as far as end: as a piece, if that is finite.
func (s *splineSpace) addTail(t tail, end float64) {
	switch {
	case math.IsInf(end, 0):
		s.tails = append(s.tails, t)
	case end != t.knot:
		p := piece{lo: min(end, t.knot), hi: max(end, t.knot), first: min(t.level, t.drop)}
		for i := range p.control {
			p.control[i] = t.form((p.hi-p.lo)*float64(i)/3, p.first)
		}
		if t.side < 0 {
			slices.Reverse(p.control[:])
		}
		s.pieces = append(s.pieces, p)
	}
}

// isDrop reports whether parameter k is a drop. Raising all the others by one
// raises the spline by one.
func (s *splineSpace) isDrop(k int) bool { return s.natural && (k == 0 || k == s.size-1) }

// A panel is a part of a piece, on which the log density is c.
type panel struct {
	c             cubic
	before, after float64 // the fractions of the piece that lie on each side
	width         float64
	logLength     float64 // in the space's unit
}

const (
	maxPanels = 1000 // for one piece

	// Panels whose mass has a logarithm below the first are left out, and above
	// the second the spline is far from any fit.
	leastLogMass, mostLogMass = -60, 100
)

// eachPanel passes to visit, in order, the gentle panels that hold the mass of
// e^c on p. It gives up, and returns false, if that mass is huge or too intricate.
func (s *splineSpace) eachPanel(p *piece, c cubic, visit func(panel)) bool {
	stack := append(make([]panel, 0, 8), panel{c: c, width: 1, logLength: math.Log((p.hi - p.lo) / s.unit)})
	for range maxPanels {
		q := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case max(q.c[0], q.c[1], q.c[2], q.c[3])+q.logLength < leastLogMass:
		case !(max(q.c[0], q.c[3])+q.logLength < mostLogMass):
			return false
		case q.c.gentle():
			visit(q)
		default:
			left, right := q.c.halves()
			half, logLength := q.width/2, q.logLength-math.Ln2
			stack = append(stack, panel{right, q.before + half, q.after, half, logLength}, panel{left, q.before, q.after + half, half, logLength})
		}
		if len(stack) == 0 {
			return true
		}
	}
	return false
}
