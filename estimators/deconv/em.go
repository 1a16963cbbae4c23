package deconv

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

// EM takes some steps of (2.5) towards the maximum of the likelihood. That
// maximum is discrete, so stopping early is what smooths, and the estimate
// depends on the start. Without noise one step gives the sample itself, and Fit
// fails with errors.ErrUnsupported.
//
// As a tuning.Tunable its h is 1/steps. The estimate's parameters are steps and
// objective, the negative log likelihood (2.4).
type EM struct {
	// Steps is a whole bandwidth.Fixed, a bandwidth.Power that grows with n and
	// is rounded, bandwidth.HeldOut (the default) or bandwidth.Oracle.
	Steps  bandwidth.Rule `key:"steps" default:"heldout" choices:"heldout|oracle" help:"how many steps: a number, a power such as 2*n^0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that steps=oracle minimises"`

	// Start names a truth, such as "normal" for the standard normal. The default
	// is proportional to exp(-|y - mean X|/sd X).
	Start string `key:"start" help:"the density to start from, as a truth such as normal; by default a Laplace one with the data's mean and sd as its scale"`

	// From and To are known ends of the support of Y, or nil.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`
}

const maxSteps = 100_000

// Name returns the estimator's name on the command line.
func (e EM) Name() string { return spec.Name("em", e) }

// Choice describes e to the bandwidth rules.
func (e EM) Choice() tuning.Choice { return choice(e.Steps, e.Metric) }

// Validate checks the options.
func (e EM) Validate() error {
	c := e.Choice()
	switch rule := e.Steps.(type) {
	case bandwidth.Fixed:
		if steps := float64(rule); steps != math.Round(steps) || steps < 1 || steps > maxSteps {
			return fmt.Errorf("steps must be a whole number from 1 to %d, not %g", maxSteps, steps)
		}
	case bandwidth.Power:
		if !(rule.C > 0 && rule.Exponent >= 0 && rule.Exponent <= 2) {
			return fmt.Errorf("steps must be positive, with an exponent of n from 0 to 2, not %s", rule)
		}
		c.H = bandwidth.Fixed(1)
	}
	if e.Start != "" {
		start, err := truths.Parse(e.Start)
		if err != nil {
			return fmt.Errorf("start: %w", err)
		}
		if start.Shape().Kind == sim.Atoms {
			return fmt.Errorf("start: %s is discrete", e.Start)
		}
	}
	return validate(c, e.support())
}

// checkStart fails if the start has no mass near the data.
func (e EM) checkStart(c setting) error {
	if e.Start == "" {
		return nil
	}
	start, _ := truths.Parse(e.Start) // Validate has checked it
	lo, hi := c.sample.Range()
	cdf := evaluate(start.CDF, max(lo-c.noise.centre-c.noise.bulk, c.lo), min(hi-c.noise.centre+c.noise.bulk, c.hi))
	if cdf[1]-cdf[0] < 1e-15 {
		return fmt.Errorf("the start, %s, has no mass near the data", e.Start)
	}
	return nil
}

// checkOverlap fails if the noise is narrower than the gaps between the values.
// Then every number of steps leaves a spike at each, and no held-out value is near one.
func checkOverlap(c setting) error {
	spread, err := c.spread()
	if n := float64(c.sample.Len()); err == nil && n*c.noise.bulk < spread {
		return fmt.Errorf("the noise is too narrow for em to smooth %g values, and one step leaves a spike at each; use ems or nems", n)
	}
	return err
}

// Range returns the values of 1/steps at which a search starts.
func (e EM) Range(*sim.Sample) (lo, hi float64, err error) { return 1.0 / 1024, 1, nil }

// With returns e with about 1/h steps.
func (e EM) With(h float64) sim.Estimator {
	e.Steps, e.Metric = bandwidth.Fixed(stepsAt(h)), ""
	return e
}

func stepsAt(h float64) float64 { return max(math.Round(1/h), 1) }

// Given returns e for samples from t, which steps=oracle must know.
func (e EM) Given(t sim.Truth) (_ sim.Estimator, err error) {
	e.Steps, err = tuning.Given(e, t)
	return e, err
}

// Sweep returns fits that are made once for each number of steps.
func (e EM) Sweep(s *sim.Sample) tuning.Trial {
	known := map[float64]sim.Estimate{}
	return func(h float64) (_ sim.Estimate, _ float64, err error) {
		steps := stepsAt(h)
		if known[steps] == nil {
			known[steps], err = e.With(h).Fit(s)
		}
		return known[steps], 1 / steps, err
	}
}

