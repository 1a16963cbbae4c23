package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
)

// Binned is a sample counted on a grid. The grid's values and len(Remote) add
// up to the sample's size.
type Binned struct {
	Grid

	// Remote lists, in ascending order, the values that are too many steps from
	// zero or from the origin to be placed on the grid. Each is far from all
	// values that differ from it.
	Remote []float64
}

// MaxNodes limits the nodes that a binned view may hold beyond four for each
// observation that is held as a value.
const MaxNodes = 1 << 24

// EdgeFuzz returns how far above a bin's edge a value near x still counts as on
// it. That is a few roundings, so that 1.1 lies in (1.0, 1.1].
func EdgeFuzz(x, origin float64) float64 { return float64(fuzz * (math.Abs(x) + math.Abs(origin))) }

const fuzz = 0x1p-50

// Bins counts the values in bins of this width. The value at node k is the
// count in (origin + k·width, origin + (k+1)·width].
func (s *Sample) Bins(origin, width float64) (Binned, error) {
	if err := checkGrid(origin, width); err != nil {
		return Binned{}, err
	}
	if s.Counted() {
		return s.countedBins(origin, width)
	}
	return s.view(origin, width, 0, func(x []float64, lo, hi float64) Run {
		bins := vec.Bins{Origin: origin, PerWidth: 1 / width, Fuzz: fuzz}
		bins.First = bins.Of(lo)
		counts := make([]float64, int(bins.Of(hi))+1)
		bins.Count(counts, x)
		return Run{int(bins.First) - 1, counts}
	})
}

// Lattice shares each value among the three nodes nearest to it, by the
// quadratic B-spline. That keeps its mean and adds a variance of step²/4
// wherever it lies, which a smoother can take back. Each run has at least pad
// zeros at both ends.
func (s *Sample) Lattice(origin, step float64, pad int) (Binned, error) {
	if err := checkGrid(origin, step); err != nil {
		return Binned{}, err
	}
	if s.Counted() {
		return s.countedLattice(origin, step, pad)
	}
	perStep := 1 / step
	return s.view(origin, step, pad+2, func(x []float64, lo, hi float64) Run {
		first := math.Round((lo - origin) * perStep)
		start := origin + float64(first*step)
		// Rounding may put the least value just outside the first cell.
		if (lo-start)*perStep < -0.5 {
			first--
			start = origin + float64(first*step)
		}
		count := int(math.RoundToEven((hi-start)*perStep)) + 1
		s.cells = slices.Grow(s.cells[:0], count)[:count]
		clear(s.cells)
		vec.Bin(s.cells, x, start, perStep)
		return share(s.cells, int(first), pad)
	})
}

// share returns the run of a lattice, from the values nearest to each node.
func share(cells []vec.Cell, first, pad int) Run {
	weights := make([]float64, len(cells)+2*(pad+1))
	for i, c := range cells {
		// The sum of (1/2 ∓ t)²/2 over the cell's offsets t.
		side := c.Count/8 + c.Squares/2
		w := weights[pad+i : pad+i+3]
		w[0] += max(side-c.Sum/2, 0)
		w[1] += c.Count - 2*side
		w[2] += max(side+c.Sum/2, 0)
	}
	return Run{first - pad - 1, weights}
}

func checkGrid(origin, step float64) error {
	if !(step > 1e-300 && step < 1e300) || math.IsNaN(origin-origin) {
		return fmt.Errorf("cannot bin at step %g from origin %g", step, origin)
	}
	return nil
}

// view builds a binned view from runs, each of which count makes from values
// that span [lo, hi]. A run may reach margin nodes beyond its values.
func (s *Sample) view(origin, step float64, margin int, count func(x []float64, lo, hi float64) Run) (Binned, error) {
	b := Binned{Grid: Grid{Origin: origin, Step: step}}
	compact := func(lo, hi float64) bool {
		return (hi-lo)/step <= float64(1024+min(s.Len()/4, 1<<20)) && !order.IsRemote(lo, origin, step) && !order.IsRemote(hi, origin, step)
	}
	if lo, hi := s.Range(); compact(lo, hi) {
		b.Runs = []Run{count(s.x, lo, hi)}
		return b, nil
	}

	// Most cells of one long run would be empty: make a run of each cluster.
	t := s.ranks.Trimmed()
	if !compact(t.X[t.From], t.X[t.To]) {
		t = order.Trimmed{X: s.ranks.Sorted()}
	}
	near, remote, err := order.SplitRemote(t.X, origin, step)
	if err != nil {
		return Binned{}, err
	}
	b.Remote = remote
	if t.From < t.To {
		below, _ := slices.BinarySearch(remote, near[0])
		t.From, t.To = t.From-below, t.To-below
	}
	t.X = near
	clusters := t.Clusters(float64(2*margin+4) * step)
	var nodes, runs float64
	for x := range clusters {
		nodes, runs = nodes+((x[len(x)-1]-x[0])/step+float64(2*margin)), runs+1
	}
	if nodes > float64(MaxNodes+4*s.Len()) {
		return Binned{}, fmt.Errorf("the sample is too widely spread for a step of %g: it needs %.3g nodes, and the limit is %d", step, nodes, MaxNodes+4*s.Len())
	}
	mustHold(nodes+4*runs, step) // a run takes as much as a few nodes
	for x := range clusters {
		b.Runs = append(b.Runs, count(x, x[0], x[len(x)-1]))
	}
	return b, nil
}
