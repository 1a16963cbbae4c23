package metrics

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A batch holds points, both densities there as the loss takes them, and the loss.
type batch struct{ x, f, g, loss []float64 }

func resize(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }

// evaluate fills in the batch from b.x. An infinite loss is errInfinite.
func (m *measurer) evaluate(b *batch) error {
	n := len(b.x)
	b.f, b.g, b.loss = resize(b.f, n), resize(b.g, n), resize(b.loss, n)
	if err := m.encoded(m.truth.Truth, "truth", b.f, b.x); err != nil {
		return err
	}
	if err := m.encoded(m.estimate, "estimate", b.g, b.x); err != nil {
		return err
	}
	for i := range n {
		b.loss[i] = m.loss.at(b.f[i], b.g[i])
		if b.loss[i] > math.MaxFloat64 {
			if err := m.excuse(b, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// encoded sets dst to the density of e at x, as the loss takes it.
func (m *measurer) encoded(e sim.Estimate, what string, dst, x []float64) error {
	exact, hasLogs := e.(sim.LogDensitier)
	hasLogs = hasLogs && m.loss.takesLogs()
	least := -math.MaxFloat64
	if hasLogs {
		exact.LogDensity(dst, x)
		least = math.Inf(-1)
	} else {
		e.Density(dst, x)
		if m.loss.needsNonnegative() {
			least = 0
		}
	}
	for i, v := range dst {
		switch {
		case least <= v && v <= math.MaxFloat64:
		case math.IsInf(v, 1) && what == "truth":
			dst[i] = 0 // a pole holds no mass itself
			if hasLogs {
				dst[i] = least
			}
		case v < 0 && v > -1e-12/m.unit:
			dst[i] = 0 // rounding noise
		default:
			return fmt.Errorf("the %s's density is %g at x = %g", what, v, x[i])
		}
	}
	if m.loss.takesLogs() && !hasLogs {
		for i, v := range dst {
			dst[i] = math.Log(v)
		}
	}
	return nil
}

func checkFinite(x, g float64) error {
	if math.IsNaN(g) || math.IsInf(g, 0) {
		return fmt.Errorf("the estimate's density is %g at x = %g", g, x)
	}
	return nil
}

// A verdict is an answer that is worked out when first needed.
type verdict int

const (
	unknown verdict = iota
	yes
	no
)

// logTiny is the logarithm of the least positive float64.
const logTiny = -744.5

// excuse decides on an infinite loss at b.x[i]. If it comes from a zero that is
// only underflow, in a density that has no exact logarithm, the loss becomes 0
// where that cannot matter and an error where it can.
func (m *measurer) excuse(b *batch, i int) error {
	what, denominator, values := "estimate", m.estimate, b.g
	if m.loss == reverseKL || m.loss == reversePearson {
		what, denominator, values = "truth", m.truth.Truth, b.f
	}
	if _, exact := denominator.(sim.LogDensitier); exact || !m.loss.takesLogs() || !math.IsInf(values[i], -1) {
		return errInfinite
	}
	if m.underflows == unknown {
		m.underflows = m.fadesOut(denominator, b.x[i])
	}
	if m.underflows == no {
		return errInfinite
	}
	values[i] = logTiny
	if b.loss[i] = m.loss.at(b.f[i], b.g[i]); b.loss[i]*m.unit > 1e-15 {
		return fmt.Errorf("the %s underflows near x = %g, where the divergence depends on it; give it a LogDensity method, or use a window", what, b.x[i])
	}
	b.loss[i] = 0
	return nil
}

// fadesOut reports whether e, on its way from its bulk to its zero at x, falls
// through the tiniest floats. A true zero is reached by a jump or a slope.
func (m *measurer) fadesOut(e sim.Estimate, x float64) verdict {
	density := func(x float64) float64 { return valueAt(e.Density, x) }
	candidates := m.truth.edges
	if len(m.sorted) > 0 {
		candidates = m.sorted
	}
	inside := candidates[len(candidates)/2]
	if !(density(inside) > 0) {
		return no
	}
	var last float64
	if x < inside {
		last = numeric.Threshold(x, inside, func(v float64) bool { return density(v) > 0 })
	} else {
		last = -numeric.Threshold(-x, -inside, func(v float64) bool { return density(-v) > 0 })
	}
	if density(last) < 1e-250*density(inside) {
		return yes
	}
	return no
}
