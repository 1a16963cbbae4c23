package reports

import (
	"cmp"
	"math"
	"slices"
)

// Typical returns the replicate of size n that is nearest to the median error of
// all the curves, by its ranks. It is 0 if none has a successful fit.
func Typical(curves []*Curve, n int) (replicate int) {
	var cells []*Cell
	shared := math.MaxInt
	for _, c := range curves {
		if cell := c.At(n); cell != nil && cell.Count > 0 {
			cells, shared = append(cells, cell), min(shared, len(cell.values), 200) // a few are enough to choose among
		}
	}
	if cells == nil {
		return 0
	}
	distance := make([]float64, shared)
	for _, cell := range cells {
		values := cell.values[:shared]
		for i, v := range values {
			rank := 0.0
			for _, other := range values {
				rank += float64(cmp.Compare(math.Abs(v), math.Abs(other)))
			}
			if distance[i] += rank * rank; math.IsNaN(v) {
				distance[i] += float64(len(cells) * shared * shared)
			}
		}
	}
	return slices.Index(distance, slices.Min(distance)) + 1
}
