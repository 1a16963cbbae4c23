package observed

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
)

// FlagRounded marks a fit to the values that [Unrounded] gave.
const FlagRounded = "the data are rounded, ties were spread"

// Unrounded calls fit on s or, if s looks rounded, on a copy whose ties are spread
// evenly over the rounding step, within the sample's range. It then flags s.
//
// It is for rules that judge a fit by the data. Given ties, they choose a spike
// at each value.
func Unrounded(s *sim.Sample, fit func(*sim.Sample) (sim.Estimate, error)) (sim.Estimate, error) {
	step := roundingStep(s)
	if step == 0 {
		return fit(s)
	}
	x, err := s.Sorted(nil)
	if err != nil {
		return nil, err
	}
	lo, hi := s.Range()
	for _, ties := range runs(x) {
		if len(ties) == 1 {
			continue
		}
		from, to := max(ties[0]-step/2, lo), min(ties[0]+step/2, hi)
		for i := range ties {
			ties[i] = from + (to-from)*(float64(i)+0.5)/float64(len(ties))
		}
	}
	spread, err := sim.NewNoisySample(x, s.Noise())
	if err != nil {
		return nil, err
	}
	e, err := fit(spread)
	for _, flag := range append(spread.TakeFlags(), FlagRounded) {
		s.Flag(flag)
	}
	return e, err
}

// A step that so many values do not show is far below any bandwidth.
const manyValues = 4096

// pick returns about so many of the values, in ascending order: evenly spaced
// stretches of this length. It returns none of counts.
func pick(s *sim.Sample, many, length int) []float64 {
	stride, next := (s.Len()+many-1)/many*length, 0
	x := make([]float64, 0, min(s.Len(), many+length))
	_ = s.Batches(func(batch []float64) {
		for ; next < len(batch); next += stride {
			x = append(x, batch[next:min(next+length, len(batch))]...)
		}
		next -= len(batch)
	})
	sorted := make([]float64, len(x))
	order.Sort(sorted, x, x)
	return sorted
}

// hasTies takes a quick look at so many values. It takes them two by two, since in
// a sorted file only neighbours are tied.
func hasTies(s *sim.Sample, many int) bool { return hasThreeTies(pick(s, many, 2)) }

// hasThreeTies reports whether three values of sorted equal the one before.
func hasThreeTies(sorted []float64) bool {
	ties := 0
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			ties++
		}
	}
	return ties >= 3
}

// roundingStep returns the median distance from a tied value to the nearest other
// value. That is 0 unless a tenth of the values are tied, in three places or more:
// fewer are rather atoms of the law. It is 0 for counts too.
func roundingStep(s *sim.Sample) float64 {
	x := pick(s, manyValues, 1)
	if !hasThreeTies(x) { // as nearly always
		return 0
	}
	var gaps []float64
	groups, tied := runs(x), 0
	for i, ties := range groups {
		if len(ties) == 1 {
			continue
		}
		gap := math.Inf(1)
		if i > 0 {
			gap = ties[0] - groups[i-1][0]
		}
		if i+1 < len(groups) {
			gap = min(gap, groups[i+1][0]-ties[0])
		}
		gaps, tied = append(gaps, gap), tied+len(ties)
	}
	if len(gaps) < 3 || 10*tied < len(x) {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// runs cuts sorted into stretches of equal values.
func runs(sorted []float64) [][]float64 {
	list := make([][]float64, 0, min(len(sorted), manyValues))
	for start, end := 0, 1; start < len(sorted); end++ {
		if end == len(sorted) || sorted[end] != sorted[start] {
			list, start = append(list, sorted[start:end]), end
		}
	}
	return list
}
