package parametric

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// LeastSquares is the law f that minimises ∫f² - 2·mean f(X_i), with a sum for
// the integral if it is discrete. The fields are those of [MLE].
//
// The criterion may have many local minima. For the normal and exponential
// families, branch and bound proves that no law beats the one returned by more
// than 1e-9 of the criterion, or by more than 1e-3 if its parameters are within
// about a third of a standard deviation, where Newton's method has converged.
// For the uniform and Bernoulli families the minimum is exact. For the others
// it is the best of all those that a scan reveals, at four points to a
// standard deviation.
type LeastSquares MLE

// Name returns the estimator's name on the command line.
func (e LeastSquares) Name() string { return spec.Name("leastsquares", e) }

// Validate checks the options.
func (e LeastSquares) Validate() error { return MLE(e).Validate() }

// Fit fails if the criterion has no minimum, as when a narrow peak on tied
// values lowers it without limit.
func (e LeastSquares) Fit(s *sim.Sample) (fit sim.Estimate, err error) {
	m := MLE(e).model()
	if err := cmp.Or(m.validate(), m.admit(s)); err != nil {
		return nil, err
	}
	if m.family == Bernoulli {
		return m.matchMoments(s)
	}
	sorted := s.Sorted
	if s.Counted() && (m.family == Normal || m.family == Exponential) {
		if s.Len() > fewestWeighted {
			return m.weightedSquares(s)
		}
		sorted = eachValue(s)
	}
	solve := m.countSquares
	switch m.family {
	case Normal:
		solve = m.normalSquares
	case Exponential:
		solve = m.exponentialSquares
	case Uniform:
		solve = m.uniformSquares
	}
	err = borrow(sorted, func(x []float64) (err error) {
		fit, err = solve(x)
		return err
	})
	return fit, err
}

// The solvers take the ascending values, and may overwrite them.

func (m model) uniformSquares(x []float64) (sim.Estimate, error) {
	n := len(x)
	if x[n/2] == 0 {
		return nil, errors.New("least squares has no minimum: over half of the values are 0")
	}
	best := n / 2
	for i := best; i < n; i++ {
		if float64(2*i+2-n)/float64(2*best+2-n) > x[i]/x[best] {
			best = i
		}
	}
	return m.law(x[best])
}

func (m model) exponentialSquares(x []float64) (sim.Estimate, error) {
	const share = 0.25
	unit := x[int(share*float64(len(x)))]
	if unit == 0 {
		return nil, errors.New("least squares has no minimum: over a quarter of the values are 0")
	}
	for i, v := range x {
		x[i] = math.Sqrt(2 * min(v/unit, 1e200)) // so that exp(-rate·x) is a normal bump
	}
	p := peakSearch{y: x, power: 2, share: share, fixedCentre: true}
	p.maxTau = p.sharpest(math.Sqrt2)
	best, err := p.solve(0, 1/x[len(x)/2])
	if err != nil {
		return nil, err
	}
	return m.law(best.tau * best.tau / unit)
}

func (m model) normalSquares(x []float64) (sim.Estimate, error) {
	const share = math.Sqrt2 / 4
	p := peakSearch{y: x, power: 1, share: share}
	k := int(share * float64(len(x)))
	// No other origin keeps all the digits of every value.
	origin, unit := min(max(0, x[0]), x[len(x)-1]), math.Inf(1)
	switch {
	case m.sigma != nil:
		unit, p.share, p.minTau, p.maxTau = *m.sigma, 0, 1, 1
	case m.mu != nil:
		for i, v := range x {
			x[i] = math.Abs(v - *m.mu)
		}
		distances := slices.Clone(x)
		order.Sort(x, distances, distances)
		origin, unit, p.fixedCentre = 0, 2*x[k], true
	default:
		for i := range x[k:] {
			unit = min(unit, x[i+k]-x[i])
		}
	}
	if unit == 0 {
		return nil, errors.New("least squares has no minimum: one value makes up over 35.4% of the sample")
	}
	// Unless sigma is known, no stretch shorter than unit holds over the share.
	tau := 1.0
	if m.sigma == nil {
		if m.bound() < unit {
			unit = m.bound()
		}
		p.minTau = unit / m.bound()
		p.maxTau = p.sharpest(0.5)
		spread := (order.Quantile(x, 0.75) - order.Quantile(x, 0.25)) / normalIQR
		if p.fixedCentre {
			spread = x[len(x)/2] / (normalIQR / 2)
		}
		tau = unit / spread
	}
	if (x[len(x)-1]-origin)/unit > 1e150 || (origin-x[0])/unit > 1e150 {
		return nil, errors.New("the sample's range is over 1e150 times the least sigma to be tried")
	}
	for i, v := range x {
		x[i] = (v - origin) / unit
	}
	start := x[len(x)/2]
	if p.fixedCentre {
		start = 0
	}
	best, err := p.solve(start, tau)
	if err != nil {
		return nil, err
	}
	if best.tau == p.minTau {
		return m.normal(origin+best.centre*unit, m.bound())
	}
	return m.normal(origin+best.centre*unit, unit/best.tau)
}
