package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Table is the two-way table of probabilities with the greatest likelihood. An
// observation is the index of its cell, i·Columns + j, with i and j from 0.
//
// With binomial rows or columns the estimate has their probability of success,
// as the parameter p1 or p2.
type Table struct {
	Rows    int `key:"rows" unset:"0" help:"the number of rows; 2 unless given, or implied by rowlaw"`
	Columns int `key:"columns" unset:"0" help:"the number of columns, likewise; cell (i, j) is observed as i·columns + j, from 0"`

	// Given takes the marginals and priors. Beside a binomial marginal, only the
	// distance KL keeps the problem convex, and the others are refused.
	Given []Constraint
}

// A marginal is the law of a table's rows or columns: known, or if nil binomial.
type marginal []float64

var axisKeys = [2]string{"rowlaw", "columnlaw"}

// BinomialRows and BinomialColumns say that the row or the column of a [Table]
// is binomial, with one trial fewer than there are of them.
var (
	BinomialRows    = marginalConstraint(0, "binomial", nil, nil)
	BinomialColumns = marginalConstraint(1, "binomial", nil, nil)
)

// RowLaw gives the probability of each row of a [Table].
func RowLaw(p ...float64) Constraint { return knownMarginal(0, p) }

// ColumnLaw gives the probability of each column of a [Table].
func ColumnLaw(p ...float64) Constraint { return knownMarginal(1, p) }

func knownMarginal(axis int, p []float64) Constraint {
	law, err := normalized(p)
	return marginalConstraint(axis, spec.List(p).String(), law, err)
}

func marginalConstraint(axis int, value string, law marginal, err error) Constraint {
	return Constraint{axisKeys[axis], value, err, func(m *model) error {
		m.marginals[axis] = append(m.marginals[axis], law)
		return nil
	}}
}

// A grid is a table's shape, with what is known of its marginals.
type grid struct {
	size     [2]int
	known    [2]marginal
	binomial [2]bool
}

// line returns the row (axis 0) or the column (axis 1) of a cell.
func (g grid) line(axis, cell int) int {
	if axis == 0 {
		return cell / g.size[1]
	}
	return cell % g.size[1]
}

func (g grid) totals(axis int, p []float64) []float64 {
	totals := make([]float64, g.size[axis])
	for cell, v := range p {
		totals[g.line(axis, cell)] += v
	}
	return totals
}

// size returns the numbers of rows and of columns.
func (e Table) size() [2]int {
	size := [2]int{e.Rows, e.Columns}
	for _, c := range e.Given {
		if axis := slices.Index(axisKeys[:], c.key); axis >= 0 && c.value != "binomial" {
			size[axis] = cmp.Or(size[axis], strings.Count(c.value, "_")+1)
		}
	}
	return [2]int{cmp.Or(size[0], 2), cmp.Or(size[1], 2)}
}

func (e Table) cells() *atoms { return &atoms{x: Integers(0, e.size()[0]*e.size()[1]-1)} }

func (e Table) grid(m *model) (grid, error) {
	g := grid{size: e.size()}
	for axis, laws := range m.marginals {
		for _, law := range laws {
			switch {
			case len(laws) > 1:
				return g, fmt.Errorf("%s is given twice", axisKeys[axis])
			case law != nil && len(law) != g.size[axis]:
				return g, fmt.Errorf("%s has %d probabilities, not %d", axisKeys[axis], len(law), g.size[axis])
			}
			g.known[axis], g.binomial[axis] = law, law == nil
		}
	}
	return g, nil
}

// Name returns the estimator's name on the command line.
func (e Table) Name() string {
	implied := Table{Given: e.Given}.size()
	if e.Rows == implied[0] {
		e.Rows = 0
	}
	if e.Columns == implied[1] {
		e.Columns = 0
	}
	return name("table", e, e.Given)
}

