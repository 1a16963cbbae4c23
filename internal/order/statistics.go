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

	trimmed Trimmed     // X is empty until asked for
	middle  *Statistics // of the trimmed values' middle
}

// Reset turns to x, which is finite, not empty, and spans [lo, hi].
func (s *Statistics) Reset(x []float64, lo, hi float64) {
	s.x, s.lo, s.hi = x, lo, hi
	s.sorted, s.ends, s.trimmed.X = s.sorted[:0], s.ends[:0], s.trimmed.X[:0]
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

// Trimmed holds values whose tails are in order, which takes a fraction of the
// time of sorting. X[:From+1] and X[To:] ascend, and the values between lie from
// X[From] to X[To]. From and To are equal if all of X ascends.
type Trimmed struct {
	X        []float64
	From, To int
}

// minTrimmed values or more are trimmed. Fewer are sorted.
const minTrimmed = 1 << 12

// Trimmed returns the values with about 3% at each end in order, valid until Reset.
func (s *Statistics) Trimmed() Trimmed {
	n := len(s.x)
	if n < minTrimmed {
		return Trimmed{X: s.Sorted()}
	}
	if len(s.trimmed.X) > 0 {
		return s.trimmed
	}
	const probes, tail = 256, 8
	var picked, sorted [probes]float64
	for i := range picked {
		picked[i] = s.x[i*(n/probes)]
	}
	Sort(sorted[:], picked[:], picked[:])
	a, b := math.Nextafter(sorted[tail], math.Inf(1)), sorted[probes-1-tail]
	if a >= b {
		return Trimmed{X: s.Sorted()}
	}
	x := slices.Grow(s.trimmed.X, n)[:n]
	from := len(vec.Select(x, s.x, s.lo, a))
	to := from + len(vec.Select(x[from:], s.x, a, b))
	vec.Select(x[to:], s.x, b, math.Inf(1))
	for _, part := range [...][]float64{x[:from], x[to:]} {
		s.scratch = append(s.scratch[:0], part...)
		Sort(part, s.scratch, s.scratch)
	}
	s.trimmed = Trimmed{x, from - 1, to}
	if s.middle == nil {
		s.middle = new(Statistics)
	}
	s.middle.Reset(x[from-1:to+1], x[from-1], x[to])
	return s.trimmed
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
	if 16*count > len(s.x) && len(s.x) >= minTrimmed { // the tails are long
		switch t := s.Trimmed(); {
		case t.From == t.To || j <= t.From || i >= t.To:
			return t.X, 0
		case t.From <= i && j <= t.To && 32*(t.To-t.From) < 31*len(s.x):
			values, first = s.middle.around(i-t.From, j-t.From)
			return values, first + t.From
		}
	}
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
