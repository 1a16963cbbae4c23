package sieve

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
)

// An objective returns its value at x, or +Inf outside its domain, and adds its
// derivatives to gradient and hessian.
type objective func(x, gradient []float64, hessian skyline) float64

var errNoConvergence = errors.New("the likelihood's maximum was not reached")

const (
	maxNewtonSteps = 150
	leastDecrement = 1e-12
)

// minimise moves x to a stationary point of f by damped Newton steps, and returns
// the value there. The Hessian has this many diagonals in its lower half.
func minimise(f objective, x []float64, diagonals int) (float64, error) {
	size := len(x)
	gradient, step, trial := make([]float64, size), make([]float64, size), make([]float64, size)
	hessian, factor := newBand(size, diagonals), newBand(size, diagonals)
	evaluate := func(x []float64) float64 {
		clear(gradient)
		for _, row := range hessian {
			clear(row)
		}
		return f(x, gradient, hessian)
	}
	value, last := evaluate(x), math.Inf(1)
	for range maxNewtonSteps {
		shift, ok := factorShifted(factor, hessian)
		if !ok || !(value < math.Inf(1)) {
			return 0, errNoConvergence
		}
		copy(step, gradient)
		factor.solve(step)
		decrement := floats.Dot(step, gradient)
		for t := 1.0; ; t /= 2 {
			floats.AddScaledTo(trial, x, -t, step)
			// The slack is for rounding and quadrature, which hide the last gains.
			if next := evaluate(trial); next <= value-t*decrement/8+1e-10 {
				value = next
				break
			}
			if t < 1e-40 {
				return 0, errNoConvergence
			}
		}
		copy(x, trial)
		// A steady fall, however small, means that a far tail is still moving.
		left := decrement * (1 + shift)
		steady := 1e-20 < left && 1e-4*last < left && left < 0.9*last
		if last = left; left < leastDecrement && !steady {
			break
		}
	}
	if !(last < leastDecrement) {
		return 0, errNoConvergence
	}
	return value, nil
}

// minimiseFor is minimise for an objective that depends on the weights of points.
//
// Light points far out bound the domain with so little warning that Newton's
// steps may crawl along its edge. If they do, it starts again with those points
// heavier, and lightens them by stages, as an interior point method would.
func minimiseFor(w []float64, with func(w []float64) objective, x []float64, diagonals int) error {
	start := slices.Clone(x)
	if _, err := minimise(with(w), x, diagonals); err == nil {
		return nil
	}
	copy(x, start)
	heavier := make([]float64, len(w))
	for extra := 1.0; extra > slices.Min(w); extra /= 8 {
		for i := range w {
			heavier[i] = (w[i] + extra) / (1 + extra*float64(len(w)))
		}
		if _, err := minimise(with(heavier), x, diagonals); err != nil {
			return err
		}
	}
	_, err := minimise(with(w), x, diagonals)
	return err
}

// factorShifted factors hessian, after raising its diagonal by the least relative
// shift that makes it positive definite.
func factorShifted(factor, hessian skyline) (shift float64, ok bool) {
	for ; shift < 1e6; shift = max(min(1e3*shift, 0.01), 3*shift, 1e-11) {
		for i, row := range hessian {
			copy(factor[i], row)
			*factor.at(i, i) += shift * math.Abs(row[len(row)-1])
		}
		if factor.factor() {
			return shift, true
		}
	}
	return 0, false
}

const gaussOrder = 10

var gauss = numeric.Legendre(gaussOrder, 0, 1)
