package truths

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/sim"
)

// asLaw returns t in the form that mixtures and truncations are built from.
func asLaw(t sim.Truth) *law {
	if v := reflect.ValueOf(t); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return invalid("nil", errors.New("a truth is nil"))
	}
	switch t := t.(type) {
	case *law:
		return t
	case family:
		return t.law
	case sim.LabeledTruth:
		return asLaw(t.Truth)
	}
	if err := sim.Validate(t); err != nil {
		return invalid(t.Name(), err)
	}
	l := &law{name: t.Name(), shape: t.Shape(), pdf: scalar(t.Density), cdf: scalar(t.CDF), coarse: true, draw: t.Draw}
	switch {
	case l.shape.Kind == sim.Atoms:
		if x := l.shape.Breaks; len(x) == 0 || !slices.IsSorted(x) || !(l.shape.Lo <= x[0] && x[len(x)-1] <= l.shape.Hi) {
			return invalidf(l.name, "its Shape must list its atoms in Breaks, ascending from Lo to Hi")
		}
	case !(l.shape.Lo < l.shape.Hi):
		return invalidf(l.name, "its Shape has no support: Lo must be below Hi")
	}
	l.sf = func(x float64) float64 { return 1 - l.cdf(x) }
	l.logPDF = func(x float64) float64 { return log(l.pdf(x)) }
	if t, ok := t.(sim.LogDensitier); ok {
		l.logPDF = scalar(t.LogDensity)
	}
	if l.shape.Kind == sim.Atoms {
		return l.discrete(listed(l.shape.Breaks))
	}
	return l
}

var pairs = sync.Pool{New: func() any { return new([2]float64) }}

// scalar returns a batch method as a function of one value.
func scalar(batch func(dst, x []float64)) func(float64) float64 {
	return func(x float64) float64 {
		p := pairs.Get().(*[2]float64)
		defer pairs.Put(p)
		p[1] = x
		batch(p[:1], p[1:])
		return p[0]
	}
}
