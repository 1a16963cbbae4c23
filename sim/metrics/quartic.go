package metrics

import "math"

// boole returns the mean of the quartic through five equally spaced values.
func boole(y *[5]float64) float64 {
	return (7*(y[0]+y[4]) + 32*(y[1]+y[3]) + 12*y[2]) * (1.0 / 90)
}

// A quartic holds the coefficients of the powers of u = 2t - 1, for t in [0, 1].
type quartic [5]float64

// fit makes q the quartic through values at t = 0, 1/4, ..., 1.
func (q *quartic) fit(y *[5]float64) {
	odd1, odd2 := y[3]-y[1], y[4]-y[0]
	even1, even2 := y[3]+y[1]-2*y[2], y[4]+y[0]-2*y[2]
	q[0], q[1], q[2] = y[2], (8*odd1-odd2)*(1.0/6), (16*even1-even2)*(1.0/6)
	q[3], q[4] = (odd2-2*odd1)*(2.0/3), (even2-4*even1)*(2.0/3)
}

func (q *quartic) at(t float64) float64 {
	u := 2*t - 1
	square := u * u
	return q[0] + u*q[1] + square*(q[2]+u*q[3]+square*q[4])
}

// integral returns that of q from 0 to t.
func (q *quartic) integral(t float64) float64 {
	from := func(u float64) float64 {
		return u * (q[0] + u*(q[1]*(1.0/2)+u*(q[2]*(1.0/3)+u*(q[3]*(1.0/4)+u*q[4]*(1.0/5)))))
	}
	return (from(2*t-1) - from(-1)) / 2
}

// swing bounds how far q strays from its value in the middle.
func (q *quartic) swing() float64 {
	return math.Abs(q[1]) + math.Abs(q[2]) + math.Abs(q[3]) + math.Abs(q[4])
}

// appendZeros appends the points of [0, 1] where q changes sign, in order. It
// may miss a pair so close that the area between is next to nothing, or small
// beside the doubt in q's values.
func (q *quartic) appendZeros(zeros []float64, doubt float64) []float64 {
	if math.Abs(q[0]) >= q.swing() {
		return zeros
	}
	parts := 32
	if 5*math.Abs(q[1]) > 4*q.swing() { // monotone
		parts = 2
	} else if doubt > q.swing() {
		parts = 4
	} else if 16*doubt > q.swing() {
		parts = 8
	}
	step, before := 1/float64(parts), q.at(0)
	for k := 1; k <= parts; k++ {
		t := float64(k) * step
		after := q.at(t)
		if (before < 0) != (after < 0) {
			// Two steps of false position. The area's error is of second order in the zero's.
			a, b, fa, fb := t-step, t, before, after
			for range 2 {
				x := a + (b-a)*fa/(fa-fb)
				if fx := q.at(x); (fx < 0) == (fa < 0) {
					a, fa = x, fx
				} else {
					b, fb = x, fx
				}
			}
			zeros = append(zeros, a+(b-a)*fa/(fa-fb))
		}
		before = after
	}
	return zeros
}

// meanAbs returns the integral of |q| from 0 to 1.
func (q *quartic) meanAbs(doubt float64) (sum float64) {
	var room [5]float64
	before := 0.0
	for _, t := range append(q.appendZeros(room[:0], doubt), 1) {
		upTo := q.integral(t)
		sum, before = sum+math.Abs(upTo-before), upTo
	}
	return sum
}
