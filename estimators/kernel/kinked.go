package kernel

import (
	"math"
	"sort"
)

// uniformSum counts the observations within h/2.
type uniformSum struct {
	x []float64
	h float64
}

func newUniformSum(sorted, _ []float64, h float64) sum { return uniformSum{sorted, h} }

func (s uniformSum) at(x float64) float64 {
	from, to := window(s.x, x, s.h/2)
	return float64(to-from) / s.h
}

func (s uniformSum) logAt(x float64) float64 { return math.Log(s.at(x)) }

// window returns the range of sorted that lies within radius of x.
func window(sorted []float64, x, radius float64) (from, to int) {
	from = sort.Search(len(sorted), func(i int) bool { return sorted[i]+radius >= x })
	return from, from + sort.Search(len(sorted)-from, func(i int) bool { return sorted[from+i]-radius > x })
}

// epanechnikovSum takes each window from running sums. They restart every 2h,
// from a new origin, so that they do not cancel however far the data spread.
type epanechnikovSum struct {
	x    []float64
	h    float64
	runs []running
}

// running holds the sums of t = (x[i] - x[start])/h and of t², from start up to
// and including an observation.
type running struct {
	start        int
	sum, squares float64
}

func newEpanechnikovSum(sorted, _ []float64, h float64) sum {
	s := epanechnikovSum{sorted, h, make([]running, len(sorted))}
	var r running
	for i, v := range sorted {
		if v-sorted[r.start] > 2*h {
			r = running{start: i}
		}
		t := (v - sorted[r.start]) / h
		r.sum += t
		r.squares += t * t
		s.runs[i] = r
	}
	return s
}

func (s epanechnikovSum) at(x float64) (total float64) {
	from, to := window(s.x, x, s.h)
	for to > from {
		r := s.runs[to-1]
		if to-from <= 4 { // near the edge of a cluster, where the sums would cancel
			u := (x - s.x[to-1]) / s.h
			total += 1 - u*u
			to--
			continue
		}
		if from > r.start {
			r.sum -= s.runs[from-1].sum
			r.squares -= s.runs[from-1].squares
		}
		d, next := (x-s.x[r.start])/s.h, max(from, r.start)
		total += float64(to-next)*(1-d*d) + 2*d*r.sum - r.squares
		to = next
	}
	return max(total, 0) * 0.75 / s.h
}

func (s epanechnikovSum) logAt(x float64) float64 { return math.Log(s.at(x)) }

// laplaceSum holds, at each observation, the sums of e^(-distance/h) over it
// and those to its left, and over it and those to its right.
type laplaceSum struct {
	x, left, right []float64
	h              float64
}

func newLaplaceSum(sorted, _ []float64, h float64) sum {
	n := len(sorted)
	s := laplaceSum{sorted, make([]float64, n), make([]float64, n), h}
	s.left[0] = 1
	for i := 1; i < n; i++ {
		s.right[i-1] = math.Exp((sorted[i-1] - sorted[i]) / h) // for now, the decay over the gap
		s.left[i] = 1 + s.left[i-1]*s.right[i-1]
	}
	s.right[n-1] = 1
	for i := n - 2; i >= 0; i-- {
		s.right[i] = 1 + s.right[i]*s.right[i+1]
	}
	return s
}

func (s laplaceSum) at(x float64) (total float64) {
	i := sort.SearchFloat64s(s.x, x)
	if i > 0 {
		total += s.left[i-1] * math.Exp((s.x[i-1]-x)/s.h)
	}
	if i < len(s.x) {
		total += s.right[i] * math.Exp((x-s.x[i])/s.h)
	}
	return total / (2 * s.h)
}

func (s laplaceSum) logAt(x float64) float64 {
	i, total := sort.SearchFloat64s(s.x, x), math.Inf(-1)
	if i > 0 {
		total = math.Log(s.left[i-1]) + (s.x[i-1]-x)/s.h
	}
	if i < len(s.x) {
		total = logAdd(total, math.Log(s.right[i])+(x-s.x[i])/s.h)
	}
	return total - math.Log(2*s.h)
}
