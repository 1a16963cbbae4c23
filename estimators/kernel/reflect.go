package kernel

import (
	"math"
	"slices"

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
		*points = slices.Clone(*points)
		for i, x := range *points {
			(*points)[i] = b.fold(x)
		}
		slices.Sort(*points)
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
}

func (f *folded) Shape() sim.Shape { return f.bounds.foldShape(f.base.(sim.Shaper).Shape()) }

func (f *folded) Density(dst, x []float64) {
	var images, values []float64
	for i, v := range x {
		images = f.bounds.appendImages(images[:0], v, f.reach)
		values = slices.Grow(values[:0], len(images))[:len(images)]
		f.base.Density(values, images)
		dst[i] = 0
		for _, g := range values {
			dst[i] += g
		}
	}
}
