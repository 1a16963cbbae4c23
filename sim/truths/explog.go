package truths

import "math"

// log is math.Log, which on amd64 is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// exp is math.Exp to within two units in the last place. It is several times
// faster in a loop, and most of a density's time goes here.
func exp(x float64) float64 {
	if !(math.Abs(x) < 700) {
		return math.Exp(x)
	}
	const (
		step     = math.Ln2 / 64
		stepHigh = 0x1.62e42feep-7 // short enough for exact products
		round    = 0x1.8p52        // adding it leaves an integer in the low bits
	)
	// x = k·step + r, and e^x = 2^(k/64)·(1 + p).
	t := float64(x*(1/step)) + round
	k, n := math.Float64bits(t), t-round
	r := x - float64(n*stepHigh) - float64(n*(step-stepHigh))
	r2 := r * r
	p := r + float64(r2*(0.5+float64(r*(1.0/6)))) + float64(r2*r2*(1.0/24+float64(r*(1.0/120))))
	power := math.Float64frombits(roots[k%64] + k/64<<52)
	return power + float64(power*p)
}

// roots holds the bits of 2^(i/64).
var roots = func() (bits [64]uint64) {
	for i := range bits {
		bits[i] = math.Float64bits(math.Exp2(float64(i) / 64))
	}
	return bits
}()
