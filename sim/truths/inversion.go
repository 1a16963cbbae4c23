package truths

import (
	"math"
	"sync"

	"github.com/ratebench/ratebench/sim"
)

// cells is the number of equally likely intervals in a table of quantiles.
const cells = 256

// inversion returns a sampler that inverts the CDF of l. It builds its table
// when first used.
func inversion(l *law) func([]float64, *sim.Stream) {
	table := sync.OnceValue(func() *[cells + 1]float64 {
		var knots [cells + 1]float64
		knots[0], knots[cells] = l.shape.Lo, l.shape.Hi
		for i := 1; i < cells; i++ {
			knots[i] = l.quantile(float64(i) / cells)
		}
		return &knots
	})
	return func(dst []float64, src *sim.Stream) {
		knots := table()
		src.Uniform(dst)
		for i, u := range dst {
			dst[i] = l.invert(u, knots)
		}
	}
}

// invert returns the u-quantile. Newton's method nearly always finds it in two
// steps, the last from within 1e-9 of u. Tails, poles and gaps need bisection.
func (l *law) invert(u float64, knots *[cells + 1]float64) float64 {
	cell := int(u * cells)
	lo, hi := knots[cell], knots[cell+1]
	x := lo + float64((u*cells-float64(cell))*(hi-lo))
	tolerance := min(1e-9, 1e-6*u, 1e-6*(1-u))
	for step := 0; step < 8 && lo < x && x < hi; step++ {
		miss := l.cdf(x) - u
		x -= miss / l.pdf(x)
		if math.Abs(miss) < tolerance && lo <= x && x <= hi {
			return x
		}
	}
	return l.quantile(u)
}
