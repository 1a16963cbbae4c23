package order

import (
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
)

// Cells cuts sorted into cells no wider than width.
func Cells(sorted []float64, width float64) (cells [][]float64) {
	for len(sorted) > 0 {
		count := 1
		if len(sorted) > 1 && sorted[1]-sorted[0] <= width {
			count = sort.Search(len(sorted), func(i int) bool { return sorted[i]-sorted[0] > width })
		}
		cells, sorted = append(cells, sorted[:count]), sorted[count:]
	}
	return cells
}

// Condense replaces each cell of values by at most two ascending points with the
// same count and first three moments: its Gauss rule. Means of cubics are kept
// exactly, and those of smooth functions to the fourth power of the cell's width.
// The weights are the counts over divisor.
func Condense(cells [][]float64, divisor float64) (x, w []float64) {
	p := points{make([]float64, 0, 2*len(cells)), make([]float64, 0, 2*len(cells))}
	for _, cell := range cells {
		p.addCell(cell, float64(len(cell))/divisor)
	}
	return p.x, p.w
}

type points struct{ x, w []float64 }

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
