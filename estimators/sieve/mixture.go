package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A mixture gives positive weights to some of a family's components.
type mixture struct {
	support []int // ascending
	p       []float64
}

// A family is the matrix K of its components' densities at the data, up to a
// factor. Components that are close in their order are alike.
type family interface {
	// start returns a mixture under which no point is very unlikely.
	start() mixture
	// mix sets g to Kp.
	mix(g []float64, m mixture)
	// correlate returns K'u, which is valid until the next call.
	correlate(u []float64) []float64
	// model returns the Newton step of Σp - Σ w log Kp at m, where g is Kp and
	// r is K'(w/g).
	model(m mixture, g, r []float64) newtonStep
	// modelsParts reports whether model's m may be a part of the mixture that
	// gives g. The other weights then stay as they are.
	modelsParts() bool
}

// A newtonStep returns the change in the weights that minimises a quadratic model
// when all are made zero but those at these ascending places in the support.
// It returns nil if the model is singular.
type newtonStep func(free []int) []float64

const (
	maxRounds = 500

	// A weight is taken to affect those up to neighbourhood places away, and to
	// decide whether those up to rivals away can stay.
	neighbourhood, rivals = 16, 4
)

// solveMixture minimises -Σ w log Kp over the simplex, by the constrained Newton
// method of Wang (2007). It stops when max K'(w/Kp) < 1 + tolerance, which bounds
// the objective's excess by the tolerance. It starts from m, which it changes.
func solveMixture(f family, m mixture, w []float64, tolerance float64) (_ mixture, objective float64, err error) {
	g, u := make([]float64, len(w)), make([]float64, len(w))
	for range maxRounds {
		total := m.prune()
		f.mix(g, m)
		r := f.correlate(floats.DivTo(u, w, g))
		if excess := floats.Max(r)*total - 1; excess < tolerance {
			for i := range g {
				objective -= w[i] * math.Log(g[i]/total)
			}
			floats.Scale(1/total, m.p)
			return m, objective, nil
		} else if !(excess < math.Inf(1)) {
			break
		}
		m = m.widened(r, 1+tolerance/3)
		part, places := m, []int(nil)
		if f.modelsParts() {
			part, places = m.unsettled(r, tolerance/3)
		}
		step := f.model(part, g, r)
		if !part.advance(f, part.feasible(step, rivals), w, g, r, u) && !part.advance(f, part.feasible(step, len(m.p)), w, g, r, u) {
			break
		}
		for i, k := range places {
			m.p[k] = part.p[i]
		}
	}
	return mixture{}, 0, errNoConvergence
}

// prune drops the weights that are zero, and returns the sum of the rest. That
// tends to 1 by itself.
func (m *mixture) prune() (total float64) {
	kept := 0
	for k, p := range m.p {
		if p > 0 {
			m.support[kept], m.p[kept] = m.support[k], p
			kept, total = kept+1, total+p
		}
	}
	m.support, m.p = m.support[:kept], m.p[:kept]
	return total
}

// widened adds, with no weight, the component with the greatest r in each gap of
// the support, if that is above the threshold.
func (m mixture) widened(r []float64, threshold float64) mixture {
	wide := mixture{make([]int, 0, 2*len(m.p)+1), make([]float64, 0, 2*len(m.p)+1)}
	from := 0
	offer := func(to int) {
		if from < to {
			if j := from + floats.MaxIdx(r[from:to]); r[j] > threshold {
				wide.support, wide.p = append(wide.support, j), append(wide.p, 0)
			}
		}
		from = to + 1
	}
	for k, j := range m.support {
		offer(j)
		wide.support, wide.p = append(wide.support, j), append(wide.p, m.p[k])
	}
	offer(len(r))
	return wide
}

// unsettled returns the components near one whose r is not within tolerance of 1,
// and their places in m. Heavy tails settle long before the bulk does.
func (m mixture) unsettled(r []float64, tolerance float64) (part mixture, places []int) {
	part, places = mixture{make([]int, 0, len(m.p)), make([]float64, 0, len(m.p))}, make([]int, 0, len(m.p))
	next := 0
	for k, j := range m.support {
		if math.Abs(r[j]-1) <= tolerance {
			continue
		}
		for next = max(next, k-neighbourhood); next <= min(k+neighbourhood, len(m.p)-1); next++ {
			part.support, part.p, places = append(part.support, m.support[next]), append(part.p, m.p[next]), append(places, next)
		}
	}
	return part, places
}

// feasible returns a step that keeps the weights nonnegative. As in Lawson and
// Hanson's method, it moves towards the Newton step until a weight is zero, fixes
// that one, and solves again. It does so in all stretches of this reach at once,
// so that the solves do not grow in number with the support. Only a reach that
// covers the support is sure to give descent.
func (m mixture) feasible(step newtonStep, reach int) []float64 {
	at, free, room := slices.Clone(m.p), make([]int, len(m.p)), make([]float64, len(m.p))
	for k := range free {
		free[k] = k
	}
	for len(free) > 0 {
		change := step(free)
		if change == nil {
			break
		}
		room = room[:len(free)] // the fraction of the way that each weight can go
		for i, k := range free {
			room[i] = 2
			if target := m.p[k] + change[k]; target < 0 {
				room[i] = at[k] / (at[k] - target)
			}
		}
		least := slices.Min(room)
		if least > 1 {
			return change
		}
		kept := free[:0]
		for i, k := range free {
			t := least
			if reach < len(room) {
				t = min(floats.Min(room[max(i-reach, 0):min(i+reach+1, len(room))]), 1)
			}
			if room[i] > t {
				at[k] = max(at[k]+t*(m.p[k]+change[k]-at[k]), 0)
				kept = append(kept, k)
			}
		}
		free = kept
	}
	return nil
}

// advance takes as much of the change as lowers the objective enough, and reports
// whether any does.
func (m mixture) advance(f family, change, w, g, r, scratch []float64) bool {
	gain := 0.0
	for k, c := range change {
		gain += c * (r[m.support[k]] - 1)
	}
	if !(gain > 0) {
		return false
	}
	f.mix(scratch, mixture{m.support, change})
	floats.Div(scratch, g)
	// A light point costs little to abandon, but takes many rounds to win back.
	for t := min(0.95/max(-floats.Min(scratch), 0), 1); t > 1e-12; t /= 2 {
		// The loss to curvature is summed apart, since it is far below the
		// objective's rounding in the last rounds.
		loss := 0.0
		for i, ratio := range scratch {
			if u := t * ratio; math.Abs(u) < 0.01 {
				loss += w[i] * u * u * (0.5 - u/3)
			} else {
				loss += w[i] * (u - math.Log1p(u))
			}
		}
		if loss <= 0.75*t*gain {
			floats.AddScaled(m.p, t, change)
			return true
		}
	}
	return false
}
