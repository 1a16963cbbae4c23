package numeric

import "math"

// FillNaN is how a batch function with no error to return reports a failure.
func FillNaN(dst []float64) {
	for i := range dst {
		dst[i] = math.NaN()
	}
}
