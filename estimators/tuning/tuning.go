// Package tuning chooses the smoothing parameter of any estimator that has one,
// a user's own included.
//
// [Oracle] and [HeldOut] make an estimator of any [Tunable], and [Func] makes a
// Tunable of a plain function. An estimator with a bandwidth.Rule field gets
// every rule by being a [Chooser].
package tuning

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
)

// A Tunable is an estimator with one positive smoothing parameter, h. A larger
// h smooths more.
type Tunable interface {
	sim.Estimator
	// Range returns the values of h worth searching for this sample.
	Range(s *sim.Sample) (lo, hi float64, err error)
	// With returns the estimator with h fixed.
	With(h float64) sim.Estimator
}

// A Sweeper is a Tunable whose fits to one sample can share their work.
type Sweeper interface {
	Sweep(s *sim.Sample) Trial
}

// A Trial fits one sample at h, or at a value close by that is cheaper. Its
// estimate has the errors of With(at).Fit, to about 0.1%.
type Trial func(h float64) (e sim.Estimate, at float64, err error)

func sweep(t Tunable, s *sim.Sample) Trial {
	if sweeper, ok := t.(Sweeper); ok {
		return sweeper.Sweep(s)
	}
	return func(h float64) (sim.Estimate, float64, error) {
		e, err := fitAt(t, s, h)
		return e, h, err
	}
}

func fitAt(t Tunable, s *sim.Sample, h float64) (sim.Estimate, error) {
	e, err := t.With(h).Fit(s)
	if e == nil && err == nil {
		err = errors.New("the fit returned neither an estimate nor an error")
	}
	return e, err
}

// newSearch keeps to t's range, unless t is a Chooser.
func newSearch(t Tunable, s *sim.Sample) (search bandwidth.Search, err error) {
	if isRagged(t) {
		search.PerOctave, search.Tolerance = 4, 0.03
	}
	if c, ok := t.(Chooser); ok {
		search.Widen, search.Tolerance = true, cmp.Or(c.Choice().Tolerance, search.Tolerance)
	}
	search.Lo, search.Hi, err = t.Range(s)
	return search, err
}

// isRagged reports whether t's error jumps with h, as values cross bin edges.
func isRagged(t Tunable) bool {
	c, ok := t.(Chooser)
	return ok && c.Choice().Bins
}

func validate(t Tunable) error {
	if t == nil {
		return errors.New("there is no estimator to tune")
	}
	return sim.Validate(t.With(1))
}

// name returns the name of a search around t, such as oracle(mine).
func name(search string, t Tunable) string {
	if t == nil {
		return search + "()"
	}
	return search + "(" + t.Name() + ")"
}

// Func makes a Tunable of fit, which is as for sim.Func but takes h too. Its
// range is that of a Gaussian kernel's bandwidth; see [Within] for another.
// It has no h of its own, so give it to Oracle or HeldOut, or call With.
func Func(name string, fit func(x []float64, h float64) (func(float64) float64, error)) Tunable {
	return funcTunable{name, fit}
}

type funcTunable struct {
	name string
	fit  func([]float64, float64) (func(float64) float64, error)
}

func (f funcTunable) Name() string { return f.name }

func (f funcTunable) Fit(*sim.Sample) (sim.Estimate, error) {
	return nil, sim.Unsupported("%s has no h: use tuning.Oracle, tuning.HeldOut or its With method", f.name)
}

func (f funcTunable) Range(s *sim.Sample) (lo, hi float64, err error) {
	return bandwidth.KernelRange(s)
}

func (f funcTunable) With(h float64) sim.Estimator {
	name := f.name + ":h=" + bandwidth.Fixed(h).String()
	if f.fit == nil {
		return sim.Func(name, nil)
	}
	return sim.Func(name, func(x []float64) (func(float64) float64, error) { return f.fit(x, h) })
}

// Within returns t with the range from lo to hi, whatever the sample.
func Within(t Tunable, lo, hi float64) Tunable {
	if t == nil {
		return nil
	}
	return within{t, lo, hi}
}

type within struct {
	Tunable
	lo, hi float64
}

func (w within) Name() string {
	return fmt.Sprintf("%s[%s..%s]", w.Tunable.Name(), bandwidth.Fixed(w.lo), bandwidth.Fixed(w.hi))
}

func (w within) Range(*sim.Sample) (lo, hi float64, err error) { return w.lo, w.hi, nil }
