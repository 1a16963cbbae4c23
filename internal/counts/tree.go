// Package counts draws a sample as counts in ever narrower cells, so that only
// as much of it is made as is looked at.
//
// A law's [Table] has a few thousand pieces, whose counts are drawn at once. The
// count in a cell is then split between its halves by a binomial draw, until so
// few values are left that they are drawn themselves. Each cell has its own
// random stream, so the sample is the same whichever parts are refined, and in
// whatever order.
package counts

import (
	"math"
	"slices"
	"sort"
)

// A Tree is a sample, or some folds of one. One goroutine uses it at a time.
type Tree struct {
	table  *Table
	key    uint64
	whole  []float64 // the count in each piece, over all folds
	before []float64 // the tree's own values before each piece, and in all
	lo, hi float64
	folds  *folding // nil for a whole sample
}

// A Cell holds Count values from Lo to Hi, which are equal if it is a point.
// They are independent, with the density 1 + Slope·(t - 1/2) at the fraction t
// of the way.
type Cell struct{ Lo, Hi, Slope, Count float64 }

// few is the count up to which a cell's values are drawn, and it is not split.
const few = 8

// Draw makes t the sample with this key, reusing its memory.
func (t *Tree) Draw(table *Table, key uint64) {
	t.table, t.key, t.folds = table, key, nil
	t.whole, t.before = t.whole[:0], append(t.before[:0], 0)
	src, rest := newStream(key, 0), table.n
	for i := range table.pieces {
		count := src.binomial(rest, table.pieces[i].share)
		rest -= count
		t.whole, t.before = append(t.whole, count), append(t.before, table.n-rest)
	}
	t.lo, t.hi = t.Value(0), t.Value(t.Len()-1)
}

// Len returns the number of values.
func (t *Tree) Len() int { return int(t.before[len(t.before)-1]) }

// Range returns the least and the greatest value.
func (t *Tree) Range() (lo, hi float64) { return t.lo, t.hi }

// Value returns the order statistic of this rank, which counts from 0.
func (t *Tree) Value(rank int) float64 {
	var w walker
	i := sort.SearchFloat64s(t.before, float64(rank)+1) - 1
	n, r := t.enter(&w, i), float64(rank)-t.before[i]
	for w.lo < w.hi {
		if n.whole <= few {
			return w.values(n)[int(r)]
		}
		left, right := w.halves(n)
		if n = left; r >= left.count {
			n, r = right, r-left.count
		}
	}
	return w.lo
}

// Covered returns about how much of the line lies within reach/2 of a value,
// without refining any cell. It errs on the high side.
func (t *Tree) Covered(reach float64) (length float64) {
	end := math.Inf(-1)
	for i, p := range t.table.pieces {
		if count := t.before[i+1] - t.before[i]; count > 0 {
			length += min(p.hi-p.lo+min(p.lo-end, reach), count*reach)
			end = p.hi
		}
	}
	return length
}

// Jitter returns about how much the rounding of positions adds to the variance
// of counts in bins of this width, as a share of it.
func (t *Tree) Jitter(width float64) (share float64) {
	for i, p := range t.table.pieces {
		if count, ulp := t.before[i+1]-t.before[i], ulps(1, p.lo, p.hi); p.lo < p.hi && count > few {
			share += count * count / max(p.hi-p.lo, width) * min(ulp*ulp/6/width, width)
		}
	}
	return share / float64(t.Len())
}

// Moments returns the mean, and the standard deviation with divisor n-1. They
// come from cells that leave out under 1e-5 of their sampling variance.
func (t *Tree) Moments() (mean, sd float64) {
	if t.lo == t.hi {
		return t.lo, 0
	}
	n, unit := float64(t.Len()), t.hi-t.lo
	mean, sd = t.Value(t.Len()/2), unit*128
	// The first pass finds the scale for the second, and the centre.
	for range 2 {
		var sum, squares float64
		t.Walk(sd/128, nil, func(cells []Cell) {
			for _, c := range cells {
				width := (c.Hi - c.Lo) / unit
				centre, shift := (c.Lo-mean)/unit+width/2, c.Slope*width*(1.0/12)
				sum += c.Count * (centre + shift)
				squares += c.Count * (centre*(centre+2*shift) + width*width*(1.0/12))
			}
		})
		mean, sd = mean+sum/n*unit, math.Sqrt((squares-sum*sum/n)/(n-1))*unit
	}
	return mean, sd
}

// Fold splits the sample at random into this many folds, whose sizes differ by
// at most 1, and returns fold k and the rest. t must be a whole sample with at
// least as many values as folds, and they must not outlive its next Draw.
func (t *Tree) Fold(k, folds int) (rest, fold *Tree) {
	// Only the folds up to k need to be told apart.
	stride, remaining := k+1, make([]float64, k+1)
	for j := range remaining {
		remaining[j] = float64((j+1)*t.Len()/folds - j*t.Len()/folds)
	}
	pieces := make([]float64, len(t.whole)*stride)
	for i, count := range t.whole {
		dealt := pieces[i*stride:][:stride]
		deal(dealt, remaining, t.table.n-t.before[i], count, newStream(^t.key, uint64(i)))
		for j := range remaining {
			remaining[j] -= dealt[j]
		}
	}
	part := func(others bool) *Tree {
		f := &folding{k: k, others: others, pieces: pieces, path: make([]float64, 2*64*stride)}
		p := &Tree{table: t.table, key: t.key, whole: t.whole, before: slices.Grow([]float64{0}, len(t.whole)), folds: f}
		for i, count := range t.whole {
			p.before = append(p.before, p.before[i]+f.own(count, pieces[i*stride:]))
		}
		p.lo, p.hi = p.Value(0), p.Value(p.Len()-1)
		return p
	}
	return part(true), part(false)
}
