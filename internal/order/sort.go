// Package order sorts and ranks finite values in close to linear time, and
// finds the clusters and the remote values among them.
package order

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ratebench/ratebench/internal/vec"
)

const (
	maxBuckets = 2048 // few enough that their write positions stay in cache
	smallRun   = 24   // left to the final insertion pass
	maxDepth   = 12
)

// Sort sets dst to the values of x, which are finite, in ascending order.
// scratch must be as long as x; it may be x itself, which is then lost.
func Sort(dst, x, scratch []float64) {
	scatter(dst, x, scratch, 0)
	for i := 1; i < len(dst); i++ {
		v, j := dst[i], i
		for ; j > 0 && dst[j-1] > v; j-- {
			dst[j] = dst[j-1]
		}
		dst[j] = v
	}
}

// scatter copies x to dst, sorted but for runs of at most smallRun values.
// Even depths cut the range evenly. Odd depths cut the range of the bit
// patterns, which is nearly logarithmic and so copes with poles and heavy tails.
func scatter(dst, x, scratch []float64, depth int) {
	if len(x) <= smallRun {
		copy(dst, x)
		return
	}
	lo, hi := extremes(x)
	if lo == hi || depth == maxDepth {
		copy(dst, x)
		slices.Sort(dst)
		return
	}
	var table [maxBuckets + 1]int
	next := table[:min(2*len(x), maxBuckets)+1]
	if even, ok := newEvenCut(lo, hi, len(next)-1); ok && depth%2 == 0 {
		distribute(dst, x, next, even.bucket)
	} else {
		first := rank(lo)
		shift := max(bits.Len64(rank(hi)-first)-bits.Len(uint(len(next)-1))+1, 0) & 63
		distribute(dst, x, next, func(v float64) int { return int((rank(v) - first) >> shift) })
	}
	start := 0
	for _, end := range next {
		if end-start > smallRun {
			part := scratch[start:end]
			copy(part, dst[start:end])
			deeper := depth + 1
			if depth%2 == 0 && 8*len(part) < len(x) {
				deeper = min(depth+2, maxDepth) // the even cut works here: go on with it
			}
			scatter(dst[start:end], part, part, deeper)
		}
		start = end
	}
}

// distribute copies x to dst bucket by bucket, and leaves each bucket's end in
// next, which must be all zero. It is small enough to inline, with bucket.
func distribute(dst, x []float64, next []int, bucket func(float64) int) {
	for _, v := range x {
		next[bucket(v)+1]++
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	for _, v := range x {
		b := bucket(v)
		dst[next[b]] = v
		next[b]++
	}
}

// An evenCut divides a range into buckets of equal width.
type evenCut struct{ lo, perWidth float64 }

// newEvenCut reports false if the range is too wide or too narrow to divide.
func newEvenCut(lo, hi float64, buckets int) (evenCut, bool) {
	perWidth := (float64(buckets) - 0.5) / (hi - lo)
	return evenCut{lo, perWidth}, perWidth > 0 && perWidth < math.MaxFloat64
}

func (c evenCut) bucket(v float64) int { return int((v - c.lo) * c.perWidth) }

// rank maps floats to integers in the same order, with both zeros alike.
func rank(v float64) uint64 {
	b := math.Float64bits(v + 0)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

func extremes(x []float64) (lo, hi float64) {
	sums := vec.Summarize(x, 0, 0)
	return sums.Min, sums.Max
}
