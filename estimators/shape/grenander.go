package shape

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// Grenander is the maximum likelihood estimator of a decreasing density on
// [0, ∞): the slope of the least concave majorant of the empirical distribution
// function. The estimate is a left-continuous step function that is 0 beyond
// the greatest value. At 0 it takes its limit from the right, which is
// inconsistent.
type Grenander struct{}

// Name returns the estimator's name on the command line.
func (Grenander) Name() string { return "grenander" }

// Validate returns nil: there are no options.
func (Grenander) Validate() error { return nil }

// Fit fails unless all values are positive.
func (Grenander) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := checkPositive(s); err != nil {
		return nil, err
	}
	w := sieves.Get().(*sieve)
	defer sieves.Put(w)
	var err error
	if w.x, err = s.Values(w.x); err != nil {
		return nil, err
	}
	_, hi := s.Range()
	vertices, n := w.majorant(hi), float64(s.Len())
	e := &staircase{piecewise.Steps{Edges: make([]float64, 0, len(vertices)), Heights: make([]float64, 0, len(vertices))}}
	for i, b := range vertices[1:] {
		a := vertices[i]
		e.Add(a.x, b.x, (b.count-a.count)/n/(b.x-a.x))
	}
	return e, nil
}

// A staircase is a step function whose first step includes 0.
type staircase struct{ piecewise.Steps }

func (s *staircase) Density(dst, x []float64) {
	s.Steps.Density(dst, x)
	for i, v := range x {
		if v == 0 {
			dst[i] = s.Heights[0]
		}
	}
}

// A vertex is a point x and a number of values at or below it.
type vertex struct{ x, count float64 }

// A hull is the least concave majorant of the origin and the points added.
type hull []vertex

func (h hull) reset() hull { return append(h[:0], vertex{}) }

// add takes points from left to right, and upwards where they tie.
func (h hull) add(p vertex) hull {
	for len(h) > 1 {
		a, b := h[len(h)-2], h[len(h)-1]
		if (b.count-a.count)*(p.x-b.x) > (p.count-b.count)*(b.x-a.x) {
			break
		}
		h = h[:len(h)-1]
	}
	return append(h, p)
}

// A ruler gives the height of a hull at points that go from left to right.
type ruler struct {
	rest  hull
	from  vertex
	slope float64
}

func (r *ruler) at(x float64) float64 {
	for len(r.rest) > 1 && x >= r.rest[0].x {
		r.from, r.rest = r.rest[0], r.rest[1:]
		r.slope = (r.rest[0].count - r.from.count) / (r.rest[0].x - r.from.x)
	}
	return r.from.count + r.slope*(x-r.from.x)
}

// A logCut numbers buckets by the leading bits of x + offset. They widen with
// x, so under a decreasing density they fill about evenly, however heavy its tail.
type logCut struct {
	offset float64
	first  uint64 // the bits of offset
	span   uint64 // from there to just beyond the greatest value
	shift  uint
}

// newLogCut divides [0, hi] into at most this many buckets.
func newLogCut(offset, hi float64, buckets int) logCut {
	first := math.Float64bits(offset)
	span := math.Float64bits(hi+offset) + 1 - first
	return logCut{offset, first, span, uint(bits.Len64(span / uint64(buckets)))}
}

func (c logCut) bucket(x float64) int {
	return int((math.Float64bits(x+c.offset) - c.first) >> (c.shift & 63))
}

// edge returns where bucket b begins, up to the rounding of x + offset.
func (c logCut) edge(b int) float64 {
	return math.Float64frombits(c.first+min(uint64(b)<<(c.shift&63), c.span)) - c.offset
}

// A sieve finds the majorant of a sample while sorting little of it. The counts
// at bucket edges give a lower bound on the majorant, and a bucket can hold a
// vertex only if its values would reach that bound when moved to its left edge.
type sieve struct {
	x, picked []float64
	cut       logCut
	counts    []uint32
	wanted    []uint8 // 1 for the buckets that are open
	open      []bucket
	bound     hull
	hull      hull
}

// A bucket holds the values with ranks from below+1 to through.
type bucket struct{ number, below, through uint32 }

var sieves = sync.Pool{New: func() any { return new(sieve) }}

