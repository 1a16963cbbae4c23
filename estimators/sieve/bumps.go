package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// bumps is a mixture of Gaussian or Laplace kernels, centred on its points.
type bumps struct {
	points
	h         float64
	laplace   bool
	objective float64

	// left and right are the sums of Laplace bumps at each atom, over it and those
	// on that side. They are nil until needed.
	left, right []float64

	before []float64 // the weight of the atoms before each; nil until needed
	marks  []float64 // of the Shape; the same
}

func (e *bumps) Params() map[string]float64 {
	return map[string]float64{"h": e.h, "atoms": float64(len(e.x)), "objective": e.objective}
}

// among returns the mixture with each bump moved to the nearest of these atoms.
func (e *bumps) among(atoms []float64) (m mixture) {
	for k, x := range e.x {
		j, _ := slices.BinarySearch(atoms, x)
		if j == len(atoms) || j > 0 && x-atoms[j-1] < atoms[j]-x {
			j--
		}
		if k == 0 || j != m.support[len(m.support)-1] {
			m.support, m.p = append(m.support, j), append(m.p, 0)
		}
		m.p[len(m.p)-1] += e.w[k]
	}
	return m
}

// peak returns the height of a bump of weight 1.
func (e *bumps) peak() float64 {
	if e.laplace {
		return 0.5 / e.h
	}
	return 1 / (math.Sqrt2 * math.SqrtPi * e.h)
}

func (e *bumps) Density(dst, x []float64) {
	peak, next := e.peak(), 0
	if e.laplace {
		for i, v := range x {
			next = piecewise.Search(e.x, v, next)
			factor, exponent := e.laplaceAt(v, next)
			dst[i] = peak * factor * math.Exp(exponent)
		}
		return
	}
	// A batch of neighbours shares its atoms. Those beyond near add under 1e-21 of
	// the peak, which matters only far from all.
	const batch, near, underflow = 64, 10, 38
	for len(x) > 0 {
		lo, hi, count := x[0], x[0], 1
		for ; count < min(batch, len(x)) && hi-near*e.h < x[count] && x[count] < lo+near*e.h; count++ {
			lo, hi = min(lo, x[count]), max(hi, x[count])
		}
		part := dst[:count]
		add := func(from, to int) {
			for k := from; k < to; k++ {
				vec.AddNormal(part, x[:count], e.x[k], 1/e.h, peak*e.w[k])
			}
		}
		clear(part)
		from, to := e.within(lo-near*e.h, hi+near*e.h)
		if add(from, to); slices.Min(part) < 1e-8*peak {
			first, end := e.within(lo-underflow*e.h, hi+underflow*e.h)
			add(first, from)
			add(to, end)
		}
		dst, x = dst[count:], x[count:]
	}
}

func (e *bumps) LogDensity(dst, x []float64) {
	peak, next, at := e.peak(), 0, e.laplaceAt
	clear(dst)
	if !e.laplace {
		at = e.gaussianAt
		e.Density(dst, x)
	}
	for i, v := range x {
		if dst[i] > 1e-100*peak {
			dst[i] = math.Log(dst[i])
			continue
		}
		next = piecewise.Search(e.x, v, next)
		factor, exponent := at(v, next)
		dst[i] = math.Log(peak*factor) + exponent
	}
}

func (e *bumps) CDF(dst, x []float64) {
	if e.before == nil {
		e.before = make([]float64, len(e.w)+1)
		floats.CumSum(e.before[1:], e.w)
	}
	const near = 7 // a Gaussian bump has 1e-12 of its mass beyond
	k := 0
	for i, v := range x {
		if e.laplace {
			e.sumSides()
			k = piecewise.Search(e.x, v, k)
			if dst[i] = e.before[k]; k > 0 {
				dst[i] -= e.left[k-1] * math.Exp((e.x[k-1]-v)/e.h) / 2
			}
			if k < len(e.x) {
				dst[i] += e.right[k] * math.Exp((v-e.x[k])/e.h) / 2
			}
			continue
		}
		k = piecewise.Search(e.x, v-near*e.h, k)
		dst[i] = e.before[k]
		for j := k; j < len(e.x) && e.x[j] < v+near*e.h; j++ {
			dst[i] += e.w[j] * math.Erfc((e.x[j]-v)/(math.Sqrt2*e.h)) / 2
		}
	}
}

