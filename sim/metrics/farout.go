package metrics

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// The integrals look so far out that a density may underflow, its logarithm may
// overflow, and a plain formula may give NaN. This file tells such zeros from a
// true end of the support, which a density reaches by a jump or a slope.

// A frontier is the last point, from the bulk outwards, at which a density can
// be computed.
type frontier struct {
	known bool
	x     float64
	faded bool // the density has all but vanished by then
}

// frontiers holds one on each side of the bulk, found when first needed.
type frontiers [2]frontier

// towards returns the frontier on the side of x, given a log density that is
// NaN or -Inf there. It has faded if its logarithm falls by depth.
func (m *measurer) towards(f *frontiers, x, depth float64, logDensity func(float64) float64) frontier {
	bulk := m.truth.edges
	if len(m.sorted) > 0 {
		bulk = m.sorted
	}
	inside, side, found := bulk[len(bulk)/2], 1.0, &f[0]
	if x > inside {
		side, found = -1, &f[1]
	}
	if !found.known {
		last := side * numeric.Threshold(side*x, side*inside, func(v float64) bool { return logDensity(side*v) > math.Inf(-1) })
		// Near zero floats are so dense that a mere slope seems to fade.
		*found = frontier{true, last, logDensity(last) < logDensity(inside)-depth && math.Abs(last) > floorWidth(m.unit, 0)}
	}
	return *found
}

func logDensityOf(e sim.Estimate) func(float64) float64 {
	if exact, ok := e.(sim.LogDensitier); ok {
		return func(x float64) float64 { return valueAt(exact.LogDensity, x) }
	}
	return func(x float64) float64 { return math.Log(valueAt(e.Density, x)) }
}

// overflowsAt reports whether an opaque estimate's NaN at x lies beyond the
// sample, where it had vanished anyway, as e/(1+e)² does once e overflows.
func (m *measurer) overflowsAt(x float64) bool {
	if len(m.sorted) == 0 || m.sorted[0] <= x && x <= m.sorted[len(m.sorted)-1] {
		return false
	}
	_, hasLogs := m.estimate.(sim.LogDensitier)
	return !hasLogs && m.towards(&m.undefined, x, 200, func(x float64) float64 {
		return math.Log(math.Abs(valueAt(m.estimate.Density, x)) + 1e-300)
	}).faded
}

const (
	logTiny = -744.5 // the logarithm of the least positive float64

	// negligibleLoss, times the scale of x, cannot matter in any divergence that a
	// simulation could resolve.
	negligibleLoss = 1e-9
)

// excuse decides on an infinite loss at b.x[i]. If it comes from a zero that is
// only a limit of floats, the loss becomes 0 where that cannot matter.
func (m *measurer) excuse(b *batch, i int) error {
	what, denominator, values := "estimate", m.estimate, b.g
	if m.loss == reverseKL || m.loss == reversePearson {
		what, denominator, values = "truth", m.truth.Truth, b.f
	}
	if !m.loss.takesLogs() || !math.IsInf(values[i], -1) {
		return errInfinite
	}
	if _, exact := denominator.(sim.LogDensitier); exact {
		// The loss where the logarithm overflows shows whether it was dying out.
		f := m.towards(&m.vanished, b.x[i], 1e250, logDensityOf(denominator))
		if !f.faded || !(m.loss.at(logDensityOf(m.truth.Truth)(f.x), logDensityOf(m.estimate)(f.x))*m.unit < negligibleLoss) {
			return errInfinite
		}
	} else {
		if !m.towards(&m.vanished, b.x[i], 575, logDensityOf(denominator)).faded {
			return errInfinite
		}
		values[i] = logTiny
		if least := m.loss.at(b.f[i], b.g[i]) * m.unit; least > m.dropped.loss {
			m.dropped = dropped{what, b.x[i], least}
		}
		if err := m.dropped.check(1e3); err != nil { // no total could excuse it
			return err
		}
	}
	b.loss[i] = 0
	return nil
}

// dropped is the largest loss that was left out because its denominator underflows.
type dropped struct {
	what    string
	x, loss float64
}

// check fails unless the loss is negligible beside total, with room for the
// true logarithm to lie well below logTiny.
func (d dropped) check(total float64) error {
	if d.loss > 1e-5*total {
		return fmt.Errorf("the %s underflows near x = %g, where the divergence depends on it; use a window, or make it a sim.LogDensitier", d.what, d.x)
	}
	return nil
}
