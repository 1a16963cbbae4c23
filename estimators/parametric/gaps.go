package parametric

import "math"

// slopes holds the first and second derivatives of the log mass of some gaps
// under a standard normal law, as each end z moves to b·z - a, at a = 0 and b = 1.
type slopes struct{ a, b, aa, ab, bb float64 }

func (s *slopes) add(t slopes) {
	s.a, s.b, s.aa, s.ab, s.bb = s.a+t.a, s.b+t.b, s.aa+t.aa, s.ab+t.ab, s.bb+t.bb
}

// spacingsSlopes sums over the gaps of the ascending values x, both tails included.
func spacingsSlopes(x []float64, mu, sigma float64) (s slopes) {
	perSigma := 1 / sigma
	z := (x[0] - mu) * perSigma
	s.add(wideGap(math.Inf(-1), z))
	for i := 1; i < len(x); i++ {
		next, d := (x[i]-mu)*perSigma, (x[i]-x[i-1])*perSigma
		if mid := z + d/2; d*(1+math.Abs(mid)) < 0.1 {
			s.add(narrowGap(mid, d))
		} else if next == z { // so far out that the width is lost, and no longer matters
			s.add(narrowGap(z, 0))
		} else {
			s.add(wideGap(z, next))
		}
		z = next
	}
	s.add(wideGap(z, math.Inf(1)))
	return s
}

// narrowGap uses the series for the log mass of a gap of width d around m,
//
//	log d - m²/2 + d²(m² - 1)/24 - d⁴(m⁴ + 4m² - 2)/2880 + constant,
//
// which also gives a tie its density. The second derivatives omit the last term.
func narrowGap(m, d float64) slopes {
	mm, dd := m*m, d*d
	return slopes{
		a:  m * (1 - dd*(1.0/12-dd*(mm+2)*(1.0/720))),
		b:  1 - mm + dd*((2*mm-1)*(1.0/12)-dd*(mm*(mm+3)-1)*(1.0/360)),
		aa: dd*(1.0/12) - 1,
		ab: m * (1 - dd/4),
		bb: dd*(mm/2-1.0/12) - 1 - mm,
	}
}

// wideGap is exact for the gap from lo to hi, one of which may be infinite.
func wideGap(lo, hi float64) slopes {
	if lo+hi < 0 {
		s := wideGap(-hi, -lo)
		s.a, s.ab = -s.a, -s.ab
		return s
	}
	// The density at each end, over the mass.
	var atLo, atHi float64
	fall := math.Exp(-(hi - lo) * (hi + lo) / 2)
	if lo > 0 {
		atLo = 1 / (mills(lo) - fall*mills(hi))
	} else {
		atLo = math.Exp(-lo*lo/2) / (rootHalfPi * (math.Erf(hi/math.Sqrt2) - math.Erf(lo/math.Sqrt2)))
	}
	if atHi = fall * atLo; atHi == 0 {
		hi = 0
	}
	a, b := atLo-atHi, hi*atHi-lo*atLo
	return slopes{
		a: a, b: b, aa: -b - a*a,
		ab: hi*hi*atHi - lo*lo*atLo - a*b,
		bb: lo*lo*lo*atLo - hi*hi*hi*atHi - b*b,
	}
}

const rootHalfPi = math.Sqrt2 * math.SqrtPi / 2

// mills returns the normal mass beyond z ≥ 0, over the density at z.
func mills(z float64) float64 {
	if z < 20 {
		return rootHalfPi * math.Erfc(z/math.Sqrt2) * math.Exp(z*z/2)
	}
	fraction := z
	for k := 10.0; k > 0; k-- {
		fraction = z + k/fraction
	}
	return 1 / fraction
}
