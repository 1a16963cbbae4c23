package piecewise

import (
	"slices"

	"github.com/ratebench/ratebench/internal/vec"
)

// A ScaledFunc gives a density at x[i] as factors[i]·e^exponents[i], so that
// neither underflows in a tail. It is given Batch points at most.
type ScaledFunc func(factors, exponents, x []float64)

// Batch lets a ScaledFunc keep its scratch space on the stack.
const Batch = 128

// Scaled evaluates a ScaledFunc. Its zero value is ready for use.
type Scaled struct{ exponents []float64 }

// Density sets dst[i] to the density at x[i].
func (s *Scaled) Density(dst, x []float64, f ScaledFunc) {
	s.each(dst, x, f, func(factors, exponents []float64) {
		vec.Exp(exponents, exponents)
		for i, scale := range exponents {
			factors[i] *= scale
		}
	})
}

// LogDensity sets dst[i] to its logarithm.
func (s *Scaled) LogDensity(dst, x []float64, f ScaledFunc) {
	s.each(dst, x, f, func(factors, exponents []float64) {
		vec.Log(factors, factors)
		for i, exponent := range exponents {
			factors[i] += exponent
		}
	})
}

func (s *Scaled) each(dst, x []float64, f ScaledFunc, join func(factors, exponents []float64)) {
	for x := range slices.Chunk(x, Batch) {
		s.exponents = slices.Grow(s.exponents[:0], len(x))[:len(x)]
		f(dst[:len(x)], s.exponents, x)
		join(dst[:len(x)], s.exponents)
		dst = dst[len(x):]
	}
}
