package reports

import (
	"cmp"
	"math"

	"github.com/ratebench/ratebench/sim"
)

// The reasons why a statistic may have no standard error.
const (
	infiniteMean = "the mean is infinite"
	heavyTails   = "the errors are too heavy-tailed for a standard error"
)

// whyUnfit says why a statistic of the cells has no standard error, or returns "".
// A mean needs a tail index above 2, and a mean of squares one above 4. The sizes
// are pooled to judge it.
func whyUnfit(statistic sim.Statistic, cells []Cell) string {
	if IsMedian(statistic) {
		return ""
	}
	var sum, count, growth float64
	for _, c := range cells {
		if c.Infinite > 0 {
			return infiniteMean
		}
		sum, count = sum+c.tailSum, count+float64(c.tailCount)
		growth += c.tailGrowth * float64(c.tailCount)
	}
	// Hill's estimate takes an exponential tail that starts below zero, as that of an
	// unbiased estimate of an end point does, for an index under 4. So the excesses
	// must also grow, at least half as fast as they do at that index.
	hill, grows := sum/count*(1-2/math.Sqrt(count)), growth/count > math.Pow(4, 1.0/8)
	ofSquares := statistic != sim.Mean && statistic != sim.Bias
	if hill > 1.0/2 || ofSquares && hill > 1.0/4 && grows {
		return heavyTails
	}
	return ""
}

// footing returns the statistic by which to judge curves of one panel: the one
// asked for, or else the usual one, or a median in its place if it has no standard
// error. unfit says why it has none.
func footing(asked sim.Statistic, curves ...*Curve) (statistic sim.Statistic, unfit string) {
	statistic = curves[0].usual(asked)
	for _, c := range curves {
		if unfit != heavyTails {
			unfit = cmp.Or(whyUnfit(statistic, c.Cells), unfit)
		}
	}
	switch {
	case unfit == "" || asked != "" || curves[0].Derived(): // a worst case is that of the means
		return statistic, unfit
	case statistic == sim.Mean:
		return sim.Median, unfit
	}
	return MedianAbs, unfit
}

// IsMedian reports whether a statistic is one of the two medians.
func IsMedian(statistic sim.Statistic) bool { return statistic == sim.Median || statistic == MedianAbs }
