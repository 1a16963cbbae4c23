package vec

import "math"

// expTerms are the Taylor coefficients 1/k!, from k = 13 down to 2.
var expTerms = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2,
}

// expConstants is laid out for the assembly.
var expConstants = struct{ minusHalf, least, log2e, rounder, ln2High, ln2Low, one float64 }{
	-0.5, -708, math.Log2E, 0x1.8p52 + 1023, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33, 1,
}

// AddNormal adds height·exp(-z²/2) to dst[i], where z = (x[i] - mean)·perSD.
// The exponential is good to about one rounding, and is 0 below 1e-307.
func AddNormal(dst, x []float64, mean, perSD, height float64) {
	dst = dst[:len(x)]
	done := vectorPart(len(x), 4)
	if done > 0 {
		addNormalAVX2(dst, x[:done], mean, perSD, height)
	}
	c := &expConstants
	for i := done; i < len(x); i++ {
		z := (x[i] - mean) * perSD
		power := float64(z * z * c.minusHalf)
		if !(power >= c.least) {
			continue
		}
		// power = k·ln 2 + r. Adding rounder leaves k + 1023 in the low bits.
		rounded := float64(power*c.log2e) + c.rounder
		k := rounded - c.rounder
		r := power - float64(k*c.ln2High) - float64(k*c.ln2Low)
		square, odd, even := float64(r*r), expTerms[0], expTerms[1]
		for j := 2; j < len(expTerms); j += 2 {
			odd, even = float64(odd*square)+expTerms[j], float64(even*square)+expTerms[j+1]
		}
		exp := float64((float64(odd*r)+even)*square) + r + c.one
		dst[i] += float64(exp * math.Float64frombits(math.Float64bits(rounded)<<52) * height)
	}
}
