package constrained

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/sim"
)

// fitChecked fits without shortcuts, and verifies the certificate of every solve.
func fitChecked(t testing.TB, e sim.Estimator, s *sim.Sample) (fit sim.Estimate, err error) {
	check := func(p *interior.Problem) interior.Result {
		r := interior.Solve(p)
		if err := verify(p, r); err != nil {
			t.Errorf("%s, n = %d: status %d: %v", e.Name(), s.Len(), r.Status, err)
		}
		return r
	}
	discrete := func(a *atoms, fit func(*atoms) (estimate, error)) (sim.Estimate, error) {
		if a.f, err = frequencies(s, a.x); err != nil {
			return nil, err
		}
		a.solver = check
		return fit(a)
	}
	switch e := e.(type) {
	case PMF:
		return discrete(&atoms{x: e.Support}, e.fit)
	case Table:
		return discrete(e.cells(), e.fit)
	}
	return e.(Cosine).fit(s, check)
}

// verify checks a certificate from the problem's own rows, with gonum's algebra.
// U must make the Lagrangian stationary along the equalities. At an optimum it is
// feasible with no gap; otherwise the Lagrangian, being concave, is nowhere positive.
func verify(p *interior.Problem, r interior.Result) error {
	d := len(p.Start)
	if r.Status == interior.NotConverged {
		return nil
	}
	if r.U == nil {
		if len(nullSpace(p.Equal, 0, d+1)) != len(nullSpace(p.Equal, 1, d)) {
			return fmt.Errorf("the equalities do not conflict")
		}
		return nil
	}
	gradient, size := make([]float64, d), 1.0
	if r.Status == interior.Optimal && p.Cost != nil {
		floats.AddScaled(gradient, -1, p.Cost)
	}
	var gap, violation, lagrangian, multipliers float64
	add := func(g, w, z, norm float64, slope []float64) {
		floats.AddScaled(gradient, z, slope)
		size += z * floats.Norm(slope, 2)
		gap, lagrangian, multipliers = gap+math.Abs(z*g-w), lagrangian+z*g, multipliers+z*norm
		violation = max(violation, -g/norm, -z)
	}
	for i, row := range p.Rows {
		add(row.Affine[0]+floats.Dot(row.Affine[1:], r.U), row.Weight, r.Z[i], max(floats.Norm(row.Affine, 2), 1e-300), row.Affine[1:])
	}
	for i, g := range p.Smooth {
		if r.SmoothZ[i] != 0 {
			slope := make([]float64, d)
			add(g(r.U, slope, 0, make(interior.Symmetric, d*(d+1)/2)), 0, r.SmoothZ[i], 1, slope)
		}
	}
	for _, e := range p.Equal {
		if math.Abs(e.At(r.U)) > 1e-9*e.Norm() {
			return fmt.Errorf("an equality is off by %g", e.At(r.U))
		}
	}
	for _, direction := range nullSpace(p.Equal, 1, d) {
		if slope := floats.Dot(direction, gradient); !(math.Abs(slope) < 2e-7*size) {
			return fmt.Errorf("the Lagrangian has the slope %g", slope)
		}
	}
	switch {
	case r.Status == interior.Optimal && !(gap < 2e-9 && violation < 2e-9):
		return fmt.Errorf("the gap is %g and the violation %g", gap, violation)
	case r.Status == interior.Optimal && p.Cuts != nil && len(p.Cuts(r.U)) > 0:
		return fmt.Errorf("there are cuts left")
	case r.Status == interior.Infeasible && !(lagrangian < 0), r.Status == interior.NoInterior && !(math.Abs(lagrangian) < 2e-8 && multipliers > 0.5):
		return fmt.Errorf("the Lagrangian's maximum is %g", lagrangian)
	}
	return nil
}

// nullSpace returns an orthonormal basis of what the rows, from column first on, map to zero.
func nullSpace(rows []interior.Affine, first, d int) (basis [][]float64) {
	m := mat.NewDense(len(rows)+1, d, nil)
	for i, row := range rows {
		m.SetRow(i, floats.ScaleTo(slices.Clone(row), 1/max(row.Norm(), 1e-300), row)[first:])
	}
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(m, mat.SVDFullV)
	svd.VTo(&v)
	for k, values := 0, svd.Values(nil); k < d; k++ {
		if k >= len(values) || values[k] < 1e-11 {
			basis = append(basis, mat.Col(nil, k, &v))
		}
	}
	return basis
}
