package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// PMF is the discrete law of greatest likelihood on a declared support. With no
// constraint that binds, it is the relative frequencies. Under one that does,
// points that were never observed may get mass.
type PMF struct {
	// Support lists the possible values in ascending order, and has no default.
	Support Points `key:"support" help:"the possible values, which must be given: whole numbers as 0..9, or a list as 0_0.5_2"`

	// Given takes the shapes, Mode, Mean, Moment, Variance, CDF, Quantile and priors.
	Given []Constraint
}

// The most points that a support may have, and the most where a prior or the
// general solver is needed, whose time is cubic.
const (
	maxSupport = 2000
	maxDense   = 400
)

// Name returns the estimator's name on the command line.
func (e PMF) Name() string { return name("pmf", e, e.Given) }

// Validate checks the support and the constraints.
func (e PMF) Validate() error {
	if err := cmp.Or(e.Support.check(), checkGiven(e.Given, lawKeys)); err != nil {
		return err
	}
	_, err := newModel(&atoms{x: e.Support}, e.Given)
	return err
}

// Fit fails if a value is not in the support.
func (e PMF) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := cmp.Or(e.Support.check(), checkGiven(e.Given, lawKeys)); err != nil {
		return nil, err
	}
	f, err := frequencies(s, e.Support)
	if err != nil {
		return nil, err
	}
	fitted, err := e.fit(&atoms{x: e.Support, f: f})
	return resolved(s, fitted, err)
}

// Project returns the limit of the estimates on samples from t, which must be
// discrete and lie on the support.
func (e PMF) Project(t sim.Truth) (sim.Truth, error) {
	return projectAtoms(e, t, func() *atoms { return &atoms{x: e.Support} }, e.fit)
}

func (e PMF) fit(a *atoms) (estimate, error) {
	s, err := fit(a, e.Given, (*model).solve)
	if err != nil {
		return nil, err
	}
	return &masses{x: a.x, p: s.u, params: s.params()}, nil
}

func (s solution) params() map[string]float64 {
	return map[string]float64{"loglik": s.loglik, "gap": s.gap}
}

// frequencies returns the share of the sample at each point.
func frequencies(s *sim.Sample, support []float64) ([]float64, error) {
	f := make([]float64, len(support))
	var stray error
	count := func(x, weights []float64) {
		for i, v := range x {
			k := int(v - support[0]) // right for consecutive whole numbers
			if k < 0 || k >= len(f) || support[k] != v {
				var found bool
				if k, found = slices.BinarySearch(support, v); !found {
					if stray == nil {
						stray = fmt.Errorf("the value %s is not in the support, %s", spec.FormatNumber(v), Points(support))
					}
					return
				}
			}
			if weights == nil {
				f[k]++
			} else {
				f[k] += weights[i]
			}
		}
	}
	var err error
	if s.Counted() {
		var x, weights []float64
		lo, hi := s.Range()
		x, weights, err = s.Weighted(max(hi-lo, 1))
		count(x, weights)
	} else {
		err = s.Batches(func(x []float64) { count(x, nil) })
	}
	for k := range f {
		f[k] /= float64(s.Len())
	}
	return f, cmp.Or(err, stray)
}

// resolved refuses a fit to so many counts that the solver's tolerance would
// show beside the sampling error. Closed forms have no such limit.
func resolved(s *sim.Sample, fitted estimate, err error) (sim.Estimate, error) {
	if err == nil && s.Counted() && s.Len() > 1<<26 && fitted.Params()["gap"] > 0 {
		return nil, errors.New("these constraints have no closed form, and the solver is too coarse for n above 2^26")
	}
	return fitted, err
}

// masses is a fitted discrete law.
type masses struct {
	x, p   []float64
	params map[string]float64
}

func (m *masses) Params() map[string]float64 { return m.params }

func (m *masses) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = 0
		if k, found := slices.BinarySearch(m.x, v); found {
			dst[i] = m.p[k]
		}
	}
}

func (m *masses) CDF(dst, x []float64) {
	below := make([]float64, len(m.p)+1)
	for k, p := range m.p {
		below[k+1] = min(below[k]+p, 1)
	}
	below[len(m.p)] = 1
	for i, v := range x {
		k, found := slices.BinarySearch(m.x, v)
		dst[i] = below[k+int(indicator(found))]
	}
}

func (m *masses) Shape() sim.Shape {
	return sim.Shape{Kind: sim.Atoms, Lo: m.x[0], Hi: m.x[len(m.x)-1], Breaks: m.x}
}
