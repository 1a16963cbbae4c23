package sieve

import (
	"sort"

	"github.com/ratebench/ratebench/internal/order"
)

// points stands for a sample: ascending positions, with weights that sum to 1.
type points struct{ x, w []float64 }

// fewValues is the size up to which a sample is cheap enough to use as it is.
const fewValues = 128

// condense returns the points that stand for these cells of n values.
func condense(cells [][]float64, n int) (p points) {
	p.x, p.w = order.Condense(cells, float64(n))
	return p
}

// cellsOfWidth cuts sorted into cells no wider than width. If it has at most few
// values, only ties share a cell.
func cellsOfWidth(sorted []float64, width float64, few int) [][]float64 {
	if len(sorted) <= few {
		width = 0
	}
	return order.Cells(sorted, width)
}

// cellsBetween cuts sorted at the ascending edges, and leaves out empty cells.
func cellsBetween(sorted, edges []float64) (cells [][]float64) {
	for _, edge := range edges {
		if count := sort.SearchFloat64s(sorted, edge); count > 0 {
			cells, sorted = append(cells, sorted[:count]), sorted[count:]
		}
	}
	if len(sorted) > 0 {
		cells = append(cells, sorted)
	}
	return cells
}

// within returns the range of the points that lie in [lo, hi].
func (p points) within(lo, hi float64) (from, to int) {
	return sort.SearchFloat64s(p.x, lo), sort.Search(len(p.x), func(i int) bool { return p.x[i] > hi })
}
