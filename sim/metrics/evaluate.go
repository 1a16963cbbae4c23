package metrics

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A batch holds points, both densities there as the loss takes them, and the loss.
type batch struct {
	x, f, g, loss []float64
	plainF        []float64 // the true density itself, whatever the loss takes
}

// evaluate fills in the batch from b.x. An infinite loss is errInfinite.
func (m *measurer) evaluate(b *batch) error {
	n := len(b.x)
	b.f, b.g, b.loss = numeric.Resize(b.f, n), numeric.Resize(b.g, n), numeric.Resize(b.loss, n)
	if err := m.encoded(m.law, "truth", b.f, b.x); err != nil {
		return err
	}
	if err := m.encoded(m.estimate, "estimate", b.g, b.x); err != nil {
		return err
	}
	b.plainF = numeric.Resize(b.plainF, n)
	if m.loss.takesLogs() {
		vec.Exp(b.plainF, b.f)
		vec.Exp(b.loss, b.g)
		for i, g := range b.loss {
			b.loss[i] = m.loss.divergence(b.f[i], b.g[i], b.plainF[i], g)
		}
	} else {
		copy(b.plainF, b.f)
		for i, g := range b.g {
			b.loss[i] = m.loss.at(b.f[i], g)
		}
	}
	for i, loss := range b.loss {
		if loss > math.MaxFloat64 {
			if err := m.excuse(b, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// losses sets b.loss from the densities themselves, and spoils b.f.
func (l loss) losses(b *batch, f, g []float64) {
	b.loss = numeric.Resize(b.loss, len(g))
	if !l.takesLogs() {
		for i := range g {
			b.loss[i] = l.at(f[i], g[i])
		}
		return
	}
	b.f = numeric.Resize(b.f, len(g))
	vec.Log(b.f, f)
	vec.Log(b.loss, g)
	for i, logG := range b.loss {
		b.loss[i] = l.divergence(b.f[i], logG, f[i], g[i])
	}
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
		case math.IsNaN(v) && what == "estimate" && m.overflowsAt(x[i]):
			dst[i] = 0
		case v < 0 && v > -1e-12/m.unit:
			dst[i] = 0 // rounding noise
		default:
			return fmt.Errorf("the %s's density is %g at x = %g", what, v, x[i])
		}
	}
	if m.loss.takesLogs() && !hasLogs {
		vec.Log(dst, dst)
	}
	return nil
}

func checkFinite(x, g float64) error {
	if math.IsNaN(g) || math.IsInf(g, 0) {
		return fmt.Errorf("the estimate's density is %g at x = %g", g, x)
	}
	return nil
}
