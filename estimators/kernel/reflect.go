package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
)

// bounds are the known ends of the support, at which the estimate is folded.
type bounds struct{ lo, hi float64 }

// maxFolds limits the bandwidth, in widths of a bounded support.
const maxFolds = 100

func (b bounds) none() bool { return math.IsInf(b.lo, 0) && math.IsInf(b.hi, 0) }

func (b bounds) twoSided() bool { return !math.IsInf(b.lo, 0) && !math.IsInf(b.hi, 0) }

// appendImages appends the points that fold onto x, at least all those within
// reach of the support. There are none if x is outside it.
func (b bounds) appendImages(images []float64, x, reach float64) []float64 {
	if x < b.lo || x > b.hi || math.IsInf(x, 0) {
		return images
	}
	images = append(images, x)
	for _, end := range [...]float64{b.lo, b.hi} {
		if !math.IsInf(end, 0) {
			images = append(images, end+(end-x))
		}
	}
	if b.twoSided() {
		period := 2 * (b.hi - b.lo)
		for shift := period; shift-period/2 <= reach+period/2; shift += period {
			images = append(images, x-shift, x+shift, b.lo+(b.lo-x)-shift, b.hi+(b.hi-x)+shift)
		}
	}
	return images
}

// fold returns the point of the support onto which x folds.
func (b bounds) fold(x float64) float64 {
	switch {
	case b.lo <= x && x <= b.hi:
		return x
	case b.twoSided():
		return min(b.lo+math.Abs(math.Remainder(x-b.lo, 2*(b.hi-b.lo))), b.hi)
	case x < b.lo:
		return b.lo + (b.lo - x)
	}
	return b.hi + (b.hi - x)
}

// foldShape returns the shape of the folded estimate.
func (b bounds) foldShape(shape sim.Shape) sim.Shape {
	if b.none() {
		return shape
	}
	for _, points := range []*[]float64{&shape.Breaks, &shape.Marks} {
		unsorted := make([]float64, len(*points))
		for i, x := range *points {
			unsorted[i] = b.fold(x)
		}
		*points = make([]float64, len(unsorted))
		order.Sort(*points, unsorted, unsorted)
	}
	// No image lies further from the data than the point itself.
	shape.Lo, shape.Hi, shape.Scale = min(max(shape.Lo, b.lo), b.hi), max(min(shape.Hi, b.hi), b.lo), 0
	return shape
}

// folded is a binned estimate, folded into the bounds.
type folded struct {
	base   sim.Estimate
	bounds bounds
	reach  float64
	signed bool // its ripples may go beyond reach
}

func (f *folded) Shape() sim.Shape { return f.bounds.foldShape(f.base.(sim.Shaper).Shape()) }

func (f *folded) Density(dst, x []float64) {
	f.base.Density(dst, x)
	var images, values []float64
	for i, v := range x {
		if f.bounds.lo+2*f.reach < v && v < f.bounds.hi-2*f.reach && !f.signed {
			continue // its images are beyond the base
		}
		images = f.bounds.appendImages(images[:0], v, f.reach)
		values = slices.Grow(values[:0], len(images))[:len(images)]
		f.base.Density(values, images)
		dst[i] = 0
		for _, g := range values {
			dst[i] += g
		}
	}
}

// Follows returns the base's grid where no image reaches.
func (f *folded) Follows() (grid sim.Grid, lo, hi float64) {
	if curve, ok := f.base.(*lattice.Curve); ok {
		reach := 2 * f.reach
		if f.signed { // its ripples go as far as its runs
			shape := curve.Shape()
			reach = max(f.bounds.lo-shape.Lo, shape.Hi-f.bounds.hi, 0)
		}
		return curve.Values, f.bounds.lo + reach, f.bounds.hi - reach
	}
	return grid, 0, 0
}

func (f *folded) CDF(dst, x []float64) { f.bounds.foldCDF(dst, x, f.reach, f.base.(sim.CDFer).CDF) }

// AddNegativeMass folds the bound of a signed base, which is a curve.
func (f *folded) AddNegativeMass(dst, x []float64) {
	masses := make([]float64, len(x))
	f.bounds.foldCDF(masses, x, f.reach, func(dst, x []float64) {
		clear(dst)
		f.base.(*lattice.Curve).AddNegativeMass(dst, x)
	})
	floats.Add(dst, masses)
}

// foldCDF sets dst to the folded distribution function, given the unfolded one,
// whose mass is 1 and lies within reach of the support.
func (b bounds) foldCDF(dst, x []float64, reach float64, cdf func(dst, x []float64)) {
	if b.none() {
		cdf(dst, x)
		return
	}
	// The mass that folds onto [lo, x] is that within x - lo of lo, and of its
	// images at whole periods.
	points, values := make([]float64, 2*len(x)), make([]float64, 2*len(x))
	period, periods := 0.0, 0.0
	if b.twoSided() {
		period = 2 * (b.hi - b.lo)
		periods = math.Ceil(reach/period) + 1
	}
	clear(dst)
	for k := -periods; k <= periods; k++ {
		for i, v := range x {
			v = min(max(v, b.lo), b.hi)
			points[i], points[len(x)+i] = v+k*period, b.lo+(b.lo-v)+k*period
			if math.IsInf(b.lo, 0) {
				points[len(x)+i] = b.hi + (b.hi - v)
			}
		}
		cdf(values, points)
		for i := range dst {
			if dst[i] += values[i] - values[len(x)+i]; math.IsInf(b.lo, 0) {
				dst[i]++
			}
		}
	}
}
