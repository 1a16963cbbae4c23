package kernel

import (
	"math"

	"github.com/ratebench/ratebench/internal/piecewise"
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

func (s *uniformSum) at(x float64) float64 {
	from, to := s.around(x, s.h/2)
	return float64(to-from) / s.h
}

func (s *uniformSum) logAt(x float64) float64 { return math.Log(s.at(x)) }

func (s *uniformSum) upTo(x float64) float64 {
	from, to := s.around(x, s.h/2)
	first, _, _ := s.powers(x, from, to)
	return float64(from+to)/2 + first
}

type epanechnikovSum struct{ powerSums }

func newEpanechnikovSum(sorted, _ []float64, h float64) sum {
	return &epanechnikovSum{powerSums{window: window{x: sorted}, h: h}}
}

func (s *epanechnikovSum) at(x float64) float64 {
	from, to := s.around(x, s.h)
	_, second, _ := s.powers(x, from, to)
	return max(float64(to-from)-second, 0) * 0.75 / s.h
}

func (s *epanechnikovSum) logAt(x float64) float64 { return math.Log(s.at(x)) }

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
	s.left[0] = 1
	for i := 1; i < n; i++ {
		s.right[i-1] = decay((sorted[i] - sorted[i-1]) / h) // for now
		s.left[i] = 1 + s.left[i-1]*s.right[i-1]
	}
	s.right[n-1] = 1
	for i := n - 2; i >= 0; i-- {
		s.right[i] = 1 + s.right[i]*s.right[i+1]
	}
	return s
}

// decay returns e^-d, quickly for the small d between crowded values.
func decay(d float64) float64 {
	if d < 1.0/64 {
		return 1 - d*(1-d*(1.0/2-d*(1.0/6-d*(1.0/24-d*(1.0/120-d*(1.0/720))))))
	}
	return math.Exp(-d)
}

// sides returns the sums over the observations below x and over the others,
// each times e^nearest, where nearest is the least distance in bandwidths.
func (s *laplaceSum) sides(x float64) (left, right, nearest float64) {
	i := piecewise.Search(s.x, x, s.next)
	p, q := math.Inf(1), math.Inf(1)
	if s.next = i; i > 0 {
		p, left = (x-s.x[i-1])/s.h, s.left[i-1]
	}
	if i < len(s.x) {
		q, right = (s.x[i]-x)/s.h, s.right[i]
	}
	const negligible = 60 // beside the nearest observation, whatever n is
	switch {
	case q-p < negligible && p <= q:
		return left, right * decay(q-p), p
	case p <= q:
		return left, 0, p
	case p-q < negligible:
		return left * decay(p-q), right, q
	}
	return 0, right, q
}

func (s *laplaceSum) at(x float64) float64 {
	left, right, nearest := s.sides(x)
	return (left + right) * decay(nearest) / (2 * s.h)
}

func (s *laplaceSum) logAt(x float64) float64 {
	left, right, nearest := s.sides(x)
	return math.Log((left+right)/(2*s.h)) - nearest
}

func (s *laplaceSum) upTo(x float64) float64 {
	left, right, nearest := s.sides(x)
	return float64(s.next) + (right-left)*decay(nearest)/2
}
