package penalized

import (
	"math"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// An estimate is the density u²/mass, where u is v[j]/√b at x[j].
type estimate struct {
	x, v    []float64
	b, mass float64
	shape   *sim.Shape // nil until needed
	before  []float64  // the integral of u² up to each x; nil until needed
	next    int        // the first of x that is not below the last point
	scaled  piecewise.Scaled
}

func (e *estimate) Params() map[string]float64 {
	return map[string]float64{"h": e.b, "penalty": e.b * math.Sqrt(e.mass)}
}

func (e *estimate) Density(dst, x []float64) { e.scaled.Density(dst, x, e.squares) }

func (e *estimate) LogDensity(dst, x []float64) { e.scaled.LogDensity(dst, x, e.squares) }

// squares is the density, as a [piecewise.ScaledFunc].
func (e *estimate) squares(factors, exponents, x []float64) {
	e.roots(factors, exponents, x)
	height := 1 / (e.b * e.mass)
	for i, root := range factors {
		factors[i], exponents[i] = root*height*root, 2*exponents[i]
	}
}

func (e *estimate) CDF(dst, x []float64) {
	if e.before == nil {
		e.before = make([]float64, len(e.x))
		e.before[0] = e.v[0] * e.v[0] / 2
		for j := range e.x[1:] {
			e.before[j+1] = e.before[j] + gapNorm(e.v[j], e.v[j+1], (e.x[j+1]-e.x[j])/e.b)
		}
	}
	e.scaled.Density(dst, x, e.roots)
	next := 0
	for i, at := range x {
		if next = piecewise.Search(e.x, at, next); next == 0 {
			dst[i] *= dst[i] / 2 / e.mass
		} else {
			dst[i] = (e.before[next-1] + gapNorm(e.v[next-1], dst[i], (at-e.x[next-1])/e.b)) / e.mass
		}
	}
}

// roots is √b·u, as a [piecewise.ScaledFunc]. At p and q ≥ p bandwidths from the
// ends of a gap, where v is near and far, it is (near·sinh q + far·sinh p)/sinh(p+q).
func (e *estimate) roots(factors, exponents, x []float64) {
	const belowRounding = 40 // as a negative exponent
	// These are far, e^(p-q) and e^(-2p).
	var farther, ratios, toNear [piecewise.Batch]float64
	next, perB := e.next, 1/e.b
	for i, at := range x {
		if piecewise.Stale(e.x, at, next) {
			next = piecewise.Search(e.x, at, next)
		}
		p, q, near, far := math.Inf(1), math.Inf(1), 0.0, 0.0
		if next > 0 {
			p, near = (at-e.x[next-1])*perB, e.v[next-1]
		}
		if next < len(e.x) {
			q, far = (e.x[next]-at)*perB, e.v[next]
		}
		if q < p || next == 0 {
			p, q, near, far = q, p, far, near
		}
		factors[i], exponents[i], ratios[i], toNear[i] = near, -p, math.Inf(-1), math.Inf(-1)
		switch {
		case q < 1e-100 || q > 1e100: // a tie or a tail: the nearer end is all
		case q < 0.25: // exponentials would cancel
			factors[i], exponents[i] = (near*smallSinh(q)+far*smallSinh(p))/smallSinh(p+q), 0
		case q-p < belowRounding:
			farther[i], ratios[i], toNear[i] = far, p-q, -2*min(p, belowRounding)
		}
	}
	e.next = next
	vec.Exp(ratios[:], ratios[:len(x)])
	vec.Exp(toNear[:], toNear[:len(x)])
	for i, ratio := range ratios[:len(x)] {
		toFar := toNear[i] * ratio * ratio
		factors[i] = (factors[i]*(1-toFar) + farther[i]*ratio*(1-toNear[i])) / (1 - toNear[i]*toFar)
	}
}

// smallSinh is sinh, to rounding, up to 1/2.
func smallSinh(d float64) float64 {
	s := d * d
	return d + d*s*(1.0/6+s*(1.0/120+s*(1.0/5040+s*(1.0/362880+s*(1.0/39916800+s*(1.0/6227020800))))))
}

func (e *estimate) Shape() sim.Shape {
	if e.shape == nil {
		e.shape = e.survey()
	}
	return *e.shape
}

// splitRemote sets apart the values at which a float64 cannot resolve b.
func splitRemote(sorted []float64, b float64) (near, remote []float64, err error) {
	return order.SplitRemote(sorted, 0, b/4)
}

// survey declares the kinks that matter. Each observation is a kink, at which
// the slope of log u falls by 1/(n·v²·b), but where they crowd they blend into
// a curve, and a few breaks to a bandwidth serve.
func (e *estimate) survey() *sim.Shape {
	near, remote, _ := splitRemote(e.x, e.b) // Fit has checked it
	n := float64(len(e.x))
	alone := 1 / (2 * n * e.mass) // the mass around a lone observation
	shape := &sim.Shape{
		Lo: math.Inf(-1), Hi: math.Inf(1), Width: e.b,
		Spikes: piecewise.Spikes(remote, alone, 2*e.b, alone/e.b),
	}
	if len(near) == 0 {
		return shape
	}
	v := e.v[piecewise.Search(e.x, near[0], 0):]
	last, bend := math.Inf(-1), 0.0
	for j, at := range near {
		bend += 1 / (n * v[j] * v[j])
		if at > last && (j+1 == len(near) || near[j+1]-last > e.b/4 || bend > 0.25) {
			shape.Breaks = append(shape.Breaks, at)
			last, bend = at, 0
		}
	}
	shape.Marks = piecewise.SlopeMarks(shape.Breaks, e.b)
	return shape
}
