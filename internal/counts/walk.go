package counts

import "math"

// A node is a cell within a piece, from the fraction start of its width to
// start + size.
type node struct {
	index       uint64 // 1 for the piece; 2i and 2i+1 are the halves of i
	start, size float64
	whole       float64 // the count over all folds
	count       float64 // the tree's own
}

// A walker descends within one piece.
type walker struct {
	piece
	key   uint64
	folds *folding
	room  [few]float64
}

func (t *Tree) enter(w *walker, i int) node {
	w.piece, w.key, w.folds = t.table.pieces[i], uint64(newStream(t.key, uint64(i)+1)), t.folds
	if t.folds != nil {
		t.folds.enter(i)
	}
	return node{1, 0, 1, t.whole[i], t.before[i+1] - t.before[i]}
}

func (w *walker) position(t float64) float64 { return min(w.lo+float64(t*(w.hi-w.lo)), w.hi) }

func (w *walker) slopeIn(start, size float64) float64 {
	return w.slope * size / (1 + float64(w.slope*(start+size/2-0.5)))
}

// lower returns how many of a cell's count lie in its lower half.
func (s *stream) lower(count, slope float64) float64 {
	tilt := slope / 8
	switch p := 0.5 - tilt; {
	case count > 8*nearlyNormal:
		return s.rounded(count*p, count*p*(1-p), 2*tilt)
	case count*tilt*tilt < 1e-10:
		return s.binomial(count, 0.5) // fair coins are quicker, and 2e-5 standard deviations off
	default:
		return s.binomial(count, p)
	}
}

// halves splits n.
func (w *walker) halves(n node) (left, right node) {
	src := newStream(w.key, n.index)
	whole := src.lower(n.whole, w.slopeIn(n.start, n.size))
	count, size := whole, n.size/2
	if w.folds != nil {
		count = w.folds.split(n, whole, src)
	}
	return node{2 * n.index, n.start, size, whole, count}, node{2*n.index + 1, n.start + size, size, n.whole - whole, n.count - count}
}

// values returns those of a node with few, in ascending order.
func (w *walker) values(n node) []float64 {
	src, slope, x := newStream(w.key, n.index), w.slopeIn(n.start, n.size), w.room[:int(n.whole)]
	first := 1 - slope/2
	for i := range x {
		u := src.uniform()
		x[i] = w.position(n.start + n.size*min(2*u/(first+math.Sqrt(max(first*first+2*slope*u, 0))), 1))
	}
	if w.folds != nil {
		x = w.folds.pick(n, x)
	}
	for i := 1; i < len(x); i++ {
		for j := i; j > 0 && x[j] < x[j-1]; j-- {
			x[j], x[j-1] = x[j-1], x[j]
		}
	}
	return x
}

// batch is the most cells that are split level by level, or visited at once.
const batch = 128

// A walk is a visit to the whole of a tree.
type walk struct {
	walker
	least, greatest float64

	width float64
	fine  func(lo, hi float64) bool
	visit func([]Cell)

	counts [batch]float64
	cells  []Cell // not yet visited
}

// Walk passes the whole sample to visit, in ascending order and a few cells at a
// time: as points, and as the widest cells that are no wider than width and that
// fine accepts, unless it is nil. No cell is empty, or reaches beyond the Range.
func (t *Tree) Walk(width float64, fine func(lo, hi float64) bool, visit func([]Cell)) {
	w := &walk{least: t.lo, greatest: t.hi, width: width, fine: fine, visit: visit, cells: make([]Cell, 0, 2*batch)}
	for i := range t.whole {
		if t.before[i+1] > t.before[i] {
			n := t.enter(&w.walker, i)
			w.descend(n, w.lo, w.hi)
		}
	}
	visit(w.cells)
}

func (w *walk) descend(n node, lo, hi float64) {
	if len(w.cells) >= batch {
		w.visit(w.cells)
		w.cells = w.cells[:0]
	}
	inside, width := w.least <= lo && hi <= w.greatest, (w.hi-w.lo)*n.size
	switch {
	case n.count == 0:
	case lo == hi:
		w.cells = append(w.cells, Cell{lo, hi, 0, n.count})
	case n.whole <= few:
		for _, x := range w.values(n) {
			w.cells = append(w.cells, Cell{x, x, 0, 1})
		}
	case inside && width <= w.width && (w.fine == nil || w.fine(lo, hi)):
		w.cells = append(w.cells, Cell{lo, hi, w.slopeIn(n.start, n.size), n.count})
	case inside && width <= batch*w.width && w.fine == nil && w.folds == nil && n.whole*w.width > 8*few*width && w.sweep(n):
	default:
		left, right := w.halves(n)
		middle := w.position(right.start)
		w.descend(left, lo, middle)
		w.descend(right, middle, hi)
	}
}

// sweep is descend for a node so crowded that all its cells end at one depth. It
// goes level by level, so that the processor overlaps the draws. It reports
// false, and adds no cell, if one turns out to have few values.
func (w *walk) sweep(n node) bool {
	counts, size, index := w.counts[:1], n.size, n.index
	counts[0] = n.whole
	for ; (w.hi-w.lo)*size > w.width; size, index = size/2, 2*index {
		counts = counts[:2*len(counts)]
		for i := len(counts)/2 - 1; i >= 0; i-- {
			src, count := newStream(w.key, index+uint64(i)), counts[i]
			left := src.lower(count, w.slopeIn(n.start+float64(i)*size, size))
			if left <= few || count-left <= few {
				return false
			}
			counts[2*i], counts[2*i+1] = left, count-left
		}
	}
	lo := w.position(n.start)
	for i, count := range counts {
		start := n.start + float64(i)*size
		hi := w.position(start + size)
		w.cells, lo = append(w.cells, Cell{lo, hi, w.slopeIn(start, size), count}), hi
	}
	return true
}
