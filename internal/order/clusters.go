package order

import (
	"fmt"
	"iter"
	"math"
)

// Clusters yields the stretches of sorted that have no gap wider than gap.
func Clusters(sorted []float64, gap float64) iter.Seq[[]float64] {
	return Trimmed{X: sorted}.Clusters(gap)
}

// Clusters yields stretches of t.X, each from its least value to its greatest,
// that are split at each gap wider than gap in the tails.
func (t Trimmed) Clusters(gap float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		for start, i := 0, 0; i < len(t.X); i++ {
			if i == t.From {
				i = t.To
			}
			if i+1 == len(t.X) || t.X[i+1]-t.X[i] > gap {
				if !yield(t.X[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// IsRemote reports whether x is so many steps from zero or from the origin
// that a float64 there cannot resolve a small fraction of a step.
func IsRemote(x, origin, step float64) bool {
	return max(math.Abs(x), math.Abs(x-origin)) > 0x1p42*step
}

// SplitRemote separates the remote values from the others. It fails if a
// remote value is close to another that differs, for then neither can be
// treated alone.
func SplitRemote(sorted []float64, origin, step float64) (near, remote []float64, err error) {
	from, to := 0, len(sorted)
	for from < to && IsRemote(sorted[from], origin, step) {
		from++
	}
	for from < to && IsRemote(sorted[to-1], origin, step) {
		to--
	}
	for _, part := range [][]float64{sorted[:min(from+1, len(sorted))], sorted[max(to-1, 0):]} {
		for i := 1; i < len(part); i++ {
			if gap := part[i] - part[i-1]; gap > 0 && gap < 64*step {
				return nil, nil, fmt.Errorf("values near %g are too far from zero for so little smoothing; shift the data", part[i])
			}
		}
	}
	return sorted[from:to], append(append(remote, sorted[:from]...), sorted[to:]...), nil
}
