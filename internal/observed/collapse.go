package observed

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
)

// Uncollapsed returns the h that search finds for s. If that is at the lower end
// of the search and s looks rounded, it searches again as [Unrounded] would.
func Uncollapsed(s *sim.Sample, search func(*sim.Sample) (float64, error)) (float64, error) {
	earlier := s.TakeFlags()
	h, err := search(s)
	flags := s.TakeFlags()
	if slices.Contains(flags, bandwidth.FlagLow) && roundingStep(s, manyValues) > 0 {
		_, err = Unrounded(s, func(spread *sim.Sample) (_ sim.Estimate, err error) {
			h, err = search(spread)
			return nil, err
		})
		flags = s.TakeFlags()
	}
	for _, flag := range append(earlier, flags...) {
		s.Flag(flag)
	}
	return h, err
}

// Bridged returns the Gaussian bandwidth h, raised to half the step if s looks
// rounded, which it then flags. A narrower kernel draws a spike at each value.
func Bridged(s *sim.Sample, h float64) float64 {
	// Ties that a rule resolves take it far below the normal reference. That and a
	// look at a few values rule out nearly every sample cheaply.
	if _, sd := s.Moments(); h > 0.7*sd*math.Pow(float64(s.Len()), -0.2) || roundingStep(s, 128) == 0 {
		return h
	}
	if least := roundingStep(s, manyValues) / 2; h < least {
		s.Flag("the data are rounded, h is half their step")
		return least
	}
	return h
}
