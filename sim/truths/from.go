package truths

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A Law is a distribution in the manner of gonum's distuv.
type Law interface {
	Prob(x float64) float64
	CDF(x float64) float64
	Rand() float64
}

// From returns the truth with the density and CDF of dist, which must be safe
// for concurrent use. It is as accurate as those methods are. Its name comes
// from the type and fields of dist, as in distuv.Weibull(K=2,Lambda=1).
//
// Values come from the sample's stream, never from a source that dist holds:
// through Rand if dist has a Src field that governs it, and otherwise through
// Quantile or by inverting the CDF. LogProb is used if there is one. Validate
// refuses a law whose density does not match its CDF.
//
// Of discrete laws it takes distuv's: Bernoulli, Binomial, Categorical and
// Poisson. These are always drawn by inversion. For another, implement
// [sim.Truth].
func From(dist Law) sim.Truth {
	v := reflect.ValueOf(dist)
	if !reflect.Indirect(v).IsValid() {
		return invalid("nil", errors.New("the law given to From is nil"))
	}
	var d describer
	name := d.name(v)
	if d.err != nil {
		return invalidf(name, "%w", d.err)
	}
	dist, _ = clone(dist) // later changes must not belie the name
	if l := fromDiscrete(name, dist); l != nil {
		return l
	}
	a := adapt(dist)
	l := &law{name: name, coarse: true, shape: a.shape(), pdf: a.pdf, logPDF: a.logPDF, cdf: a.cdf}
	l.sf = func(x float64) float64 { return 1 - a.cdf(x) }
	if err := checkContinuous(l); err != nil {
		return invalidf(name, "%w", err)
	}
	a.checkLogProb(l)
	l.limitAt(l.shape.Lo, inf)
	l.limitAt(l.shape.Hi, -inf)

	switch viaRand := randSampler(dist); {
	case d.sources == 1 && viaRand != nil && repeats(viaRand):
		l.draw = viaRand
	case a.quantile != nil:
		l.draw = func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = try(a.quantile, u)
			}
		}
	default:
		l.draw = inversion(l)
	}
	return l
}

// fromDiscrete returns nil unless dist is one of distuv's discrete laws. It
// takes only their parameters: their samplers are wrong for some of those.
func fromDiscrete(name string, dist Law) *law {
	var same sim.Truth
	switch d := dist.(type) {
	case *distuv.Bernoulli:
		same = Bernoulli(d.P)
	case *distuv.Binomial:
		if d.N != math.Floor(d.N) {
			return invalidf(name, "N must be a whole number")
		}
		same = Binomial(int(min(max(d.N, 0), 2*maxCount)), d.P)
	case *distuv.Poisson:
		same = Poisson(d.Lambda)
	case *distuv.Categorical:
		masses := make([]float64, d.Len()) // a copy, since Reweight changes d in place
		for k := range masses {
			masses[k] = d.Prob(float64(k))
		}
		if !(numeric.Sum(masses) > 0) {
			return invalidf(name, "it has no mass; make it with NewCategorical")
		}
		return categorical(name, masses)
	default:
		return nil
	}
	l := *asLaw(same)
	if l.err != nil {
		return invalidf(name, "%w", l.err)
	}
	l.name, l.keyed = name, false
	return &l
}

// clone returns a shallow copy of dist, and the copy's settable value.
func clone(dist Law) (Law, reflect.Value) {
	v := reflect.Indirect(reflect.ValueOf(dist))
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.Interface().(Law), p.Elem()
}

// randSampler returns a sampler that sets the Src field of a copy of dist to
// the stream. It returns nil if there is none, or if copies would share it.
func randSampler(dist Law) func([]float64, *sim.Stream) {
	t := reflect.TypeOf(dist).Elem()
	if t.Kind() != reflect.Struct {
		return nil
	}
	field, ok := t.FieldByName("Src")
	if !ok || !reflect.TypeFor[*sim.Stream]().AssignableTo(field.Type) {
		return nil
	}
	for n := 1; n < len(field.Index); n++ {
		if t.FieldByIndex(field.Index[:n]).Type.Kind() == reflect.Pointer {
			return nil
		}
	}
	return func(dst []float64, src *sim.Stream) {
		own, v := clone(dist)
		v.FieldByIndex(field.Index).Set(reflect.ValueOf(src))
		for i := range dst {
			dst[i] = own.Rand()
		}
	}
}

// repeats reports whether draw depends on its stream alone.
func repeats(draw func([]float64, *sim.Stream)) (same bool) {
	defer func() { _ = recover() }()
	var first, second [256]float64
	draw(first[:], sim.NewStream(sim.Key{}))
	draw(second[:], sim.NewStream(sim.Key{}))
	return first == second
}

