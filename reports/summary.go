package reports

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
)

// An Estimate is a Monte Carlo figure with its standard error. Either is NaN
// if the replicates do not give it.
type Estimate struct{ Value, SE float64 }

var noEstimate = Estimate{math.NaN(), math.NaN()}

// A Summary describes the errors of a cell's successful fits.
type Summary struct {
	Count    int
	Infinite int

	Mean, Median  Estimate
	Variance, RMS Estimate
	medianAbs     Estimate

	// The largest absolute errors' logarithms, less that of the next one, add up to
	// tailSum. Its mean over tailCount is Hill's estimate of 1/(tail index).
	tailSum   float64
	tailCount int

	// tailGrowth is the mean excess of the tailCount furthest errors on one side over
	// that of four times as many. It is 1 for an exponential tail, wherever it is
	// centred, and about 4^(1/index) for a power.
	tailGrowth float64

	integrals map[sim.Statistic]Estimate // of a profile, in place of all the above
}

// MedianAbs is the median absolute error, by which signed errors are compared if
// they have no finite mean square.
const MedianAbs sim.Statistic = "median_abs"

// Of returns a statistic. The bias of a signed error is its mean.
func (s Summary) Of(statistic sim.Statistic) Estimate {
	if e, ok := s.integrals[statistic]; ok {
		return e
	}
	switch statistic {
	case sim.MSE:
		return Estimate{s.RMS.Value * s.RMS.Value, 2 * s.RMS.Value * s.RMS.SE}
	case sim.Median:
		return s.Median
	case MedianAbs:
		return s.medianAbs
	case sim.Variance:
		return s.Variance
	case sim.RMS:
		return s.RMS
	}
	return s.Mean
}

// Reach returns the half-width of a statistic's 95% interval.
func (s Summary) Reach(statistic sim.Statistic) float64 { return s.reach(statistic, usualTail) }

func (s Summary) reach(statistic sim.Statistic, tail float64) float64 {
	return s.Of(statistic).SE * critical(float64(max(s.Count-1, 1)), tail)
}

// Summarize describes values, leaving out NaNs. Sums run in the order given.
func Summarize(values []float64) Summary {
	s := Summary{Mean: noEstimate, Median: noEstimate, Variance: noEstimate, RMS: noEstimate, medianAbs: noEstimate}
	kept, spare, release := borrow(len(values))
	defer release()
	infinity := 0.0
	for _, v := range values {
		if math.IsInf(v, 0) {
			s.Infinite++
			infinity += v
		}
		if !math.IsNaN(v) {
			kept = append(kept, v)
		}
	}
	if s.Count = len(kept); s.Count == 0 {
		return s
	}
	if s.Infinite == 0 {
		s.takeMoments(kept)
	} else {
		s.Mean.Value, s.RMS.Value = infinity, math.Inf(1)
	}
	s.takeRanks(sortErrors(spare, kept), kept)
	return s
}

var scratch = sync.Pool{New: func() any { return new([]float64) }}

// borrow returns two empty slices with room for n values each, to use until release.
func borrow(n int) (a, b []float64, release func()) {
	held := scratch.Get().(*[]float64)
	*held = slices.Grow(*held, 2*n)
	return (*held)[:0:n], (*held)[n : n : 2*n], func() { scratch.Put(held) }
}

// sortErrors puts x in order, in the memory of dst, and overwrites x. It may hold
// infinities but no NaN.
func sortErrors(dst, x []float64) []float64 {
	sorted, finite, below, above := dst[:len(x)], x[:0], 0, len(x)
	for _, v := range x {
		if math.IsInf(v, -1) {
			sorted[below] = v
			below++
		} else if math.IsInf(v, 1) {
			above--
			sorted[above] = v
		} else {
			finite = append(finite, v)
		}
	}
	order.Sort(sorted[below:above], finite, finite)
	return sorted
}

// meanOf returns the mean of x with its standard error.
func meanOf(x []float64) Estimate {
	s := Summary{Mean: noEstimate}
	if len(x) > 0 {
		s.takeMoments(x)
	}
	return s.Mean
}

// magnitude returns a power of two near the largest size in x, or else 0 or +Inf.
// Dividing by it is exact, and keeps fourth powers in range.
func magnitude(x []float64) float64 {
	largest := 0.0
	for _, v := range x {
		if v = math.Abs(v); v > largest {
			largest = v
		}
	}
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	return math.Ldexp(1, max(math.Ilogb(largest), -1000))
}

func (s *Summary) takeMoments(x []float64) {
	scale := cmp.Or(magnitude(x), 1)
	n, inverse := float64(len(x)), 1/scale
	var mean, meanSquare float64
	for _, v := range x {
		v = float64(v * inverse)
		mean += v
		meanSquare += float64(v * v)
	}
	mean, meanSquare = mean/n, meanSquare/n
	var second, fourth, ofSquares float64
	for _, v := range x {
		v = float64(v * inverse)
		d2, e := float64((v-mean)*(v-mean)), float64(v*v)-meanSquare
		second += d2
		fourth += float64(d2 * d2)
		ofSquares += float64(e * e)
	}
	// With one value these are 0/0, which rightly says that there is no estimate.
	variance, rms := second/(n-1), math.Sqrt(meanSquare)
	s.Mean = Estimate{mean * scale, math.Sqrt(variance/n) * scale}
	s.Variance = Estimate{variance * scale * scale, math.Sqrt((fourth/n-variance*variance*(n-3)/(n-1))/n) * scale * scale}
	s.RMS = Estimate{rms * scale, math.Sqrt(ofSquares/(n-1)/n) / (2 * max(rms, 1e-300)) * scale}
}

func medianOf(sorted []float64) Estimate {
	e := Estimate{order.Quantile(sorted, 0.5), math.NaN()}
	// The median's 95% interval runs between the levels 1/2 ± 1.96/(2√n).
	if reach := 0.98 / math.Sqrt(float64(len(sorted))); reach <= 0.5 {
		e.SE = (order.Quantile(sorted, 0.5+reach) - order.Quantile(sorted, 0.5-reach)) / (2 * 1.96)
	}
	return e
}

// sortedSizes fills sizes with the absolute values in order, by merging from both ends.
func sortedSizes(sizes, sorted []float64) []float64 {
	for low, high := 0, len(sorted)-1; low <= high; {
		if k := high - low; -sorted[low] > sorted[high] {
			sizes[k], low = -sorted[low], low+1
		} else {
			sizes[k], high = math.Abs(sorted[high]), high-1
		}
	}
	return sizes
}

func (s *Summary) takeRanks(sorted, spare []float64) {
	s.Median = medianOf(sorted)
	sizes := sorted
	if sorted[0] < 0 {
		sizes = sortedSizes(spare, sorted)
	}
	s.medianAbs = medianOf(sizes)
	if k := int(math.Sqrt(float64(len(sizes))) / 2); len(sizes) >= 30 && sizes[len(sizes)-k-1] > 0 {
		s.tailCount = k
		for _, v := range sizes[len(sizes)-k:] {
			s.tailSum += math.Log(v / sizes[len(sizes)-k-1])
		}
		if wide := meanExcess(sorted, 4*k); wide > 0 {
			s.tailGrowth = meanExcess(sorted, k) / wide
		}
	}
}

// meanExcess returns how far the k outermost values lie beyond the next, on average,
// at the end that is further from zero.
func meanExcess(sorted []float64, k int) (excess float64) {
	last := len(sorted) - 1
	outer, next := sorted[last-k+1:], sorted[last-k]
	if -sorted[0] > sorted[last] {
		outer, next = sorted[:k], sorted[k]
	}
	for _, v := range outer {
		excess += math.Abs(v-next) / float64(k)
	}
	return excess
}
