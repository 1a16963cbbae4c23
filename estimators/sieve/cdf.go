package sieve

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ratebench/ratebench/internal/piecewise"
)

// A cdfTable holds a distribution function as a polynomial between each two edges.
type cdfTable struct {
	edges  []float64
	powers [][gaussOrder + 1]float64 // of the position within a panel, from -1 to 1
}

// interpolation takes values at the Gauss nodes, moved to [-1, 1], to coefficients of powers.
var interpolation = sync.OnceValue(func() *mat.Dense {
	powers := mat.NewDense(gaussOrder, gaussOrder, nil)
	for i, node := range gauss.X {
		for k, power := 0, 1.0; k < gaussOrder; k, power = k+1, power*(2*node-1) {
			powers.Set(i, k, power)
		}
	}
	_ = powers.Inverse(powers) // the nodes differ
	return powers
})

// newCDFTable integrates a density that is smooth between the ascending marks, and
// negligible beyond them.
func newCDFTable(density func(dst, x []float64), marks []float64) *cdfTable {
	t := &cdfTable{edges: marks[:1:1]}
	for i, b := range marks[1:] {
		t.edges = append(t.edges, marks[i]+(b-marks[i])/2, b)
	}
	t.powers = make([][gaussOrder + 1]float64, len(t.edges)-1)
	x, y, before := make([]float64, gaussOrder), make([]float64, gaussOrder), 0.0
	for j := range t.powers {
		c, width := &t.powers[j], t.edges[j+1]-t.edges[j]
		for i, node := range gauss.X {
			x[i] = t.edges[j] + width*node
		}
		density(y, x)
		floats.Scale(width/2, y)
		for k := range gaussOrder {
			c[k+1] = floats.Dot(interpolation().RawRowView(k), y) / float64(k+1)
		}
		c[0] = before - horner(c, -1)
		before = horner(c, 1)
	}
	return t
}

func horner(c *[gaussOrder + 1]float64, u float64) (sum float64) {
	for k := gaussOrder; k >= 0; k-- {
		sum = sum*u + c[k]
	}
	return sum
}

func (t *cdfTable) cdf(dst, x []float64) {
	k := 0
	for i, v := range x {
		switch k = piecewise.Search(t.edges, v, k); k {
		case 0:
			dst[i] = 0
		case len(t.edges):
			dst[i] = 1
		default:
			lo, hi := t.edges[k-1], t.edges[k]
			dst[i] = min(max(horner(&t.powers[k-1], 2*(v-lo)/(hi-lo)-1), 0), 1)
		}
	}
}