// sumSides sets left and right, once.
func (e *bumps) sumSides() {
	if e.left != nil {
		return
	}
	e.left, e.right = slices.Clone(e.w), slices.Clone(e.w)
	for k, last := 1, len(e.x)-1; k <= last; k++ {
		e.left[k] += e.left[k-1] * math.Exp((e.x[k-1]-e.x[k])/e.h)
		e.right[last-k] += e.right[last-k+1] * math.Exp((e.x[last-k]-e.x[last-k+1])/e.h)
	}
}

// laplaceAt returns the density over the peak, as factor·e^exponent. next is the
// first atom that is not below x.
func (e *bumps) laplaceAt(x float64, next int) (factor, exponent float64) {
	e.sumSides()
	switch next {
	case 0:
		return e.right[0], (x - e.x[0]) / e.h
	case len(e.x):
		return e.left[next-1], (e.x[next-1] - x) / e.h
	}
	a, b := (e.x[next-1]-x)/e.h, (x-e.x[next])/e.h
	if a > b {
		return e.left[next-1] + e.right[next]*math.Exp(b-a), a
	}
	return e.right[next] + e.left[next-1]*math.Exp(a-b), b
}

// gaussianAt is like laplaceAt, for points far from all atoms.
func (e *bumps) gaussianAt(x float64, next int) (factor, exponent float64) {
	gap := min(math.Abs(x-e.x[max(next-1, 0)]), math.Abs(x-e.x[min(next, len(e.x)-1)]))
	exponent = -(gap / e.h) * (gap / e.h) / 2
	if exponent < -1e14 { // its rounding exceeds all else
		return 1, exponent
	}
	from, to := e.within(x-gap-gaussianReach*e.h, x+gap+gaussianReach*e.h)
	for k := from; k < to; k++ {
		z := (x - e.x[k]) / e.h
		factor += e.w[k] * math.Exp(-z*z/2-exponent)
	}
	return factor, exponent
}

// Shape marks each cluster of bumps and its slopes, and breaks at Laplace atoms.
func (e *bumps) Shape() sim.Shape {
	shape := sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1), Width: e.h}
	if e.laplace {
		shape.Breaks = e.x
	}
	if e.marks == nil {
		e.mark()
	}
	shape.Marks = e.marks
	return shape
}

func (e *bumps) mark() {
	if e.laplace {
		e.marks = piecewise.SlopeMarks(e.x, e.h)
		return
	}
	// A slope is marked as far as the middle of its gap.
	end := math.Inf(-1)
	slopes := func(start float64) {
		offsets, half := [...]float64{2 * e.h, 4 * e.h, 7 * e.h}, (start-end)/2
		for _, d := range offsets {
			if d <= half && !math.IsInf(end, 0) {
				e.marks = append(e.marks, end+d)
			}
		}
		for _, d := range slices.Backward(offsets[:]) {
			if d < half-e.h && !math.IsInf(start, 0) {
				e.marks = append(e.marks, start-d)
			}
		}
	}
	for x := range order.Clusters(e.x, 4*e.h) {
		lo, hi := x[0], x[len(x)-1]
		slopes(lo)
		parts := math.Floor((hi-lo)/(2*e.h) + 0.75)
		for k := 0.0; k <= parts; k++ {
			e.marks = append(e.marks, lo+(hi-lo)*k/max(parts, 1))
		}
		end = hi
	}
	slopes(math.Inf(1))
}
