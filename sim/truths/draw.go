package truths

import (
	"math"

	"github.com/ratebench/ratebench/sim"
)

// block is how many values a sampler works on at a time: few enough to stay in
// the first-level cache. Changing it changes samples.
const block = 512

// A draw too small for a float64 becomes tiniest, not 0, so that it stays on
// its own side of a pole.
const tiniest = math.SmallestNonzeroFloat64

// inBlocks returns the sampler that hands draw at most a block at a time.
func inBlocks(draw func(dst []float64, src *sim.Stream)) func([]float64, *sim.Stream) {
	return func(dst []float64, src *sim.Stream) {
		for len(dst) > 0 {
			n := min(len(dst), block)
			draw(dst[:n], src)
			dst = dst[n:]
		}
	}
}

// rescale maps each value to shift + scale·x.
func rescale(x []float64, shift, scale float64) {
	if shift == 0 && scale == 1 {
		return
	}
	for i, v := range x {
		x[i] = shift + float64(scale*v)
	}
}

// randomSigns negates each of up to a block of values with probability 1/2.
func randomSigns(x []float64, src *sim.Stream) {
	var words [block / 64]uint64
	src.Words(words[:(len(x)+63)/64])
	for i, v := range x {
		x[i] = math.Float64frombits(math.Float64bits(v) ^ words[i>>6]>>(i&63)<<63)
	}
}

func fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}

// count is 1 if b and else 0. It compiles without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
