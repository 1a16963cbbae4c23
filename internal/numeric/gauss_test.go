package numeric

import (
	"math"
	"testing"
)

func TestTwoPointsKeepThreeMoments(t *testing.T) {
	for _, c := range [][2]float64{{1, 0}, {0.02, 0.01}, {1e-6, -1e-6}} {
		x, w := TwoPoints(c[0], c[1])
		for order, want := range []float64{1, 0, c[0], c[1]} {
			got := w[0]*math.Pow(x[0], float64(order)) + w[1]*math.Pow(x[1], float64(order))
			if !(math.Abs(got-want) < 1e-15) || x[0] >= x[1] {
				t.Errorf("%v: moment %d of %v is %g", c, order, x, got)
			}
		}
	}
}
