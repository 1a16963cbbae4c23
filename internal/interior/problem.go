// Package interior maximises a log-likelihood under convex constraints, by a
// primal-dual interior point method. It solves
//
//	minimise   c·u - Σ wᵢ log gᵢ(u)
//	subject to gᵢ(u) ≥ 0 and eⱼ(u) = 0,
//
// where each eⱼ is affine, and each gᵢ is affine, or concave with wᵢ = 0. Every
// answer comes with the multipliers that prove it. The linear algebra is dense:
// a step costs the number of rows times the square of the number of variables.
package interior

import (
	"math"
	"slices"
)

// An Affine is the function a[0] + a[1]·u[0] + a[2]·u[1] + ….
type Affine []float64

// At returns the value at u.
func (a Affine) At(u []float64) float64 { return a[0] + dot(a[1:], u) }

// Norm returns the length of a, its constant included.
func (a Affine) Norm() float64 {
	if squares := dot(a, a); 1e-280 < squares && squares < 1e280 {
		return math.Sqrt(squares)
	}
	norm := 0.0
	for _, v := range a {
		norm = math.Hypot(norm, v)
	}
	return norm
}

// A Row is an affine function that must not be negative.
type Row struct {
	Affine

	// Weight is positive for an observation, and zero for a plain constraint.
	Weight float64

	// Guard says that a Concave function is defined only where the row is positive.
	Guard bool
}

// A Concave is a smooth concave function on a scale of about 1. It returns its
// value at u, or NaN outside its domain. Unless gradient is nil it also adds its
// gradient to that, and -z times its Hessian to curvature.
type Concave func(u, gradient []float64, z float64, curvature Symmetric) float64

// A Problem has as many variables as Start.
type Problem struct {
	Start  []float64 // it may break any constraint
	Cost   []float64 // c, or nil for none
	Rows   []Row
	Smooth []Concave // each must not be negative
	Equal  []Affine  // each must be zero; redundant ones do no harm

	// Cuts, if not nil, stands for constraints too many to list. It returns some
	// that u breaks, or none if u meets them all. Solve appends them to Rows.
	Cuts func(u []float64) []Affine
}

// A Status says how a solve ended.
type Status int

const (
	Optimal      Status = iota
	Infeasible          // no point meets the constraints
	NoInterior          // none meets them strictly: an equality is hidden, or the likelihood is zero
	NotConverged        // the solver gave up
)

// A Result is an answer and its certificate.
//
// If the Status is Optimal, U is the minimiser. If it is Infeasible or NoInterior,
// U maximises Σ zᵢgᵢ subject to the equalities, and the maximum is negative or
// zero, so the gᵢ cannot all be positive. U is nil if the equalities conflict.
type Result struct {
	Status Status
	U      []float64

	// Z and SmoothZ are the multipliers of the Rows and of the Smooth constraints.
	Z, SmoothZ []float64

	Gap    float64 // Σ |zᵢgᵢ - wᵢ|, the duality gap
	Primal float64 // the worst violation, with rows scaled to unit length
	Dual   float64 // the largest entry of the Lagrangian's gradient, relative to its terms
	Steps  int
}

// An Optimal result has residuals below these.
const (
	gapTolerance    = 1e-9
	primalTolerance = 1e-9
	dualTolerance   = 1e-7
)

// thinnest is the least margin, by which all rows hold at once, that counts as
// an interior.
const thinnest = 1e-8

