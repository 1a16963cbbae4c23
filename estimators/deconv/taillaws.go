package deconv

import (
	"cmp"
	"math"
	"sort"
)

// stepsLaw is EM's: f is its start times the r of each step. The r of the
// geometric mean of their g stands for all, as it does exactly wherever one value
// dominates, or all lie on one side and the noise is Laplace's.
type stepsLaw struct {
	logStart     func(y float64) float64
	steps, reach float64
}

func (l stepsLaw) trusts(density, fromData, _ float64) bool {
	return fromData < l.reach && density*l.reach > 1e50*floor
}

func (l stepsLaw) across(r *ratio, left, right node) func(y float64) float64 {
	shape := func(y float64) float64 { return l.logStart(y) + l.steps*r.log(y) }
	if math.IsInf(left.y, 0) {
		left = right
	} else if math.IsInf(right.y, 0) {
		right = left
	}
	level, tilt := left.log-shape(left.y), 0.0
	if left.y < right.y {
		tilt = (right.log - shape(right.y) - level) / (right.y - left.y)
	}
	return func(y float64) float64 { return shape(y) + level + tilt*(y-left.y) }
}

// A rayLaw carries log f from node to node, away from each side of a gap.
type rayLaw struct {
	least, margin float64 // the density, and the distance from an end of the grid, that are trusted
	growth        float64 // in the end, log f falls like this power of the distance
	root          float64 // the two sides add up in this root of f

	// next returns the node after n. Positions grow outwards, here and in logR.
	next func(n node, logR func(y float64) float64) (_ node, ok bool)
}

// newRayLaw trusts the grid down to 1e-4 of the height of a lone value's bump.
func newRayLaw(c setting, h float64) rayLaw {
	return rayLaw{least: 4e-5 / (float64(c.sample.Len()) * (h + math.Sqrt(h*c.noise.scale))), growth: 2, root: 1}
}

// smoothingLaw is that of EMS, f = A∗(fr), or if nonlinear that of NEMS, which has
// exp(A∗log f) for the second f. Where the product is about a normal curve around
// y, its convolution with A is known at y - h²·slope.
func smoothingLaw(c setting, h float64, nonlinear bool) tailLaw {
	if c.noise.law == nil {
		return nil // the estimate is a kernel's, unless it is only a trial
	}
	l, hh, d := newRayLaw(c, h), h*h, min(h, c.noise.scale)/2
	if l.margin = 2 * h; c.noise.laplace > 0 {
		l.growth = 1.5
	}
	l.next = func(n node, logR func(float64) float64) (node, bool) {
		d := max(d, 1e-4*math.Abs(hh*n.slope)) // against rounding
		below, here, above := logR(n.y-d), logR(n.y), logR(n.y+d)
		if nonlinear {
			n.log += hh * n.bend / 2
		}
		slope, bend := n.slope+(above-below)/(2*d), n.bend+(above-2*here+below)/(d*d)
		widening := 1 - hh*bend
		return node{n.y - hh*slope, n.log + here - (hh*slope*slope+math.Log(widening))/2, slope, bend / widening}, slope < 0 && widening > 0.5
	}
	return l
}

// goodLaw is h²u″ = (λ - r)u for u = √f, in the approximation of Liouville and Green.
func goodLaw(c setting, h, lambda float64) rayLaw {
	l, step := newRayLaw(c, h), cmp.Or(c.noise.scale/2, h)
	l.margin, l.root = 4*h, 2
	l.next = func(n node, logR func(float64) float64) (node, bool) {
		rate := func(y float64) float64 { return math.Sqrt(max(lambda-math.Exp(logR(y)), lambda/100)) / h }
		start, middle, end := rate(n.y), rate(n.y+step/2), rate(n.y+step)
		fall := step*(start+4*middle+end)/3 + math.Log(end/start)
		settled := n.bend == 0 && start*h > math.Sqrt(lambda)*(1-1e-7)
		return node{y: n.y + step, log: n.log - fall, slope: -2 * end}, !settled
	}
	return l
}

func (l rayLaw) trusts(density, _, fromEnd float64) bool {
	return density > l.least && fromEnd > l.margin
}

func (l rayLaw) across(r *ratio, left, right node) func(y float64) float64 {
	middle := left.y/2 + right.y/2
	rightwards := l.follow(left, middle, r.log)
	leftwards := l.follow(node{-right.y, right.log, -right.slope, right.bend}, -middle, func(y float64) float64 { return r.log(-y) })
	return func(y float64) float64 {
		a, b := l.at(rightwards, y), l.at(leftwards, -y)
		if a, b = max(a, b), min(a, b); b > a-40*l.root {
			a += l.root * math.Log1p(math.Exp((b-a)/l.root))
		}
		return a
	}
}

// follow returns the nodes from n as far as end, or until they keep to their growth.
func (l rayLaw) follow(n node, end float64, logR func(float64) float64) []node {
	const deep, most = 3000, 1000
	if math.IsInf(n.y, 0) {
		return nil
	}
	ray := []node{n}
	for n.y < end && n.log > ray[0].log-deep && len(ray) < most {
		var ok bool
		if n, ok = l.next(n, logR); !ok {
			break
		}
		ray = append(ray, n)
	}
	return ray
}

// at interpolates the ray's nodes, and goes on from the last.
func (l rayLaw) at(ray []node, y float64) float64 {
	if ray == nil {
		return math.Inf(-1)
	}
	k := sort.Search(len(ray), func(k int) bool { return ray[k].y > y })
	a := ray[k-1]
	if k < len(ray) {
		b := ray[k]
		width, rise := b.y-a.y, b.log-a.log
		t, u := (y-a.y)/width, (b.y-y)/width
		// Hermite's quintic, from how far each end departs from the chord.
		end := func(t, u, slope, bend float64) float64 { return t * u * u * u * (slope*(1+3*t) + bend*width*width*t/2) }
		return a.log + t*rise + end(t, u, a.slope*width-rise, a.bend) + end(u, t, rise-b.slope*width, b.bend)
	}
	slope := min(a.slope, -1e-3/l.margin)
	if a.bend >= 0 {
		return a.log + slope*(y-a.y)
	}
	// The power is of the distance from a point this far behind the node.
	behind := (l.growth - 1) * slope / a.bend
	return a.log + slope*behind/l.growth*math.Expm1(l.growth*math.Log1p((y-a.y)/behind))
}