// try returns f(x), or NaN if f panics, as some laws do outside their support.
func try(f func(float64) float64, x float64) (y float64) {
	y = math.NaN()
	defer func() { _ = recover() }()
	return f(x)
}

// An adapter guards the methods of a Law. It uses an optional method only if
// that agrees with the others: one that comes from an embedded law may not.
type adapter struct {
	Law
	logProb, quantile func(float64) float64 // either may be nil
	median            float64
}

func adapt(dist Law) *adapter {
	a := &adapter{Law: dist}
	if d, ok := dist.(distuv.LogProber); ok {
		a.logProb = d.LogProb
	}
	if d, ok := dist.(distuv.Quantiler); ok {
		wrong := func(p float64) bool { return !(math.Abs(try(dist.CDF, try(d.Quantile, p))-p) < 1e-7) }
		if !slices.ContainsFunc([]float64{0.02, 0.3, 0.5, 0.7}, wrong) {
			a.quantile, a.median = d.Quantile, d.Quantile(0.5)
			return a
		}
	}
	a.median = numeric.Threshold(-inf, inf, func(x float64) bool { return a.cdf(x) >= 0.5 })
	return a
}

func (a *adapter) checkLogProb(l *law) {
	for _, p := range [...]float64{0.02, 0.3, 0.7} {
		if x := l.quantile(p); math.Abs(a.logPDF(x)-log(a.pdf(x))) > 1e-7 {
			a.logProb = nil
		}
	}
}

// A law's NaN comes from overflow or from leaving its support, so the next
// three methods read it as the value far from the median.

func (a *adapter) pdf(x float64) float64 {
	if f := try(a.Prob, x); f > 0 {
		return f
	}
	return 0
}

func (a *adapter) logPDF(x float64) float64 {
	if a.logProb == nil {
		return log(a.pdf(x))
	}
	if v := try(a.logProb, x); !math.IsNaN(v) {
		return v
	}
	return -inf
}

func (a *adapter) cdf(x float64) float64 {
	if p := try(a.CDF, x); !math.IsNaN(p) {
		return min(max(p, 0), 1)
	}
	return float64(count(x > a.median))
}

func (a *adapter) shape() sim.Shape {
	var kinks []float64
	kind := sim.Smooth
	switch d := a.Law.(type) {
	case *distuv.NoncentralT: // its far tails are rounding noise
		return support(-inf, inf)
	case *distuv.Laplace:
		kinks = []float64{d.Mu}
	case *distuv.Triangle:
		kinks = []float64{d.Mode()}
	case *distuv.Uniform:
		kind = sim.Steps
	}
	lo, hi := a.end(0), a.end(1)
	s := support(lo, hi, between(kinks, lo, hi)...)
	s.Kind = kind
	return s
}

// end returns the end of the support at which the CDF is p, 0 or 1.
func (a *adapter) end(p float64) float64 {
	if a.quantile != nil {
		if x := try(a.quantile, p); !math.IsNaN(x) {
			return x
		}
	}
	sign := 2*p - 1 // the search runs outwards along sign·x
	out := numeric.Threshold(sign*a.median, inf, func(y float64) bool {
		c := try(a.CDF, sign*y)
		return !(0 < c && c < 1 || c == p && a.logPDF(sign*y) > -inf)
	})
	in := math.Nextafter(out, -inf)
	if faded := a.logPDF(sign*in) < -250; faded && out > 0 {
		return sign * inf
	} else if faded || math.Abs(out) < 1e-150 {
		return 0 // arithmetic gave out before the law did
	}
	// Whether or not the law counts its end as inside, that is the rounder number.
	if math.Float64bits(in)&1 == 0 {
		out = in
	}
	return sign * out
}

// limitAt makes the density at a finite end its limit from the side of toward.
func (l *law) limitAt(end, toward float64) {
	if math.IsInf(end, 0) {
		return
	}
	step := math.Copysign(max(math.Abs(math.Nextafter(end, toward)-end), 1e-300), toward)
	limit := l.logPDF(end + step)
	if rise := limit - l.logPDF(end+2*step); math.Abs(rise) > 1e-4 {
		limit = math.Copysign(inf, rise)
	}
	at := func(f func(float64) float64, value float64) func(float64) float64 {
		return func(x float64) float64 {
			if x == end {
				return value
			}
			return f(x)
		}
	}
	l.pdf, l.logPDF = at(l.pdf, exp(limit)), at(l.logPDF, limit)
}
