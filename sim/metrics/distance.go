// Package metrics measures estimates against a truth.
//
// Below, f is the true density and g the estimate. For an estimate that
// declares its [sim.Shape], each distance is within 0.3% of its exact value or
// else the fit fails. For an opaque one that holds for the mean over many fits.
// There is no fixed grid, no tail is cut, and an infinite distance is +Inf.
//
// Between discrete laws f and g are masses, and sums stand for integrals. Only
// [KS] compares a discrete law with a density.
package metrics

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// The distances, over the whole line.
var (
	L1             = Distance{name: "l1"}                      // ∫|g-f|
	L2             = Distance{name: "l2"}                      // the square root of ISE
	ISE            = Distance{name: "ise"}                     // ∫(g-f)²
	Sup            = Distance{name: "sup"}                     // sup |g-f|
	TV             = Distance{name: "tv"}                      // total variation, L1/2
	Hellinger      = Distance{name: "hellinger"}               // ∫(√g-√f)², at most 2
	KL             = Distance{name: "kl"}                      // ∫ f log(f/g) + g - f
	ReverseKL      = Distance{name: "kl", reversed: true}      // ∫ g log(g/f) + f - g
	Pearson        = Distance{name: "pearson"}                 // ∫(f-g)²/g
	ReversePearson = Distance{name: "pearson", reversed: true} // ∫(g-f)²/f
	KS             = Distance{name: "ks"}                      // sup |G-F|, of the distribution functions
)

// A Distance is one of the variables above, or a window of one.
type Distance struct {
	name     string
	reversed bool
	windowKeys
}

// Over returns d restricted to the window [from, to]. Either end may be infinite.
func (d Distance) Over(from, to float64) Distance {
	d.windowKeys = windowKeys{}
	if !math.IsInf(from, -1) {
		d.From = &from
	}
	if !math.IsInf(to, 1) {
		d.To = &to
	}
	return d
}

// Name returns the distance's name on the command line.
func (d Distance) Name() string {
	keys := divergenceKeys{windowKeys: d.windowKeys}
	if d.reversed {
		keys.First = "estimate"
	}
	return spec.Name(d.name, keys)
}

// Squared reports whether d is on a squared scale.
func (d Distance) Squared() bool {
	return d.name == "ise" || d.name == "hellinger" || d.name == "kl" || d.name == "pearson"
}

// Validate checks the window.
func (d Distance) Validate() error {
	if d.name == "" {
		return errors.New("the zero Distance measures nothing; use metrics.L1 or another")
	}
	if w := d.window(); !(w.lo < w.hi) {
		return fmt.Errorf("the window is empty: from=%g is not below to=%g", w.lo, w.hi)
	}
	return nil
}

// For prepares to measure against t.
func (d Distance) For(t sim.Truth) (sim.Score, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	if _, ok := discreteShape(t); ok {
		return d.forDiscrete(t)
	}
	truth, err := survey(t)
	if err != nil {
		return nil, err
	}
	m := &measurer{truth: truth, window: d.window(), loss: d.loss()}
	m.faint = truth.mass(m.window.lo, m.window.hi) < faintMass
	if err := truth.checkWindow(m.window); err != nil {
		return nil, err
	}
	return d.choose(m.integral, m.supremum, m.kolmogorov), nil
}

// choose makes the distance from the integral of its loss, or one of the suprema.
func (d Distance) choose(integral, supremum, kolmogorov sim.Score) sim.Score {
	switch d.name {
	case "l2":
		return transformed(integral, math.Sqrt)
	case "tv":
		return transformed(integral, func(l1 float64) float64 { return l1 / 2 })
	case "sup":
		return supremum
	case "ks":
		return kolmogorov
	}
	return integral
}

func (d Distance) loss() loss {
	switch {
	case d.name == "l2", d.name == "ise", d.name == "sup":
		return squared
	case d.name == "hellinger":
		return hellinger
	case d.name == "kl" && d.reversed:
		return reverseKL
	case d.name == "kl":
		return forwardKL
	case d.name == "pearson" && d.reversed:
		return reversePearson
	case d.name == "pearson":
		return forwardPearson
	}
	return absolute
}

func transformed(score sim.Score, f func(float64) float64) sim.Score {
	return func(e sim.Estimate, s *sim.Sample) (float64, error) {
		v, err := score(e, s)
		return f(v), err
	}
}

// An interval is a closed stretch of the line.
type interval struct{ lo, hi float64 }

var line = interval{math.Inf(-1), math.Inf(1)}

func (i interval) contains(x float64) bool { return i.lo <= x && x <= i.hi }

func (i interval) clamp(x float64) float64 { return min(max(x, i.lo), i.hi) }

func (k windowKeys) window() interval {
	w := line
	if k.From != nil {
		w.lo = *k.From
	}
	if k.To != nil {
		w.hi = *k.To
	}
	return w
}
