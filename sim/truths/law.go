package truths

import (
	"fmt"
	"maps"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

var inf = math.Inf(1)

// A law is the one implementation of sim.Truth here. It does not change once
// its constructor has returned.
type law struct {
	name  string
	keyed bool  // whether from= and to= can join the keys in name
	err   error // if set, only name is
	shape sim.Shape

	// pdf and logPDF see only finite points of the closed support, and cdf and
	// sf, which is 1 - cdf, only points inside it. Each is accurate where it
	// is small, unless coarse says that tails are known only to about 1e-16.
	pdf, logPDF, cdf, sf func(x float64) float64
	coarse               bool

	// sliver, if set, returns the mass between a and b where a difference of
	// cdf or sf would cancel.
	sliver func(a, b float64) float64

	draw func(dst []float64, src *sim.Stream)

	// These are set only for a discrete law, whose pdf gives masses.
	atoms atomLister
	table func() *atomTable

	// normals, if set, gives the density faster than pdf does.
	normals bumps

	// What the law is made of, for those that are made of it in turn.
	bump  *bump       // a normal law
	parts []component // a mixture
	cut   *cut        // a truncation
}

func (l *law) Name() string    { return l.name }
func (l *law) Validate() error { return l.err }

func (l *law) Shape() sim.Shape {
	shape := l.shape
	if l.table != nil {
		shape.Breaks = l.table().x
	}
	return shape
}

func (l *law) Density(dst, x []float64) {
	if l.normals != nil {
		l.normals.densities(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = l.density(v)
	}
}

func (l *law) LogDensity(dst, x []float64) {
	for i, v := range x {
		dst[i] = l.logDensity(v)
	}
}

func (l *law) CDF(dst, x []float64) {
	for i, v := range x {
		dst[i] = l.below(v)
	}
}

func (l *law) Draw(dst []float64, src *sim.Stream) { l.draw(dst, src) }

func (l *law) outside(x float64) bool {
	return x < l.shape.Lo || x > l.shape.Hi || math.Abs(x) > math.MaxFloat64
}

func (l *law) density(x float64) float64 {
	if l.outside(x) {
		return 0
	}
	return l.pdf(x)
}

func (l *law) logDensity(x float64) float64 {
	if l.outside(x) {
		return -inf
	}
	return l.logPDF(x)
}

// before reports whether the support begins too late for any mass up to x.
func (l *law) before(x float64) bool {
	return x < l.shape.Lo || x == l.shape.Lo && l.atoms == nil
}

// below returns P(X ≤ x).
func (l *law) below(x float64) float64 {
	switch {
	case l.before(x):
		return 0
	case x >= l.shape.Hi:
		return 1
	}
	return l.cdf(x)
}

// above returns P(X > x).
func (l *law) above(x float64) float64 {
	switch {
	case l.before(x):
		return 1
	case x >= l.shape.Hi:
		return 0
	}
	return l.sf(x)
}

// named completes a law that a catalogue entry makes. It needs only one of pdf
// and logPDF.
func (l *law) named(name string) *law {
	l.name, l.keyed = name, true
	if l.pdf == nil {
		l.pdf = func(x float64) float64 { return exp(l.logPDF(x)) }
	}
	if l.logPDF == nil {
		l.logPDF = func(x float64) float64 { return log(l.pdf(x)) }
	}
	return l
}

// support returns the shape of a density on [lo, hi] that is smooth but for
// its finite ends and the ascending points inner.
func support(lo, hi float64, inner ...float64) sim.Shape {
	s := sim.Shape{Lo: lo, Hi: hi}
	if lo > -inf {
		s.Breaks = append(s.Breaks, lo)
	}
	s.Breaks = append(s.Breaks, inner...)
	if hi < inf {
		s.Breaks = append(s.Breaks, hi)
	}
	return s
}

// A family is a law with named parameters.
type family struct {
	*law
	params map[string]float64
}

func (f family) Params() map[string]float64 { return maps.Clone(f.params) }

// invalid returns the truth that stands for bad arguments.
func invalid(name string, err error) *law {
	nan := func(float64) float64 { return math.NaN() }
	return &law{
		name: name, err: err, shape: support(-inf, inf),
		pdf: nan, logPDF: nan, cdf: nan, sf: nan,
		draw: func(dst []float64, _ *sim.Stream) { fill(dst, math.NaN()) },
	}
}

// invalidf is invalid with an error that opens with the name.
func invalidf(name, format string, args ...any) *law {
	return invalid(name, fmt.Errorf("%s: %w", name, fmt.Errorf(format, args...)))
}

// within returns an error unless lo ≤ x ≤ hi.
func within(key string, x, lo, hi float64) error {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return fmt.Errorf("%s must be finite", key)
	case x <= 0 && lo > 0:
		return fmt.Errorf("%s must be positive", key)
	case x < lo || x > hi:
		return fmt.Errorf("%s must lie between %s and %s", key, spec.FormatNumber(lo), spec.FormatNumber(hi))
	}
	return nil
}

// Locations and scales leave room for the tails within a float64.
func checkLocation(key string, x float64) error { return within(key, x, -1e300, 1e300) }
func checkScale(key string, x float64) error    { return within(key, x, 1e-300, 1e300) }