const (
	minSieved = 512 // smaller samples are sorted whole
	perBucket = 3   // the least mean count of a bucket
	stride    = 32  // buckets between the edges that give the first bound
)

// majorant returns the hull of w.x, whose greatest value is hi. It overwrites w.x.
func (w *sieve) majorant(hi float64) hull {
	n := len(w.x)
	if n < minSieved || n > math.MaxInt32 {
		w.picked, w.hull = resize(w.picked, n), w.hull.reset()
		order.Sort(w.picked, w.x, w.x)
		for i, v := range w.picked {
			w.hull = w.hull.add(vertex{v, float64(i + 1)})
		}
		return w.hull
	}
	// Any offset gives the same hull. One near the median gives it soonest.
	pilot := [15]float64(w.x)
	slices.Sort(pilot[:])
	w.cut = newLogCut(pilot[len(pilot)/2], hi, n/perBucket)
	w.counts = resize(w.counts, (w.cut.bucket(hi)/stride+1)*stride)
	clear(w.counts)
	count(w.counts, w.x, w.cut)

	// The slack, in counts, covers the rounding of the edges.
	slack := 0x1p-48 * float64(n) * float64(len(w.counts))
	w.openBuckets(slack)
	w.gather()
	w.hull = w.hull.reset()
	bound, picked := ruler{rest: w.bound}, w.picked
	for _, b := range w.open {
		values := picked[:b.through-b.below]
		picked = picked[len(values):]
		slices.Sort(values)
		for i, v := range values {
			if rank := float64(int(b.below) + i + 1); rank+slack >= bound.at(v) {
				w.hull = w.hull.add(vertex{v, rank})
			}
		}
	}
	return w.hull
}

//go:noinline
func count(counts []uint32, x []float64, cut logCut) {
	for _, v := range x {
		counts[cut.bucket(v)]++
	}
}

// openBuckets lists the buckets that can hold a vertex. A rough bound from few
// edges rules out most, and the edges of the rest give a close one.
func (w *sieve) openBuckets(slack float64) {
	cut, rough, total := w.cut, w.hull.reset(), uint32(0)
	for b := 0; b < len(w.counts); b += stride {
		for _, c := range w.counts[b : b+stride] {
			total += c
		}
		rough = rough.add(vertex{cut.edge(b + stride), float64(total)})
	}
	open, bound := w.open[:0], ruler{rest: rough}
	w.hull, w.bound, total = rough, w.bound.reset(), 0
	for b, c := range w.counts {
		total += c
		if float64(total)+slack >= bound.at(cut.edge(b)) && c > 0 {
			open = append(open, bucket{uint32(b), total - c, total})
		}
	}
	bound = ruler{rest: rough}
	for _, b := range open {
		if p := (vertex{cut.edge(int(b.number) + 1), float64(b.through)}); p.count+slack >= bound.at(p.x) {
			w.bound = w.bound.add(p)
		}
	}
	// A level last piece keeps the bound valid beyond the points taken.
	last := w.bound[len(w.bound)-1]
	w.bound = append(w.bound, vertex{math.MaxFloat64, last.count})
	bound, w.open = ruler{rest: w.bound}, open[:0]
	for _, b := range open {
		if float64(b.through)+slack >= bound.at(cut.edge(int(b.number))) {
			w.open = append(w.open, b)
		}
	}
}

// gather sets w.picked to the values of the open buckets, bucket by bucket.
func (w *sieve) gather() {
	w.wanted = resize(w.wanted, len(w.counts))
	clear(w.wanted)
	next, total := w.counts, uint32(0)
	for _, b := range w.open {
		w.wanted[b.number], next[b.number] = 1, total
		total += b.through - b.below
	}
	w.picked = resize(w.picked, int(total))
	for _, v := range filter(w.x, w.wanted, w.cut) {
		b := w.cut.bucket(v)
		w.picked[next[b]] = v
		next[b]++
	}
}

// filter moves the values in wanted buckets to the front of x, with no branch
// to mispredict, and returns them.
//
//go:noinline
func filter(x []float64, wanted []uint8, cut logCut) []float64 {
	kept := 0
	for _, v := range x {
		x[kept] = v
		kept += int(wanted[cut.bucket(v)])
	}
	return x[:kept]
}
