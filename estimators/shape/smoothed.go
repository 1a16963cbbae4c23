package shape

import (
	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Monotone is the decreasing density g on [0, ∞) that maximises ∫ k log g, where
// k is the Gaussian kernel estimate, reflected at 0. It is k with its rises
// levelled out. The zero value has the bandwidth of Sheather and Jones.
//
// The estimate's Density comes from the unbinned sum. Its parameter is h.
type Monotone struct {
	H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj|lscv|isj|double|heldout|amise|oracle" help:"bandwidth: a number, a power such as 0.8*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
}

// Name returns the estimator's name on the command line.
func (m Monotone) Name() string { return spec.Name("monotone", m) }

// Validate checks the options.
func (m Monotone) Validate() error { return m.Choice().Validate() }

// Choice describes m to the bandwidth rules.
func (m Monotone) Choice() tuning.Choice {
	return tuning.Choice{H: m.H, Metric: m.Metric, From: new(0.0)}
}

// Range returns the bandwidths at which a search starts.
func (m Monotone) Range(s *sim.Sample) (lo, hi float64, err error) { return m.Choice().Range(s) }

// With returns the estimator with the bandwidth h.
func (Monotone) With(h float64) sim.Estimator { return Monotone{H: bandwidth.Fixed(h)} }

// Given returns m for samples from t, which h=amise and h=oracle must know.
func (m Monotone) Given(t sim.Truth) (_ sim.Estimator, err error) {
	m.H, err = tuning.Given(m, t)
	return m, err
}

// Fit fails if a value is negative.
func (m Monotone) Fit(s *sim.Sample) (sim.Estimate, error) {
	if lo, _ := s.Range(); lo < 0 {
		return nil, errNegative(lo)
	}
	return fitSmoothed(m, s, true)
}

// Unimodal is the unimodal density g that maximises ∫ k log g, where k is the
// Gaussian kernel estimate. It is k with all peaks but one levelled out. The
// zero value has the bandwidth of Sheather and Jones.
//
// The estimate's Density comes from the unbinned sum. Its parameter is h.
type Unimodal struct {
	H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj|lscv|isj|double|heldout|amise|oracle" help:"bandwidth: a number, a power such as 0.8*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
}

// Name returns the estimator's name on the command line.
func (u Unimodal) Name() string { return spec.Name("unimodal", u) }

// Validate checks the options.
func (u Unimodal) Validate() error { return u.Choice().Validate() }

// Choice describes u to the bandwidth rules.
func (u Unimodal) Choice() tuning.Choice { return tuning.Choice{H: u.H, Metric: u.Metric} }

// Range returns the bandwidths at which a search starts.
func (u Unimodal) Range(s *sim.Sample) (lo, hi float64, err error) { return u.Choice().Range(s) }

// With returns the estimator with the bandwidth h.
func (Unimodal) With(h float64) sim.Estimator { return Unimodal{H: bandwidth.Fixed(h)} }

// Given returns u for samples from t, which h=amise and h=oracle must know.
func (u Unimodal) Given(t sim.Truth) (_ sim.Estimator, err error) {
	u.H, err = tuning.Given(u, t)
	return u, err
}

// Fit keeps the leftmost peak if several serve equally well.
func (u Unimodal) Fit(s *sim.Sample) (sim.Estimate, error) { return fitSmoothed(u, s, false) }
