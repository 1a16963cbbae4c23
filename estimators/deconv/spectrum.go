package deconv

import (
	"fmt"
	"math"
	"math/cmplx"
	"sync"

	"github.com/ratebench/ratebench/internal/lattice"
)

// spectra remembers a characteristic function at the multiples of some spacings.
type spectra struct {
	sync.Mutex
	bySpacing map[float64][]complex128
	size      int
}

const maxSpectra = 1 << 21

// spectrum returns the characteristic function of the centred noise at
// 0, spacing, 2·spacing and so on. The caller must not change it.
func (z *noise) spectrum(spacing float64, count int) []complex128 {
	s := &z.spectra
	s.Lock()
	defer s.Unlock()
	if s.bySpacing == nil || s.size > maxSpectra {
		s.bySpacing, s.size = map[float64][]complex128{}, 0
	}
	values := s.bySpacing[spacing]
	for k := len(values); k < count; k++ {
		values = append(values, z.characteristic(float64(k)*spacing))
		s.size++
	}
	s.bySpacing[spacing] = values
	return values[:count:count]
}

// characteristic returns E exp(it(Z - centre)) for t ≥ 0.
func (z *noise) characteristic(t float64) (kappa complex128) {
	switch {
	case z.law == nil || t == 0:
		return 1
	case z.sigma > 0:
		return complex(math.Exp(-t*t*z.sigma*z.sigma/2), 0)
	case z.laplace > 0:
		return complex(1/(1+t*t*z.laplace*z.laplace), 0)
	}
	for i := range z.panels {
		p := &z.panels[i]
		omega := t * (p.b - p.a) / 2
		if omega < 2 {
			for j, u := range gauss8.X {
				kappa += cmplx.Rect(p.masses[j], t*p.at(u))
			}
			continue
		}
		// Filon's method: the transform of a Legendre polynomial is a spherical Bessel function.
		sin, cos := math.Sincos(omega)
		before, bessel, turn := cos/omega, sin/omega, cmplx.Rect(1, t*p.at(0))
		for j, c := range p.legendre {
			kappa += turn * complex(float64(2*j+1)*c*bessel, 0)
			before, bessel, turn = bessel, float64(2*j+1)/omega*bessel-before, turn*1i
		}
	}
	return kappa
}

// divisibleUpTo returns the frequency at which the characteristic function
// first vanishes or is too small to divide by, or limit if that is lower.
func (z *noise) divisibleUpTo(limit float64) float64 {
	switch {
	case z.law == nil || z.laplace > 0:
		return limit
	case z.sigma > 0:
		return min(limit, math.Sqrt(2*math.Log(1e140))/z.sigma) // squares must not overflow
	}
	const (
		least    = 1e-6 // the integrals are good to about 1e-9
		maxCount = 1 << 14
	)
	spacing := lattice.Ladder(0.1 / z.bulk)
	for k := 1; float64(k-1)*spacing < limit; k++ {
		kappa := z.spectrum(spacing, k+1)
		if size := cmplx.Abs(kappa[k]); size < least || size < cmplx.Abs(kappa[k]-kappa[k-1]) || k == maxCount {
			return float64(k-1) * spacing
		}
	}
	return limit
}

// checkDivisible fails unless the characteristic function can be divided by up to 1/h.
func (z *noise) checkDivisible(h float64) error {
	if limit := z.divisibleUpTo(1 / h); limit < 1/h {
		return fmt.Errorf("h = %g is too small for the noise %s: its characteristic function vanishes below 1/h, so dividing by it would overflow; h must be above %.4g", h, z.law.Name(), 1/limit)
	}
	return nil
}

func squaredAbs(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }
