package observed

import (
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
	if slices.Contains(flags, bandwidth.FlagLow) && roundingStep(s) > 0 {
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
