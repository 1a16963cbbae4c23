// Package kernel provides the kernel density estimator.
package kernel

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// KDE is the kernel estimator, the mean of K((x - X_i)/h)/h. The zero value
// has the Gaussian kernel and the bandwidth of Sheather and Jones.
//
// The estimate's Density is the unbinned sum, to about nine digits. Its
// parameter is h.
type KDE struct {
	Kernel Kernel         `key:"kernel" default:"gaussian" choices:"gaussian|laplace|uniform|epanechnikov|flattop" help:"the kernel"`
	H      bandwidth.Rule `key:"h" default:"sj" choices:"normal|silverman|sj" help:"bandwidth: a number, a power such as 0.8*n^-0.2, or a rule"`

	// From and To are known ends of the support, or nil. Use new(0.0) for zero.
	From     *float64 `key:"from" help:"known lower end of the support"`
	To       *float64 `key:"to" help:"known upper end of the support"`
	Boundary Boundary `key:"boundary" default:"reflect" choices:"reflect" help:"the correction at from and to"`
}

// A Boundary is a way to respect a known end of the support.
type Boundary string

// Reflect folds the mass that falls outside back in.
const Reflect Boundary = "reflect"

// Name returns the estimator's name on the command line.
func (k KDE) Name() string { return spec.Name("kde", k) }

func (k KDE) withDefaults() KDE {
	if k.Kernel == "" {
		k.Kernel = Gaussian
	}
	if k.H == nil {
		k.H = bandwidth.SJ
	}
	return k
}

// Validate checks the options.
func (k KDE) Validate() error {
	k = k.withDefaults()
	if profiles[k.Kernel] == nil || (k.Boundary != "" && k.Boundary != Reflect) {
		return spec.CheckChoices(k)
	}
	if b := k.bounds(); !(b.lo < b.hi) {
		return fmt.Errorf("from=%g is not below to=%g", b.lo, b.hi)
	}
	switch k.H.(type) {
	case bandwidth.BinRule:
		return fmt.Errorf("h=%s is a rule for histograms", k.H)
	case bandwidth.KernelRule:
		if k.Kernel == FlatTop {
			return errors.New("the flattop kernel needs h as a number or a power of n: the rules hold only for second-order kernels")
		}
	}
	return bandwidth.Validate(k.H)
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
	if err := k.Validate(); err != nil {
		return nil, err
	}
	k = k.withDefaults()
	b := k.bounds()
	if lo, hi := s.Range(); lo < b.lo || hi > b.hi {
		return nil, fmt.Errorf("the sample has values outside the support given, %g to %g", b.lo, b.hi)
	}
	h, err := bandwidth.Select(k.H, s)
	if err != nil {
		return nil, err
	}
	p := profiles[k.Kernel]
	if _, ok := k.H.(bandwidth.KernelRule); ok {
		h *= p.perGaussian
	}
	if k.Kernel == FlatTop && b.twoSided() {
		return fitCosines(s, h, b)
	}
	return fit(s, p, h, b)
}
