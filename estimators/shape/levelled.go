package shape

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// A flat is a stretch on which the fit is the mean of the kernel estimate.
type flat struct{ from, to, level float64 }

// A band holds the bounds on the fit between two edges. They meet on a flat.
type band struct{ floor, ceiling float64 }

// levelled is a kernel estimate held between the levels of the flats on each
// side, which makes it monotone even where their ends are a little off.
type levelled struct {
	base sim.Estimate
	grid sim.Grid // of base
	h    float64
	lo   float64 // of the support
	mode float64

	rising, falling []flat // listed from the mode outwards

	edges []float64 // the mode and the ends of the flats
	bands []band    // band i ends at edge i

	// Where each band starts, and the mass before that of the fit and of the
	// base; nil until needed.
	starts, before, baseBefore []float64
}

// lay sets edges and bands from the flats on each side.
func (l *levelled) lay(rising, falling []flat) {
	l.rising, l.falling = rising, falling
	outer := 0.0
	for _, f := range slices.Backward(rising) {
		l.edges = append(l.edges, f.from, f.to)
		l.bands = append(l.bands, band{outer, f.level}, band{f.level, f.level})
		outer = f.level
	}
	inner := math.Inf(1)
	if l.mode == l.lo && len(falling) > 0 {
		outer = falling[0].level // the first band holds only the origin
	}
	l.edges, l.bands = append(l.edges, l.mode), append(l.bands, band{outer, inner})
	for _, f := range falling {
		l.edges = append(l.edges, f.from, f.to)
		l.bands = append(l.bands, band{f.level, inner}, band{f.level, f.level})
		inner = f.level
	}
	l.bands = append(l.bands, band{0, inner})
	for i := 1; i < len(l.edges); i++ {
		l.edges[i] = max(l.edges[i], l.edges[i-1]) // against rounding
	}
}

func (l *levelled) Density(dst, x []float64) {
	l.evaluate(dst, x, l.base.Density, func(level float64) float64 { return level })
}

// evaluate sets dst to an increasing function of the density, given that
// function and its values on the base.
func (l *levelled) evaluate(dst, x []float64, base func(dst, x []float64), of func(float64) float64) {
	for i, k := 0, 0; i < len(x); {
		if !(x[i] >= l.lo) {
			dst[i] = of(0)
			i++
			continue
		}
		k = piecewise.Search(l.edges, x[i], k)
		end := i + 1
		for end < len(x) && x[end] >= x[i] && (k == len(l.edges) || x[end] <= l.edges[k]) {
			end++
		}
		floor, ceiling := of(l.bands[k].floor), of(l.bands[k].ceiling)
		if floor < ceiling {
			base(dst[i:end], x[i:end])
		} else {
			clear(dst[i:end])
		}
		for ; i < end; i++ {
			dst[i] = min(max(dst[i], floor), ceiling)
		}
	}
}

func (l *levelled) CDF(dst, x []float64) {
	base := l.base.(sim.CDFer)
	if l.before == nil {
		l.starts = slices.Concat([]float64{l.lo}, l.edges)
		l.before, l.baseBefore = make([]float64, len(l.starts)), make([]float64, len(l.starts))
		base.CDF(l.baseBefore, l.starts)
		for k, end := range l.edges {
			l.before[k+1] = l.upTo(k, end, l.baseBefore[k+1])
		}
	}
	base.CDF(dst, x)
	for i, k := 0, 0; i < len(x); i++ {
		if k = piecewise.Search(l.edges, x[i], k); x[i] > l.lo {
			dst[i] = l.upTo(k, x[i], dst[i])
		} else {
			dst[i] = 0
		}
	}
}

// upTo returns the mass up to x, in band k, given that of the base.
func (l *levelled) upTo(k int, x, base float64) float64 {
	if b := l.bands[k]; b.floor == b.ceiling && b.floor > 0 {
		return l.before[k] + b.floor*(x-l.starts[k])
	}
	return l.before[k] + base - l.baseBefore[k]
}

// Shape breaks at the ends of the flats, and marks the stretches between them.
func (l *levelled) Shape() sim.Shape {
	shape := (&lattice.Curve{Values: l.grid, Width: l.h}).Shape()
	shape.Lo, shape.Hi = max(min(shape.Lo, l.edges[0]), l.lo), max(shape.Hi, l.edges[len(l.edges)-1])
	k := 0
	shape.Marks = slices.DeleteFunc(shape.Marks, func(x float64) bool {
		k = piecewise.Search(l.edges, x, k)
		return x < l.lo || l.bands[k].floor == l.bands[k].ceiling
	})
	shape.Breaks = l.edges
	return shape
}
