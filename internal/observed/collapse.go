package observed

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
)

// Uncollapsed returns the h that search finds for s. If that is at the lower end
// of the search and s looks rounded, it searches again as [Unrounded] would.
// It flags an h at which the estimate is largely a spike on each value.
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
	if err == nil && isolates(s, h) {
		flags = append(flags, FlagIsolated)
	}
	for _, flag := range append(earlier, flags...) {
		s.Flag(flag)
	}
	return h, err
}

// FlagIsolated marks an h such as least squares choose at a pole, where they
// heed little else.
const FlagIsolated = "h is so small that many values stand alone"

// isolates reports whether h is far below the usual, and a fifth of the values
// have a bin of 2h to themselves.
func isolates(s *sim.Sample, h float64) bool {
	_, sd := s.Moments()
	if scale := 10 * h * math.Cbrt(float64(s.Len())); s.Counted() || scale > 2*sd || scale > s.Quantile(0.75)-s.Quantile(0.25) {
		return false
	}
	bins, _ := s.Bins(0, 2*h) // none, if they cannot be counted
	alone := len(bins.Remote)
	for _, run := range bins.Runs {
		for _, count := range run.Y {
			if count == 1 {
				alone++
			}
		}
	}
	return 5*alone > s.Len()
}

// Aliases reports whether s looks rounded, and bins of this width hold such unequal
// numbers of its possible values that this adds more to the L1 error than chance.
func Aliases(s *sim.Sample, width float64) bool {
	// Rounding that is coarse enough to matter shows among about n^(2/3)/4 values.
	n := float64(s.Len())
	if !hasTies(s, min(16+int(math.Cbrt(n*n)/4), manyValues)) {
		return false
	}
	step := roundingStep(s)
	if step == 0 {
		return false
	}
	// This share of the bins hold one more than the others.
	_, share := math.Modf(width / step)
	unevenness := 2 * share * (1 - share) * step / width
	// A normal law's histogram has this error by chance.
	_, sd := s.Moments()
	chance := 1.8 * math.Sqrt(min(sd, (s.Quantile(0.75)-s.Quantile(0.25)+step)/NormalIQR)/(n*width))
	return unevenness > chance || width < step*(1-1e-6)
}

// Bridged returns the Gaussian bandwidth h, raised to half the step if s looks
// rounded, which it then flags. A narrower kernel draws a spike at each value.
func Bridged(s *sim.Sample, h float64) float64 {
	// Ties that a rule resolves take it far below the normal reference. That and a
	// look at a few values rule out nearly every sample cheaply.
	if _, sd := s.Moments(); h > 0.7*sd*math.Pow(float64(s.Len()), -0.2) || !hasTies(s, 128) {
		return h
	}
	if least := roundingStep(s) / 2; h < least {
		s.Flag("the data are rounded, h is half their step")
		return least
	}
	return h
}
