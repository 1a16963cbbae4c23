package truths

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A window holds the keys that truncate a truth.
type window struct {
	From *float64 `key:"from" help:"truncate below this point"`
	To   *float64 `key:"to" help:"truncate above this point"`
}

func (w window) truncate(t sim.Truth) sim.Truth {
	return Truncate(t, *cmp.Or(w.From, new(-inf)), *cmp.Or(w.To, &inf))
}

// A cut is a law and the bounds that it was given.
type cut struct {
	whole    *law
	from, to float64
}

const (
	leastMass       = 1e-250 // leaves room for the truncation's own tails
	leastCoarseMass = 1e-6   // leaves ten digits of a coarse CDF
	rejectionMass   = 0.03   // below it inversion is faster
)

// Truncate returns the law of t given that its value lies between from and to.
// A bound that is infinite or beyond the support is no bound, and with none the
// result is t. A discrete law keeps its atoms at the bounds.
//
// The mass kept must be at least 1e-250. For a law from elsewhere, even through
// [From], whose tails cannot be trusted that far, it must be at least 1e-6.
func Truncate(t sim.Truth, from, to float64) sim.Truth {
	l := asLaw(t)
	c := &cut{l, from, to}
	switch {
	case l.err != nil:
		return invalid(c.name(), l.err)
	case !(from < to):
		return invalidf(c.name(), "from must be below to")
	case from <= l.shape.Lo && to >= l.shape.Hi:
		return t
	}
	if from <= l.shape.Lo {
		c.from = -inf
	}
	if to >= l.shape.Hi {
		c.to = inf
	}
	if l.cut != nil {
		c = &cut{l.cut.whole, max(c.from, l.cut.from), min(c.to, l.cut.to)}
	}
	return c.law()
}

func (c *cut) name() string {
	var args []spec.Arg
	base := "(" + c.whole.name + ")"
	if c.whole.keyed {
		base, args, _ = spec.Split(c.whole.name) // a canonical name always splits
	}
	if c.from != -inf {
		args = append(args, spec.Arg{Key: "from", Value: spec.FormatNumber(c.from)})
	}
	if c.to != inf {
		args = append(args, spec.Arg{Key: "to", Value: spec.FormatNumber(c.to)})
	}
	return spec.Join(base, args)
}

func (c *cut) law() *law {
	whole, name := c.whole, c.name()
	if err := checkNesting(name); err != nil {
		return invalid(name, err)
	}
	if whole.atoms != nil {
		return c.discrete(name)
	}
	lo, hi := c.ends()
	if !(lo < hi) {
		return invalidf(name, "there is no mass between the bounds")
	}
	start, least := whole.origin(lo), leastMass
	if whole.coarse {
		least = leastCoarseMass
	}
	mass := whole.massFrom(start, hi)
	if !(mass >= least) {
		return invalidf(name, "too little mass to compute lies between the bounds (under %g)", least)
	}
	logMass := math.Log(mass)

	// At a cut on a jump, the density is the limit from inside.
	loAt, hiAt := whole.beside(lo, hi), whole.beside(hi, lo)
	inside := func(x float64) float64 {
		switch x {
		case lo:
			return loAt
		case hi:
			return hiAt
		}
		return x
	}
	l := &law{
		name: name, cut: c, coarse: whole.coarse,
		shape:  support(lo, hi, between(whole.shape.Breaks, lo, hi)...),
		logPDF: func(x float64) float64 { return whole.logPDF(inside(x)) - logMass },
		cdf:    func(x float64) float64 { return min(whole.massFrom(start, x)/mass, 1) },
		sf:     func(x float64) float64 { return min(whole.mass(x, hi)/mass, 1) },
		sliver: func(a, b float64) float64 { return whole.mass(max(a, lo), min(b, hi)) / mass },
	}
	l.shape.Kind, l.shape.Marks = whole.shape.Kind, between(whole.shape.Marks, lo, hi)
	l.pdf = func(x float64) float64 {
		if f := whole.pdf(inside(x)); f > 1e-300 {
			return f / mass
		}
		return exp(l.logPDF(x))
	}
	if mass >= rejectionMass {
		l.draw = rejection(whole, lo, hi)
	} else {
		l.draw = inversion(l)
	}
	return l
}

// ends returns the ends of the support, moved past any gap in which a bound lies.
func (c *cut) ends() (lo, hi float64) {
	l := c.whole
	lo, hi = max(c.from, l.shape.Lo), min(c.to, l.shape.Hi)
	empty := func(a, b float64) bool { return l.logDensity(a/2+b/2) == -inf && l.mass(a, b) == 0 }
	inner := between(l.shape.Breaks, lo, hi)
	for len(inner) > 0 && lo > -inf && empty(lo, inner[0]) {
		lo, inner = inner[0], inner[1:]
	}
	for n := len(inner); n > 0 && hi < inf && empty(inner[n-1], hi); n-- {
		hi = inner[n-1]
	}
	if hi-lo < inf && empty(lo, hi) {
		return lo, lo
	}
	return lo, hi
}

// beside returns x, or the next float towards toward if the density may jump at x.
func (l *law) beside(x, toward float64) float64 {
	if slices.Contains(between(l.shape.Breaks, l.shape.Lo, l.shape.Hi), x) && l.density(x) < inf {
		return math.Nextafter(x, toward)
	}
	return x
}

// between returns the points strictly between lo and hi.
func between(points []float64, lo, hi float64) []float64 {
	return slices.DeleteFunc(slices.Clone(points), func(x float64) bool { return x <= lo || x >= hi })
}

// rejection returns a sampler that keeps the draws of l between lo and hi. If
// none come, because a foreign sampler belies its CDF, it gives NaN.
func rejection(l *law, lo, hi float64) func([]float64, *sim.Stream) {
	return func(dst []float64, src *sim.Stream) {
		for misses := 0; len(dst) > 0; {
			tries := dst[:min(len(dst), block)]
			l.draw(tries, src)
			kept := keep(tries, lo, hi)
			dst = dst[kept:]
			if kept > 0 {
				misses = 0
			} else if misses += len(tries); misses > 1e5 {
				fill(dst, math.NaN())
				return
			}
		}
	}
}

// keep moves the values between lo and hi to the front of x, and counts them.
func keep(x []float64, lo, hi float64) int {
	kept := 0
	for _, v := range x {
		x[kept] = v
		kept += count(v >= lo) & count(v <= hi)
	}
	return kept
}
