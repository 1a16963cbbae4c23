package sim

import "github.com/ratebench/ratebench/internal/numeric"

// Quantile returns the least x at which the truth's CDF reaches level.
func Quantile(t Truth, level float64) float64 {
	shape, x, p := t.Shape(), make([]float64, 1), make([]float64, 1)
	return numeric.Threshold(shape.Lo, shape.Hi, func(v float64) bool {
		x[0] = v
		t.CDF(p, x)
		return p[0] >= level
	})
}
