package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/counts"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
)

// This file has the views of a sample that was drawn as counts. Its range,
// quantiles and bins are exactly those of one set of n values. The other views
// take the mean over where the values may lie within narrow cells, which adds
// no bias and leaves out a trace of the noise.

var errNoValues = Unsupported("it needs the values themselves, and only counts were drawn")

// Counted reports whether s was drawn as counts, and so has no values to give.
func (s *Sample) Counted() bool { return s.tree != nil }

func (s *Sample) drawCounts(m Model, key Key) error {
	table, err := m.table(key)
	if err != nil {
		return err
	}
	if s.tree == nil {
		s.tree = new(counts.Tree)
	}
	s.stream.reset(key, "counts")
	s.tree.Draw(table, s.stream.Uint64())
	s.x, s.sd = s.x[:0], unknown
	return nil
}

// unknown is the sd of counts whose moments nobody has asked for.
const unknown = -1

func (s *Sample) countedQuantile(p float64) float64 {
	if !(0 <= p && p <= 1) {
		panic("quantile level outside [0, 1]")
	}
	rank, fraction := math.Modf(p * float64(s.Len()-1))
	return order.Quantile([]float64{s.tree.Value(int(rank)), s.tree.Value(min(int(rank)+1, s.Len()-1))}, fraction)
}

// CountedFold splits a sample of counts at random into so many folds, whose
// sizes differ by at most 1. It returns fold k, counting from 0, and the rest.
// A sample of values is split by position, from Values.
func (s *Sample) CountedFold(k, folds int) (rest, fold *Sample, err error) {
	switch {
	case s.tree == nil || s.Len() != s.key.N:
		return nil, nil, Unsupported("only a whole sample of counts has counted folds")
	case k < 0 || k >= folds || folds < 2 || folds > min(s.Len(), 1<<16):
		return nil, nil, fmt.Errorf("there is no fold %d of %d among %d values", k, folds, s.Len())
	}
	others, own := s.tree.Fold(k, folds)
	return &Sample{tree: others, noise: s.noise, sd: unknown, key: s.key}, &Sample{tree: own, noise: s.noise, sd: unknown, key: s.key}, nil
}

// Weighted returns ascending points, and weights that add up to the sample's
// size. A weighted sum over them stands for the sum over the observations, of
// any function that is close to a cubic across each stretch of this width.
//
// For a sample of values they are the observations, and the weights are nil,
// which means 1 each. Counts give isolated values and atoms as they are, and
// two points for each cell of the rest.
func (s *Sample) Weighted(width float64) (x, weights []float64, err error) {
	if s.tree == nil {
		x, err = s.Sorted(nil)
		return x, nil, err
	}
	if s.Len() > MaxNodes/4 {
		if !(width > 0) {
			return nil, nil, errNoValues
		}
		if err := s.checkNodes(width/4, 4); err != nil {
			return nil, nil, err
		}
	}
	s.tree.WalkAt(width, func(c counts.Cell) {
		if c.Lo == c.Hi {
			x, weights = append(x, c.Lo), append(weights, c.Count)
			return
		}
		const gauss = 0.28867513459481287 // 1/√12
		w, tilt := c.Hi-c.Lo, c.Count/2*c.Slope*gauss
		x = append(x, c.Lo+(0.5-gauss)*w, c.Lo+(0.5+gauss)*w)
		weights = append(weights, c.Count/2-tilt, c.Count/2+tilt)
	})
	return x, weights, nil
}

// checkNodes refuses a view of counts that would be too large, before any work.
func (s *Sample) checkNodes(step float64, perValue int) error {
	if nodes := s.tree.Covered(float64(perValue)*step) / step; !(nodes <= MaxNodes) {
		return Unsupported("the counts are too widely spread for a step of %.3g: they need %.2g nodes, and the limit is %d", step, nodes, MaxNodes)
	}
	return nil
}

// A gatherer makes the runs of a view from cells that come in ascending order.
type gatherer[T any] struct {
	Binned
	gap    int // more empty nodes than this end a run
	finish func(first int, nodes []T) Run

	first int
	nodes []T // of the run in progress
	err   error
}

// at returns node k, which is no earlier than any before.
func (g *gatherer[T]) at(k int) *T {
	if i := k - g.first; i < len(g.nodes) && len(g.nodes) > 0 {
		return &g.nodes[max(i, 0)]
	}
	if k-g.first-len(g.nodes) > g.gap {
		g.flush()
	}
	if len(g.nodes) == 0 {
		g.first = k
	}
	var empty T
	for len(g.nodes) <= k-g.first {
		g.nodes = append(g.nodes, empty)
	}
	return &g.nodes[k-g.first]
}

func (g *gatherer[T]) flush() {
	if len(g.nodes) > 0 {
		g.Runs, g.nodes = append(g.Runs, g.finish(g.first, g.nodes)), g.nodes[:0]
	}
}

// setAside reports whether c is too remote for the grid, and keeps it if so.
func (g *gatherer[T]) setAside(c counts.Cell) bool {
	if !order.IsRemote(c.Lo, g.Origin, g.Step) {
		return false
	}
	if c.Lo < c.Hi || float64(len(g.Remote))+c.Count > MaxNodes {
		g.err = Unsupported("the counts near %g are too far from zero for so little smoothing", c.Lo)
		return true
	}
	for range int(c.Count) {
		g.Remote = append(g.Remote, c.Lo)
	}
	return true
}

func (g *gatherer[T]) result() (Binned, error) {
	g.flush()
	if g.err == nil {
		_, _, g.err = order.SplitRemote(g.Remote, g.Origin, g.Step)
	}
	return g.Binned, g.err
}

func (s *Sample) countedBins(origin, width float64) (Binned, error) {
	g := gatherer[float64]{Binned: Binned{Grid: Grid{Origin: origin, Step: width}}, gap: 4}
	g.finish = func(first int, counts []float64) Run { return Run{first, slices.Clone(counts)} }
	if err := s.checkNodes(width, g.gap); err != nil {
		return Binned{}, err
	}
	bins := vec.Bins{Origin: origin, PerWidth: 1 / width, Fuzz: fuzz}
	s.tree.Walk(func(lo, hi float64) bool { return hi-lo <= width && bins.Of(lo) == bins.Of(hi) }, func(c counts.Cell) {
		if !g.setAside(c) {
			*g.at(int(bins.Of(c.Lo)) - 1) += c.Count
		}
	})
	return g.result()
}

// cellsPerStep is the least number of cells to a step of a lattice. A Gaussian
// kernel four steps wide then loses at most 0.13% of its variance.
const cellsPerStep = 1.4

func (s *Sample) countedLattice(origin, step float64, pad int) (Binned, error) {
	g := gatherer[vec.Cell]{Binned: Binned{Grid: Grid{Origin: origin, Step: step}}, gap: 2*pad + 8, nodes: s.cells[:0]}
	g.finish = func(first int, cells []vec.Cell) Run { return share(cells, first, pad) }
	if err := s.checkNodes(step, g.gap); err != nil {
		return Binned{}, err
	}
	// add puts a count into node k. It spans width steps around centre, and
	// moment is the sum of its offsets from there.
	add := func(k, count, centre, width, moment float64) {
		node, offset := g.at(int(k)), centre-k
		node.Count += count
		node.Sum += count*offset + moment
		node.Squares += count*(offset*offset+width*width*(1.0/12)) + 2*offset*moment
	}
	perStep := 1 / step
	s.tree.WalkAt(step/cellsPerStep, func(c counts.Cell) {
		if g.setAside(c) {
			return
		}
		lo, hi := (c.Lo-origin)*perStep, (c.Hi-origin)*perStep
		k, width := math.Floor(lo+0.5), hi-lo
		moment := c.Count * c.Slope * width * (1.0 / 12)
		if hi <= k+0.5 {
			add(k, c.Count, lo+width/2, width, moment)
			return
		}
		near := k + 0.5 - lo
		t, far := near/width, width-near
		count := c.Count * t * (1 - c.Slope*(1-t)/2)
		add(k, count, lo+near/2, near, moment*t*t*t)
		add(k+1, c.Count-count, hi-far/2, far, moment*(1-t)*(1-t)*(1-t))
	})
	s.cells = g.nodes
	return g.result()
}
