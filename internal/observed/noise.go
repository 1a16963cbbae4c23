// Package observed describes what befell values on their way into a sample:
// noise of a known law, and rounding.
package observed

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// NormalIQR is the interquartile range of the standard normal law.
const NormalIQR = 1.349

// A Noise is the law of an additive error, which has a density.
type Noise struct {
	sim.Truth
	Median, IQR float64
}

// NewNoise fails unless a float64 can resolve the law's density.
func NewNoise(law sim.Truth) (Noise, error) {
	if err := sim.Validate(law); err != nil {
		return Noise{}, fmt.Errorf("the noise %s: %w", law.Name(), err)
	}
	if law.Shape().Kind == sim.Atoms {
		return Noise{}, sim.Unsupported("the noise %s is discrete, and needs a density", law.Name())
	}
	z := Noise{law, sim.Quantile(law, 0.5), sim.Quantile(law, 0.75) - sim.Quantile(law, 0.25)}
	if !(max(1e-100, 1e-9*math.Abs(z.Median)) < z.IQR && z.IQR < 1e100) {
		return Noise{}, fmt.Errorf("the noise %s is too narrow or too wide to compute with: its quartiles are %g apart", law.Name(), z.IQR)
	}
	return z, nil
}

// Unit returns the standard deviation of the normal law with z's IQR.
func (z Noise) Unit() float64 { return z.IQR / NormalIQR }

// Span returns the quantiles that leave out this much mass on each side.
func (z Noise) Span(outside float64) (lo, hi float64) {
	return sim.Quantile(z, outside), sim.Quantile(z, 1-outside)
}

// FlagSwamped marks a sample that noise alone could have given.
const FlagSwamped = "the sample is no wider than the noise"

// FlagIfSwamping flags s if its spread exceeds the noise's by less than about two
// standard errors. A deconvolution of it says nothing of the truth's shape.
func (z Noise) FlagIfSwamping(s *sim.Sample) {
	margin := 1 + 2.4/math.Sqrt(float64(s.Len()))
	if s.Quantile(0.75)-s.Quantile(0.25) > margin*z.IQR {
		return
	}
	// Noise with two modes has quartiles that the truth hardly moves.
	if lo, hi := z.Span(0.05); s.Quantile(0.95)-s.Quantile(0.05) <= margin*(hi-lo) {
		s.Flag(FlagSwamped)
	}
}

// Edges returns ascending points between which the density is smooth: those of
// its Shape, the median, and the Span for each of these masses.
func (z Noise) Edges(outside ...float64) []float64 {
	shape := z.Shape()
	edges := slices.Concat(shape.Breaks, shape.Marks, []float64{shape.Lo, z.Median, shape.Hi})
	for _, mass := range outside {
		lo, hi := z.Span(mass)
		edges = append(edges, lo, hi)
	}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return math.IsInf(x, 0) })
	slices.Sort(edges)
	// Points that differ by rounding, such as a kink and the median, are one.
	return slices.CompactFunc(edges, func(a, b float64) bool { return math.Abs(a-b) < 1e-12*z.Unit() })
}
