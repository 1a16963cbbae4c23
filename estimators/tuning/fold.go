package tuning

import (
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
)

// A fold scores the fits to train on the values of test.
type fold struct {
	train, test *sim.Sample
	trial       Trial
	lattices    rebin.Lattices // of test
	x           []float64      // the values of test, sorted when first needed
	sorted      bool
	g           []float64 // scratch
}

func newFold(t Tunable, train, test *sim.Sample, x []float64) *fold {
	return &fold{train: train, test: test, x: x, trial: sweep(t, train), lattices: rebin.Lattices{Sample: test, Unit: 1, Ahead: 5}}
}

// values returns the test values in ascending order, in which most estimates
// are quickest.
func (f *fold) values() (_ []float64, err error) {
	if !f.sorted {
		f.x, err = f.test.Sorted(f.x)
		f.sorted = true
	}
	return f.x, err
}

// at returns density at x, valid until the next call.
func (f *fold) at(density func(dst, x []float64), x []float64) []float64 {
	f.g = slices.Grow(f.g[:0], len(x))[:len(x)]
	density(f.g, x)
	return f.g
}

// condensedFrom is the size from which test values are worth condensing.
const condensedFrom = 1000

// points returns ascending points that stand for the test values under an
// estimate of this shape, and their counts, or nil if each is 1.
func (f *fold) points(shape sim.Shape) (x, counts []float64, err error) {
	if f.test.Counted() {
		return f.countedPoints(shape)
	}
	x, err = f.values()
	if len(x) >= condensedFrom && shape.Kind == sim.Smooth && shape.Width > 0 && len(shape.Breaks) == 0 && math.IsInf(shape.Lo, -1) && math.IsInf(shape.Hi, 1) {
		x, counts = order.Condense(order.Cells(x, shape.Width/8), 1)
	}
	return x, counts, err
}

// weightedSum takes nil counts for ones.
func weightedSum(y, counts []float64) float64 {
	if counts == nil {
		return numeric.Sum(y)
	}
	return floats.Dot(y, counts)
}

func (f *fold) likelihood(e sim.Estimate, _ float64) (float64, error) {
	if _, err := f.values(); err != nil {
		return 0, err
	}
	var shape sim.Shape
	if shaper, ok := e.(sim.Shaper); ok && f.test.Len() >= condensedFrom {
		shape = shaper.Shape()
	}
	x, counts, err := f.points(shape)
	var logs []float64
	if exact, ok := e.(sim.LogDensitier); ok {
		logs = f.at(exact.LogDensity, x)
	} else {
		logs = f.at(e.Density, x)
		for i, g := range logs {
			logs[i] = math.Log(max(g, 0))
		}
	}
	return -weightedSum(logs, counts) / float64(f.test.Len()), err
}

// leastSquares takes both terms from the same stand-in, so that its small
// errors cancel as the terms do.
func (f *fold) leastSquares(e sim.Estimate, h float64) (float64, error) {
	e = standIn(e, false)
	if grid := gridOf(e); grid.Runs != nil {
		return f.onGrid(grid)
	}
	shape, err := f.shape(e, h)
	if err != nil {
		return 0, err
	}
	x, counts, err := f.points(shape)
	if err != nil {
		return 0, err
	}
	n := float64(f.test.Len())
	squares := 0.0
	for _, spike := range shape.Spikes {
		squares += spike.Mass * spike.Mass / spike.Width
	}
	edges := finite(slices.Concat([]float64{shape.Lo}, shape.Breaks, []float64{shape.Hi}))
	switch shape.Kind {
	case sim.Atoms:
		return 0, sim.Unsupported("the least-squares score needs an estimate with a density")
	case sim.Steps:
		if f.test.Counted() {
			steps, _ := f.onSteps(e, edges, nil)
			return squares + steps - 2*weightedSum(f.at(e.Density, x), counts)/n, nil
		}
		steps, sum := f.onSteps(e, edges, x)
		return squares + steps - 2*sum/n, nil
	}
	// Scores near the best differ by about n^-4/5 of their size.
	edges = withTails(append(edges, shape.Marks...), shape, f.train)
	tol := 0.01 * math.Pow(float64(f.train.Len()), -0.8) / math.Sqrt(float64(len(edges)))
	integral, doubt := integrateSquare(func(dst, x []float64, _ float64) { e.Density(dst, x) }, edges, tol)
	if doubt > 1e-3 {
		return 0, errors.New("the integral of the estimate's square did not converge")
	}
	return squares + integral - 2*weightedSum(f.at(e.Density, x), counts)/n, nil
}

// onGrid scores values on a fine grid against the test values binned on it.
func (f *fold) onGrid(grid sim.Grid) (score float64, err error) {
	var test sim.Binned
	spread := 0.25
	if fraction, exponent := math.Frexp(grid.Step); fraction == 0.5 && grid.Origin == 0 {
		test, spread, err = f.lattices.At(exponent-1, 1)
	} else {
		test, err = f.test.Lattice(grid.Origin, grid.Step, 1)
	}
	squares, sum, weights := 0.0, 0.0, test.Runs
	for _, run := range grid.Runs {
		for _, g := range run.Y {
			squares += g * g
		}
		for len(weights) > 0 && weights[0].First+len(weights[0].Y) <= run.First {
			weights = weights[1:]
		}
		for _, w := range weights {
			if w.First >= run.First+len(run.Y) {
				break
			}
			for k := max(run.First, w.First); k < min(run.First+len(run.Y), w.First+len(w.Y)); k++ {
				// A second difference takes back the variance that binning added.
				i := k - w.First
				bend := w.Y[max(i-1, 0)] - 2*w.Y[i] + w.Y[min(i+1, len(w.Y)-1)]
				sum += run.Y[k-run.First] * (w.Y[i] - spread/2*bend)
			}
		}
	}
	return squares*grid.Step - 2*sum/float64(f.test.Len()), err
}

// onSteps returns ∫g² and the sum of g over the sorted x, for a g that is
// constant between edges.
func (f *fold) onSteps(e sim.Estimate, edges, x []float64) (squares, sum float64) {
	edges = slices.Compact(edges)
	var middles []float64
	for i := 1; i < len(edges); i++ {
		middles = append(middles, edges[i-1]+(edges[i]-edges[i-1])/2)
	}
	var onEdges []float64 // the estimate decides to which side these belong
	next := func(edge float64) (below int) {
		below = sort.SearchFloat64s(x, edge)
		for x = x[below:]; len(x) > 0 && x[0] == edge; x = x[1:] {
			onEdges = append(onEdges, edge)
		}
		return below
	}
	for i, g := range f.at(e.Density, middles) {
		if i == 0 {
			next(edges[0])
		}
		squares += g * g * (edges[i+1] - edges[i])
		sum += g * float64(next(edges[i+1]))
	}
	for _, g := range f.at(e.Density, onEdges) {
		sum += g
	}
	return squares, sum
}

// shape returns e's own, or else marks the training values as if each had a
// bump of width h. Their quantiles are marked too, since h may be no length.
func (f *fold) shape(e sim.Estimate, h float64) (sim.Shape, error) {
	if shaper, ok := e.(sim.Shaper); ok {
		return shaper.Shape(), nil
	}
	x, err := f.train.Sorted(nil)
	shape := sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1)}
	for cluster := range order.Clusters(x, 4*h) {
		lo, hi := cluster[0], cluster[len(cluster)-1]
		shape.Marks = append(shape.Marks, lo-8*h, lo-2*h, hi+2*h, hi+8*h)
		last, stride := math.Inf(-1), max(len(x)/16, 1)
		for i, v := range cluster {
			if v-last > 2*h || i%stride == 0 {
				shape.Marks, last = append(shape.Marks, v), v
			}
		}
	}
	return shape, err
}

// withTails sorts edges, and adds more at growing distances from the data
// where the support goes on.
func withTails(edges []float64, shape sim.Shape, s *sim.Sample) []float64 {
	lo, hi := s.Range()
	if len(edges) > 0 {
		lo, hi = slices.Min(edges), slices.Max(edges)
	}
	for reach := 0x1p-8; reach < 0x1p16; reach *= 8 {
		edges = append(edges, max(lo-reach*(hi-lo), shape.Lo), min(hi+reach*(hi-lo), shape.Hi))
	}
	slices.Sort(edges)
	return edges
}
