package deconv

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
)

// A smoother convolves with a Gaussian kernel, reflected at the ends of each
// segment. It is symmetric and conserves mass.
type smoother struct {
	segments     []segment
	taps, padded []float64
}

const gaussianReach = 7

// newSmoother takes the standard deviation in steps.
func newSmoother(sd float64, segments []segment) *smoother {
	half := int(math.Ceil(gaussianReach * sd))
	s := &smoother{segments: segments, taps: make([]float64, 2*half+1)}
	for i := range s.taps {
		u := float64(i-half) / sd
		s.taps[i] = math.Exp(-u * u / 2)
	}
	floats.Scale(1/numeric.Sum(s.taps), s.taps)
	return s
}

// apply smooths x into dst, which may be x.
func (s *smoother) apply(dst, x []float64) {
	half := len(s.taps) / 2
	for _, seg := range s.segments {
		s.padded = mirrored(s.padded[:0], seg.of(x), half, half)
		vec.Correlate(seg.of(dst), s.padded, s.taps)
	}
}

// mirrored appends x to dst, with so many of its mirror images before and after.
func mirrored(dst, x []float64, before, after int) []float64 {
	n := len(x)
	image := func(i int) int {
		if i >= n {
			i %= 2 * n
		}
		return min(i, 2*n-1-i)
	}
	for i := before - 1; i >= 0; i-- {
		dst = append(dst, x[image(i)])
	}
	dst = append(dst, x...)
	for i := range after {
		dst = append(dst, x[n-1-image(i)])
	}
	return dst
}
