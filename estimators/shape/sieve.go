package shape

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A logCut numbers buckets by the leading bits of x + offset. They widen with
// x, so under a decreasing density they fill about evenly, however heavy its tail.
type logCut struct {
	vec.LogBins
	span uint64 // from First to just beyond the greatest value
}

// newLogCut divides [0, hi] into at most this many buckets, whose width first
// doubles near scale.
func newLogCut(scale, hi float64, buckets int) logCut {
	offset := math.Ldexp(1, math.Ilogb(scale))
	first := math.Float64bits(offset)
	span := math.Float64bits(hi+offset) + 1 - first
	return logCut{vec.LogBins{Offset: offset, First: first, Shift: uint64(bits.Len64(span / uint64(buckets)))}, span}
}

// edge returns where bucket b begins, up to the rounding of x + offset.
func (c logCut) edge(b int) float64 {
	return math.Float64frombits(c.First+min(uint64(b)<<(c.Shift&63), c.span)) - c.Offset
}

// A sieve finds the majorant of a sample while sorting little of it. The counts
// at bucket edges give a lower bound on the majorant, and a bucket can hold a
// vertex only if its values would reach that bound when moved to its left edge.
type sieve struct {
	picked []float64
	sorted []float64
	cut    logCut
	counts []uint8  // by bucket
	wanted []uint32 // the set of open buckets
	totals []uint32 // the values before each group
	groups []openGroup
	open   []bucket
	near   []vertex
	bound  hull
	hull   hull
}

// A bucket holds the values with ranks from below+1 to through.
type bucket struct{ number, below, through uint32 }

var sieves = sync.Pool{New: func() any { return new(sieve) }}

const (
	minSieved = 256 // smaller samples are sorted whole
	group     = 4   // buckets that are ruled out together
	stride    = 32  // buckets between the edges that give the rough bound
	maxShift  = 47  // so that the buckets of a stride are equally wide
)

// majorant returns the hull of s, whose values are positive.
func (w *sieve) majorant(s *sim.Sample) (hull, error) {
	n := s.Len()
	if n < minSieved || n > math.MaxInt32 {
		return w.sortAll(s)
	}
	// Any scale gives the same hull. One a little below the mean gives it soonest, unless a
	// heavy tail has carried the mean far beyond most values.
	_, hi := s.Range()
	scale, sd := s.Moments()
	if sd > 2*scale {
		scale = s.Quantile(2.0 / 3)
	}
	// A bucket costs a little, and about n^(1/3)·(n/buckets)² values must be
	// sorted. This number balances the two.
	buckets := max(int(18*math.Pow(float64(n), 7.0/9)), n/2)
	if w.cut = newLogCut(scale/3, hi, buckets); w.cut.Shift > maxShift {
		return w.sortAll(s)
	}
	w.counts = numeric.Resize(w.counts, (int(w.cut.Of(hi))/stride+1)*stride)
	clear(w.counts)
	if err := s.Batches(func(x []float64) { w.cut.Count(w.counts, x) }); err != nil {
		return nil, err
	}

	// Counts of one byte stay in the cache. At a pole or with many ties they
	// overflow, and then there is little to rule out anyway.
	rough := w.roughBound()
	if int(w.totals[len(w.totals)-1]) != n {
		return w.sortAll(s)
	}
	// The slack, in counts, covers the rounding of the edges.
	slack := 0x1p-46 * float64(n) * float64(len(w.counts))
	w.openBuckets(rough, slack)

	// With their ranks known, most of the open buckets' values fall short too.
	sorted, err := w.gather(s)
	if err != nil {
		return nil, err
	}
	w.near = numeric.Resize(w.near, len(sorted))
	bound, kept, b, rank := ruler{rest: w.bound}, 0, 0, uint32(0)
	for _, v := range sorted {
		b += above(rank+1, int64(w.open[b].through)<<point)
		rank = max(rank, w.open[b].below) + 1
		w.near[kept] = vertex{v, float64(rank)}
		kept += int(math.Float64bits(bound.at(v)-slack-float64(rank)) >> 63)
	}
	w.hull = w.hull.reset()
	for _, p := range w.near[:kept] {
		w.hull = w.hull.add(p)
	}
	return w.hull, nil
}

func (w *sieve) sortAll(s *sim.Sample) (_ hull, err error) {
	w.sorted, err = s.Sorted(w.sorted)
	w.hull = w.hull.reset()
	for i, v := range w.sorted {
		w.hull = w.hull.add(vertex{v, float64(i + 1)})
	}
	return w.hull, err
}

