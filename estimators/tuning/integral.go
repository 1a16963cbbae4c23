package tuning

import (
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
)

var gauss = numeric.Legendre(8, 0, 1)

// An integrand sets dst to a function's values at x, the nodes of a panel of this width.
type integrand func(dst, x []float64, width float64)

// maxHalvings limits the work of an integral beyond its first panels.
const maxHalvings = 1 << 16

// integrateSquare integrates f² between the ascending edges. It halves each
// panel until that changes it by less than tol times the whole. doubt is the
// share of the whole by which panels that could not be halved still changed.
func integrateSquare(f integrand, edges []float64, tol float64) (total, doubt float64) {
	type panel struct{ a, b, value float64 }
	x, y := make([]float64, len(gauss.X)), make([]float64, len(gauss.X))
	measure := func(a, b float64) panel {
		for i, t := range gauss.X {
			x[i] = a + (b-a)*t
		}
		f(y, x, b-a)
		sum := 0.0
		for i, w := range gauss.W {
			sum += w * y[i] * y[i]
		}
		return panel{a, b, sum * (b - a)}
	}
	var pending, next []panel
	for i := 1; i < len(edges); i++ {
		if edges[i] > edges[i-1] {
			pending = append(pending, measure(edges[i-1], edges[i]))
			total += pending[len(pending)-1].value
		}
	}
	for halvings := 0; len(pending) > 0; pending, next = next, pending[:0] {
		for _, p := range pending {
			middle := p.a + (p.b-p.a)/2
			left, right := measure(p.a, middle), measure(middle, p.b)
			change := left.value + right.value - p.value
			total += change
			switch {
			case !(math.Abs(change) > tol*total):
			case halvings == maxHalvings || p.b-p.a < 0x1p-38*math.Abs(middle):
				doubt += math.Abs(change)
			default:
				halvings++
				next = append(next, left, right)
			}
		}
	}
	return total, doubt / total
}
