package constrained

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
)

// solve finds the global optimum. An unknown mode and an upper bound on the
// variance are not convex, but each is a union of convex sets, along the mode
// and along the mean, and that is searched.
func (m *model) solve() (solution, error) {
	if !m.unimodal {
		return m.withVariance(m.region)
	}
	// With its mode between a and b, a law rises up to a and falls from b.
	return search(0, m.span(), func(a, b float64) (solution, bool, error) {
		r := m.region
		r.slopes = append(slices.Clip(r.slopes), slope{0, a, 1}, slope{b, m.span(), -1})
		s, err := m.withVariance(r)
		return s, err == nil && m.isUnimodal(s.u), err
	})
}

// withVariance maximises over the laws of r whose variance is within bounds.
// The likelihood is concave, so only the bound that r's own optimum breaks binds.
func (m *model) withVariance(r region) (solution, error) {
	const tolerance = 1e-9
	lo, hi := max(m.variance.Min, 0), m.variance.Max
	if lo > hi {
		return solution{}, ErrInfeasible
	}
	free, err := m.maximize(r)
	if err != nil || m.variance == unbounded {
		return free, err
	}
	first, second := standardMoments(m.family, 1)
	variance := func(u []float64) float64 { return second.At(u) - first.At(u)*first.At(u) }
	var s solution
	switch v := variance(free.u); {
	case v < lo && lo > 0:
		r.smooth = append(slices.Clip(r.smooth), varianceAtLeast(m.family, lo))
		s, err = m.maximize(r)
	case v > hi:
		left, right := m.ends()
		// With the mean in [a, b], E(X-a)(X-b) is at most the variance, and less by
		// at most ((b-a)/2)².
		s, err = search(max(left, m.mean.Min), min(right, m.mean.Max), func(a, b float64) (solution, bool, error) {
			within := r
			within.rows = append(slices.Clip(r.rows), m.expect(func(x float64) float64 { return hi - (x-a)*(x-b) }))
			s, err := m.maximize(within)
			return s, err == nil && (variance(s.u) <= hi*(1+tolerance) || (b-a)*(b-a) <= tolerance*hi), err
		})
	default:
		return free, nil
	}
	if err != nil {
		return s, err
	}
	// Where the optimum is not unique, s may overshoot the other bound. The way
	// back to the free optimum loses no likelihood.
	for _, bound := range []float64{lo, hi} {
		if from, to := variance(s.u)-bound, variance(free.u)-bound; (bound == lo && from < 0 || bound == hi && from > 0) && from*to < 0 {
			t := numeric.Root(func(t float64) float64 { return variance(mix(s.u, free.u, t)) - bound }, 0, 1, from, to, 1e-15)
			s.u = mix(s.u, free.u, t)
		}
	}
	return s, nil
}

// mix returns (1-t)·a + t·b.
func mix(a, b []float64, t float64) []float64 {
	u := make([]float64, len(a))
	interior.AddScaled(u, 1-t, a)
	interior.AddScaled(u, t, b)
	return u
}

// search is branch and bound along a parameter in [lo, hi]. relax maximises over
// a convex set that holds every allowed law with its parameter in [a, b], and
// reports whether its answer is itself allowed. The interval with the best bound
// is halved until that is so, and then nothing else can be better.
func search(lo, hi float64, relax func(a, b float64) (s solution, allowed bool, err error)) (solution, error) {
	const (
		mostBranches = 3 * maxSupport
		mostFailures = 16
		deeper       = 2e-9 // breaks ties in favour of the narrower interval
	)
	type branch struct {
		a, b, depth float64
		solution
		allowed bool
	}
	var open []branch
	ifNone, failures := ErrInfeasible, 0
	visit := func(a, b float64, parent branch) error {
		s, allowed, err := relax(a, b)
		switch {
		case err == ErrInfeasible:
		case err == ErrNoInterior:
			ifNone = err
		case errors.Is(err, ErrNotConverged) && failures < mostFailures:
			// Its parent's bound still holds, and its halves may be easier.
			failures++
			open = append(open, branch{a, b, parent.depth + 1, parent.solution, false})
		case err != nil:
			return err
		default:
			open = append(open, branch{a, b, parent.depth + 1, s, allowed})
		}
		return nil
	}
	if err := visit(lo, hi, branch{solution: solution{loglik: math.Inf(1)}}); err != nil {
		return solution{}, err
	}
	for range mostBranches {
		if len(open) == 0 {
			return solution{}, ifNone
		}
		at := 0
		for i, b := range open {
			if b.loglik+deeper*b.depth > open[at].loglik+deeper*open[at].depth {
				at = i
			}
		}
		best := open[at]
		if best.allowed {
			return best.solution, nil
		}
		open = slices.Delete(open, at, at+1)
		middle := best.a/2 + best.b/2
		for _, half := range [][2]float64{{best.a, middle}, {middle, best.b}} {
			if err := visit(half[0], half[1], best); err != nil {
				return solution{}, err
			}
		}
	}
	return solution{}, fmt.Errorf("%w: the search for the global optimum took over %d branches", ErrNotConverged, mostBranches)
}

// dip returns the depth of the deepest valley among the heights.
func dip(heights []float64) (depth float64) {
	top := slices.Index(heights, slices.Max(heights))
	highest := math.Inf(-1)
	for _, h := range heights[:top] {
		highest = max(highest, h)
		depth = max(depth, highest-h)
	}
	highest = math.Inf(-1)
	for _, h := range slices.Backward(heights[top:]) {
		highest = max(highest, h)
		depth = max(depth, highest-h)
	}
	return depth
}
