package interior

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// The certificates are verified on random problems by package constrained.

// simplex has the weights 0.2, 0.3 and 0.5 on three masses.
func simplex(rows ...Affine) *Problem {
	p := &Problem{Start: []float64{0, 0, 0}, Equal: []Affine{{-1, 1, 1, 1}, {-2, 2, 2, 2}}}
	p.Rows = []Row{{Affine: Affine{0, 1, 0, 0}, Weight: 0.2}, {Affine: Affine{0, 0, 1, 0}, Weight: 0.3}, {Affine: Affine{0, 0, 0, 1}, Weight: 0.5}}
	for _, a := range rows {
		p.Rows = append(p.Rows, Row{Affine: a})
	}
	return p
}

func TestClosedForms(t *testing.T) {
	// With u₀ ≥ 0.6 the others share 0.4, and the multiplier is 0.8/0.4 - 0.2/0.6.
	r := Solve(simplex(Affine{-0.6, 1, 0, 0}))
	if r.Status != Optimal || !floats.EqualApprox(r.U, []float64{0.6, 0.15, 0.25}, 1e-8) || math.Abs(r.Z[3]-5.0/3) > 1e-7 {
		t.Errorf("a bound: %+v", r)
	}

	// The least 3x + 4y on the unit disc, as one smooth constraint and as its tangents.
	disc := func(u, gradient []float64, z float64, curvature Symmetric) float64 {
		for k := range gradient {
			gradient[k] -= 2 * u[k]
			curvature.Add(k, k, 2*z)
		}
		return 1 - dot(u, u)
	}
	tangent := func(u []float64) []Affine {
		if length := math.Hypot(u[0], u[1]); length > 1+1e-9 {
			return []Affine{{1, -u[0] / length, -u[1] / length}}
		}
		return nil
	}
	square := []Row{{Affine: Affine{1, 1, 0}}, {Affine: Affine{1, -1, 0}}, {Affine: Affine{1, 0, 1}}, {Affine: Affine{1, 0, -1}}}
	for _, p := range []*Problem{{Smooth: []Concave{disc}}, {Rows: square, Cuts: tangent}} {
		p.Start, p.Cost = []float64{2, 0}, []float64{3, 4}
		if r := Solve(p); r.Status != Optimal || math.Abs(dot(p.Cost, r.U)+5) > 1e-8 {
			t.Errorf("a disc: %+v", r)
		}
	}
}

func TestDiagnoses(t *testing.T) {
	conflicting := simplex()
	conflicting.Equal[1][0] = -3
	for name, c := range map[string]struct {
		*Problem
		want Status
	}{
		"bounds that cross":      {simplex(Affine{-0.6, 1, 0, 0}, Affine{0.59, -1, 0, 0}), Infeasible},
		"conflicting equalities": {conflicting, Infeasible},
		"zero likelihood":        {simplex(Affine{0, -1, 0, 0}), NoInterior},
		"an implied row":         {simplex(Affine{-1, 1, 1, 1}), Optimal},
		"no optimum":             {&Problem{Start: []float64{1}, Cost: []float64{-1}, Rows: []Row{{Affine: Affine{0, 1}}}}, NotConverged},
	} {
		if r := Solve(c.Problem); r.Status != c.want {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
