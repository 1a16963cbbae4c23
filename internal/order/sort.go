// Package order sorts and ranks finite values in close to linear time, and
// finds the clusters and the remote values among them.
package order

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/vec"
)

const (
	maxBuckets = 2048    // few enough that their write positions stay in cache
	maxDirect  = 1 << 15 // as many values fit in cache, and get two buckets each
	smallRun   = 24      // left to the final insertion pass
	maxDepth   = 12
)

// Sort sets dst to the values of x, which are finite, in ascending order.
// scratch must be as long as x; it may be x itself, which is then lost.
func Sort(dst, x, scratch []float64) {
	t := tablePool.Get().(*tables)
	t.scatter(dst, x, scratch, 0)
	tablePool.Put(t)
	for i := 1; i < len(dst); i++ {
		v, j := dst[i], i
		for ; j > 0 && dst[j-1] > v; j-- {
			dst[j] = dst[j-1]
		}
		dst[j] = v
	}
}

// tables holds the buckets' positions at each depth.
type tables [maxDepth][]uint32

var tablePool = sync.Pool{New: func() any { return new(tables) }}

// scatter copies x to dst, sorted but for runs of at most smallRun values.
// Even depths cut the range evenly. Odd depths cut the range of the bit
// patterns, which is nearly logarithmic and so copes with poles and heavy tails.
func (t *tables) scatter(dst, x, scratch []float64, depth int) {
	if len(x) <= smallRun {
		copy(dst, x)
		return
	}
	lo, hi := extremes(x)
	if lo == hi || depth == maxDepth || len(x) > math.MaxInt32 {
		copy(dst, x)
		slices.Sort(dst)
		return
	}
	buckets := maxBuckets
	if len(x) <= maxDirect {
		buckets = 2 * len(x)
	}
	t[depth] = slices.Grow(t[depth][:0], buckets)
	next := t[depth][:buckets]
	clear(next)
	var c cut
	if c.evenCut, c.even = newEvenCut(lo, hi, buckets); !c.even || depth%2 == 1 {
		c.even, c.first = false, rank(lo)
		c.shift = uint(max(bits.Len64(rank(hi)-c.first)-bits.Len(uint(buckets))+1, 0))
	}
	if c.distribute(dst, x, next) <= smallRun {
		return
	}
	start := uint32(0)
	for _, end := range next {
		if end-start > smallRun {
			part := scratch[start:end]
			copy(part, dst[start:end])
			deeper := depth + 1
			if depth%2 == 0 && 8*len(part) < len(x) {
				deeper = min(depth+2, maxDepth) // the even cut works here: go on with it
			}
			t.scatter(dst[start:end], part, part, deeper)
		}
		start = end
	}
}

// A cut divides either a range or its bit patterns evenly.
type cut struct {
	evenCut
	even  bool
	first uint64
	shift uint
}

// distribute copies x to dst bucket by bucket, and leaves each bucket's end in
// next, which must be all zero. It returns the size of the largest bucket.
// The loops are written out for each kind of cut, since a call for each value
// would cost as much as all the rest.
func (c cut) distribute(dst, x []float64, next []uint32) (largest uint32) {
	even, first, shift := c.evenCut, c.first, c.shift&63
	if c.even {
		for _, v := range x {
			next[even.bucket(v)]++
		}
	} else {
		for _, v := range x {
			next[(rank(v)-first)>>shift]++
		}
	}
	var total uint32
	for b, count := range next {
		next[b], total, largest = total, total+count, max(largest, count)
	}
	if c.even {
		for _, v := range x {
			at := &next[even.bucket(v)]
			dst[*at] = v
			*at++
		}
	} else {
		for _, v := range x {
			at := &next[(rank(v)-first)>>shift]
			dst[*at] = v
			*at++
		}
	}
	return largest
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
