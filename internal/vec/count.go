package vec

import "math"

// Bins numbers the intervals (Origin + (k-1)·width, Origin + k·width] as k - First.
// A value at most Fuzz·(|x| + |Origin|) above an edge counts as on it.
type Bins struct{ Origin, PerWidth, Fuzz, First float64 }

// Of returns the number of x's bin. It never decreases as x grows.
func (b *Bins) Of(x float64) float64 {
	fuzz := float64(b.Fuzz * (math.Abs(x) + math.Abs(b.Origin)))
	return math.Ceil((x-b.Origin-fuzz)*b.PerWidth) - b.First
}

// Count adds 1 to counts[b.Of(x[i])] for each i. Each of those must exist, and
// there must be fewer than 2^31.
func (b *Bins) Count(counts, x []float64) {
	done := vectorPart(len(x), 4)
	if done > 0 {
		_ = counts[0]
		countAVX2(b, counts, x[:done])
	}
	for _, v := range x[done:] {
		counts[int(b.Of(v))]++
	}
}

// Select fills dst with the first values of x in [lo, hi), and returns the
// part filled.
func Select(dst, x []float64, lo, hi float64) []float64 {
	done, count := vectorPart(len(x), 4), 0
	if done > 0 && len(dst) > 0 {
		count = selectAVX2(dst, x[:done], lo, hi)
	}
	for _, v := range x[done:] {
		// One product makes a branch that is easier to predict than two tests.
		if (v-lo)*(hi-v) < 0 {
			continue
		}
		if lo <= v && v < hi && count < len(dst) {
			dst[count] = v
			count++
		}
	}
	return dst[:count]
}
