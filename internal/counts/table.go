package counts

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Table is a law cut into pieces, on each of which n values cannot tell its
// density from a straight line. Their number grows like n^(1/5). It does not
// change, so samples and goroutines share it.
type Table struct {
	n      float64
	pieces []piece
}

// A piece has the density mass·(1 + slope·(t - 1/2)) at the fraction t of the
// way from lo to hi. It is an atom if those are equal.
type piece struct {
	lo, hi, mass, slope float64
	share               float64 // of the mass from lo upwards
}

const (
	// misfit limits the mass that a line misplaces within a pair of pieces: as a
	// share of their mass, and of the standard deviation of their count.
	misfit = 0.01

	heaviest = 1.0 / 32 // the mass of a pair of pieces
	maxCuts  = 1 << 20
)

// NewTable prepares to draw n values from l.
func NewTable(l Law, n int) (*Table, error) {
	edges, err := l.span()
	if err != nil {
		return nil, err
	}
	c := cutter{Table: Table{n: float64(n)}, law: l}
	if l.Discrete {
		for i, mass := range l.masses() {
			c.add(edges[i], edges[i], mass, 0)
		}
	} else {
		c.narrowest = max(0x1p-100*(l.quantile(0.75)-l.quantile(0.25)), 1e-300)
		for i := 1; i < len(edges); i++ {
			a, b := c.at(edges[i-1]), c.at(edges[i])
			c.cut(a, c.between(a, b), b)
		}
	}
	rest := 0.0
	for i := range slices.Backward(c.pieces) {
		rest += c.pieces[i].mass
		c.pieces[i].share = c.pieces[i].mass / rest
	}
	switch {
	case c.cuts > maxCuts:
		return nil, errors.New("its CDF is too rough, or has too few digits")
	case !(math.Abs(rest-1) < 0.01/math.Sqrt(c.n)):
		return nil, fmt.Errorf("its CDF is not monotone from 0 to 1: it rises by %.12g", rest)
	case l.Density != nil && !l.Discrete && !c.matches(edges):
		return nil, errors.New("its CDF and its density disagree by more than so many values can show; about 10 digits are needed")
	}
	return &c.Table, nil
}

// A cutter builds a table.
type cutter struct {
	Table
	law       Law
	narrowest float64
	cuts      int
	x, p      [1]float64
}

// A point has the CDF p at x.
type point struct{ x, p float64 }

func (c *cutter) at(x float64) point {
	c.x[0] = x
	c.law.CDF(c.p[:], c.x[:])
	return point{x, c.p[0]}
}

func (c *cutter) between(a, b point) point { return c.at(a.x + (b.x-a.x)/2) }

func (c *cutter) add(lo, hi, mass, slope float64) {
	if !(mass <= 0) {
		c.pieces = append(c.pieces, piece{lo: lo, hi: hi, mass: mass, slope: slope})
	}
}

// cut adds the pieces from a to b, whose midpoint is m.
func (c *cutter) cut(a, m, b point) {
	c.cuts++
	mass := b.p - a.p
	if !(mass > 0) || c.isSliver(a.x, b.x, mass) || c.cuts > maxCuts {
		c.add(a.x, b.x, mass, 0)
		return
	}
	left, right, slope := c.between(a, m), c.between(m, b), slopeOf(a, m, b)
	misplaced := 0.0
	for _, q := range [...]point{left, m, right} {
		misplaced = max(misplaced, math.Abs(q.p-a.p-mass*below((q.x-a.x)/(b.x-a.x), slope)))
	}
	unseen := 1e-15*b.p + 1e-6/c.n // rounding, or what hardly any sample has a value in
	if mass > heaviest || misplaced > max(misfit*min(mass, math.Sqrt(mass/c.n)), unseen) {
		c.cut(a, left, m)
		c.cut(m, right, b)
		return
	}
	c.add(a.x, m.x, m.p-a.p, slopeOf(a, left, m))
	c.add(m.x, b.x, b.p-m.p, slopeOf(m, right, b))
}

// isSliver ends the descent to a pole.
func (c *cutter) isSliver(a, b, mass float64) bool {
	return b-a <= max(ulps(16, a, b), 1e-300) || b-a <= c.narrowest && mass <= heaviest
}

// slopeOf returns the slope that gives a piece from a to b the right mass up to
// m, or the nearest that keeps its density from being negative.
func slopeOf(a, m, b point) float64 {
	t := (m.x - a.x) / (b.x - a.x)
	return min(max(2*(t-(m.p-a.p)/(b.p-a.p))/(t*(1-t)), -2), 2)
}

// below returns the share of a piece's mass up to the fraction t of its width.
func below(t, slope float64) float64 { return t * (1 - slope*(1-t)/2) }

// matches reports whether the pieces' masses are those of the density, by the
// χ² that their difference adds to n values. Errors are measured against the
// density, so they would take that difference for the estimator's.
func (c *cutter) matches(edges []float64) bool {
	var q quadrature
	excess := 0.0
	for _, p := range c.pieces {
		_, first := slices.BinarySearch(edges, p.lo)
		_, last := slices.BinarySearch(edges, p.hi)
		// Quadrature fails at a pole, and where floats are few.
		if first || last || p.hi-p.lo < max(ulps(0x1p20, p.lo, p.hi), 4*c.narrowest) || c.n*p.mass < 1 {
			continue
		}
		d := q.integrate(c.law.Density, p.lo, p.hi) - p.mass
		excess += c.n * d * d / p.mass
	}
	return excess < 0.005+1e-6*float64(len(c.pieces))
}
