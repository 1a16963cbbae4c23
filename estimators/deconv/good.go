package deconv

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Good is the density f that minimises (6.14),
//
//	-mean log (k * f)(X_i) + h²·R(f),   R(f) = ∫((√f)′)²,
//
// where k is the noise's density. It is close to NEMS at h/√2. Without noise it
// is penalized.Good, whose parameter penalty is this h. At a known end of the
// support f is free, and need not vanish.
//
// The estimate's parameters are h, iterations, objective and roughness, R(f).
type Good struct {
	H      bandwidth.Rule `key:"h" default:"heldout" choices:"heldout|oracle" help:"the root of the penalty's weight: a number, a power such as 0.7*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`

	// Roughness, if not nil, takes the place of H. The likelihood alone is then
	// maximised over the ball R(f) ≤ Roughness·n^Growth, as in (6.13), and it
	// alone is the objective.
	Roughness *float64 `key:"roughness" help:"in place of h, a bound on ∫((√f)′)²: the ball (6.13)"`
	Growth    float64  `key:"growth" default:"0" help:"the bound is roughness·n^growth"`

	// From and To are known ends of the support of Y, or nil.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`
}

// Name returns the estimator's name on the command line.
func (g Good) Name() string { return spec.Name("gooddeconv", g) }

// Choice describes g to the bandwidth rules.
func (g Good) Choice() tuning.Choice { return choice(g.H, g.Metric) }

// Validate checks the options.
func (g Good) Validate() error {
	switch {
	case g.Roughness == nil && g.Growth != 0:
		return errors.New("growth applies only with roughness")
	case g.Roughness == nil:
	case g.Choice().H != bandwidth.HeldOut:
		return errors.New("give h or roughness, not both")
	case !(*g.Roughness > 1e-200 && *g.Roughness < 1e200):
		return fmt.Errorf("roughness must be positive, from 1e-200 to 1e200, not %g", *g.Roughness)
	case !(g.Growth >= 0 && g.Growth <= 2):
		return fmt.Errorf("growth must be from 0 to 2, not %g", g.Growth)
	}
	return validate(g.Choice(), g.support())
}

// Range returns the bandwidths at which a search starts.
func (g Good) Range(s *sim.Sample) (lo, hi float64, err error) {
	return searchRange(s, g.support(), math.Sqrt2)
}

// With returns g with the bandwidth h.
func (g Good) With(h float64) sim.Estimator {
	return Good{H: bandwidth.Fixed(h), From: g.From, To: g.To}
}

// Given returns g for samples from t, which h=oracle must know.
func (g Good) Given(t sim.Truth) (_ sim.Estimator, err error) {
	g.H, err = tuning.Given(g, t)
	return g, err
}

// Sweep returns fits that each start from the one before.
func (g Good) Sweep(s *sim.Sample) tuning.Trial { return sweep(g, s) }

// Fit returns the estimate.
func (g Good) Fit(s *sim.Sample) (sim.Estimate, error) {
	if g.Roughness != nil {
		return asEstimate(g.fitBall(s))
	}
	return withRule(g.Choice().H, s, g.fitPenalized)
}

func (g Good) fitPenalized(s *sim.Sample) (sim.Estimate, error) {
	c, h, err := choose(g, s)
	if err != nil {
		return nil, err
	}
	return asEstimate(c.fit(g, h, c.tolerance(), nil))
}

// fitBall finds the h whose estimate is as rough as the ball allows.
func (g Good) fitBall(s *sim.Sample) (*tailed, error) {
	c, err := newSetting(s, g.support())
	if err = cmp.Or(g.Validate(), err); err != nil {
		return nil, err
	}
	bound := *g.Roughness * math.Pow(float64(s.Len()), g.Growth)
	last := new(tailed)
	excess := func(logH float64) float64 {
		if err == nil {
			last, err = c.fit(g, math.Exp(logH), c.tolerance(), last.estimate)
		}
		if err != nil {
			return 0 // ends the search
		}
		return math.Log(max(last.params["roughness"], floor) / bound)
	}
	// Roughness falls with h, and h²·R is seldom above 1/2.
	a := math.Log(min(0.25/math.Sqrt(bound), c.hi-c.lo))
	fa := excess(a)
	for range 40 {
		b := a + math.Copysign(math.Ln2, fa)
		fb := excess(b)
		if fa*fb <= 0 {
			if excess(numeric.Root(excess, a, b, fa, fb, 1e-6)); err != nil {
				break
			}
			h := last.params["h"]
			last.params["objective"] -= h * h * last.params["roughness"]
			return last, nil
		}
		a, fa = b, fb
	}
	return nil, fmt.Errorf("no h within reach gives the roughness %g: %w", bound, cmp.Or(err, errors.New("the ball is too large")))
}

