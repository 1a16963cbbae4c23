package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ratebench/ratebench/sim"
)

// steps returns round, evenly spaced points across w: at most about n, and at
// least two fifths of that. They are at least least apart.
func (w window) steps(n int, least float64) []float64 {
	rough := max(w.span()/float64(n), least, 1e-15*max(-w.lo, w.hi), 1e-300)
	exp := int(math.Floor(math.Log10(rough)))
	digit := int64(10)
	for _, d := range []int64{5, 2, 1} {
		if float64(d)*math.Pow10(exp) >= rough {
			digit = d
		}
	}
	step := float64(digit) * math.Pow10(exp)
	var x []float64
	for k := int64(math.Floor(w.lo / step)); k <= int64(math.Ceil(w.hi/step)); k++ {
		if v, err := strconv.ParseFloat(fmt.Sprintf("%de%d", k*digit, exp), 64); err == nil {
			x = append(x, v)
		}
	}
	return slices.Compact(x)
}

// mostDetail bounds the points that are added for each kind of detail.
const mostDetail = 20000

// atoms returns where a discrete curve may have mass: every integer in w if it
// lives on integers. If there are over most, it returns an even grid of them.
func (c curve) atoms(w window, most int) []float64 {
	atoms := w.of(c.shape.Breaks)
	whole := !slices.ContainsFunc(atoms, func(x float64) bool { return x != math.Round(x) })
	switch {
	case whole && !c.ecdf && w.span() < float64(most):
		return window{math.Ceil(w.lo), math.Floor(w.hi)}.steps(2*most, 1)
	case len(atoms) <= most:
		return slices.Clone(atoms)
	case whole:
		return w.steps(most, 1)
	}
	return w.steps(most, 0)
}

// detail returns the points that an even grid of n would miss: narrow peaks,
// kinks, and both sides of each jump.
func (c curve) detail(w window, n int) (x []float64) {
	if c.discrete() {
		return c.atoms(w, mostDetail)
	}
	step, marks := w.span()/float64(n), w.of(c.shape.Marks)
	if fine := c.shape.Width / 4; c.shape.Kind == sim.Smooth && 0 < fine && fine < step {
		x = w.steps(int(min(w.span()/fine, mostDetail)), 0)
	}
	const parts = 16
	for i := 1; i < len(marks) && parts*len(marks) <= mostDetail && c.shape.Width == 0; i++ {
		for k, gap := 0.0, marks[i]-marks[i-1]; k <= parts && gap < parts*step; k++ {
			x = append(x, marks[i-1]+gap*k/parts)
		}
	}
	for _, b := range c.breaks(w) {
		around := []float64{math.Nextafter(b, math.Inf(-1)), b, math.Nextafter(b, math.Inf(1))}
		y := c.densities(around...)
		for i := range around {
			if i == 1 || !(math.Abs(y[i]-y[1]) <= 1e-9/w.span()) {
				x = append(x, around[i])
			}
		}
	}
	return x
}

// breaks returns the breaks in w with the ends of the support, or only the ends
// if the rest are too many to see.
func (c curve) breaks(w window) []float64 {
	breaks := w.of(c.shape.Breaks)
	if len(breaks) > mostDetail {
		breaks = nil
	}
	return slices.Concat(breaks, w.of([]float64{c.shape.Lo, c.shape.Hi}))
}

// grid returns about n points at which to print the curves, and if detailed is
// set, their details too.
func (s *scene) grid(n int, detailed bool) (x []float64) {
	curves := s.curves()
	continuous := slices.ContainsFunc(s.fits, func(f *fitted) bool { return !f.discrete() })
	if continuous {
		x = s.steps(n, 0)
	} else {
		curves = curves[:len(s.fits)]
	}
	for _, c := range curves {
		switch {
		case c.discrete() && (!continuous || !c.ecdf):
			x = append(x, c.atoms(s.window, 2*n)...)
		case detailed && !c.discrete():
			x = append(x, c.detail(s.window, n)...)
		}
	}
	slices.Sort(x)
	return slices.Compact(x)
}
