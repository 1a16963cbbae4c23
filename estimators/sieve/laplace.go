package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// laplaces is the family of the bumps e^(-|x-a|/h) with a at the data. Between
// two atoms a mixture is fixed by its values at them, so in those values the
// Newton step is tridiagonal, and a round takes linear time.
type laplaces struct {
	data       points
	h          float64
	decay      []float64 // from the point before to each
	r, scratch []float64
}

func newLaplaces(data points, h float64) *laplaces {
	n := len(data.x)
	l := &laplaces{data, h, make([]float64, n), make([]float64, n), make([]float64, n)}
	for i := 1; i < n; i++ {
		l.decay[i] = math.Exp((data.x[i-1] - data.x[i]) / h)
	}
	return l
}

func (l *laplaces) start() (m mixture) {
	last := math.Inf(-1)
	for i, x := range l.data.x {
		if x-last > l.h/2 {
			m.support, m.p, last = append(m.support, i), append(m.p, 0), x
		}
		m.p[len(m.p)-1] += l.data.w[i]
	}
	return m
}

// smooth sets dst to Kv, by a running sum from each side.
func (l *laplaces) smooth(dst, v []float64) {
	sum := 0.0
	for i, d := range l.decay {
		sum = sum*d + v[i]
		dst[i] = sum
	}
	sum = 0
	for i, d := range slices.Backward(l.decay) {
		dst[i] += sum
		sum = (sum + v[i]) * d
	}
}

func (l *laplaces) mix(g []float64, m mixture) {
	clear(l.scratch)
	for k, j := range m.support {
		l.scratch[j] = m.p[k]
	}
	l.smooth(g, l.scratch)
}

func (l *laplaces) correlate(u []float64) []float64 {
	l.smooth(l.r, u)
	return l.r
}

func (l *laplaces) modelsParts() bool { return false }

// fade returns e^-d and 1 - e^-2d, each to full precision.
func fade(d float64) (decay, rest float64) {
	if d < 0.5 {
		less := math.Expm1(-d)
		return 1 + less, -less * (2 + less)
	}
	decay = math.Exp(-d)
	return decay, 1 - decay*decay
}

// hats returns how much a mixture's values at the neighbouring atoms a and b count
// at x. Either may be infinite.
func (l *laplaces) hats(a, x, b float64) (left, right float64) {
	switch x {
	case a:
		return 1, 0
	case b:
		return 0, 1
	}
	fromA, restA := fade((x - a) / l.h)
	fromB, restB := fade((b - x) / l.h)
	whole := restA + fromA*fromA*restB
	return fromA * restB / whole, fromB * restA / whole
}

// A stretch holds the model's terms from the points between two atoms, as a
// quadratic in the values v there: v'[ll lr; lr rr]v/2 - (l, r)·v.
type stretch struct{ ll, lr, rr, l, r float64 }

func (l *laplaces) model(m mixture, g, _ []float64) newtonStep {
	// Atom k of the support is atoms[k+1], and stretches[k] lies before it.
	atoms := append(make([]float64, 0, len(m.p)+2), math.Inf(-1))
	for _, j := range m.support {
		atoms = append(atoms, l.data.x[j])
	}
	atoms = append(atoms, math.Inf(1))
	stretches, k := make([]stretch, len(m.p)+1), 0
	for i, x := range l.data.x {
		if x > atoms[k+1] {
			k++
		}
		left, right := l.hats(atoms[k], x, atoms[k+1])
		left, right = left/g[i], right/g[i]
		s, w := &stretches[k], l.data.w[i]
		*s = stretch{s.ll + w*left*left, s.lr + w*left*right, s.rr + w*right*right, s.l + 2*w*left, s.r + 2*w*right}
	}

	change, v := make([]float64, len(m.p)), make([]float64, len(m.p))
	band := newBand(len(m.p), 2)
	halfTanh, perSinh := make([]float64, len(m.p)+1), make([]float64, len(m.p)+1)
	return func(free []int) []float64 {
		hessian, v, from := band[:len(free)], v[:len(free)], 0
		for i := range len(free) + 1 {
			to := len(atoms) - 1
			if i < len(free) {
				to = free[i] + 1
			}
			s := l.merge(stretches[from:to], atoms[from:to+1])
			decay, rest := fade((atoms[to] - atoms[from]) / l.h)
			halfTanh[i], perSinh[i] = rest/((1+decay)*(1+decay)), 2*decay/rest
			// A value adds to the mass half of tanh(gap/2) on each side.
			if i < len(free) {
				*hessian.at(i, i), v[i] = s.rr, s.r-halfTanh[i]/2
			}
			if i > 0 {
				*hessian.at(i-1, i-1) += s.ll
				v[i-1] += s.l - halfTanh[i]/2
			}
			if i > 0 && i < len(free) {
				*hessian.at(i, i-1) = s.lr
			}
			from = to
		}
		if !hessian.factor() {
			return nil
		}
		hessian.solve(v)
		// A weight is half the fall in the slope at its atom.
		floats.ScaleTo(change, -1, m.p)
		for i, k := range free {
			before, after := v[max(i-1, 0)], v[min(i+1, len(v)-1)]
			change[k] += ((v[i]-before)*perSinh[i] + (v[i]-after)*perSinh[i+1] + v[i]*(halfTanh[i]+halfTanh[i+1])) / 2
		}
		return change
	}
}

// merge returns the stretch between the outer atoms when the others have no weight.
func (l *laplaces) merge(parts []stretch, atoms []float64) (whole stretch) {
	a, b := 1.0, 0.0 // the hats at the left end of a part; c and d are those at its right
	for k, s := range parts {
		c, d := l.hats(atoms[0], atoms[k+1], atoms[len(parts)])
		whole.ll += a*a*s.ll + 2*a*c*s.lr + c*c*s.rr
		whole.lr += a*b*s.ll + (a*d+b*c)*s.lr + c*d*s.rr
		whole.rr += b*b*s.ll + 2*b*d*s.lr + d*d*s.rr
		whole.l += a*s.l + c*s.r
		whole.r += b*s.l + d*s.r
		a, b = c, d
	}
	return whole
}