func (g Good) support() support { return supportOf(g.From, g.To) }

func (g Good) mesh(c setting, h float64) (mesh, error) {
	return penalizedMesh{reach: 9, coarsest: 1.5, finest: 1.0 / 48}.at(c, h)
}

func (g Good) solve(pr *problem, h float64, p []float64, tol float64) (map[string]float64, error) {
	// An update at most quadruples a mass, so an outlier first gets its own by a step of EM.
	for j, r := range pr.ratios(p) {
		if r > 1000 {
			p[j] *= r
		}
	}
	floats.Scale(1/numeric.Sum(p), p)
	s := newGoodSolver(pr, h)
	updates, err := converge(s.update, p, tol, pr.updatesAllowed())
	roughness := s.roughness(p)
	pr.expect(p)
	return map[string]float64{"h": h, "iterations": float64(updates), "objective": pr.loss() + h*h*roughness, "roughness": roughness}, err
}

func (g Good) tails(c setting, params map[string]float64) tailLaw {
	h := params["h"]
	if lambda := 1 - h*h*params["roughness"]; lambda > 0 { // as it is unless both ends are known
		return goodLaw(c, h, lambda)
	}
	return nil
}

// A goodSolver works with u = √p. With δ² the second difference, reflected at
// the ends, R is uᵀDu for Numerov's D = -(1 + δ²/12)⁻¹δ²/step², whose error is
// of order step⁴.
type goodSolver struct {
	*problem
	h                  float64
	u, load, c, pivots []float64
}

func newGoodSolver(pr *problem, h float64) *goodSolver {
	vector := func() []float64 { return make([]float64, pr.size) }
	return &goodSolver{pr, h, vector(), vector(), vector(), vector()}
}

// roughness sets u, and returns R.
func (s *goodSolver) roughness(p []float64) (total float64) {
	for j, v := range p {
		s.u[j] = math.Sqrt(v)
	}
	// With d the differences of u, R is dᵀ(1 + δ²/12)⁻¹d/step². That matrix has 5/6 on
	// its diagonal, and the pivots of its LDLᵀ soon settle.
	for _, seg := range s.segments {
		u, rest, perPivot := seg.of(s.u), 0.0, 0.0
		for j := 1; j < len(u); j++ {
			rest = u[j] - u[j-1] - perPivot*(1.0/12)*rest
			if j < 12 {
				perPivot = 1 / (5.0/6 - perPivot/144)
			}
			total += rest * rest * perPivot
		}
	}
	return total / (s.step * s.step)
}

// update solves (h²D + λ + r)v = 2ru, and takes v² for p. At the optimum
// (h²D + λ - r)u = 0, with the multiplier λ = 1 - h²R.
func (s *goodSolver) update(next, p, _ []float64) float64 {
	penalty := s.h * s.h * s.roughness(p)
	// Adding the same to both sides keeps the system positive definite.
	lambda := max(1-penalty, 0.1)
	for j, r := range s.ratios(p) {
		s.c[j], s.load[j] = lambda+r, (2*r+lambda-(1-penalty))*s.u[j]
	}
	s.solveFor(next, s.load, s.h*s.h/(s.step*s.step))
	for j, v := range next {
		next[j] = v * v
	}
	floats.Scale(1/numeric.Sum(next), next)
	return s.loss() + penalty
}

// solveFor solves (1 + δ²/12)(cv) - stiffness·δ²v = (1 + δ²/12)x for v, on each segment.
func (s *goodSolver) solveFor(v, x []float64, stiffness float64) {
	for _, seg := range s.segments {
		v, x, c, pivots := seg.of(v), seg.of(x), seg.of(s.c), seg.of(s.pivots)
		last := len(v) - 1
		var carry, rest float64 // what the row above owes: its side entry over its pivot, and its right side
		for j := range v {
			side := c[j]*(1.0/12) - stiffness
			diagonal := c[j] - 2*side
			if j == 0 || j == last {
				diagonal += side
			}
			rest = (x[max(j-1, 0)]+10*x[j]+x[min(j+1, last)])*(1.0/12) - carry*rest
			pivots[j] = 1 / (diagonal - carry*side)
			v[j], carry = rest, side*pivots[j]
		}
		above := 0.0
		for j := last; j >= 0; j-- {
			v[j] = (v[j] - above) * pivots[j]
			above = (c[j]*(1.0/12) - stiffness) * v[j]
		}
	}
}
