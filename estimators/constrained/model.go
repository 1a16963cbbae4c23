package constrained

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/internal/interior"
)

// A family is a set of laws that are affine in some variables, with the data to
// which one is to be fitted.
type family interface {
	// String completes "no …", as in "no law on the support".
	String() string
	ends() (lo, hi float64)

	// expect returns E f(X), and upTo P(X < x) or, if closed, P(X ≤ x).
	expect(f func(float64) float64) interior.Affine
	upTo(x float64, closed bool) interior.Affine

	// Slopes are placed by positions from 0 to span.
	span() float64
	peak(m *model, x float64) error
	isUnimodal(u []float64) bool

	// compare sets the family beside a prior, for a distance from it.
	compare(m *model, p prior, d Distance, radius float64) ([]node, error)

	// maximize finds the likeliest law in a convex region.
	maximize(r region) (solution, error)
}

// A solution is a law's variables, its mean log-likelihood, and the duality gap.
type solution struct {
	u           []float64
	loglik, gap float64
}

// A region is a convex set of laws.
type region struct {
	rows, equal []interior.Affine   // not negative, and zero
	bands       [][]interior.Affine // rows along a fine grid, of which few bind
	smooth      []interior.Concave
	guards      []interior.Affine // positive where the smooth constraints are defined
	slopes      []slope
	peaks       []float64 // the positions of known modes

	// shortcuts solve a discrete problem under one of the constraints alone.
	shortcuts []func(frequencies []float64) []float64
}

// A slope says that a law rises (sign 1) or falls (-1) between two positions.
type slope struct{ from, to, sign float64 }

// A model is what the constraints make of a family.
type model struct {
	family
	region
	bounded []bounded

	// These are not convex.
	unimodal  bool
	variance  Bounds
	marginals [2][]marginal

	mean  Bounds // narrows the search that a variance needs
	balls []ball // the discrete priors given by KL
}

type bounded struct {
	row interior.Affine
	Bounds
}

// bound limits a linear function of the law. Bounds on the same one are joined,
// since two that meet must reach the solver as an equality.
func (m *model) bound(row interior.Affine, b Bounds) error {
	if finite(row.Norm()) != nil {
		return errors.New("it overflows on this support")
	}
	i := slices.IndexFunc(m.bounded, func(o bounded) bool { return slices.Equal(o.row, row) })
	if i < 0 {
		m.bounded = append(m.bounded, bounded{row, b})
	} else {
		m.bounded[i].Bounds = m.bounded[i].intersect(b)
	}
	return nil
}

// excess returns sign·(row - level).
func excess(f family, sign float64, row interior.Affine, level float64) interior.Affine {
	out := f.expect(func(float64) float64 { return -sign * level })
	interior.AddScaled(out, sign, row)
	return out
}

func newModel(f family, given []Constraint) (*model, error) {
	m := &model{family: f, variance: unbounded, mean: unbounded}
	for _, c := range given {
		if err := c.impose(m); err != nil {
			return nil, fmt.Errorf("%s: %w", c, err)
		}
	}
	for _, b := range m.bounded {
		if b.Min == b.Max {
			m.equal = append(m.equal, excess(f, 1, b.row, b.Min))
			continue
		}
		if b.Min > unbounded.Min {
			m.rows = append(m.rows, excess(f, 1, b.row, b.Min))
		}
		if b.Max < unbounded.Max {
			m.rows = append(m.rows, excess(f, -1, b.row, b.Max))
		}
	}
	return m, nil
}

// fit solves the model of some constraints. If they cannot be met, it leaves out
// one after another to name a set of which none can be spared.
func fit(f family, given []Constraint, solve func(*model) (solution, error)) (solution, error) {
	try := func(given []Constraint) (solution, error) {
		m, err := newModel(f, given)
		if err != nil {
			return solution{}, err
		}
		return solve(m)
	}
	given = canonical(given)
	s, err := try(given)
	if err == ErrNotConverged {
		return s, fmt.Errorf("%w: the solver reached its limit of steps; constraints that can barely be met can cause that", err)
	}
	if err != ErrInfeasible && err != ErrNoInterior {
		return s, err
	}
	var names []string
	for i := len(given) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(given), i, i+1)
		if _, still := try(fewer); still == err {
			given = fewer
		} else {
			names = slices.Insert(names, 0, given[i].String())
		}
	}
	culprits := strings.Join(names, " and ")
	if err == ErrInfeasible {
		return s, fmt.Errorf("%w: no %s meets %s", err, f, culprits)
	}
	return s, fmt.Errorf("%w: a %s can only just meet %s, or only with no mass at an observed value", err, f, culprits)
}

// A solver is interior.Solve, or in tests something that checks it.
type solver func(*interior.Problem) interior.Result

// run adds the region's rows and smooth constraints to p, and solves it.
func (solve solver) run(p *interior.Problem, r region) (solution, error) {
	if solve == nil {
		solve = interior.Solve
	}
	for _, row := range r.rows {
		p.Rows = append(p.Rows, interior.Row{Affine: row})
	}
	p.Equal = append(p.Equal, r.equal...)
	result := solve(p)
	// A smooth constraint is costly, and delicate where it does not bind.
	if result.Status == interior.Optimal && !r.meetsSmooth(result.U) || result.Status > interior.Infeasible && len(r.smooth) > 0 {
		for _, row := range r.guards {
			p.Rows = append(p.Rows, interior.Row{Affine: row, Guard: true})
		}
		p.Smooth = append(p.Smooth, r.smooth...)
		result = solve(p)
	}
	switch result.Status {
	case interior.Infeasible:
		return solution{}, ErrInfeasible
	case interior.NoInterior:
		return solution{}, ErrNoInterior
	case interior.NotConverged:
		return solution{}, ErrNotConverged
	}
	s := solution{u: result.U, gap: result.Gap}
	for _, row := range p.Rows {
		if row.Weight > 0 {
			// Only a weight below the gap can leave its row at zero.
			s.loglik += row.Weight * math.Log(max(row.At(s.u), 1e-20))
		}
	}
	return s, nil
}

// slack is the rounding allowed in a constraint of unit size.
const slack = 1e-12

func (r region) meetsSmooth(u []float64) bool {
	return !slices.ContainsFunc(r.smooth, func(g interior.Concave) bool { return !(g(u, nil, 0, nil) >= -slack) })
}
