// Package rebin serves a search that bins one sample at many widths: it bins
// the sample finely, and makes the coarser views from that, at a cost that does
// not depend on n. [Pairs] takes sums over pairs of values from those views.
package rebin

import (
	"math"

	"github.com/ratebench/ratebench/sim"
)

// Lattices gives a sample's lattices at the steps Unit·2^level.
type Lattices struct {
	Sample       *sim.Sample
	Origin, Unit float64

	// Ahead is how many levels finer than asked the sample is binned, if that is
	// cheap, for a caller who will ask for finer ones next.
	Ahead int

	levels map[int]weights
	iqr    float64 // 0 until needed
}

// weights is a lattice, with the variance that it adds to each value, in steps².
type weights struct {
	sim.Grid
	spread float64
}

const (
	// Below this size, binning again is as quick as coarsening.
	smallSample = 4096

	// maxAhead limits the nodes of a lattice that nobody has asked for yet.
	maxAhead = 1 << 14
)

// At is like Sample.Lattice, and its result too is the caller's to change.
// spread is the variance added to each value, in steps²: from 1/4 to 1/3.
func (l *Lattices) At(level, pad int) (b sim.Binned, spread float64, err error) {
	if l.Sample.Len() >= smallSample && !l.thin(level) {
		if w, ok := l.level(level); ok {
			return sim.Binned{Grid: padded(w.Grid, pad)}, w.spread, nil
		}
	}
	b, err = l.Sample.Lattice(l.Origin, l.step(level), pad)
	return b, 0.25, err
}

// level reports false if some value is too remote for the lattice.
func (l *Lattices) level(level int) (weights, bool) {
	from, found := level, false
	for have := range l.levels {
		if have <= level && (!found || have > from) {
			from, found = have, true
		}
	}
	if !found {
		from = level - l.ahead(level)
		b, err := l.Sample.Lattice(l.Origin, l.step(from), 8)
		if err != nil || len(b.Remote) > 0 {
			return weights{}, false
		}
		if l.levels == nil {
			l.levels = map[int]weights{}
		}
		l.levels[from] = weights{b.Grid, 0.25}
	}
	for ; from < level; from++ {
		fine := l.levels[from]
		l.levels[from+1] = weights{coarsen(fine.Grid), (fine.spread + 1) / 4}
	}
	return l.levels[level], true
}

// thin reports whether the level has more nodes than the sample has values, as
// when a search follows a pole. To keep and copy it would cost more than to bin again.
func (l *Lattices) thin(level int) bool {
	lo, hi := l.Sample.Range()
	n := float64(l.Sample.Len())
	return (hi-lo)/l.step(level) > n && l.bulk(level) > n/16
}

// bulk returns the number of nodes between the quartiles.
func (l *Lattices) bulk(level int) float64 {
	if l.iqr == 0 {
		l.iqr = l.Sample.Quantile(0.75) - l.Sample.Quantile(0.25)
	}
	return l.iqr / l.step(level)
}

func (l *Lattices) ahead(level int) int {
	lo, hi := l.Sample.Range()
	nodes, limit := (hi-lo)/l.step(level), float64(min(l.Sample.Len()/4, maxAhead))
	if nodes > 4*limit { // the lattice is sparse
		// Heavy tails add little to a finer one, unless the bulk is wide too.
		if l.bulk(level) > limit/4 {
			return 0
		}
		return min(l.Ahead, 2)
	}
	ahead := 0
	for ; ahead < l.Ahead && 2*nodes <= limit; nodes *= 2 {
		ahead++
	}
	return ahead
}

func (l *Lattices) step(level int) float64 { return math.Ldexp(l.Unit, level) }

// coarsen doubles the step, sharing each node's weight by the quadratic
// B-spline. That adds a variance of one fine step² wherever the node lies.
func coarsen(fine sim.Grid) sim.Grid {
	cover := func(run sim.Run) (first, last int) { return run.First>>1 - 1, (run.First+len(run.Y)-1)>>1 + 1 }
	runs := gather(fine.Runs, cover, func(dst []float64, run sim.Run) {
		y := run.Y
		if run.First&1 != 0 {
			dst[1] += y[0] / 2
			dst[2] += y[0] / 2
			dst, y = dst[1:], y[1:]
		}
		below, at := 0.0, 0.0 // what is owed to dst[k] and dst[k+1]
		k := 0
		for ; 2*k < len(y); k++ {
			even, odd := y[2*k]/8, 0.0
			if 2*k+1 < len(y) {
				odd = y[2*k+1] / 2
			}
			dst[k] += below + even
			below, at = at+6*even+odd, even+odd
		}
		dst[k] += below
		dst[k+1] += at
	})
	return sim.Grid{Origin: fine.Origin, Step: 2 * fine.Step, Runs: runs}
}

// padded returns a copy of g whose runs have pad more zeros at both ends.
func padded(g sim.Grid, pad int) sim.Grid {
	cover := func(run sim.Run) (first, last int) { return run.First - pad, run.First + len(run.Y) - 1 + pad }
	g.Runs = gather(g.Runs, cover, func(dst []float64, run sim.Run) { copy(dst[pad:], run.Y) })
	return g
}

// gather returns runs that hold the nodes which each source covers, merged
// where those overlap. add puts a source into its nodes.
func gather(sources []sim.Run, cover func(sim.Run) (first, last int), add func(dst []float64, source sim.Run)) []sim.Run {
	nodes, end := 0, math.MinInt
	for _, source := range sources {
		first, last := cover(source)
		nodes += last + 1 - max(first, end)
		end = last + 1
	}
	room, runs := make([]float64, nodes), make([]sim.Run, 0, len(sources))
	for len(sources) > 0 {
		start, end := cover(sources[0])
		for len(sources) > 0 {
			first, last := cover(sources[0])
			if first > end {
				break
			}
			add(room[first-start:last+1-start], sources[0])
			sources, end = sources[1:], last
		}
		size := end + 1 - start
		runs, room = append(runs, sim.Run{First: start, Y: room[:size:size]}), room[size:]
	}
	return runs
}
