package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// directLadder minimises c'c - mean log p(Z)², which makes |c| = 1 by itself.
type directLadder struct {
	n     int
	cells [][]float64 // of standardised values
	data  points
	basis [][]float64 // each polynomial so far, at data
	dim   int         // the last one tried
	c     []float64   // of the last one fitted
}

func newDirectLadder(sorted []float64, f frame) *directLadder {
	z := make([]float64, len(sorted))
	for i, x := range sorted {
		z[i] = (x - f.center) / f.scale
	}
	l := &directLadder{n: len(z), cells: cellsOfWidth(z, 1.0/16, fewValues)}
	l.data = condense(l.cells, l.n)
	return l
}

// climb leaps to dim, or else gets there by way of the dimension halfway.
func (l *directLadder) climb(dim int) (c []float64, objective float64, err error) {
	from := l.dim
	if c, objective, err = l.leap(dim); err != nil && dim > from+1 {
		l.dim = from
		_, _, _ = l.climb((from + dim) / 2) // only for its start
		return l.climb(dim)
	}
	return c, objective, err
}

func (l *directLadder) leap(dim int) (c []float64, objective float64, err error) {
	l.dim, l.basis = dim, l.basis[:min(len(l.basis), dim)]
	c = append(slices.Clone(l.c), make([]float64, dim-len(l.c))...)
	for again := true; again; again = l.refine(c) {
		l.basis = extendBasis(l.basis, l.data.x, len(c))
		l.enter(c)
		if err = minimiseFor(l.data.w, l.objective, c, len(c)); err != nil {
			return nil, 0, err
		}
	}
	floats.Scale(1/floats.Norm(c, 2), c)
	l.c = c
	for i, p := range l.values(nil, c) {
		objective -= 2 * l.data.w[i] * math.Log(p)
	}
	return c, objective, nil
}

// normalLoss returns -mean log φ(Z).
func (l *directLadder) normalLoss() float64 {
	loss := logRoot2Pi
	for i, z := range l.data.x {
		loss += l.data.w[i] * z * z / 2
	}
	return loss
}

// values returns the polynomial at the data, in dst if that is not nil.
func (l *directLadder) values(dst, c []float64) []float64 {
	dst = append(dst[:0], make([]float64, len(l.data.x))...)
	for j, b := range l.basis {
		floats.AddScaled(dst, c[j], b)
	}
	return dst
}

// enter moves c towards the constant until the polynomial is positive at the data.
func (l *directLadder) enter(c []float64) {
	if least := slices.Min(l.values(nil, c)); least <= 0 {
		c[0] += 0.01 - 2*least
		floats.Scale(1/floats.Norm(c, 2), c)
	}
}

func (l *directLadder) objective(weights []float64) objective {
	var p []float64
	first, second := make([]float64, len(l.data.x)), make([]float64, len(l.data.x))
	return func(c, gradient []float64, hessian skyline) float64 {
		value := floats.Dot(c, c)
		p = l.values(p, c)
		for i, w := range weights {
			if !(p[i] > 0) {
				return math.Inf(1)
			}
			value -= 2 * w * math.Log(p[i])
			first[i] = 2 * w / p[i]
			second[i] = first[i] / p[i]
		}
		for j, b := range l.basis {
			gradient[j] = 2*c[j] - floats.Dot(first, b)
			floats.MulTo(p, second, b)
			for k := range hessian[j] {
				hessian[j][k] = floats.Dot(p, l.basis[k])
			}
			hessian[j][j] += 2
		}
		return value
	}
}

// refine halves the cells across which the polynomial changes by a fifth, until
// there are none, and reports whether there were any. On the rest, two points give
// the mean of its logarithm to about 1e-6.
func (l *directLadder) refine(c []float64) bool {
	cells := make([][]float64, 0, len(l.cells))
	var visit func(cell []float64)
	visit = func(cell []float64) {
		if lo, hi := cell[0], cell[len(cell)-1]; len(cell) > 2 && lo < hi {
			a, b, d := polynomial(c, lo), polynomial(c, (lo+hi)/2), polynomial(c, hi)
			if !(max(a, b, d) < 1.2*min(a, b, d) && math.Abs(a-2*b+d) < 0.01*b) {
				below, _ := slices.BinarySearch(cell, max((lo+hi)/2, math.Nextafter(lo, hi)))
				visit(cell[:below])
				visit(cell[below:])
				return
			}
		}
		cells = append(cells, cell)
	}
	for _, cell := range l.cells {
		visit(cell)
	}
	if len(cells) == len(l.cells) {
		return false
	}
	l.cells, l.data, l.basis = cells, condense(cells, l.n), nil
	return true
}
