package numeric

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// A Rule has the nodes and the weights of a quadrature.
type Rule struct{ X, W []float64 }

// Legendre returns the Gauss-Legendre rule with n nodes between lo and hi.
func Legendre(n int, lo, hi float64) Rule {
	r := Rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.X, r.W, lo, hi)
	return r
}

// Integrate applies a rule for [0, 1] to f between a and b.
func (r Rule) Integrate(f func(float64) float64, a, b float64) (sum float64) {
	for i, t := range r.X {
		sum += r.W[i] * f(a+t*(b-a))
	}
	return sum * (b - a)
}

// TwoPoints returns the Gauss rule of a law with mean 0, this positive variance
// and this third moment: two ascending points that have all three, and their masses.
func TwoPoints(variance, third float64) (x, w [2]float64) {
	// The points have this half-sum, and the product -variance.
	centre := third / (2 * variance)
	far := centre + math.Copysign(math.Sqrt(variance+centre*centre), centre)
	below, above := min(far, -variance/far), max(far, -variance/far)
	return [2]float64{below, above}, [2]float64{above / (above - below), -below / (above - below)}
}

// GaussOffset is 1/√12. The Gauss rule of two points has them so many widths on
// each side of a piece's middle, and is exact for cubics.
const GaussOffset = 0.28867513459481287
