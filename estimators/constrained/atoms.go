package constrained

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// atoms is the family of laws on the points x. The variables are the masses, no
// row has a constant, and a position is an index.
type atoms struct {
	x, f   []float64 // f holds the frequencies
	solver solver    // if set, no shortcut is taken
}

func (a *atoms) String() string         { return "law on " + Points(a.x).String() }
func (a *atoms) ends() (lo, hi float64) { return a.x[0], a.x[len(a.x)-1] }

// span is a power of two, so that halving it reaches single steps.
func (a *atoms) span() float64 { return float64(int(1) << bits.Len(uint(len(a.x)-1))) }

func (a *atoms) isUnimodal(p []float64) bool { return dip(p) == 0 }

func (a *atoms) expect(f func(float64) float64) interior.Affine {
	row := make(interior.Affine, len(a.x)+1)
	for k, x := range a.x {
		row[k+1] = f(x)
	}
	return row
}

func (a *atoms) upTo(x float64, closed bool) interior.Affine {
	return a.expect(func(v float64) float64 { return indicator(v < x || closed && v == x) })
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// mass returns the mass at index k.
func (a *atoms) mass(k int) interior.Affine {
	row := make(interior.Affine, len(a.x)+1)
	row[k+1] = 1
	return row
}

func (a *atoms) peak(m *model, x float64) error {
	k, found := slices.BinarySearch(a.x, x)
	m.slopes = append(m.slopes, slope{0, float64(k), 1}, slope{float64(k), a.span(), -1})
	m.shortcuts = append(m.shortcuts, func(f []float64) []float64 { return umbrella(f, k) })
	return require(found, "the mode is not in the support")
}

func (a *atoms) compare(m *model, p prior, d Distance, radius float64) ([]node, error) {
	if len(a.x) > maxDense {
		return nil, fmt.Errorf("a prior needs a support of at most %d points", maxDense)
	}
	p0 := p.masses
	if p.law != nil {
		p0 = make([]float64, len(a.x))
		if p.law.Density(p0, a.x); p.law.Shape().Kind != sim.Atoms || !(numeric.Sum(p0) > 0) {
			return nil, errors.New("the prior must be discrete, with mass on the support")
		}
		p0 = scaled(p0, 1/numeric.Sum(p0))
	}
	if len(p0) != len(a.x) {
		return nil, fmt.Errorf("the prior has %d masses for %d points", len(p0), len(a.x))
	}
	nodes := make([]node, len(p0))
	for k := range nodes {
		if nodes[k] = (node{a.mass(k), p0[k], 1}); d == Kolmogorov && k > 0 {
			interior.AddScaled(nodes[k].law, 1, nodes[k-1].law)
			nodes[k].prior += nodes[k-1].prior
		}
	}
	switch d {
	case KL:
		m.balls = append(m.balls, ball{p0, radius})
		m.shortcuts = append(m.shortcuts, func(f []float64) []float64 { return shrink(f, p0, radius) })
	case Sup:
		m.shortcuts = append(m.shortcuts, func(f []float64) []float64 { return clip(f, p0, radius) })
	}
	return nodes, nil
}

// indices returns the points that a slope covers, from lo up to hi.
func (a *atoms) indices(s slope) (lo, hi int) {
	return min(int(s.from), len(a.x)), min(int(s.to)+1, len(a.x))
}

func (a *atoms) maximize(r region) (solution, error) {
	r.rows = slices.Concat(r.rows, slices.Concat(r.bands...))
	halves := slices.Clone(r.rows) // the half-spaces that hold the region
	for _, e := range r.equal {
		halves = append(halves, e, scaled(e, -1))
	}
	if a.solver == nil {
		if p := a.shortcut(r, halves); p != nil {
			return solution{u: p, loglik: a.loglik(p)}, nil
		}
		if slices.ContainsFunc(halves, func(row interior.Affine) bool { return slices.Max(row[1:]) < 0 }) {
			return solution{}, ErrInfeasible
		}
	}
	if len(a.x) > maxDense {
		return solution{}, fmt.Errorf("these constraints need the general solver, and so a support of at most %d points", maxDense)
	}
	total := a.expect(func(float64) float64 { return 1 })
	p := &interior.Problem{Start: mix(scaled(total[1:], 1/float64(len(a.x))), a.f, 0.5), Equal: []interior.Affine{total}}
	total[0] = -1
	for k, f := range a.f {
		p.Rows = append(p.Rows, interior.Row{Affine: a.mass(k), Weight: f})
		// A row that no point can make positive forbids those that make it negative.
		if slices.ContainsFunc(halves, func(row interior.Affine) bool { return row[k+1] < 0 && slices.Max(row) == 0 }) {
			p.Equal = append(p.Equal, a.mass(k))
		}
	}
	for _, s := range r.slopes {
		for k, hi := a.indices(s); k+1 < hi; k++ {
			row := make(interior.Affine, len(a.x)+1)
			row[k+1], row[k+2] = -s.sign, s.sign
			p.Rows = append(p.Rows, interior.Row{Affine: row})
		}
	}
	s, err := a.solver.run(p, r)
	if err != nil {
		return s, err
	}
	// The solver's tolerance must not show in the sign or the shape.
	for k := range s.u {
		s.u[k] = max(s.u[k], 0)
	}
	for _, sl := range r.slopes {
		if lo, hi := a.indices(sl); sl.sign < 0 {
			for k := lo + 1; k < hi; k++ {
				s.u[k] = min(s.u[k], s.u[k-1])
			}
		} else {
			for k := hi - 2; k >= lo; k-- {
				s.u[k] = min(s.u[k], s.u[k+1])
			}
		}
	}
	s.u = scaled(s.u, 1/numeric.Sum(s.u))
	return s, nil
}

func (a *atoms) loglik(p []float64) (total float64) {
	for k, f := range a.f {
		if f > 0 {
			total += f * math.Log(p[k])
		}
	}
	return total
}
