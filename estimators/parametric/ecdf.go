package parametric

import (
	"slices"
	"sort"

	"github.com/ratebench/ratebench/sim"
)

// ECDF is the empirical distribution function. It is discrete, so against a
// truth with a density only the Kolmogorov-Smirnov distance applies.
type ECDF struct{}

// Name returns the estimator's name on the command line.
func (ECDF) Name() string { return "ecdf" }

// Fit returns the law with mass 1/n on each observation.
func (ECDF) Fit(s *sim.Sample) (sim.Estimate, error) {
	sorted, err := s.Sorted(nil)
	if err != nil {
		return nil, err
	}
	return empirical(sorted), nil
}

// empirical holds the observations in ascending order.
type empirical []float64

func (e empirical) upTo(x float64) int {
	return sort.Search(len(e), func(i int) bool { return e[i] > x })
}

func (e empirical) CDF(dst, x []float64) {
	for i, v := range x {
		dst[i] = float64(e.upTo(v)) / float64(len(e))
	}
}

func (e empirical) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = float64(e.upTo(v)-sort.SearchFloat64s(e, v)) / float64(len(e))
	}
}

func (e empirical) Shape() sim.Shape {
	return sim.Shape{Kind: sim.Atoms, Lo: e[0], Hi: e[len(e)-1], Breaks: slices.Compact(slices.Clone(e))}
}
