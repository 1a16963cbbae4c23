package truths

import (
	"errors"
	"fmt"
	"math"
)

// checkContinuous returns an error if, at some of 64 quantiles, l has an atom,
// or if at most of them its density is not the slope of its CDF. The rest may
// lie at jumps, gaps and poles.
func checkContinuous(l *law) error {
	const points, width = 64, 1e-4
	// around returns the mass within n floats of x.
	around := func(x float64, n int) float64 {
		lo, hi := x, x
		for range n {
			lo, hi = math.Nextafter(lo, -inf), math.Nextafter(hi, inf)
		}
		return l.below(hi) - l.below(lo)
	}
	matches := 0
	for i := range points {
		p := (float64(i) + 0.5) / points
		x, next := l.quantile(p), l.quantile(p+width)
		if math.Abs(x) == math.MaxFloat64 {
			return errors.New("its CDF does not rise from 0 to 1; is a parameter unset or invalid?")
		}
		// Even the sharpest pole has some mass next to it.
		if jump := around(x, 2); jump > 1e-6 && around(x, 1000)-jump < 1e-6*jump {
			if math.Abs(x) < 1e-300 {
				x = 0
			}
			return fmt.Errorf("it has an atom at %.6g: the law is discrete, or a parameter is unset or invalid", x)
		}
		mass := l.below(next) - l.below(x)
		matches += count(math.Abs(l.integrate(x, next)-mass) < 1e-3*mass)
	}
	if matches < points/2 {
		return errors.New("its Prob is not the slope of its CDF: the law is discrete, or a parameter is unset or invalid")
	}
	return nil
}
