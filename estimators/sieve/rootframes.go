package sieve

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
)

// usualDimensions is the most that a rule tries by default, unless the fit misses the sample.
const usualDimensions = 24

// The flags of a fit whose first frame missed the sample.
const (
	flagNarrowed = "the sd is too wide a scale, the range set it"
	flagMissed   = "the basis cannot follow the sample"
)

// fitFrames fits in the frame f. Clusters that are narrow beside their distance need
// a finer basis than the standard deviation gives. If a rule's fit misses them, it
// also tries the bases that just span the sample.
func (r Root) fitFrames(s *sim.Sample, sorted []float64, z observed.Noise, f frame) (sim.Estimate, error) {
	fit := func(f frame, within search) (sim.Estimate, float64, error) {
		if z.Truth != nil {
			return r.fitLadder(s, f, newNoisyLadder(sorted, f, z), 0, within)
		}
		rungs := newDirectLadder(sorted, f)
		return r.fitLadder(s, f, rungs, rungs.normalLoss(), within)
	}
	most := max(min(usualDimensions, s.Len()/2), 1)
	first, dims := search{surely: maxSize, most: most}, []int{most, min(2*most, s.Len()/2), min(4*most, s.Len()/2)}
	if z.Truth != nil {
		first.surely, dims = noisyDimensions, dims[:1] // each costs far more
	}
	if r.Max != nil {
		dims = []int{*r.Max}
	}
	earlier := s.TakeFlags()
	best, least, err := fit(f, first)
	flags, missed := s.TakeFlags(), err == nil && misses(best, sorted, z)
	if !missed || r.Dim > 0 || r.Scale != nil || r.Center != nil {
		dims = nil
	}
	lo, hi := s.Range()
	for _, dim := range slices.Compact(dims) {
		// The basis of this dimension has its waves within 2√dim of the centre.
		narrow := frame{lo + (hi-lo)/2 - z.Median, (hi - lo) / (3.4 * math.Sqrt(float64(dim)))}
		if narrow.scale > f.scale/2 {
			continue
		}
		e, score, err := fit(narrow, search{surely: maxSize, most: dim, few: true})
		if own := s.TakeFlags(); err == nil && score < least {
			best, least, flags = e, score, append(own, flagNarrowed)
		}
	}
	if missed && misses(best, sorted, z) {
		flags = append(flags, flagMissed)
	}
	for _, flag := range append(earlier, flags...) {
		s.Flag(flag)
	}
	return best, err
}

// misses reports whether e, with the noise added, has a distribution function that is
// over 0.1 from the sample's, and farther than chance would put it.
func misses(e sim.Estimate, sorted []float64, z observed.Noise) bool {
	shifts := []float64{0}
	if z.Truth != nil {
		shifts = make([]float64, 16)
		for k := range shifts {
			shifts[k] = sim.Quantile(z, (float64(k)+0.5)/16)
		}
	}
	n, x, cdf := float64(len(sorted)), make([]float64, len(shifts)), make([]float64, len(shifts))
	for i := 0; i < len(sorted); i += 1 + len(sorted)/256 {
		for k, shift := range shifts {
			x[k] = sorted[i] - shift
		}
		e.(sim.CDFer).CDF(cdf, x)
		if math.Abs(numeric.Sum(cdf)/float64(len(cdf))-(float64(i)+0.5)/n) > max(0.1, 1.2/math.Sqrt(n)) {
			return true
		}
	}
	return false
}
