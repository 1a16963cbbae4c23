package deconv

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// EMS is the limit of EM steps that are each followed by smoothing with a
// Gaussian kernel, (2.6). Without noise it is that kernel's estimate.
//
// The estimate's parameters are h, iterations and objective, which is the
// negative log likelihood (2.4). EMS does not minimise that, or anything else.
type EMS struct {
	H      bandwidth.Rule `key:"h" default:"heldout" choices:"heldout|oracle" help:"the smoother's standard deviation: a number, a power such as 0.5*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`

	// From and To are known ends of the support of Y, or nil.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`
}

// Name returns the estimator's name on the command line.
func (e EMS) Name() string { return spec.Name("ems", e) }

// Choice describes e to the bandwidth rules.
func (e EMS) Choice() tuning.Choice { return choice(e.H, e.Metric) }

// Validate checks the options.
func (e EMS) Validate() error { return validate(e.Choice(), e.support()) }

// Range returns the bandwidths at which a search starts.
func (e EMS) Range(s *sim.Sample) (lo, hi float64, err error) { return searchRange(s, e.support(), 1) }

// With returns e with the bandwidth h.
func (e EMS) With(h float64) sim.Estimator { return EMS{H: bandwidth.Fixed(h), From: e.From, To: e.To} }

// Given returns e for samples from t, which h=oracle must know.
func (e EMS) Given(t sim.Truth) (_ sim.Estimator, err error) {
	e.H, err = tuning.Given(e, t)
	return e, err
}

// Sweep returns fits that each start from the one before.
func (e EMS) Sweep(s *sim.Sample) tuning.Trial { return sweep(e, s) }

// Fit returns the estimate.
func (e EMS) Fit(s *sim.Sample) (sim.Estimate, error) { return fitSmoothed(e, s, e.From, e.To) }

func (e EMS) support() support { return supportOf(e.From, e.To) }

var gaussianMesh = penalizedMesh{reach: 6, coarsest: 1, finest: 1.0 / 20}

func (e EMS) mesh(c setting, h float64) (mesh, error) { return gaussianMesh.at(c, h) }

func (e EMS) solve(pr *problem, h float64, p []float64, tol float64) (map[string]float64, error) {
	updates, err := converge(emsUpdate(pr, h), p, tol, pr.updatesAllowed())
	pr.expect(p)
	return map[string]float64{"h": h, "iterations": float64(updates), "objective": pr.loss()}, err
}

func (e EMS) tails(c setting, params map[string]float64) tailLaw {
	return smoothingLaw(c, params["h"], false)
}

func emsUpdate(pr *problem, h float64) update {
	smoother := newSmoother(h/pr.step, pr.segments)
	return func(next, p, _ []float64) float64 {
		for j, r := range pr.ratios(p) {
			next[j] = p[j] * r
		}
		smoother.apply(next, next)
		floats.Scale(1/numeric.Sum(next), next)
		return math.NaN()
	}
}

// fitSmoothed fits EMS or NEMS, which without noise are kernel estimates.
func fitSmoothed(m method, s *sim.Sample, from, to *float64) (sim.Estimate, error) {
	return withRule(m.Choice().H, s, func(s *sim.Sample) (sim.Estimate, error) {
		c, h, err := choose(m, s)
		if err != nil {
			return nil, err
		}
		if nems, _ := m.(NEMS); c.noise.law == nil && nems.Data != Smoothed {
			return kernel.KDE{H: bandwidth.Fixed(h), From: from, To: to}.Fit(s)
		}
		return asEstimate(c.fit(m, h, c.tolerance(), nil))
	})
}

// NEMS minimises the smoothed negative log likelihood (2.9),
//
//	-mean log (k * exp(A * log f))(X_i),
//
// where k is the noise's density and A a Gaussian kernel. Without noise it is
// that kernel's estimate.
//
// The estimate's parameters are h, iterations, objective and gap, which bounds
// how far the objective is above its minimum. At a small h the bound is loose.
type NEMS struct {
	H      bandwidth.Rule `key:"h" default:"heldout" choices:"heldout|oracle" help:"the smoother's standard deviation: a number, a power such as 0.5*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
	Data   Data           `key:"data" default:"raw" choices:"raw|smoothed" help:"smoothed smooths the data by the same kernel first, as in (2.17)"`

	// From and To are known ends of the support of Y, or nil.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`
}

// Data says what NEMS is fitted to. The default is the sample as it is.
type Data string

// Smoothed replaces the sample by its kernel estimate, as in (2.17).
const Smoothed Data = "smoothed"

// Name returns the estimator's name on the command line.
func (e NEMS) Name() string { return spec.Name("nems", e) }

// Choice describes e to the bandwidth rules.
func (e NEMS) Choice() tuning.Choice { return choice(e.H, e.Metric) }

// Validate checks the options.
func (e NEMS) Validate() error {
	return cmp.Or(spec.CheckChoices(e), validate(e.Choice(), e.support()))
}

// Range returns the bandwidths at which a search starts.
func (e NEMS) Range(s *sim.Sample) (lo, hi float64, err error) { return searchRange(s, e.support(), 1) }

// With returns e with the bandwidth h.
func (e NEMS) With(h float64) sim.Estimator {
	e.H, e.Metric = bandwidth.Fixed(h), ""
	return e
}

// Given returns e for samples from t, which h=oracle must know.
func (e NEMS) Given(t sim.Truth) (_ sim.Estimator, err error) {
	e.H, err = tuning.Given(e, t)
	return e, err
}

// Sweep returns fits that each start from the one before.
func (e NEMS) Sweep(s *sim.Sample) tuning.Trial { return sweep(e, s) }

// Fit returns the estimate.
func (e NEMS) Fit(s *sim.Sample) (sim.Estimate, error) { return fitSmoothed(e, s, e.From, e.To) }

func (e NEMS) support() support { return supportOf(e.From, e.To) }

func (e NEMS) mesh(c setting, h float64) (mesh, error) {
	m, err := gaussianMesh.at(c, h)
	if e.Data == Smoothed {
		m.blur, m.pad = h, m.pad+3*h
	}
	return m, err
}

func (e NEMS) solve(pr *problem, h float64, p []float64, tol float64) (map[string]float64, error) {
	T := nemsUpdate(pr, h)
	updates, err := converge(T, p, tol, pr.updatesAllowed())
	next, logP, most := make([]float64, len(p)), make([]float64, len(p)), 1.0
	vec.Log(logP, p)
	objective := T(next, p, logP)
	for j, v := range next {
		most = max(most, v/p[j])
	}
	return map[string]float64{"h": h, "iterations": float64(updates), "objective": objective, "gap": math.Log(most)}, err
}

func (e NEMS) tails(c setting, params map[string]float64) tailLaw {
	if e.Data == Smoothed {
		return nil
	}
	return smoothingLaw(c, params["h"], true)
}

func nemsUpdate(pr *problem, h float64) update {
	smoother := newSmoother(h/pr.step, pr.segments)
	return func(next, _, logP []float64) float64 {
		// The mass that this lacks is the penalty, so it is not scaled up.
		psi := next
		smoother.apply(psi, logP)
		vec.Exp(psi, psi)
		for j, r := range pr.ratios(psi) {
			next[j] = psi[j] * r
		}
		smoother.apply(next, next)
		floats.Scale(1/numeric.Sum(next), next)
		return pr.loss()
	}
}
