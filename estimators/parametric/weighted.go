package parametric

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/sim"
)

// fewestWeighted is the size up to which least squares looks at each value of a
// sample of counts. Above it, quantiles bound how sharp the fit can be.
const fewestWeighted = 1024

// eachValue is the view Sorted, for a small sample of counts.
func eachValue(s *sim.Sample) func([]float64) ([]float64, error) {
	return func(dst []float64) ([]float64, error) {
		x, weights, err := s.Weighted(0)
		dst = dst[:0]
		for i, w := range weights {
			for range int(w) {
				dst = append(dst, x[i])
			}
		}
		return dst, err
	}
}

// weightedSquares is least squares from counts, for the normal and exponential
// families. Their criteria are smooth in the values, so weighted points serve.
func (m model) weightedSquares(s *sim.Sample) (sim.Estimate, error) {
	// No stretch shorter than unit holds over 3/16 of the sample.
	unit := m.bound()
	for k := range 15 {
		unit = min(unit, s.Quantile(float64(k+2)/16)-s.Quantile(float64(k)/16))
	}
	if m.sigma != nil {
		unit = min(unit, *m.sigma)
	}
	x, weights, err := s.Weighted(unit / 64)
	if err != nil {
		return nil, err
	}
	p := peakSearch{y: x, before: make([]float64, len(x)+1), power: 1, share: math.Sqrt2 / 4}
	floats.CumSum(p.before[1:], weights)
	floats.Scale(1/p.before[len(x)], p.before)
	// The gain is negative where the bump is below 1/20 at the ends of such a stretch.
	sharpest := math.Sqrt(2 * math.Log(20))

	if m.family == Exponential {
		for i, v := range x {
			x[i] = math.Sqrt(2 * v / unit)
		}
		p.power, p.share, p.fixedCentre, p.maxTau = 2, 0.25, true, sharpest/math.Sqrt2
		best, err := p.solve(0, math.Sqrt(unit/(2*s.Quantile(0.5))))
		if err != nil {
			return nil, err
		}
		return m.law(best.tau * best.tau / unit)
	}
	origin := s.Quantile(0.5)
	p.minTau, p.maxTau = unit/m.bound(), 2*sharpest
	if m.sigma != nil {
		p.share, p.minTau, p.maxTau = 0, unit / *m.sigma, unit / *m.sigma
	} else if m.mu != nil {
		origin, p.fixedCentre = *m.mu, true
	}
	for i, v := range x {
		x[i] = (v - origin) / unit
	}
	best, err := p.solve(0, unit*normalIQR/(s.Quantile(0.75)-s.Quantile(0.25)))
	if err != nil {
		return nil, err
	}
	return m.normal(origin+best.centre*unit, unit/best.tau)
}