// roughBound sets w.totals, and returns the hull of every stride-th edge.
func (w *sieve) roughBound() hull {
	cut, rough, total := w.cut, w.hull.reset(), uint32(0)
	w.totals = numeric.Resize(w.totals, len(w.counts)/group+1)
	for b := 0; b < len(w.counts); b += stride {
		counts, totals := (*[stride]uint8)(w.counts[b:]), (*[stride / group]uint32)(w.totals[b/group+1:])
		for g := 0; g < len(totals); g += 2 {
			// Add the bytes of two groups at once.
			c := binary.LittleEndian.Uint64(counts[g*group:])
			c = c&0x00ff00ff00ff00ff + c>>8&0x00ff00ff00ff00ff
			c += c >> 16
			totals[g] = total + uint32(uint16(c))
			total = totals[g] + uint32(uint16(c>>32))
			totals[g+1] = total
		}
		if total > w.totals[b/group] {
			rough = rough.add(vertex{cut.edge(b + stride), float64(total)})
		}
	}
	w.hull = rough
	return rough
}

// openBuckets lists the buckets that can hold a vertex. The rough bound rules
// out most groups of buckets, and the edges of the rest give a close one.
func (w *sieve) openBuckets(rough hull, slack float64) {
	cut := w.cut
	w.bound = w.bound.reset()
	groups := w.openGroups(rough, slack)
	for _, g := range groups {
		if g.over {
			w.bound = w.bound.add(vertex{cut.edge(int(g.number+1) * group), float64(w.totals[g.number+1])})
		}
	}
	// A level last piece keeps the bound valid beyond the points taken.
	w.bound = append(w.bound, vertex{math.MaxFloat64, w.bound[len(w.bound)-1].count})
	w.open = numeric.Resize(w.open, group*len(groups))
	bound, kept := ruler{rest: w.bound}, 0
	for _, g := range groups {
		b, total := int(g.number)*group, w.totals[g.number]
		from := bound.at(cut.edge(b))
		height, rise := chord(from, bound.at(cut.edge(b+group)), slack, group)
		for i, c := range *(*[group]uint8)(w.counts[b:]) {
			w.open[kept] = bucket{uint32(b + i), total, total + uint32(c)}
			total += uint32(c)
			kept += above(total, height) & int(-uint64(c)>>63)
			height += rise
		}
	}
	w.open = w.open[:kept]
}

// An openGroup may reach the rough bound; over says that its right edge does.
type openGroup struct {
	number uint32
	over   bool
}

func (w *sieve) openGroups(rough hull, slack float64) []openGroup {
	w.groups = numeric.Resize(w.groups, len(w.totals))
	groups, bound, kept, from := w.groups, ruler{rest: rough}, 0, 0.0
	for b := 0; b < len(w.counts); b += stride {
		to := bound.at(w.cut.edge(b + stride))
		height, rise := chord(from, to, slack, stride/group)
		totals := (*[stride / group]uint32)(w.totals[b/group+1:])
		if from = to; above(totals[len(totals)-1], height) == 0 && rise >= 0 {
			continue
		}
		before := w.totals[b/group]
		for i, total := range totals {
			groups[kept] = openGroup{uint32(b/group + i), above(total, height+rise) == 1}
			kept += above(total, height) & int((before-total)>>31) // and not empty
			before = total
			height += rise
		}
	}
	return groups[:kept]
}

// point is the number of binary places in the heights of a chord.
const point = 24

// chord returns the start of a line between two heights and its rise in each of
// its parts, in fixed point and rounded down.
func chord(from, to, slack, parts float64) (height, rise int64) {
	return int64((from-slack)*(1<<point)) - 2, int64((to - from) * ((1 << point) / parts))
}

// above returns 1 if count is above the height and 0 if not, with no branch to mispredict.
func above(count uint32, height int64) int { return int(uint64(height-int64(count)<<point) >> 63) }

// gather returns the values of the open buckets, in order.
func (w *sieve) gather(s *sim.Sample) ([]float64, error) {
	w.wanted = numeric.Resize(w.wanted, len(w.counts)/32)
	clear(w.wanted)
	for _, b := range w.open {
		w.wanted[b.number/32] |= 1 << (b.number % 32)
	}
	w.picked = w.picked[:0]
	err := s.Batches(func(x []float64) { w.picked = append(w.picked, x[:w.cut.Filter(x, x, w.wanted)]...) })
	w.sorted = numeric.Resize(w.sorted, len(w.picked))
	order.Sort(w.sorted, w.picked, w.picked)
	return w.sorted, err
}
