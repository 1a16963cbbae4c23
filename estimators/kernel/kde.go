package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// KDE is the kernel estimator, the mean of K((x - X_i)/h)/h. The zero value
// has the Gaussian kernel and the bandwidth of Sheather and Jones.
//
// The estimate's Density is the unbinned sum, to about nine digits. Its
// parameter is h. From counts, the Laplace, uniform and Epanechnikov estimates
// have only their binned form, and no linear boundary.
type KDE struct {
	Kernel Kernel         `key:"kernel" default:"gaussian" choices:"gaussian|laplace|uniform|epanechnikov|flattop" help:"the kernel"`
	H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj|lscv|isj|double|heldout|amise|oracle" help:"bandwidth: a number, a power such as 0.8*n^-0.2, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`

	// From and To are known ends of the support, or nil. Use new(0.0) for zero.
	From     *float64 `key:"from" help:"known lower end of the support"`
	To       *float64 `key:"to" help:"known upper end of the support"`
	Boundary Boundary `key:"boundary" default:"reflect" choices:"reflect|linear" help:"the correction at from and to"`
}

// A Boundary is a way to respect a known end of the support.
type Boundary string

const (
	// Reflect folds the mass that falls outside back in. Unless the density is
	// level at the end, a bias of order h remains there.
	Reflect Boundary = "reflect"

	// Linear uses the kernel (a₂ - a₁u)K(u)/(a₀a₂ - a₁²), where a_j is the j-th
	// moment of the part of K inside the support. The bias is of order h²
	// everywhere, but the estimate may be negative and its mass is not exactly 1.
	Linear Boundary = "linear"
)

// Name returns the estimator's name on the command line.
func (k KDE) Name() string { return spec.Name("kde", k) }

// profile is nil for an unknown kernel.
func (k KDE) profile() *profile { return profiles[cmp.Or(k.Kernel, Gaussian)] }

// Validate checks the options.
func (k KDE) Validate() error {
	if k.profile() == nil || (k.Boundary != "" && k.Boundary != Reflect && k.Boundary != Linear) {
		return spec.CheckChoices(k)
	}
	b := k.bounds()
	if !(b.lo < b.hi) {
		return fmt.Errorf("from=%g is not below to=%g", b.lo, b.hi)
	}
	if k.Boundary == Linear && b.none() {
		return errors.New("boundary=linear needs from, to or both")
	}
	if k.Kernel == FlatTop {
		if _, ok := k.H.(bandwidth.KernelRule); ok || k.H == nil || k.H == bandwidth.AMISE {
			return errors.New("the flattop kernel needs h as a number, a power of n, heldout or oracle: the other rules hold only for second-order kernels")
		}
		if k.Boundary == Linear {
			return errors.New("boundary=linear needs a second-order kernel, not flattop")
		}
	}
	return k.Choice().Validate()
}

// Choice describes k to the bandwidth rules.
func (k KDE) Choice() tuning.Choice {
	c := tuning.Choice{H: k.H, Metric: k.Metric, From: k.From, To: k.To, Corrected: k.Boundary == Linear}
	c.GaussianKDE = cmp.Or(k.Kernel, Gaussian) == Gaussian && k.bounds().none()
	if p := k.profile(); p != nil {
		c.PerGaussian = p.perGaussian
	}
	return c
}

// Range returns the bandwidths at which a search starts.
func (k KDE) Range(s *sim.Sample) (lo, hi float64, err error) { return k.Choice().Range(s) }

// With returns k with the bandwidth h.
func (k KDE) With(h float64) sim.Estimator {
	k.H, k.Metric = bandwidth.Fixed(h), ""
	return k
}

// Given returns k for samples from t, which h=amise and h=oracle must know.
func (k KDE) Given(t sim.Truth) (_ sim.Estimator, err error) {
	k.H, err = tuning.Given(k, t)
	return k, err
}

func (k KDE) bounds() bounds {
	b := bounds{math.Inf(-1), math.Inf(1)}
	if k.From != nil {
		b.lo = *k.From
	}
	if k.To != nil {
		b.hi = *k.To
	}
	return b
}

// Fit fails if a value lies outside From and To.
func (k KDE) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := k.check(s); err != nil {
		return nil, err
	}
	h, err := tuning.Select(k, s)
	if err != nil {
		return nil, err
	}
	return k.fit(s, h, nil)
}

// Sweep returns fits that share one binning of s.
func (k KDE) Sweep(s *sim.Sample) tuning.Trial {
	err := k.With(1).(KDE).check(s)
	shared := &rebin.Lattices{Sample: s, Unit: 1, Ahead: 5}
	return func(h float64) (sim.Estimate, float64, error) {
		if err := cmp.Or(err, bandwidth.Fixed(h).Validate()); err != nil {
			return nil, h, err
		}
		e, err := k.fit(s, h, shared)
		return e, h, err
	}
}

func (k KDE) check(s *sim.Sample) error {
	if err := k.Validate(); err != nil {
		return err
	}
	b := k.bounds()
	if lo, hi := s.Range(); lo < b.lo || hi > b.hi {
		return fmt.Errorf("the sample has values outside the support given, %g to %g", b.lo, b.hi)
	}
	return nil
}

// fit bins s afresh if shared is nil.
func (k KDE) fit(s *sim.Sample, h float64, shared *rebin.Lattices) (sim.Estimate, error) {
	b := k.bounds()
	switch {
	case k.Kernel == FlatTop && b.twoSided():
		return fitCosines(s, h, b)
	case b.twoSided() && h > maxFolds*(b.hi-b.lo):
		return nil, fmt.Errorf("h = %g is over %d times the width of the support", h, maxFolds)
	}
	e := &estimate{sample: s, kernel: k.profile(), h: h, bounds: b}
	if k.Boundary == Linear {
		e.kernel = e.kernel.forLinear()
	}
	if s.Counted() {
		if err := e.suitCounts(k.Boundary); err != nil {
			return nil, err
		}
	}
	w, err := e.bin(shared)
	switch {
	case err != nil:
		return nil, err
	case k.Boundary == Linear:
		return newLinear(e, w)
	}
	e.smooth(w)
	if s.Counted() && e.kernel.crowded > 0 {
		return e.tabulated(w.Remote), nil
	}
	return e, nil
}
