package vec

import "math"

// Sums describes a slice: its extremes, and the sum and the sum of squares of
// its shifted and scaled values. A NaN in the slice makes Sum NaN.
type Sums struct{ Sum, Squares, Min, Max float64 }

// sumLanes holds the four fields of Sums for eight interleaved parts of a slice.
type sumLanes struct{ sum, squares, min, max [8]float64 }

// Summarize returns the Sums of x, with (x[i] - shift)·scale as the terms.
func Summarize(x []float64, shift, scale float64) Sums {
	var l sumLanes
	for k := range 8 {
		l.min[k], l.max[k] = math.Inf(1), math.Inf(-1)
	}
	done := vectorPart(len(x), 8)
	if done > 0 {
		summarizeAVX2(&l, x[:done], shift, scale)
	}
	for i := done; i < len(x); i++ {
		k, v := i&7, x[i]
		d := float64((v - shift) * scale)
		l.sum[k] += d
		l.squares[k] += float64(d * d)
		if v < l.min[k] {
			l.min[k] = v
		}
		if v > l.max[k] {
			l.max[k] = v
		}
	}
	s := Sums{Min: l.min[0], Max: l.max[0]}
	for k := range 8 {
		s.Sum += l.sum[k]
		s.Squares += l.squares[k]
		s.Min, s.Max = min(s.Min, l.min[k]), max(s.Max, l.max[k])
	}
	return s
}

// A Cell holds the number of values nearest to a lattice node, and the sum
// and the sum of squares of their offsets from it, in steps.
type Cell struct{ Count, Sum, Squares, _ float64 }

// Bin adds each x[i] to the cell nearest to (x[i] - start)·perStep, which
// must be one of cells. There must be fewer than 2^31 cells.
func Bin(cells []Cell, x []float64, start, perStep float64) {
	done := vectorPart(len(x), 4)
	if done > 0 {
		_ = cells[0]
		binAVX2(cells, x[:done], start, perStep)
	}
	for _, v := range x[done:] {
		at := float64((v - start) * perStep)
		node := math.RoundToEven(at)
		c, t := &cells[int(node)], at-node
		c.Count++
		c.Sum += t
		c.Squares += float64(t * t)
	}
}

// Correlate sets dst[i] to the sum over k of taps[k]·x[i+k].
// x must hold len(dst)+len(taps)-1 values and must not overlap dst.
func Correlate(dst, x, taps []float64) {
	x = x[:len(dst)+len(taps)-1]
	if useAVX2 && len(dst) >= 16 && len(taps) > 0 {
		// The last 16 are done apart, and may overlap the others.
		last := len(dst) - 16
		correlateAVX2(dst[:vectorPart(len(dst)-1, 16)], x, taps)
		correlateAVX2(dst[last:], x[last:], taps)
		return
	}
	clear(dst)
	for k, tap := range taps {
		for i, v := range x[k : k+len(dst)] {
			dst[i] += float64(tap * v)
		}
	}
}
