package order

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
)

// Statistics gives the order statistics of a slice, and keeps the work that
// one answer took for the next. The zero value is ready for Reset.
type Statistics struct {
	x      []float64
	lo, hi float64

	sorted  []float64 // empty until asked for
	ends    []float64 // values in each bucket and those before it; empty until asked for
	scratch []float64
}

// Reset turns to x, which is finite, not empty, and spans [lo, hi].
func (s *Statistics) Reset(x []float64, lo, hi float64) {
	s.x, s.lo, s.hi = x, lo, hi
	s.sorted, s.ends = s.sorted[:0], s.ends[:0]
}

// Range returns the least and the greatest value.
func (s *Statistics) Range() (lo, hi float64) { return s.lo, s.hi }

// Sorted returns the values in ascending order, valid until Reset.
func (s *Statistics) Sorted() []float64 {
	if n := len(s.x); len(s.sorted) == 0 {
		s.sorted, s.scratch = slices.Grow(s.sorted, n)[:n], slices.Grow(s.scratch[:0], n)
		Sort(s.sorted, s.x, s.scratch[:n])
	}
	return s.sorted
}

// Quantile returns the p-quantile of type 7. It panics unless 0 ≤ p ≤ 1.
func (s *Statistics) Quantile(p float64) float64 {
	if !(0 <= p && p <= 1) {
		panic("quantile level outside [0, 1]")
	}
	whole, fraction := math.Modf(p * float64(len(s.x)-1))
	i := int(whole)
	near, first := s.around(i, min(i+1, len(s.x)-1))
	return between(near[i-first:], fraction)
}

// Quantile returns the p-quantile of type 7 of sorted, which may hold infinities.
func Quantile(sorted []float64, p float64) float64 {
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	return between(sorted[int(whole):], fraction)
}

// between returns the point this fraction of the way from x[0] to x[1].
func between(x []float64, fraction float64) float64 {
	if fraction == 0 || math.IsInf(x[0], 0) {
		return x[0]
	}
	return x[0] + fraction*(x[1]-x[0])
}

// around returns a stretch of the sorted values that covers ranks i to j, and
// the rank of its first value. It sorts only the buckets that hold them.
func (s *Statistics) around(i, j int) (values []float64, first int) {
	buckets := min(len(s.x)/4, 2*maxBuckets)
	cut, ok := newEvenCut(s.lo, s.hi, buckets-1)
	if len(s.sorted) > 0 || buckets < 8 || !ok || s.hi == math.MaxFloat64 {
		return s.Sorted(), 0
	}
	bins := vec.Bins{Origin: s.lo, PerWidth: cut.perWidth}
	if len(s.ends) == 0 {
		s.ends = slices.Grow(s.ends, buckets)[:buckets]
		clear(s.ends)
		bins.Count(s.ends, s.x)
		floats.CumSum(s.ends, s.ends)
	}
	from, to := sort.SearchFloat64s(s.ends, float64(i+1)), sort.SearchFloat64s(s.ends, float64(j+1))
	if from > 0 {
		first = int(s.ends[from-1])
	}
	count := int(s.ends[to]) - first
	if 2*count > len(s.x) {
		return s.Sorted(), 0
	}
	start := func(bucket int) float64 {
		return numeric.Threshold(s.lo, math.Inf(1), func(v float64) bool { return (v-s.lo)*cut.perWidth > float64(bucket-1) })
	}
	s.scratch = slices.Grow(s.scratch[:0], 2*count)[:2*count]
	picked, values := vec.Select(s.scratch[:count], s.x, start(from), start(to+1)), s.scratch[count:]
	Sort(values, picked, picked)
	return values, first
}
