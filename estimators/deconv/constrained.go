package deconv

import (
	"fmt"
	"math"
)

// constrain replaces the raw Tikhonov estimate in y by the density that
// minimises (2.16). That is the density nearest to y in the norm whose weight at
// the frequency t is |κ|² + h²t².
//
// It alternates directions (ADMM): the norm is diagonal among frequencies, and
// the constraint is simple among nodes.
func (e *inverse) constrain(f filter, z *noise) error {
	const relaxation = 1.7
	type part struct {
		plan           *plan
		target         []complex128 // the transform of y, times the weights
		weights, input []float64
	}
	parts, least, size := make([]part, len(e.windows)), 1.0, 0
	periods := make([]window, len(parts))
	for i, w := range e.windows {
		p := part{takePlan(w.period), make([]complex128, len(w.data)), make([]float64, len(w.data)), make([]float64, w.period)}
		defer p.plan.release()
		for k, kappa := range z.spectrum(w.spacing, len(w.data)) {
			p.weights[k] = 1 / f.gain(float64(k)*w.spacing, squaredAbs(kappa))
			p.target[k], least = times(w.data[k]*kappa, 1/e.step), min(least, p.weights[k])
		}
		w.at = size // here each window is followed by the rest of its period
		parts[i], periods[i], size = p, w, size+w.period
	}
	rho := math.Sqrt(least) * max(f.h*math.Pi/e.step, 1) / 2
	y, dual := make([]float64, size), make([]float64, size)
	next, spectrum := make([]float64, size), make([]complex128, size/2+1)
	limit := min(4*maxUpdates, maxEffort/(256*size))
	for range limit {
		residual := 0.0
		for i, p := range parts {
			whole := segment{size: periods[i].period, at: periods[i].at}
			y, dual, next := whole.of(y), whole.of(dual), whole.of(next)
			for j := range p.input {
				p.input[j] = y[j] - dual[j]
			}
			spectrum := p.plan.Coefficients(spectrum[:len(p.target)], p.input)
			for k, c := range spectrum {
				spectrum[k] = times(p.target[k]+times(c, rho), 1/((p.weights[k]+rho)*float64(len(y))))
			}
			for j, free := range p.plan.Sequence(p.input, spectrum) {
				residual += math.Abs(free - y[j])
				next[j] = relaxation*free + (1-relaxation)*y[j] + dual[j]
			}
		}
		level, ok := e.simplexLevel(periods, next)
		if !ok {
			return errOutside
		}
		clear(y)
		for _, w := range periods {
			kept := e.inside(w, y)
			for j, v := range e.inside(w, next) {
				kept[j] = max(v-level, 0)
			}
		}
		for j := range dual {
			dual[j] = next[j] - y[j]
		}
		if residual*e.step < constrainedTolerance {
			for i, w := range e.windows {
				copy(w.of(e.y), periods[i].of(y))
			}
			return nil
		}
	}
	return fmt.Errorf("no convergence in %d steps; a larger h needs fewer", limit)
}

const constrainedTolerance = 1e-7

// simplexLevel returns the c for which max(x - c, 0) has mass 1 on the support.
func (e *inverse) simplexLevel(periods []window, x []float64) (level float64, ok bool) {
	level = math.Inf(-1)
	for before := math.MaxInt; ; {
		total, count := 0.0, 0
		for _, w := range periods {
			for _, v := range e.inside(w, x) {
				if v > level {
					total, count = total+v, count+1
				}
			}
		}
		if count == 0 || count >= before {
			return level, count > 0
		}
		level, before = (total-1/e.step)/float64(count), count
	}
}