// Fit returns the estimate.
func (e EM) Fit(s *sim.Sample) (sim.Estimate, error) { return withRule(e.Choice().H, s, e.fit) }

func (e EM) fit(s *sim.Sample) (sim.Estimate, error) {
	c, err := newSetting(s, e.support())
	if err = cmp.Or(e.Validate(), err); err != nil {
		return nil, err
	}
	if c.noise.law == nil {
		return nil, sim.Unsupported("em needs noise: without it, one step gives the sample itself, which has no density")
	}
	if err := e.checkStart(c); err != nil {
		return nil, err
	}
	var h float64
	switch rule := e.Choice().H; {
	case rule == bandwidth.HeldOut:
		if err := checkOverlap(c); err != nil {
			return nil, err
		}
		var candidates []float64
		for k := range 21 {
			candidates = append(candidates, 1/math.Round(math.Exp2(float64(k)/2)))
		}
		h, err = c.heldOut(e, slices.Compact(candidates))
	case rule.String() == bandwidth.Oracle.String():
		h, err = bandwidth.Select(rule, s)
	default:
		h, err = bandwidth.Select(rule, s)
		h = 1 / h
	}
	if err != nil {
		return nil, err
	}
	return asEstimate(c.fit(e, h, 0, nil))
}

func (e EM) support() support { return supportOf(e.From, e.To) }

// mesh has the same nodes for any number of steps, so that they lie on one path.
func (e EM) mesh(c setting, h float64) (mesh, error) {
	z := c.noise
	if z.pole {
		return mesh{}, sim.Unsupported("em needs noise with a bounded density: the peak of %s would give it a pole at each value", z.law.Name())
	}
	step := z.scale / 32
	if !z.smooth {
		step /= 5 // the estimate inherits the noise's jumps
	}
	if c.searching {
		step *= 3
	}
	m := mesh{axis: c.axis(step / refinement), pad: min(z.tail, 4*z.bulk), sharp: z.smooth, spiky: true}
	if e.Start == "" {
		// Under normal noise a step bends the log density by 1/σ² at most.
		m.peak = 0.75 * z.sigma * math.Sqrt(h)
	}
	return m, nil
}

func (e EM) start(c setting, pr *problem) []float64 {
	if e.Start == "" {
		return pr.masses(c.start(0), 1e-100)
	}
	start, _ := truths.Parse(e.Start) // Validate has checked it
	return pr.masses(start.Density, 1e-100)
}

func (e EM) solve(pr *problem, h float64, p []float64, _ float64) (map[string]float64, error) {
	steps := stepsAt(h)
	mean := make([]float64, len(pr.g))
	if err := takeSteps(pr, p, 0, steps, func() { floats.AddScaled(mean, 1/steps, pr.logG()) }); err != nil {
		return nil, err
	}
	pr.expect(p)
	objective := pr.loss()
	vec.Exp(pr.g, mean) // as stepsLaw wants it
	return map[string]float64{"steps": steps, "objective": objective}, nil
}

func (e EM) tails(c setting, params map[string]float64) tailLaw {
	law := stepsLaw{steps: params["steps"], reach: 1.3 * c.noise.bulk}
	if e.Start == "" {
		mean, scale := c.startFrame(0)
		law.logStart = func(y float64) float64 { return -math.Abs(y-mean) / scale }
		return law
	}
	start, _ := truths.Parse(e.Start) // Validate has checked it
	logs, ok := start.(sim.LogDensitier)
	if shape := start.Shape(); !ok || !math.IsInf(shape.Lo, 0) || !math.IsInf(shape.Hi, 0) || len(shape.Breaks) > 1 {
		return nil // it may vanish somewhere
	}
	law.logStart = func(y float64) float64 { return evaluate(logs.LogDensity, y)[0] }
	return law
}

// takeSteps takes p, the result of some steps, on to that of more. Unless each is
// nil, it is called at each step, when g is that of the step's start.
func takeSteps(pr *problem, p []float64, taken, steps float64, each func()) error {
	if limit := min(maxSteps, math.Floor(maxEffort/(2*pr.work+20*float64(pr.size)))); steps > limit {
		return fmt.Errorf("%g steps are past the limit, which is %g on this grid", steps, limit)
	}
	for range int(steps - taken) {
		for j, r := range pr.ratios(p) {
			if p[j] *= r; p[j] < floor {
				p[j] = floor
			}
		}
		if each != nil {
			each()
		}
	}
	floats.Scale(1/numeric.Sum(p), p)
	return nil
}
