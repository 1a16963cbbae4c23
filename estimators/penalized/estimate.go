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
	case q < 1:
		sinhP, _ := hyperbolic(p)
		sinhQ, _ := hyperbolic(q)
		sinhGap, _ := hyperbolic(p + q)
		return (near*sinhQ + far*sinhP) / sinhGap, 0
	}
	toP, toQ := math.Exp(-2*p), math.Exp(-2*q)
	return (near*(1-toQ) + far*math.Exp(p-q)*(1-toP)) / (1 - toP*toQ), p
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
	shape.Marks = slopeMarks(shape.Breaks, e.b)
	return shape
}

// slopeMarks returns points down the slopes of each wide gap between breaks,
// and of the two tails.
func slopeMarks(breaks []float64, b float64) (marks []float64) {
	left := math.Inf(-1)
	offsets := [...]float64{1.5 * b, 5 * b, 16 * b}
	for i := range len(breaks) + 1 {
		right := math.Inf(1)
		if i < len(breaks) {
			right = breaks[i]
		}
		for _, d := range offsets {
			if i > 0 && right-left > 2.5*d {
				marks = append(marks, left+d)
			}
		}
		for k := range offsets {
			if d := offsets[len(offsets)-1-k]; i < len(breaks) && right-left > 2.5*d {
				marks = append(marks, right-d)
			}
		}
		left = right
	}
	return marks
}
