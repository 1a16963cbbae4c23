package sieve

import (
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
)

// points stands for a sample: ascending positions, with weights that sum to 1.
type points struct{ x, w []float64 }

// fewValues is the size up to which a sample is cheap enough to use as it is.
const fewValues = 128

// condense replaces each cell of values by at most two points with the same
// count and first three moments: its Gauss rule. Means of cubics are kept
// exactly, and those of smooth functions to the fourth power of the cell's width.
func condense(cells [][]float64, n int) points {
	p := points{make([]float64, 0, 2*len(cells)), make([]float64, 0, 2*len(cells))}
	for _, cell := range cells {
		p.addCell(cell, float64(len(cell))/float64(n))
	}
	return p
}

func (p *points) add(x, w float64) {
	if last := len(p.x) - 1; last >= 0 && p.x[last] == x {
		p.w[last] += w
		return
	}
	p.x, p.w = append(p.x, x), append(p.w, w)
}

func (p *points) addCell(cell []float64, share float64) {
	lo, hi, count := cell[0], cell[len(cell)-1], float64(len(cell))
	width := hi - lo
	if len(cell) <= 2 || width < 1e-300 {
		p.add(lo, share/2)
		p.add(hi, share/2)
		return
	}
	mean, second, third, perWidth := 0.0, 0.0, 0.0, 1/width
	for _, x := range cell {
		mean += (x - lo) * perWidth
	}
	mean /= count
	for _, x := range cell {
		d := (x-lo)*perWidth - mean
		second += d * d
		third += d * d * d
	}
	x, w := numeric.TwoPoints(second/count, third/count)
	p.add(min(lo+width*max(mean+x[0], 0), hi), share*w[0])
	p.add(min(lo+width*(mean+x[1]), hi), share*w[1])
}

// cellsOfWidth cuts sorted into cells no wider than width. If it has at most few
// values, only ties share a cell.
func cellsOfWidth(sorted []float64, width float64, few int) (cells [][]float64) {
	if len(sorted) <= few {
		width = 0
	}
	for len(sorted) > 0 {
		count := 1
		if len(sorted) > 1 && sorted[1]-sorted[0] <= width {
			count = sort.Search(len(sorted), func(i int) bool { return sorted[i]-sorted[0] > width })
		}
		cells, sorted = append(cells, sorted[:count]), sorted[count:]
	}
	return cells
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