// Solve solves p, or says why it cannot.
func Solve(p *Problem) Result {
	const mostRounds = 15
	space, consistent := eliminate(p.Equal, p.Start)
	if !consistent {
		return Result{Status: Infeasible}
	}
	start := space.expand(nil, space.restrict(p.Start))
	if !p.definedAt(start) {
		r := p.center(start)
		if r.Status != Optimal {
			return r
		}
		start = r.U
	}
	// A brisk round that cuts along the way nearly always settles it. If that fails,
	// each further round starts afresh with all the cuts so far, and takes care.
	steps := 0
	for round := range mostRounds {
		r := newPath(p, space, start).follow(round > 0, round == 0 && p.Cuts != nil)
		steps += r.Steps
		r.Steps = steps
		switch {
		case r.Status != Optimal:
			d := p.diagnose(space, start, round > 0)
			if d.Steps += steps; d.Status != NotConverged || round > 0 {
				return d
			}
			if refined, ok := eliminate(p.Equal, r.U); ok {
				space = refined
			}
		case round == 0 || len(p.cut(r.U)) == 0:
			return r
		}
	}
	return Result{Status: NotConverged, Steps: steps}
}

// cut appends the cuts at u to the rows, and returns them.
func (p *Problem) cut(u []float64) []Row {
	before := len(p.Rows)
	if p.Cuts != nil {
		for _, a := range p.Cuts(u) {
			p.Rows = append(p.Rows, Row{Affine: a})
		}
	}
	return p.Rows[before:]
}

func (p *Problem) definedAt(u []float64) bool {
	for _, row := range p.Rows {
		if row.Guard && !(row.At(u) > thinnest*row.Norm()) {
			return false
		}
	}
	return true
}

// center finds the point deepest inside the guards.
func (p *Problem) center(start []float64) Result {
	guards := Problem{Start: start, Equal: p.Equal}
	for _, row := range p.Rows {
		if row.Guard {
			guards.Rows = append(guards.Rows, Row{Affine: row.Affine, Weight: 1 / float64(len(p.Rows))})
		}
	}
	r := Solve(&guards)
	z := r.Z
	r.Z, r.SmoothZ = make([]float64, len(p.Rows)), make([]float64, len(p.Smooth))
	for i, row := range p.Rows {
		if row.Guard && len(z) > 0 {
			r.Z[i], z = z[0], z[1:]
		}
	}
	return r
}

// diagnose maximises the margin t ≤ 1 by which all constraints but the guards hold.
func (p *Problem) diagnose(space *subspace, start []float64, careful bool) Result {
	d := len(start)
	widen := func(a Affine, t float64) Affine { return append(a[:d+1:d+1], t) }
	q := Problem{Cost: make([]float64, d+1)}
	q.Cost[d] = -1
	least := 0.0
	for _, row := range p.Rows {
		if row.Guard || space.trivial(row) {
			q.Rows = append(q.Rows, Row{Affine: widen(row.Affine, 0)})
			continue
		}
		unit := unitOf(row.Affine)
		least = min(least, row.At(start)/unit)
		q.Rows = append(q.Rows, Row{Affine: widen(row.Affine, -unit)})
	}
	ceiling := make(Affine, d+2)
	ceiling[0], ceiling[d+1] = 1, -1
	q.Rows = append(q.Rows, Row{Affine: ceiling})
	for _, g := range p.Smooth {
		least = min(least, g(start, nil, 0, nil))
		q.Smooth = append(q.Smooth, func(u, gradient []float64, z float64, curvature Symmetric) float64 {
			if gradient != nil {
				gradient[d]--
				gradient = gradient[:d]
			}
			return g(u[:d], gradient, z, curvature) - u[d]
		})
	}
	wider := &subspace{free: append(slices.Clip(space.free), d), fixed: space.fixed}
	for _, e := range space.equal {
		wider.equal = append(wider.equal, widen(e, 0))
	}
	r := newPath(&q, wider, append(start[:d:d], least-1)).follow(careful, false)
	switch t := r.U[d]; {
	case r.Status != Optimal, t > thinnest:
		return Result{Status: NotConverged, Steps: r.Steps}
	case t < -thinnest:
		r.Status = Infeasible
	default:
		r.Status = NoInterior
	}
	r.U, r.Z = r.U[:d], r.Z[:len(p.Rows)]
	return r
}

// unitOf returns what a row is divided by.
func unitOf(a Affine) float64 {
	if norm := a.Norm(); norm > 0 {
		return norm
	}
	return 1
}
