package penalized

import (
	"math"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// An estimate is the density u²/mass, where u is v[j]/√b at x[j].
type estimate struct {
	x, v    []float64
	b, mass float64
	shape   *sim.Shape // nil until needed
	before  []float64  // the integral of u² up to each x; nil until needed
}

func (e *estimate) Params() map[string]float64 {
	return map[string]float64{"h": e.b, "penalty": e.b * math.Sqrt(e.mass)}
}

func (e *estimate) Density(dst, x []float64) {
	height, next := 1/(e.b*e.mass), 0
	for i, at := range x {
		next = piecewise.Search(e.x, at, next)
		root, decay := e.root(at, next)
		if decay != 0 {
			root *= math.Exp(-decay)
		}
		dst[i] = root * height * root
	}
}

func (e *estimate) LogDensity(dst, x []float64) {
	logHeight, next := -math.Log(e.b*e.mass), 0
	for i, at := range x {
		next = piecewise.Search(e.x, at, next)
		root, decay := e.root(at, next)
		dst[i] = logHeight + 2*(math.Log(root)-decay)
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
	next := 0
	for i, at := range x {
		next = piecewise.Search(e.x, at, next)
		root, decay := e.root(at, next)
		if root *= math.Exp(-decay); next == 0 {
			dst[i] = root * root / 2 / e.mass
		} else {
			dst[i] = (e.before[next-1] + gapNorm(e.v[next-1], root, (at-e.x[next-1])/e.b)) / e.mass
		}
	}
}

// root returns √b·u(at) as factor·exp(-decay), where the factor cannot
// underflow. next is the index of the first observation that is not below at.
func (e *estimate) root(at float64, next int) (factor, decay float64) {
	switch next {
	case 0:
		return e.v[0], (e.x[0] - at) / e.b
	case len(e.x):
		return e.v[next-1], (at - e.x[next-1]) / e.b
	}
	// The distances to the nearer and the farther end of the gap, and v there.
	p, q, near, far := (at-e.x[next-1])/e.b, (e.x[next]-at)/e.b, e.v[next-1], e.v[next]
	if q < p {
		p, q, near, far = q, p, far, near
	}
	switch {
	case q < 1e-100 || q > 1e100:
		return near, p
	case q < 0.25:
		return (near*smallSinh(q) + far*smallSinh(p)) / smallSinh(p+q), 0
	case q-p > 40:
		return near, p
	}
	// The far end's share is e^(p-q) of the near one's.
	ratio, toP := math.Exp(p-q), 0.0
	if p < 20 {
		toP = math.Exp(-2 * p)
	}
	toQ := toP * ratio * ratio
	return (near*(1-toQ) + far*ratio*(1-toP)) / (1 - toP*toQ), p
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
