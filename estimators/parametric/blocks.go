package parametric

import (
	"math"
	"slices"
)

// A block stands for neighbouring values in a sum of bumps that are much wider
// than it, by the moments of their offsets.
type block struct {
	centre, radius float64
	moments        [6]float64 // the sums of (offset/radius)^k/k!
}

const (
	blockSize = 256

	// maxBlockRadius, in standard deviations of a bump, keeps the error of each
	// term below 1e-12.
	maxBlockRadius = 0.02
)

// newBlocks returns none for a sample too small to gain.
func newBlocks(sorted []float64) (blocks []block) {
	if len(sorted) < 64*blockSize {
		return nil
	}
	for y := range slices.Chunk(sorted[:len(sorted)-len(sorted)%blockSize], blockSize) {
		radius := (y[len(y)-1] - y[0]) / 2
		centre, perRadius := y[0]+radius, 1/max(radius, 1e-300)
		var m1, m2, m3, m4, m5 float64
		for _, v := range y {
			t := (v - centre) * perRadius
			s := t * t
			m1, m2, m3, m4, m5 = m1+t, m2+s, m3+s*t, m4+s*s, m5+s*s*t
		}
		blocks = append(blocks, block{centre, radius, [6]float64{blockSize, m1, m2 / 2, m3 / 6, m4 / 24, m5 / 120}})
	}
	return blocks
}

// at returns the sum of exp(-(tau·(y - centre))²/2), by its Hermite series.
func (b *block) at(centre, tau float64) float64 {
	z, r, m := (centre-b.centre)*tau, b.radius*tau, &b.moments
	s := z * z
	return math.Exp(-s/2) * (m[0] + r*(m[1]*z+r*(m[2]*(s-1)+r*(m[3]*z*(s-3)+r*(m[4]*(s*(s-6)+3)+r*m[5]*z*(s*(s-10)+15))))))
}

// blockFrom returns where the first part of y[from:to] ends, and the block that
// stands for it at this tau, or nil.
func (p *peakSearch) blockFrom(from, to int, tau float64) (end int, b *block) {
	k := from / blockSize
	if k >= len(p.blocks) {
		return to, nil
	}
	if end = min((k+1)*blockSize, to); end-from == blockSize && p.blocks[k].radius*tau <= maxBlockRadius {
		b = &p.blocks[k]
	}
	return end, b
}
