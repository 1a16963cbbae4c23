package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/counts"
	"github.com/ratebench/ratebench/internal/numeric"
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
	s.tree.Walk(width, nil, func(cells []counts.Cell) {
		for _, c := range cells {
			if c.Lo == c.Hi {
				x, weights = append(x, c.Lo), append(weights, c.Count)
				continue
			}
			const gauss = numeric.GaussOffset
			w, tilt := c.Hi-c.Lo, c.Count/2*c.Slope*gauss
			x = append(x, c.Lo+(0.5-gauss)*w, c.Lo+(0.5+gauss)*w)
			weights = append(weights, c.Count/2-tilt, c.Count/2+tilt)
		}
	})
	return x, weights, nil
}

// checkNodes refuses a view of counts that would be too large, or blurred by
// rounding, before any work.
func (s *Sample) checkNodes(step float64, perValue int) error {
	nodes := s.tree.Covered(float64(perValue)*step) / step
	if !(nodes <= MaxNodes) {
		return Unsupported("the counts are too widely spread for a step of %.3g: they need %.2g nodes, and the limit is %d", step, nodes, MaxNodes)
	}
	if s.tree.Jitter(step) > 1e-3 {
		return Unsupported("so many counts are too far from zero for a step of %.3g; shift the truth", step)
	}
	mustHold(nodes, step)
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

// at returns so many nodes from node k, which is no earlier than any before.
func (g *gatherer[T]) at(k, count int) []T {
	if k-g.first-len(g.nodes) > g.gap {
		g.flush()
	}
	if len(g.nodes) == 0 {
		g.first = k
	}
	g.nodes = append(g.nodes, make([]T, max(k+count-g.first-len(g.nodes), 0))...)
	return g.nodes[k-g.first:][:count]
}

func (g *gatherer[T]) flush() {
	if len(g.nodes) > 0 {
		g.Runs, g.nodes = append(g.Runs, g.finish(g.first, g.nodes)), g.nodes[:0]
	}
}

// setAside keeps the cells that are too remote for the grid, and returns the rest.
func (g *gatherer[T]) setAside(cells []counts.Cell) []counts.Cell {
	isRemote := func(c counts.Cell) bool { return order.IsRemote(c.Lo, g.Origin, g.Step) }
	if len(cells) == 0 || !isRemote(cells[0]) && !isRemote(cells[len(cells)-1]) {
		return cells
	}
	for _, c := range cells {
		switch {
		case !isRemote(c):
		case c.Lo < c.Hi || float64(len(g.Remote))+c.Count > MaxNodes:
			g.err = Unsupported("the counts near %g are too far from zero for so little smoothing", c.Lo)
		default:
			g.Remote = append(g.Remote, slices.Repeat([]float64{c.Lo}, int(c.Count))...)
		}
	}
	return slices.DeleteFunc(cells, isRemote)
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
	s.tree.Walk(width, func(lo, hi float64) bool { return bins.Of(lo) == bins.Of(hi) }, func(cells []counts.Cell) {
		for _, c := range g.setAside(cells) {
			g.at(int(bins.Of(c.Lo))-1, 1)[0] += c.Count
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
	perStep := 1 / step
	nearest := func(x float64) int { return int(math.Floor(float64((x-origin)*perStep) + 0.5)) }
	s.tree.Walk(step/cellsPerStep, nil, func(cells []counts.Cell) {
		for cells = g.setAside(cells); len(cells) > 0; {
			// Take the cells up to the next gap together.
			n := 1
			for n < len(cells) && cells[n].Lo-cells[n-1].Hi < 4*step {
				n++
			}
			first := nearest(cells[0].Lo)
			deposit(g.at(first, nearest(cells[n-1].Hi)+1-first), first, cells[:n], origin, perStep)
			cells = cells[n:]
		}
	})
	s.cells = g.nodes
	return g.result()
}

// deposit adds each cell to the one or two nodes nearest to it, which are
// numbered from first.
func deposit(nodes []vec.Cell, first int, cells []counts.Cell, origin, perStep float64) {
	// add takes a count that spans width steps around offset, and the sum of its
	// distances from there.
	add := func(node *vec.Cell, count, offset, width, moment float64) {
		node.Count += count
		node.Sum += count*offset + moment
		node.Squares += count*(offset*offset+width*width*(1.0/12)) + 2*offset*moment
	}
	for _, c := range cells {
		lo, hi := float64((c.Lo-origin)*perStep), float64((c.Hi-origin)*perStep)
		k, width := math.Floor(lo+0.5), hi-lo
		i, moment := int(k)-first, c.Count*c.Slope*width*(1.0/12)
		if hi <= k+0.5 {
			add(&nodes[i], c.Count, lo-k+width/2, width, moment)
			continue
		}
		near := k + 0.5 - lo
		t, far := near/width, width-near
		count := c.Count * t * (1 - c.Slope*(1-t)/2)
		add(&nodes[i], count, 0.5-near/2, near, moment*t*t*t)
		add(&nodes[i+1], c.Count-count, far/2-0.5, far, moment*(1-t)*(1-t)*(1-t))
	}
}
