package vec

import "math"

// expTerms are the Taylor coefficients 1/k!, from k = 13 down to 2.
var expTerms = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2,
}

// expConstants is laid out for the assembly.
var expConstants = struct{ minusHalf, least, log2e, rounder, ln2High, ln2Low, one, most float64 }{
	-0.5, -708, math.Log2E, 0x1.8p52 + 1023, ln2High, ln2Low, 1, 709,
}

const ln2High, ln2Low = 0x1.62e42feep-1, 0x1.a39ef35793c76p-33

// exp is good to about one rounding, for a power from least to most.
func exp(power float64) float64 {
	// power = k·ln 2 + r. Adding rounder leaves k + 1023 in the low bits.
	c := &expConstants
	rounded := float64(power*c.log2e) + c.rounder
	k := rounded - c.rounder
	r := power - float64(k*c.ln2High) - float64(k*c.ln2Low)
	square := float64(r * r)
	return (float64(polynomial(expTerms[:], r, square)*square) + r + c.one) * math.Float64frombits(math.Float64bits(rounded)<<52)
}

// polynomial takes an even number of terms, the highest power first.
func polynomial(terms []float64, x, square float64) float64 {
	odd, even := terms[0], terms[1]
	for j := 2; j < len(terms); j += 2 {
		odd, even = float64(odd*square)+terms[j], float64(even*square)+terms[j+1]
	}
	return float64(odd*x) + even
}

// AddNormal adds height·exp(-z²/2) to dst[i], where z = (x[i] - mean)·perSD.
// The exponential is 0 below 1e-307.
func AddNormal(dst, x []float64, mean, perSD, height float64) {
	dst = dst[:len(x)]
	done := vectorPart(len(x), 4)
	if done > 0 {
		addNormalAVX2(dst, x[:done], mean, perSD, height)
	}
	for i := done; i < len(x); i++ {
		z := (x[i] - mean) * perSD
		if power := float64(z * z * expConstants.minusHalf); power >= expConstants.least {
			dst[i] += float64(exp(power) * height)
		}
	}
}

// Exp sets dst[i] to e^x[i], or to 0 below 1e-307. The slices may be the same.
func Exp(dst, x []float64) {
	dst = dst[:len(x)]
	for i := 0; i < len(x); i++ {
		if n := vectorPart(len(x)-i, 4); n > 0 {
			if i += expAVX2(dst[i:], x[i:i+n]); i == len(x) {
				return
			}
		}
		switch v := x[i]; {
		case v < expConstants.least:
			dst[i] = 0
		case v <= expConstants.most:
			dst[i] = exp(v)
		default:
			dst[i] = math.Exp(v)
		}
	}
}

// logTerms are 2/k for the odd k, from 21 down to 3.
var logTerms = [...]float64{2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3}

// logConstants is laid out for the assembly.
var logConstants = struct{ least, most, rootHalf, one, bias, ln2High, ln2Low, minusInf float64 }{
	0x1p-1022, 0x1p1023, math.Sqrt2 / 2, 1, 0x1p52 + 1023, ln2High, ln2Low, math.Inf(-1),
}

// Log sets dst[i] to log x[i], within a few roundings. The slices may be the same.
func Log(dst, x []float64) {
	dst = dst[:len(x)]
	c := &logConstants
	for i := 0; i < len(x); i++ {
		if n := vectorPart(len(x)-i, 4); n > 0 {
			if i += logAVX2(dst[i:], x[i:i+n]); i == len(x) {
				return
			}
		}
		if !(c.least <= x[i] && x[i] <= c.most) {
			dst[i] = math.Log(x[i])
			continue
		}
		// x = 2^k·m, where m is from √½ to √2, and log m = 2 atanh s.
		bits := math.Float64bits(x[i])
		k := int64(bits-math.Float64bits(c.rootHalf)) >> 52
		m := math.Float64frombits(bits - uint64(k)<<52)
		s := (m - 1) / (m + 1)
		square := float64(s * s)
		rest := float64(polynomial(logTerms[:], square, float64(square*square))*square*s) + float64(float64(k)*c.ln2Low)
		dst[i] = rest + (s + s) + float64(float64(k)*c.ln2High)
	}
}
