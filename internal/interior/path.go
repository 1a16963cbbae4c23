package interior

import (
	"math"
	"slices"
)

// A path follows the central path in the free variables y. Each constraint has a
// slack s, which tends to its value g, and a multiplier z; s·z is steered to the
// larger of its weight and tau, and tau to zero.
type path struct {
	*Problem
	space *subspace

	// The Smooth constraints come first, each as its tangent at y.
	terms  []term
	coeffs []float64 // an Affine of y for each term, from a row of unit length
	plain  int       // how many terms have no weight
	tau    float64

	y, dy, u   []float64
	cost       Affine
	normal     Symmetric // of the Newton equations
	curvature  Symmetric // of the Smooth constraints, in u
	tangent    Affine    // scratch, in u
	sum, scale []float64 // scratch, in y
}

type term struct{ w, unit, g, s, z, ds, dz float64 }

func newPath(p *Problem, space *subspace, start []float64) *path {
	d, m := len(space.free), len(p.Smooth)+len(p.Rows)
	room := m
	if p.Cuts != nil {
		room += 8 * d
	}
	h := &path{
		Problem: p, space: space, terms: make([]term, 0, room), coeffs: make([]float64, 0, room*(d+1)), tau: 0.1 / float64(m),
		y: space.restrict(start), dy: make([]float64, d), u: slices.Clone(start), cost: make(Affine, d+1),
		normal: newSymmetric(d), sum: make([]float64, d), scale: make([]float64, d),
	}
	if p.Cost != nil {
		space.reduce(h.cost, append(Affine{0}, p.Cost...))
	}
	if len(p.Smooth) > 0 {
		h.curvature, h.tangent = newSymmetric(len(start)), make(Affine, len(start)+1)
	}
	for _, g := range p.Smooth {
		h.add(Row{Affine: h.tangent}).g = g(start, nil, 0, nil)
	}
	for _, row := range p.Rows {
		h.add(row)
	}
	for i := range h.terms {
		t := &h.terms[i]
		if t.s = t.g; !(t.s > 1e-12) {
			t.s = max(1, -t.g)
		}
		t.z = max(t.w, 1/float64(m)) / t.s
	}
	return h
}

func (h *path) row(i int) Affine {
	width := len(h.y) + 1
	return h.coeffs[i*width:][:width]
}

// add appends the term of a row, with no slack or multiplier yet.
func (h *path) add(row Row) *term {
	i, unit := len(h.terms), unitOf(row.Affine)
	h.coeffs = append(h.coeffs, make([]float64, len(h.y)+1)...)
	a := h.row(i)
	if h.space.trivial(row) {
		a[0] = 1
	} else {
		h.space.reduce(a, row.Affine)
		for k := range a {
			a[k] /= unit
		}
	}
	if row.Weight == 0 {
		h.plain++
	}
	h.terms = append(h.terms, term{w: row.Weight, unit: unit, g: a.At(h.y)})
	return &h.terms[i]
}

// follow runs to the optimum, or gives up. It lowers tau whenever it is near the
// path: after a nearly full step or, if careful, once the residuals show it too.
// If cutting is set it first asks for cuts.
func (h *path) follow(careful, cutting bool) Result {
	const mostSteps, mostStalls, largestMultiplier = 200, 10, 1e14
	r, near, stalls := Result{Status: NotConverged}, false, 0
	for ; r.Steps < mostSteps && stalls < mostStalls; r.Steps++ {
		h.space.expand(h.u, h.y)
		h.linearize()
		largest := h.measure(&r)
		if !(largest < largestMultiplier) || math.IsNaN(r.Gap) {
			break
		}
		done := r.Gap < gapTolerance && r.Primal < primalTolerance
		if done {
			r.Dual = h.dualResidual()
			done = r.Dual < dualTolerance
		}
		if careful && near {
			near = r.Gap < 2*float64(len(h.terms))*h.tau && h.dualResidual() < max(float64(len(h.terms))*h.tau, dualTolerance)
		}
		cut := cutting && (near || done) && h.addCuts()
		if done && !cut {
			r.Status = Optimal
			break
		}
		if near && !cut {
			h.tau = max(h.tau/10, gapTolerance/10/float64(max(h.plain, 1)))
		}
		alpha := h.step()
		if near = alpha >= 0.9; alpha < 1e-6 {
			stalls++
		}
	}
	z := make([]float64, len(h.terms))
	for i, t := range h.terms {
		z[i] = t.z / t.unit
	}
	r.U, r.SmoothZ, r.Z = h.u, z[:len(h.Smooth)], z[len(h.Smooth):]
	return r
}