// Validate checks the size and the constraints.
func (e Table) Validate() error {
	if err := checkGiven(e.Given, tableKeys); err != nil {
		return err
	}
	if size := e.size(); min(size[0], size[1]) < 2 || size[0] > maxDense/size[1] {
		return fmt.Errorf("a table needs at least 2 rows and 2 columns, and at most %d cells", maxDense)
	}
	m, err := newModel(e.cells(), canonical(e.Given))
	if err != nil {
		return err
	}
	g, err := e.grid(m)
	if g.binomial != [2]bool{} && slices.ContainsFunc(e.Given, func(c Constraint) bool { return c.key == string(Sup) || c.key == string(ReverseKL) }) {
		return errors.New("beside a binomial marginal, a prior must be given by kl")
	}
	return err
}

// Fit fails if a value is not the index of a cell. It flags a row or a column
// that must have mass but has no observation, since any split of it is as likely.
func (e Table) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	a := e.cells()
	var err error
	if a.f, err = frequencies(s, a.x); err != nil {
		return nil, err
	}
	fitted, err := e.fit(a)
	if err != nil {
		return nil, err
	}
	g := grid{size: e.size()}
	for axis, what := range []string{"row", "column"} {
		given := slices.ContainsFunc(e.Given, func(c Constraint) bool { return c.key == axisKeys[axis] })
		observed := g.totals(axis, a.f)
		for i, p := range g.totals(axis, fitted.(*masses).p) {
			if given && observed[i] == 0 && p > 1e-8 {
				s.Flag("empty " + what)
			}
		}
	}
	return resolved(s, fitted, nil)
}

// Project returns the limit of the estimates on samples from t, a law of cells.
func (e Table) Project(t sim.Truth) (sim.Truth, error) { return projectAtoms(e, t, e.cells, e.fit) }

func (e Table) fit(a *atoms) (estimate, error) {
	var g grid
	s, err := fit(a, e.Given, func(m *model) (s solution, err error) {
		if g, err = e.grid(m); err != nil {
			return s, err
		}
		return g.solve(a, m)
	})
	if err != nil {
		return nil, err
	}
	params := s.params()
	for axis, key := range []string{"p1", "p2"} {
		if g.binomial[axis] {
			params[key] = successRate(g.totals(axis, s.u))
		}
	}
	return &masses{a.x, s.u, params}, nil
}

func (g grid) solve(a *atoms, m *model) (solution, error) {
	for axis, law := range g.known {
		for i, p := range law {
			m.equal = append(m.equal, a.expect(func(cell float64) float64 { return indicator(g.line(axis, int(cell)) == i) - p }))
		}
		if law != nil {
			m.shortcuts = append(m.shortcuts, func(f []float64) []float64 { return g.rescale(axis, f, law) })
		}
	}
	if g.binomial == [2]bool{} {
		return m.solve()
	}
	if axis := slices.Index(g.binomial[:], true); len(m.marginals[1-axis]) == 0 && a.solver == nil {
		// The likelihood splits into that of the marginal and those within its lines.
		if p := g.rescale(axis, a.f, binomialLaw(g.size[axis]-1, successRate(g.totals(axis, a.f)))); m.meetsSmooth(p) {
			return solution{u: p, loglik: a.loglik(p)}, nil
		}
	}
	return g.solveInLogs(a, m.balls)
}

// rescale gives each line of f its probability, evenly if it is empty. It
// returns nil if that takes all mass from an observation.
func (g grid) rescale(axis int, f []float64, law marginal) []float64 {
	observed, p := g.totals(axis, f), make([]float64, len(f))
	for cell := range p {
		switch i := g.line(axis, cell); {
		case observed[i] == 0:
			p[cell] = law[i] / float64(g.size[1-axis])
		case law[i] == 0:
			return nil
		default:
			p[cell] = law[i] * (f[cell] / observed[i])
		}
	}
	return p
}

func successRate(law []float64) (p float64) {
	for i, v := range law {
		p += v * float64(i) / float64(len(law)-1)
	}
	return min(p, 1)
}
