package deconv

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Fourier is the estimate whose characteristic function is that of the sample,
// divided by the noise's, κ, and damped by a Kernel. Without noise κ is 1.
//
// The zero value is Stefanski and Carroll's estimator, projected, with h chosen
// by [Capped]. The estimate's parameter is h.
type Fourier struct {
	Kernel Kernel         `key:"kernel" default:"sc" choices:"sc|sinc|tikhonov" help:"what damps the high frequencies"`
	Output Output         `key:"output" default:"projected" choices:"raw|clipped|projected|constrained" help:"how the signed estimate becomes a density; constrained solves (2.16), with kernel=tikhonov"`
	H      bandwidth.Rule `key:"h" default:"capped" choices:"capped|oracle" help:"bandwidth: a number, a power such as 0.3*n^-0.11, or a rule"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`

	// From and To are known ends of the support of Y, or nil. Constrained
	// respects them. Other outputs are cut off there and, unless Raw, rescaled.
	From *float64 `key:"from" help:"known lower end of the support"`
	To   *float64 `key:"to" help:"known upper end of the support"`
}

// A Kernel is the factor by which a Fourier estimate damps the frequency t.
type Kernel string

const (
	SC       Kernel = "sc"       // (1 - h²t²)³ up to 1/h: Stefanski and Carroll's
	Sinc     Kernel = "sinc"     // 1 up to 1/h
	Tikhonov Kernel = "tikhonov" // |κ|²/(|κ|² + h²t²): (2.16) with the penalty h²∫f′², and f of any sign
)

// An Output is what becomes of the signed estimate f.
type Output string

const (
	// Raw is f itself. With Sinc it fades like 1/x, so its L1 error is infinite.
	Raw Output = "raw"

	// Clipped is max(f, 0), scaled to mass 1. With Sinc that mass is infinite, so
	// f is first cut off about 32h from the data.
	Clipped Output = "clipped"

	// Projected is max(f - c, 0) with mass 1: the density nearest to f in L2.
	Projected Output = "projected"

	// Constrained solves (2.16) among densities. It needs Tikhonov.
	Constrained Output = "constrained"
)

// Capped is the default rule of [Fourier]. It is least-squares cross-validation
// with twice the usual penalty, among the h whose integrated variance is at most
// 0.05/sd X. Without that cap it may pick an h whose estimate is all noise.
const Capped bandwidth.TunedRule = "capped"

// Name returns the estimator's name on the command line.
func (f Fourier) Name() string { return spec.Name("fourier", f) }

// Choice describes f to the bandwidth rules.
func (f Fourier) Choice() tuning.Choice {
	if f.H == nil {
		f.H = Capped
	}
	return tuning.Choice{H: f.H, Metric: f.Metric}
}

// Validate checks the options.
func (f Fourier) Validate() error {
	switch {
	case f.Output == Constrained && f.Kernel != Tikhonov:
		return errors.New("output=constrained needs kernel=tikhonov")
	case f.H == bandwidth.HeldOut:
		return errors.New("h=heldout needs a likelihood; use h=capped")
	}
	return cmp.Or(spec.CheckChoices(f), validate(f.Choice(), supportOf(f.From, f.To)))
}

// Range returns the bandwidths at which a search starts.
func (f Fourier) Range(s *sim.Sample) (lo, hi float64, err error) {
	c, err := newSetting(s, supportOf(f.From, f.To))
	if err != nil {
		return 0, 0, err
	}
	spread, err := c.spread()
	if err != nil {
		return 0, 0, err
	}
	// Larger samples want less, and the noise may allow no less than lo.
	hi = spread * math.Pow(float64(s.Len()), -0.05)
	if f.Kernel == Tikhonov {
		return hi / 64, hi / 2, nil
	}
	lo = 1.001 / c.noise.divisibleUpTo(8/hi)
	return lo, max(hi*0.7, 2*lo), nil
}

// With returns f with the bandwidth h.
func (f Fourier) With(h float64) sim.Estimator {
	f.H, f.Metric = bandwidth.Fixed(h), ""
	return f
}

// Given returns f for samples from t, which h=oracle must know.
func (f Fourier) Given(t sim.Truth) (_ sim.Estimator, err error) {
	f.H, err = tuning.Given(f, t)
	return f, err
}

// Sweep returns fits that share their binnings of s.
func (f Fourier) Sweep(s *sim.Sample) tuning.Trial {
	c, err := newSetting(s, supportOf(f.From, f.To))
	c.binned = map[binning][]sim.Run{}
	return func(h float64) (sim.Estimate, float64, error) {
		if err := cmp.Or(err, f.With(h).(Fourier).Validate()); err != nil {
			return nil, h, err
		}
		e, err := c.invert(filter{cmp.Or(f.Kernel, SC), h}, cmp.Or(f.Output, Projected))
		return e, h, err
	}
}

// Fit fails if the kernel would divide by a κ that vanishes or underflows.
func (f Fourier) Fit(s *sim.Sample) (sim.Estimate, error) { return withRule(f.Choice().H, s, f.fit) }

func (f Fourier) fit(s *sim.Sample) (sim.Estimate, error) {
	c, err := newSetting(s, supportOf(f.From, f.To))
	if err = cmp.Or(f.Validate(), err); err != nil {
		return nil, err
	}
	var h float64
	if rule := f.Choice().H; rule == Capped {
		h, err = c.capped(cmp.Or(f.Kernel, SC))
	} else {
		h, err = bandwidth.Select(rule, s)
	}
	if err != nil {
		return nil, err
	}
	return c.invert(filter{cmp.Or(f.Kernel, SC), h}, cmp.Or(f.Output, Projected))
}

// A filter is a kernel at a bandwidth.
type filter struct {
	kernel Kernel
	h      float64
}

// gain returns the damping over |κ|², given that as power. For SC and Sinc t
// must be at most 1/h.
func (f filter) gain(t, power float64) float64 {
	u := f.h * t
	switch f.kernel {
	case SC:
		return (1 - u*u) * (1 - u*u) * (1 - u*u) / power
	case Sinc:
		return 1 / power
	}
	return 1 / (power + u*u)
}

// cutoff returns the frequency at which the damping sets in.
func (f filter) cutoff(z *noise) float64 {
	t := 1 / f.h
	if f.kernel != Tikhonov || z.law == nil {
		return t
	}
	// Going up finds the first crossing of |κ| = ht, though κ may ripple.
	for t = lattice.Ladder(min(t, 1/z.bulk) / 2); cmplx.Abs(z.spectrum(t, 2)[1]) > f.h*t; {
		t = lattice.Ladder(1.25 * t)
	}
	return t
}
