package deconv

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
)

// A method is an iterative estimator whose smoothing is yet to be fixed.
type method interface {
	tuning.Chooser
	support() support
	mesh(c setting, h float64) (mesh, error)
	// solve replaces the start p by the solution, and returns its parameters.
	solve(pr *problem, h float64, p []float64, tol float64) (map[string]float64, error)
	// tails returns the law of those of a solution with these parameters, or nil.
	tails(c setting, params map[string]float64) tailLaw
}

// A penalizedMesh is the discretisation of a method whose h is a length.
type penalizedMesh struct {
	reach            float64 // of the tails, in bandwidths
	coarsest, finest float64 // the limits of the step, in bandwidths
}

// at returns a mesh that resolves the narrowest bump, whose standard deviation
// is about √(h·scale) if that exceeds h.
func (m penalizedMesh) at(c setting, h float64) (mesh, error) {
	z := c.noise
	if width := c.hi - c.lo; h > 8*width {
		return mesh{}, fmt.Errorf("h = %g is over 8 times the width of the support", h)
	}
	step := min(math.Sqrt(h*z.scale)/4, m.coarsest*h, z.scale/resolved)
	switch {
	case z.pole:
		step /= 4
	case !z.smooth || c.known(): // errors are then of order step²
		step /= 2
	case c.sample.Len() >= 50_000: // the bulk is smooth, and the range is wide
		step = min(step*math.Sqrt2, m.coarsest*h, max(step, z.scale/6))
	}
	// Binning also skews each value a little, which a few values do not average out.
	step *= min(0.3+float64(c.sample.Len())/50, 1)
	a := c.axis(max(step, m.finest*h) / refinement)
	return mesh{axis: a, pad: m.reach*h + z.bulk, sharp: z.smooth && a.step <= z.scale/resolved}, nil
}

// refinement divides every step. Tests raise it to measure what the grids cost.
var refinement = 1.0

// tolerance returns the change in L1 at which iteration stops. The distance to
// the limit may be a hundred times that, and must be small beside n^-1/2.
func (c setting) tolerance() float64 {
	return min(finalTolerance, 1e-5/math.Sqrt(float64(c.sample.Len())))
}

// trialTolerance is the same for a fit that only helps to choose h.
func (c setting) trialTolerance() float64 { return 2e-5 / math.Sqrt(float64(c.sample.Len())) }

// start is a two-sided exponential density with the data's mean and scale.
func (c setting) start(h float64) func(dst, x []float64) {
	mean, sd := c.startFrame(h)
	return func(dst, x []float64) {
		for i, v := range x {
			dst[i] = math.Exp(-math.Abs(v-mean)/sd) / (2 * sd)
		}
	}
}

func (c setting) startFrame(h float64) (centre, scale float64) {
	mean, sd := c.sample.Moments()
	return min(max(mean-c.noise.centre, c.lo), c.hi), max(sd, c.noise.scale, h)
}

// leastStart is the least mass of a cell at the start.
const leastStart = 1e-14

// fit fits m at h. It starts from an earlier estimate, if that is not nil.
func (c setting) fit(m method, h, tol float64, earlier *estimate) (*tailed, error) {
	grid, err := m.mesh(c, h)
	if err != nil {
		return nil, err
	}
	data, err := c.bin(grid.axis, grid.margin())
	if err != nil {
		return nil, err
	}
	pr, err := newProblem(grid, c.noise, data)
	if err != nil {
		return nil, err
	}
	p := c.begin(m, pr, h, earlier)
	params, err := m.solve(pr, h, p, tol)
	if err != nil {
		return nil, err
	}
	e := &tailed{estimate: newEstimate(pr, p, c.support, params), setting: c, problem: pr, p: p}
	if z := c.noise; z.sigma > 0 || z.laplace > 0 || z.law == nil {
		e.law = m.tails(c, params)
	}
	return e, nil
}

func (c setting) begin(m method, pr *problem, h float64, earlier *estimate) []float64 {
	if em, isEM := m.(EM); isEM {
		return em.start(c, pr)
	}
	if earlier != nil {
		return pr.masses(earlier.Density, leastStart)
	}
	return pr.masses(c.start(h), leastStart)
}

// withRule calls fit on s, whose ties are spread if the rule judges by the data.
func withRule(rule bandwidth.Rule, s *sim.Sample, fit func(*sim.Sample) (sim.Estimate, error)) (sim.Estimate, error) {
	if rule != bandwidth.HeldOut && rule != Capped {
		return fit(s)
	}
	if z, err := noiseOf(s); err == nil && z.law != nil {
		z.known.FlagIfSwamping(s)
	}
	return observed.Unrounded(s, fit)
}

// choose returns the setting of s, and the h that m's rule gives.
func choose(m method, s *sim.Sample) (c setting, h float64, err error) {
	if err := sim.Validate(m); err != nil {
		return c, 0, err
	}
	if c, err = newSetting(s, m.support()); err != nil {
		return c, 0, err
	}
	if rule := m.Choice().H; rule != bandwidth.HeldOut {
		h, err = bandwidth.Select(rule, s)
		return c, h, err
	}
	_, hi, err := m.Range(s)
	if err != nil {
		return c, 0, err
	}
	// Go below the usual eleven only if the noise is weak. Where it swamps Y, the
	// likelihood asks for ever less smoothing, at an ever greater cost.
	var candidates []float64
	for h := hi; len(candidates) < 11 || len(candidates) < 20 && h > c.noise.scale/10; h /= 1.35 {
		candidates = append(candidates, h)
	}
	h, err = c.heldOut(m, candidates)
	return c, h, err
}

// choice describes a method's rule, whose default is heldout.
func choice(h bandwidth.Rule, metric tuning.Metric) tuning.Choice {
	if h == nil {
		h = bandwidth.HeldOut
	}
	return tuning.Choice{H: h, Metric: metric}
}

// validate checks the options that all the estimators with an h have.
func validate(c tuning.Choice, b support) error {
	if _, forKernels := c.H.(bandwidth.KernelRule); forKernels || c.H == bandwidth.AMISE {
		return fmt.Errorf("h=%s is a rule for data without noise", c.H)
	}
	return cmp.Or(b.validate(), c.Validate())
}

// searchRange returns the bandwidths worth searching for a Gaussian smoother,
// times factor. For n = 500, var Y = 1 and var Z = 1/4 they are 0.035 to 0.7.
func searchRange(s *sim.Sample, b support, factor float64) (lo, hi float64, err error) {
	c, err := newSetting(s, b)
	if err != nil {
		return 0, 0, err
	}
	spread, err := c.spread()
	hi = factor * 2.18 * spread * math.Pow(float64(s.Len()), -0.2)
	return hi / 20, hi, err
}

// sweep returns fits that each start from the one before.
func sweep(m method, s *sim.Sample) tuning.Trial {
	c, err := newSetting(s, m.support())
	c.binned = map[binning][]sim.Run{}
	var earlier *estimate
	return func(h float64) (sim.Estimate, float64, error) {
		if err := cmp.Or(err, bandwidth.Fixed(h).Validate()); err != nil {
			return nil, h, err
		}
		e, err := c.fit(m, h, c.trialTolerance(), earlier)
		if err != nil {
			return nil, h, err
		}
		earlier = e.estimate
		return e.result(), h, nil
	}
}

// asEstimate returns the result of a fit, if it has one.
func asEstimate(e *tailed, err error) (sim.Estimate, error) {
	if err != nil {
		return nil, err
	}
	return e.result(), nil
}
