package shape

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/order"
)

// A logCut numbers buckets by the leading bits of x + offset. They widen with
// x, so under a decreasing density they fill about evenly, however heavy its tail.
type logCut struct {
	offset float64
	first  uint64 // the bits of offset
	span   uint64 // from there to just beyond the greatest value
	shift  uint
}

// newLogCut divides [0, hi] into at most this many buckets, whose width first
// doubles near scale.
func newLogCut(scale, hi float64, buckets int) logCut {
	offset := math.Ldexp(1, math.Ilogb(scale))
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
	sorted    []float64
	cut       logCut
	counts    []uint32
	totals    []uint32 // the values before each group
	groups    []openGroup
	wanted    []uint8 // 1 for the buckets that are open
	open      []bucket
	bound     hull
	ruler     ruler // on bound
	hull      hull
}

// A bucket holds the values with ranks from below+1 to through.
type bucket struct{ number, below, through uint32 }

var sieves = sync.Pool{New: func() any { return new(sieve) }}

const (
	minSieved = 256 // smaller samples are sorted whole
	perBucket = 1   // the least mean count of a bucket
	group     = 4   // buckets that are ruled out together
	stride    = 32  // buckets between the edges that give the rough bound
	maxShift  = 47  // so that the buckets of a stride are equally wide
	crowded   = 32  // a bucket with more values is sorted
)

// majorant returns the hull of w.x, whose greatest value is hi. It overwrites w.x.
func (w *sieve) majorant(hi float64) hull {
	n := len(w.x)
	if n < minSieved || n > math.MaxInt32 {
		return w.sortAll()
	}
	// Any scale gives the same hull. One near the median gives it soonest.
	pilot := [15]float64(w.x)
	slices.Sort(pilot[:])
	if w.cut = newLogCut(pilot[len(pilot)*2/3], hi, n/perBucket); w.cut.shift > maxShift {
		return w.sortAll()
	}
	w.counts = resize(w.counts, (w.cut.bucket(hi)/stride+1)*stride)
	clear(w.counts)
	count(w.counts, w.x, w.cut)

	// The slack, in counts, covers the rounding of the edges.
	slack := 0x1p-46 * float64(n) * float64(len(w.counts))
	w.openBuckets(slack)
	w.gather()
	w.hull = w.hull.reset()
	picked := w.picked
	for _, b := range w.open {
		values := picked[:b.through-b.below]
		picked = picked[len(values):]
		w.addBucket(values, b, slack)
	}
	return w.hull
}

func (w *sieve) sortAll() hull {
	w.hull = w.hull.reset()
	w.addSorted(w.x, 0)
	return w.hull
}

// addSorted adds all the values, whose ranks follow below. It overwrites them.
func (w *sieve) addSorted(values []float64, below int) {
	w.sorted = resize(w.sorted, len(values))
	order.Sort(w.sorted, values, values)
	for i, v := range w.sorted {
		w.hull = w.hull.add(vertex{v, float64(below + i + 1)})
	}
}

// addBucket adds those values of a bucket that reach the bound. Counting gives
// their ranks sooner than sorting, whose branches are hard to predict.
func (w *sieve) addBucket(values []float64, b bucket, slack float64) {
	if len(values) > crowded {
		w.addSorted(values, int(b.below))
		return
	}
	var near [crowded + 1]float64 // by rank
	var ranks uint64              // the set of those that reach the bound
	from, to := w.cut.edge(int(b.number)), w.cut.edge(int(b.number)+1)
	base := w.ruler.at(from)
	slope := (w.ruler.at(to) - base) / (to - from)
	base -= float64(b.below) + slack
	for _, v := range values {
		// Positive floats are ordered as their bits are.
		rank, key := uint64(len(values)), math.Float64bits(v)
		for _, other := range values {
			rank -= (key - math.Float64bits(other)) >> 63
		}
		near[rank] = v
		ranks |= math.Float64bits(base+slope*(v-from)-float64(int(rank))) >> 63 << (rank & 63)
	}
	for ; ranks != 0; ranks &= ranks - 1 {
		rank := bits.TrailingZeros64(ranks)
		w.hull = w.hull.add(vertex{near[rank], float64(int(b.below) + rank)})
	}
}

// count is kept out of line, as filter is, so that its loop has the registers to itself.
//
//go:noinline
func count(counts []uint32, x []float64, cut logCut) {
	for _, v := range x {
		counts[cut.bucket(v)]++
	}
}

// openBuckets lists the buckets that can hold a vertex. A rough bound from few
// edges rules out most groups of buckets, and the edges of the rest give a close one.
func (w *sieve) openBuckets(slack float64) {
	cut, rough, total := w.cut, w.hull.reset(), uint32(0)
	w.totals = resize(w.totals, len(w.counts)/group+1)
	for b := 0; b < len(w.counts); b += stride {
		counts, totals := (*[stride]uint32)(w.counts[b:]), (*[stride / group]uint32)(w.totals[b/group+1:])
		for g := range totals {
			c := counts[g*group:][:group]
			total += c[0] + c[1] + c[2] + c[3]
			totals[g] = total
		}
		rough = rough.add(vertex{cut.edge(b + stride), float64(total)})
	}
	w.hull, w.bound = rough, w.bound.reset()
	groups := w.openGroups(rough, slack)
	for _, g := range groups {
		if g.over {
			w.bound = w.bound.add(vertex{cut.edge(int(g.number+1) * group), float64(w.totals[g.number+1])})
		}
	}
	// A level last piece keeps the bound valid beyond the points taken.
	w.bound = append(w.bound, vertex{math.MaxFloat64, w.bound[len(w.bound)-1].count})
	w.ruler, w.open = ruler{rest: w.bound}, resize(w.open, group*len(groups))
	bound, kept := w.ruler, 0
	for _, g := range groups {
		b, total := int(g.number)*group, w.totals[g.number]
		from := bound.at(cut.edge(b))
		height, rise := chord(from, bound.at(cut.edge(b+group)), slack, group)
		for i, c := range *(*[group]uint32)(w.counts[b:]) {
			w.open[kept] = bucket{uint32(b + i), total, total + c}
			total += c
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
	w.groups = resize(w.groups, len(w.totals))
	groups, bound, kept, from := w.groups, ruler{rest: rough}, 0, 0.0
	for b := 0; b < len(w.counts); b += stride {
		to := bound.at(w.cut.edge(b + stride))
		height, rise := chord(from, to, slack, stride/group)
		for i, total := range *(*[stride / group]uint32)(w.totals[b/group+1:]) {
			groups[kept] = openGroup{uint32(b/group + i), above(total, height+rise) == 1}
			kept += above(total, height)
			height += rise
		}
		from = to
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
		at := next[b]
		w.picked[at], next[b] = v, at+1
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
