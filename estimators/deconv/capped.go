package deconv

import (
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
)

// flagCapped marks a fit whose h was held up by the cap on its variance.
const flagCapped = "h is at the cap on the variance"

// capped applies the rule [Capped]. With H the damping and φ the sample's
// characteristic function, it minimises ∫((H² - 2H)|φ|² + 4H/n)/|κ|² among the h
// with ∫(H/|κ|)²/(2πn) ≤ 0.05/sd X.
func (c setting) capped(kernel Kernel) (float64, error) {
	z, n := c.noise, float64(c.sample.Len())
	spread, err := c.spread()
	if err != nil {
		return 0, err
	}
	// No density with a finite variation wants frequencies beyond about √n/spread.
	top, spacing := min(4+2*math.Sqrt(n), 2000)/spread, lattice.Ladder(1/(16*spread))
	if kernel != Tikhonov {
		top = 0.999 * z.divisibleUpTo(top)
		spacing = min(spacing, lattice.Ladder(top/32))
	}
	// The cap is reached soon after that of the sinc kernel, which needs no search.
	allowed, count := 0.05/spread*math.Pi*n, 1
	for variance := 0.0; float64(count)*spacing < top && variance < allowed; count++ {
		variance += spacing / squaredAbs(z.spectrum(spacing, count+1)[count])
	}
	highest := min(max(2.5*float64(count)*spacing, 4/spread), top)
	if kernel == Tikhonov {
		highest *= 2
	}
	power, err := c.power(spacing, highest, spread)
	if err != nil {
		return 0, err
	}
	kappa := z.spectrum(spacing, len(power))
	integrals := func(h float64) (score, variance float64) {
		for k, phi := range power {
			t, size, width := float64(k)*spacing, squaredAbs(kappa[k]), spacing
			if kernel != Tikhonov {
				// The trapezoid rule, whose last cell ends at 1/h.
				left := (1/h - t) / spacing
				if left <= -1 {
					break
				} else if left < 1 {
					width *= 0.5 + left - left*math.Abs(left)/2
				}
				t = min(t, 1/h)
			}
			if k == 0 {
				width -= spacing / 2
			}
			gain := filter{kernel, h}.gain(t, size)
			score += width * gain * ((gain*size-2)*phi + 4/n)
			variance += width * gain * gain * size
		}
		if kernel == Tikhonov { // beyond, |φ|² is about 1/n and the gain 1/(ht)²
			score += 2 / (n * h * h * highest)
		}
		return score, variance
	}
	lo, hi := 1/highest, max(2*spread, 2/highest)
	if kernel == Tikhonov {
		lo = min(1/highest, 0.01*spread/math.Sqrt(n))
	}
	least := lo
	excess := func(logH float64) float64 {
		_, variance := integrals(math.Exp(logH))
		return math.Log(variance / allowed)
	}
	if a, b := math.Log(lo), math.Log(hi); excess(b) >= 0 {
		least = hi
	} else if excess(a) > 0 {
		least = math.Exp(numeric.Root(excess, a, b, excess(a), excess(b), 1e-9))
	}
	// The score has many shallow minima, so the scan is fine.
	score := func(logH float64) float64 {
		score, _ := integrals(math.Exp(logH))
		return score
	}
	logBest, _ := numeric.Scan(score, math.Log(least), math.Log(hi)+1e-9, int(math.Log(hi/least)/0.05)+2, 1e-5)
	best := math.Exp(logBest)
	switch {
	case best > 0.999*hi:
		c.sample.Flag(bandwidth.FlagHigh)
	case best < 1.001*lo:
		c.sample.Flag(bandwidth.FlagLow)
	case best < 1.001*least:
		c.sample.Flag(flagCapped)
	}
	return best, nil
}

// power returns |φ|² at the multiples of spacing up to highest. The products of
// distant clusters, which oscillate about zero, are left out.
func (c setting) power(spacing, highest, spread float64) ([]float64, error) {
	a := support{math.Inf(-1), math.Inf(1)}.axis(0.5 / highest)
	data, err := c.bin(a, 0)
	if err != nil {
		return nil, err
	}
	windows, _, err := c.windows(a, data, 8*spread, 4)
	if err != nil {
		return nil, err
	}
	power := make([]float64, int(highest/spacing)+1)
	for _, w := range windows {
		// The window's frequencies are close, for its period is long. They start at -1.
		squares := []float64{squaredAbs(w.data[1])}
		for _, phi := range w.data[:min(int(highest/w.spacing)+3, len(w.data))] {
			squares = append(squares, squaredAbs(phi))
		}
		for k := range power {
			power[k] += max(parabola(squares, 1+float64(k)*spacing/w.spacing), 0)
		}
	}
	return power, nil
}