// linearize takes the tangents and the curvature of the Smooth constraints.
func (h *path) linearize() {
	clear(h.curvature)
	for i, g := range h.Smooth {
		clear(h.tangent)
		t, a := &h.terms[i], h.row(i)
		t.g = g(h.u, h.tangent[1:], t.z, h.curvature)
		h.space.reduce(a, h.tangent)
	}
}

// measure evaluates the rows, sets r's gap and violation, and returns the
// largest multiplier.
func (h *path) measure(r *Result) (largest float64) {
	gap, primal := 0.0, 0.0
	for i := range h.terms {
		t := &h.terms[i]
		if i >= len(h.Smooth) {
			t.g = h.row(i).At(h.y)
		}
		gap += math.Abs(t.z*t.g - t.w)
		if -t.g > primal {
			primal = -t.g
		}
		if t.z > largest {
			largest = t.z
		}
	}
	r.Gap, r.Primal = gap, primal
	return largest
}

func (h *path) dualResidual() (worst float64) {
	copy(h.sum, h.cost[1:])
	clear(h.scale)
	for i, t := range h.terms {
		for k, a := range h.row(i)[1:] {
			h.sum[k] -= t.z * a
			h.scale[k] += t.z * math.Abs(a)
		}
	}
	for k, v := range h.sum {
		worst = max(worst, math.Abs(v)/(1+h.scale[k]))
	}
	return worst
}

// addCuts adds the cuts at u, and reports whether there were any. None starts
// with less slack than the tightest constraint so far, whose multiplier it is
// likely to share.
func (h *path) addCuts() bool {
	cuts := h.cut(h.u)
	if len(cuts) == 0 {
		return false
	}
	tightest := 1.0
	for _, t := range h.terms {
		if t.w == 0 {
			tightest = min(tightest, t.s)
		}
	}
	for _, row := range cuts {
		t := h.add(row)
		t.s = max(math.Abs(t.g), tightest)
		t.z = h.tau / t.s
	}
	return true
}

// step takes a damped Newton step, and returns the fraction taken.
func (h *path) step() (alpha float64) {
	if clear(h.normal); len(h.Smooth) > 0 {
		h.space.reduceForm(h.normal, h.curvature)
	}
	for k := range h.dy {
		h.dy[k] = -h.cost[k+1]
	}
	for i := range h.terms {
		t, a := &h.terms[i], h.row(i)[1:]
		inverse := 1 / t.s
		t.dz = h.target(t) * inverse
		h.normal.AddOuter(t.z*inverse, a)
		AddScaled(h.dy, t.dz-t.z*(t.g-t.s)*inverse, a)
	}
	h.normal.solve(h.dy)

	reach := 1 / 0.99 // of the step that takes a slack or a multiplier to zero
	for i := range h.terms {
		t := &h.terms[i]
		t.ds = dot(h.dy, h.row(i)[1:]) + t.g - t.s
		t.dz -= t.z * (1 + t.ds/t.s)
		if t.s+reach*t.ds < 0 {
			reach = -t.s / t.ds
		}
		if t.z+reach*t.dz < 0 {
			reach = -t.z / t.dz
		}
	}
	alpha = min(1, 0.99*reach)
	for i := 0; i < 40 && len(h.Smooth) > 0 && !(h.bend(alpha) <= float64(h.plain)*h.tau+1e-13); i++ {
		alpha /= 2
	}
	AddScaled(h.y, alpha, h.dy)
	for i := range h.terms {
		t := &h.terms[i]
		t.s += alpha * t.ds
		t.z += alpha * t.dz
	}
	return alpha
}

func (h *path) target(t *term) float64 {
	if t.w > h.tau {
		return t.w
	}
	return h.tau
}

// bend returns how far a step would take the Lagrangian from its tangent.
func (h *path) bend(alpha float64) (total float64) {
	copy(h.sum, h.y)
	AddScaled(h.sum, alpha, h.dy)
	h.space.expand(h.u, h.sum)
	for i, g := range h.Smooth {
		t := h.terms[i]
		total += t.z * (t.g + alpha*dot(h.dy, h.row(i)[1:]) - g(h.u, nil, 0, nil))
	}
	return total
}
