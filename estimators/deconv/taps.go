package deconv

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
)

// reach returns the first and the last offset, in steps, at which taps are not negligible.
func (z *noise) reach(step float64) (first, last float64) {
	return math.Round(z.lo/step) - 1, math.Round(z.hi/step) + 1
}

// taps returns, for each offset from first to last, the weight that
// Sample.Lattice gives on average to the node that far from a true value.
// If sharp, the weights are sharpened.
func (z *noise) taps(step float64, first, last int, sharp bool) []float64 {
	x := make([]float64, 0, last-first+1)
	if sharp && z.sigma > 0 {
		for d := first; d <= last; d++ {
			x = append(x, z.centre+float64(d)*step)
		}
		taps := evaluate(z.law.Density, x...)
		floats.Scale(step, taps)
		return taps
	}
	const margin = 3
	taps := make([]float64, last-first+1+2*margin)
	start := float64(first - margin)
	if z.law == nil {
		share(taps, -start, 1)
	}
	var masses []float64
	lo, hi := (float64(first)-2.49)*step, (float64(last)+2.49)*step
	for _, p := range z.panels {
		// Cut the panel where the B-spline has its knots.
		x, masses = x[:0], masses[:0]
		a, end := max(p.a, lo), min(p.b, hi)
		for knot := math.Round(a/step) + 0.5; a < end; knot++ {
			b := max(min(knot*step, end), a)
			for i, u := range gauss4.X {
				x, masses = append(x, z.centre+(a+b+u*(b-a))/2), append(masses, gauss4.W[i]*(b-a)/2)
			}
			a = b
		}
		if len(x) == len(gauss4.X) && p.a >= lo && p.b <= hi { // whole, as at a pole
			for i, u := range gauss8.X {
				share(taps, p.at(u)/step-start, p.masses[i])
			}
			continue
		}
		for i, f := range evaluate(z.law.Density, x...) {
			if !math.IsInf(f, 1) {
				share(taps, (x[i]-z.centre)/step-start, f*masses[i])
			}
		}
	}
	if sharp {
		sharpen(taps)
		for i, k := range taps {
			taps[i] = max(k, 0)
		}
	}
	return taps[margin : len(taps)-margin]
}

// staysPositive reports whether sharpening leaves the taps well above zero. It
// does not at a jump, a narrow peak or an end of the support.
func (z *noise) staysPositive() bool {
	step := z.scale / resolved
	first, last := z.reach(step)
	taps := z.taps(step, int(max(first, -4096)), int(min(last, 4096)), false)
	taps = slices.Concat([]float64{0, 0}, taps, []float64{0, 0})
	for i := 1; i < len(taps)-1; i++ {
		cut := i <= 2 && first < -4096 || i >= len(taps)-3 && last > 4096
		if sides := taps[i-1] + taps[i+1]; !cut && sides > 1e-10 && sides > 7*taps[i] {
			return false
		}
	}
	return true
}

// share adds mass to the three nodes around at, as Sample.Lattice does.
func share(nodes []float64, at, mass float64) {
	i := int(at + 0.5)
	for k, w := range numeric.Shares(at - float64(i)) {
		nodes[i-1+k] += mass * w
	}
}

// sharpen takes back the variance of step²/4 that share adds.
func sharpen(w []float64) {
	before := 0.0
	for i, v := range w {
		after := 0.0
		if i+1 < len(w) {
			after = w[i+1]
		}
		w[i], before = 1.25*v-(before+after)/8, v
	}
}
