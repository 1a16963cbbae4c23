package constrained

import (
	"github.com/ratebench/ratebench/internal/numeric"
)

// A polynomial is Σ p[k]·Tₖ(t), with Chebyshev's Tₖ(cos φ) = cos kφ.
type polynomial []float64

func (p polynomial) at(t float64) float64 {
	var b1, b2 float64
	for k := len(p) - 1; k > 0; k-- {
		b1, b2 = 2*t*b1+(p[k]-b2), b1
	}
	return t*b1 + (p[0] - b2)
}

// chebyshev sets dst[k] to Tₖ(t).
func chebyshev(dst []float64, t float64) []float64 {
	previous, current := t, 1.0
	for k := range dst {
		dst[k] = current
		previous, current = current, 2*t*current-previous
	}
	return dst
}

func (p polynomial) derivative() polynomial {
	d := make(polynomial, len(p)+1)
	for k := len(p) - 1; k > 0; k-- {
		d[k-1] = d[k+1] + 2*float64(k)*p[k]
	}
	d[0] /= 2
	return d[:max(len(p)-1, 1)]
}

// quotient returns (p(t) - p(t0)) / (t - t0).
func (p polynomial) quotient(t0 float64) polynomial {
	q := make(polynomial, len(p)+1)
	for k := len(p) - 1; k > 0; k-- {
		q[k-1] = 2*p[k] + 2*t0*q[k] - q[k+1]
	}
	q[0] /= 2
	return q[:max(len(p)-1, 1)]
}

// turns returns lo, the points between where p turns, and hi. The turns of the
// derivative cut the interval into pieces with at most one of its roots each, so
// none is missed.
func (p polynomial) turns(lo, hi float64) []float64 {
	turns := append(make([]float64, 0, len(p)+1), lo)
	if len(p) > 2 {
		d := p.derivative()
		pieces, before := d.turns(lo, hi), d.at(lo)
		for i, b := range pieces[1:] {
			after := d.at(b)
			if (before < 0) != (after < 0) {
				turns = append(turns, numeric.Root(d.at, pieces[i], b, before, after, 1e-11))
			}
			before = after
		}
	}
	return append(turns, hi)
}
