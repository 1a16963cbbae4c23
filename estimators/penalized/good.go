// Package penalized provides Good's maximum penalised likelihood estimator.
// Equation numbers refer to chapter 1 of Eggermont and LaRiccia (2001).
//
// Two other estimators of that chapter need no solver, for they are kernel
// estimates: penalised least squares (1.23) is kernel.KDE with the Laplace
// kernel at the same h, and the smoothed likelihood (1.27) is kernel.KDE with
// the kernel that does the smoothing.
package penalized

import (
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Good is the density g that minimises (1.20),
//
//	-mean log g(X_i) + penalty²·∫((√g)′)².
//
// It is u²/∫u², where u solves (1.22) with the kernel exp(-|x|/h)/(2h). The
// solution is exact, to rounding, and takes linear time after sorting. From
// counts, the same equations are solved on a fine lattice.
//
// The estimate's parameters are h and penalty, which is h·√∫u² and so lies
// between h/√2 and h. The rules heldout and oracle search with Good's own fits.
// The others give the h of the Gaussian kernel estimate, unconverted. The zero
// value has that of Sheather and Jones.
type Good struct {
	H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj|lscv|isj|double|heldout|amise|oracle" help:"the bandwidth in (1.22): a number, a power such as 1.5*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
}

// Name returns the estimator's name on the command line.
func (g Good) Name() string { return spec.Name("good", g) }

// Choice describes g to the bandwidth rules.
func (g Good) Choice() tuning.Choice { return tuning.Choice{H: g.H, Metric: g.Metric} }

// Validate checks the options.
func (g Good) Validate() error { return g.Choice().Validate() }

// Range returns the bandwidths at which a search starts.
func (g Good) Range(s *sim.Sample) (lo, hi float64, err error) { return g.Choice().Range(s) }

// With returns g with the bandwidth h.
func (g Good) With(h float64) sim.Estimator { return Good{H: bandwidth.Fixed(h)} }

// Given returns g for samples from t, which h=amise and h=oracle must know.
func (g Good) Given(t sim.Truth) (_ sim.Estimator, err error) {
	g.H, err = tuning.Given(g, t)
	return g, err
}

// Fit returns the estimate.
func (g Good) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if s.Counted() {
		b, err := tuning.Select(g, s)
		if err != nil {
			return nil, err
		}
		return fitLattice(s, b)
	}
	x, err := s.Values(nil)
	if err == nil && !slices.IsSorted(x) {
		x, err = s.Sorted(x)
	}
	if err != nil {
		return nil, err
	}
	b, err := tuning.Select(g, s)
	if err != nil {
		return nil, err
	}
	if _, _, err := splitRemote(x, b); err != nil {
		return nil, err
	}
	v, mass, err := solve(x, nil, b)
	if err != nil {
		return nil, err
	}
	return &estimate{x: x, v: v, b: b, mass: mass}, nil
}
