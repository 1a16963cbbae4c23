package numeric

import "slices"

// Sum adds in a fixed order. The result of floats.Sum depends on how x is aligned.
func Sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// Resize returns n elements of scratch space, in the memory of s if that is enough.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
