package counts

import (
	"math/bits"
	"slices"
)

// A folding follows the counts of folds 0 to k down a tree.
type folding struct {
	k      int
	others bool      // the tree is all but fold k, and not that fold
	pieces []float64 // the folds' counts, piece by piece
	path   []float64 // those of the nodes being descended: a left and a right one at each depth
}

// of returns the folds' counts in the node with this index.
func (f *folding) of(index uint64) []float64 {
	return f.path[(2*(bits.Len64(index)-1)+int(index&1))*(f.k+1):][:f.k+1]
}

func (f *folding) enter(piece int) { copy(f.of(1), f.pieces[piece*(f.k+1):]) }

// own returns the tree's part of a count, given the folds' parts.
func (f *folding) own(whole float64, folds []float64) float64 {
	if f.others {
		return whole - folds[f.k]
	}
	return folds[f.k]
}

// split shares the folds of n between its halves, of which the left has the
// count whole, and returns the tree's own count there.
func (f *folding) split(n node, whole float64, src stream) float64 {
	both, left, right := f.of(n.index), f.of(2*n.index), f.of(2*n.index+1)
	deal(left, both, n.whole, whole, src)
	for j := range both {
		right[j] = both[j] - left[j]
	}
	return f.own(whole, left)
}

// pick returns the tree's own among the values of n, which are in the order drawn.
func (f *folding) pick(n node, x []float64) []float64 {
	from, to := 0, 0
	for _, count := range f.of(n.index) {
		from, to = to, to+int(count)
	}
	if f.others {
		return slices.Delete(x, from, to)
	}
	return x[from:to]
}

// deal sets dst to the folds' counts among so many drawn from total.
func deal(dst, folds []float64, total, drawn float64, src stream) {
	for j, size := range folds {
		dst[j] = src.hypergeometric(size, total, drawn)
		total, drawn = total-size, drawn-dst[j]
	}
}
