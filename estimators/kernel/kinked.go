package kernel

import (
	"math"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
)

// A window slides over sorted values, and is quickest when it moves little.
type window struct {
	x        []float64
	from, to int
}

// around returns the range of the values within radius of x.
func (w *window) around(x, radius float64) (from, to int) {
	w.from, w.to = piecewise.Search(w.x, x-radius, w.from), piecewise.Search(w.x, x+radius, w.to)
	// Rounding must fall as it does in the estimate's breaks, value ± radius.
	for w.from > 0 && w.x[w.from-1]+radius >= x {
		w.from--
	}
	for w.from < len(w.x) && w.x[w.from]+radius < x {
		w.from++
	}
	for w.to < len(w.x) && w.x[w.to]-radius <= x {
		w.to++
	}
	for w.to > w.from && w.x[w.to-1]-radius > x {
		w.to--
	}
	return w.from, max(w.from, w.to)
}

// steady returns the open interval in which the last call of around has the same result.
func (w *window) steady(radius float64) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if w.from > 0 {
		lo = w.x[w.from-1] + radius
	}
	if w.to < len(w.x) {
		hi = w.x[w.to] - radius
	}
	if w.from < w.to {
		lo, hi = max(lo, w.x[w.to-1]-radius), min(hi, w.x[w.from]+radius)
	}
	return lo, hi
}

// powerSums takes the powers of u = (x - X_i)/h over a window from running
// sums. They restart every 2h, from a new origin, so that they do not cancel
// however far the data spread.
type powerSums struct {
	window
	h    float64
	runs []running // nil until needed
}

// running holds the sums of t = (x[i] - x[start])/h, of t² and of t³, from start
// up to and including an observation.
type running struct {
	start               int
	sum, squares, cubes float64
}

func (s *powerSums) accumulate() {
	s.runs = make([]running, len(s.x))
	var r running
	for i, v := range s.x {
		if v-s.x[r.start] > 2*s.h {
			r = running{start: i}
		}
		t := (v - s.x[r.start]) / s.h
		r.sum += t
		r.squares += t * t
		r.cubes += t * t * t
		s.runs[i] = r
	}
}

// powers returns the sums of u, u² and u³ over the values from:to.
func (s *powerSums) powers(x float64, from, to int) (first, second, third float64) {
	for to-from > 4 {
		if s.runs == nil {
			s.accumulate()
		}
		r := s.runs[to-1]
		if from > r.start {
			before := &s.runs[from-1]
			r.sum, r.squares, r.cubes = r.sum-before.sum, r.squares-before.squares, r.cubes-before.cubes
		}
		d, next := (x-s.x[r.start])/s.h, max(from, r.start)
		count := float64(to - next)
		first += count*d - r.sum
		second += (count*d-2*r.sum)*d + r.squares
		third += ((count*d-3*r.sum)*d+3*r.squares)*d - r.cubes
		to = next
	}
	for _, v := range s.x[from:to] { // near the edge of a cluster the sums would cancel
		u := (x - v) / s.h
		first, second, third = first+u, second+u*u, third+u*u*u
	}
	return first, second, third
}

// uniformSum counts the observations within h/2.
type uniformSum struct{ powerSums }

func newUniformSum(sorted, _ []float64, h float64) sum {
	return &uniformSum{powerSums{window: window{x: sorted}, h: h}}
}

func (s *uniformSum) scaled(factors, exponents, x []float64) {
	clear(exponents)
	var lo, hi, height float64
	for i, v := range x {
		if !(lo < v && v < hi) {
			from, to := s.around(v, s.h/2)
			height = float64(to-from) / s.h
			lo, hi = s.steady(s.h / 2)
		}
		factors[i] = height
	}
}

func (s *uniformSum) upTo(x float64) float64 {
	from, to := s.around(x, s.h/2)
	first, _, _ := s.powers(x, from, to)
	return float64(from+to)/2 + first
}

type epanechnikovSum struct{ powerSums }

func newEpanechnikovSum(sorted, _ []float64, h float64) sum {
	return &epanechnikovSum{powerSums{window: window{x: sorted}, h: h}}
}

// scaled keeps the parabola of the last window, which serves until a bump begins or ends.
func (s *epanechnikovSum) scaled(factors, exponents, x []float64) {
	clear(exponents)
	perH := 1 / s.h
	var lo, hi, origin, count, first, second float64
	for i, v := range x {
		if !(lo < v && v < hi) {
			from, to := s.around(v, s.h)
			first, second, _ = s.powers(v, from, to)
			origin, count = v, float64(to-from)
			lo, hi = s.steady(s.h)
		}
		d := 0.0
		if count > 0 {
			d = (v - origin) * perH
		}
		factors[i] = max(count-second-d*(2*first+count*d), 0) * 0.75 * perH
	}
}

func (s *epanechnikovSum) upTo(x float64) float64 {
	from, to := s.around(x, s.h)
	first, _, third := s.powers(x, from, to)
	return float64(from+to)/2 + 0.75*first - 0.25*third
}

// laplaceSum holds, at each observation, the sums of e^(-distance/h) over it
// and those to its left, and over it and those to its right.
type laplaceSum struct {
	x, left, right []float64
	h              float64
	next           int // the first observation not below the last point
}

func newLaplaceSum(sorted, _ []float64, h float64) sum {
	n := len(sorted)
	s := &laplaceSum{x: sorted, left: make([]float64, n), right: make([]float64, n), h: h}
	decays := s.right // for now
	for i, v := range sorted[1:] {
		decays[i] = (sorted[i] - v) / h
	}
	vec.Exp(decays, decays)
	s.left[0] = 1
	for i, decay := range decays[:n-1] {
		s.left[i+1] = 1 + s.left[i]*decay
	}
	s.right[n-1] = 1
	for i := n - 2; i >= 0; i-- {
		s.right[i] = 1 + decays[i]*s.right[i+1]
	}
	return s
}

// sides returns the sums at the observations on each side of x, and their
// distances from x.
func (s *laplaceSum) sides(x float64) (left, right, p, q float64) {
	i := s.next
	if piecewise.Stale(s.x, x, i) {
		i = piecewise.Search(s.x, x, i)
	}
	p, q = math.Inf(1), math.Inf(1)
	if s.next = i; i > 0 {
		p, left = x-s.x[i-1], s.left[i-1]
	}
	if i < len(s.x) {
		q, right = s.x[i]-x, s.right[i]
	}
	return left, right, p, q
}

func (s *laplaceSum) scaled(factors, exponents, x []float64) {
	var farther, decays [piecewise.Batch]float64
	perH := 1 / s.h
	for i, v := range x {
		near, far, p, q := s.sides(v)
		if q < p {
			near, far, p, q = far, near, q, p
		}
		factors[i], farther[i], exponents[i], decays[i] = near, far, -p*perH, (p-q)*perH
	}
	vec.Exp(decays[:], decays[:len(x)])
	for i := range x {
		factors[i] = (factors[i] + farther[i]*decays[i]) * perH / 2
	}
}

func (s *laplaceSum) upTo(x float64) float64 {
	left, right, p, q := s.sides(x)
	if math.IsInf(x, 0) {
		return float64(s.next)
	}
	return float64(s.next) + (right*math.Exp(-q/s.h)-left*math.Exp(-p/s.h))/2
}
