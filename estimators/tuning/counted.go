package tuning

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// splitCounts is splitValues for a sample of counts.
func (c HeldOut) splitCounts(s *sim.Sample, count int) ([]*fold, error) {
	folds := make([]*fold, count)
	for k := range folds {
		train, test, err := s.CountedFold(k, len(folds))
		if err != nil {
			return nil, err
		}
		folds[k] = newFold(c.Of, train, test, nil)
	}
	return folds, nil
}

// countedPoints is points for a sample of counts.
func (f *fold) countedPoints(shape sim.Shape) (x, counts []float64, err error) {
	width := cmp.Or(shape.Width, shape.Scale)
	switch {
	case width == 0 || shape.Rough:
		return nil, nil, sim.Unsupported("from counts, cross-validation needs equal bins or a smooth estimate that declares its Width")
	case shape.Kind != sim.Steps:
		return f.test.Weighted(width / 16)
	}
	origin := shape.Lo
	if i, _ := slices.BinarySearch(shape.Breaks, f.train.Quantile(0.5)); i < len(shape.Breaks) {
		origin = shape.Breaks[i]
	}
	if slices.ContainsFunc(shape.Breaks, func(x float64) bool {
		return math.Abs(math.Remainder(x-origin, width)) > 1e-9*width+4*sim.EdgeFuzz(x, origin)
	}) {
		return nil, nil, sim.Unsupported("from counts, cross-validation needs bins of equal width")
	}
	bins, err := f.test.Bins(origin, width)
	for _, run := range bins.Runs {
		for i, count := range run.Y {
			x, counts = append(x, bins.Node(run.First+i)+width/2), append(counts, count)
		}
	}
	for _, remote := range bins.Remote {
		x, counts = append(x, remote), append(counts, 1)
	}
	return x, counts, err
}
