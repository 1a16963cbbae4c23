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

// LogBins numbers buckets by the leading bits of x + Offset, so that they widen with x.
type LogBins struct {
	Offset float64
	First  uint64 // the bits of Offset
	Shift  uint64 // below 64
}

// Of returns the number of x's bucket.
func (b LogBins) Of(x float64) uint32 {
	return uint32((math.Float64bits(x+b.Offset) - b.First) >> (b.Shift & 63))
}

// Count adds 1 to counts[b.Of(x[i])] for each i, modulo 256. Each of those must exist.
func (b LogBins) Count(counts []uint8, x []float64) {
	done := vectorPart(len(x), 8)
	if done > 0 {
		_ = counts[0]
		countLogAVX2(&b, counts, x[:done])
	}
	for _, v := range x[done:] {
		counts[b.Of(v)]++
	}
}

// Filter copies to dst the values of x whose bucket is in the set wanted, 32 to a
// word, and returns how many. Every bucket must be within wanted. dst must be as
// long as x, and may be x.
func (b LogBins) Filter(dst, x []float64, wanted []uint32) (kept int) {
	dst = dst[:len(x)]
	done := vectorPart(len(x), 64)
	if done > 0 {
		_ = wanted[0]
		kept = filterAVX2(&b, dst, x[:done], wanted)
	}
	for _, v := range x[done:] {
		k := b.Of(v)
		dst[kept] = v
		kept += int(wanted[k/32] >> (k % 32) & 1)
	}
	return kept
}
