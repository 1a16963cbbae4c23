package shape

import (
	"errors"
	"fmt"

	"github.com/ratebench/ratebench/sim"
)

// Within these magnitudes no density or slope times a count can overflow.
const tiny, huge = 1e-280, 1e280

var errNoConvergence = errors.New("the fit did not converge")

// checkPositive fails unless a decreasing density can maximise the likelihood of s.
func checkPositive(s *sim.Sample) error {
	switch lo, hi := s.Range(); {
	case lo < 0:
		return errNegative(lo)
	case lo == 0:
		return errors.New("a value at 0 makes the likelihood of a decreasing density unbounded")
	case lo < tiny || hi > huge:
		return fmt.Errorf("the sample has values outside %g to %g", tiny, huge)
	}
	return nil
}

func errNegative(x float64) error {
	return fmt.Errorf("a decreasing density starts at 0, but the sample has the value %g", x)
}

// weighted holds distinct values in ascending order, and their shares of the sample.
type weighted struct{ x, w []float64 }

// distinct returns the values of s times scale, with ties merged.
func distinct(s *sim.Sample, scale float64) (weighted, error) {
	sorted, err := s.Sorted(nil)
	if err != nil {
		return weighted{}, err
	}
	x, w := sorted[:0], make([]float64, 0, len(sorted))
	share, first := 1/float64(len(sorted)), 0
	for i, v := range sorted {
		if i+1 == len(sorted) || sorted[i+1]*scale != v*scale {
			x, w = append(x, v*scale), append(w, float64(i+1-first)*share)
			first = i + 1
		}
	}
	return weighted{x, w}, nil
}
