package constrained

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
)

// A cell stands for the observations in a short stretch by two weighted points
// with the same first three moments, unless it is open.
type cell struct {
	sums [4]float64 // of the powers of the offset from its middle, in cells
	open bool

	// defect is the gradient of its observations' log-likelihood, less that of its points.
	defect []float64
}

// fitInCells calls solve with b holding the positions y, or for a large sample a
// few hundred points in their place. An answer for those is checked against every
// observation: the gradients must agree as closely as the solver's own test of
// optimality asks. Cells that spoil that are opened, and it is solved again.
func fitInCells(b *basis, y []float64, solve func() (solution, error)) (solution, error) {
	const mostRounds, tolerance = 4, 1e-7
	weight, count := 1/float64(len(y)), 32*b.q
	locate := func(v float64) int { return min(int(v*float64(count)), count-1) }
	if len(y) > 4*count {
		cells := make([]cell, count)
		for _, v := range y {
			k := locate(v)
			s, d := &cells[k].sums, v*float64(count)-float64(k)-0.5
			s[0], s[1], s[2], s[3] = s[0]+1, s[1]+d, s[2]+d*d, s[3]+d*d*d
		}
		for round := range mostRounds {
			b.data = b.data[:0]
			var owners []int
			for k, c := range cells {
				for _, p := range c.points() {
					b.observe((float64(k)+0.5+p.y)/float64(count), p.mass*weight)
					owners = append(owners, k)
				}
			}
			for i := 0; i < len(y) && round > 0; i++ {
				if k := locate(y[i]); cells[k].open {
					b.observe(y[i], weight)
					owners = append(owners, k)
				}
			}
			s, err := solve()
			if err != nil {
				return s, err
			}
			for k := range cells {
				cells[k].defect = make([]float64, b.q+1)
			}
			for i, row := range b.data {
				interior.AddScaled(cells[owners[i]].defect, -row.Weight/row.At(s.u), row.Affine)
			}
			row, logs, product := make(interior.Affine, b.q+1), 0.0, 1.0
			for _, v := range y {
				chebyshev(row, math.Cos(math.Pi*v))
				h := row.At(s.u)
				interior.AddScaled(cells[locate(v)].defect, weight/h, row)
				if product *= h; !(1e-200 < product && product < 1e200) {
					logs, product = logs+math.Log(product), 1
				}
			}
			if s.loglik = weight * (logs + math.Log(product)); !openWorst(cells, tolerance) {
				return s, nil
			}
		}
	}
	b.data = make([]interior.Row, 0, len(y))
	for _, v := range y {
		b.observe(v, weight)
	}
	return solve()
}

// points returns Gauss's rule for the cell's observations, as offsets and counts.
func (c cell) points() []point {
	n := c.sums[0]
	if n == 0 || c.open {
		return nil
	}
	mean := c.sums[1] / n
	variance := c.sums[2]/n - mean*mean
	if variance < 1e-9 {
		return []point{{y: mean, mass: n}}
	}
	y, w := numeric.TwoPoints(variance, c.sums[3]/n-mean*(3*variance+mean*mean))
	return []point{{y: mean + y[0], mass: n * w[0]}, {y: mean + y[1], mass: n * w[1]}}
}

// openWorst reports whether the defects add up to more than the tolerance. If so
// it opens the worst cells, until those of the rest are well within it.
func openWorst(cells []cell, tolerance float64) bool {
	size := func(v []float64) float64 { return max(slices.Max(v), -slices.Min(v)) }
	total, worst := make([]float64, len(cells[0].defect)), make([]*cell, len(cells))
	for k := range cells {
		interior.AddScaled(total, 1, cells[k].defect)
		worst[k] = &cells[k]
	}
	if size(total) <= tolerance {
		return false
	}
	slices.SortStableFunc(worst, func(a, b *cell) int { return cmp.Compare(size(b.defect), size(a.defect)) })
	for _, c := range worst {
		if size(total) <= tolerance/2 {
			break
		}
		c.open = true
		interior.AddScaled(total, -1, c.defect)
	}
	return true
}
