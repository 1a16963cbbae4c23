package deconv

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A mesh says how a method wants its problem discretised.
type mesh struct {
	axis
	pad  float64 // how far from the data the estimate has mass
	blur float64 // the bandwidth by which the data are smoothed, or 0

	// Binning adds a variance of step²/4 to the data. If sharp, it is taken back,
	// which leaves errors of order step⁴ and some negative weights. If not, it
	// counts as part of the noise.
	sharp bool

	spiky bool    // the estimate may have kinks, or peaks one step wide
	peak  float64 // if positive, none is narrower than this
}

// margin is how many empty nodes the binned data need at each end.
func (m mesh) margin() int { return 2 + int(math.Ceil(gaussianReach*m.blur/m.step)) }

// A problem is the discretisation that the iterative estimators share. The
// unknown masses p lie on segments of an axis, and the data are weights w on a
// copy of that axis. They expect g = Kp, and K is Toeplitz.
type problem struct {
	mesh
	segments []segment
	size     int

	rows   []segment // of w and g
	w, g   []float64
	lost   []int // the rows that no mass can reach
	blocks []block
	work   float64 // the multiplications in a product with K

	r, scratch, logs []float64
}

// A block is a few consecutive rows of K that have data.
type block struct {
	row, count int
	height     int // count, rounded up for the vector unit
	pieces     []piece
}

// A piece is the part of a block that meets one segment. With the rows in
// reverse, its entry (i, j) is entries[i+j].
type piece struct {
	column, width int
	entries       []float64
}

const (
	blockRows = 32
	maxWork   = 1 << 25
	maxTaps   = 1 << 19
)

// newProblem lays out a problem for data with m.margin, and loads them.
func newProblem(m mesh, z *noise, data []sim.Run) (*problem, error) {
	if m.pad/m.step > maxNodes && m.last-m.first > maxNodes {
		return nil, errTooLarge("nodes", 2*m.pad/m.step, maxNodes, m.step)
	}
	pr := &problem{mesh: m}
	pr.segments, pr.size = around(data, int(min(m.pad/m.step, maxNodes))+1, m.first, m.last)
	if pr.size > maxNodes {
		return nil, errTooLarge("nodes", float64(pr.size), maxNodes, m.step)
	}
	for _, run := range data {
		pr.rows = append(pr.rows, segment{run.First, len(run.Y), len(pr.w)})
		pr.w = append(pr.w, run.Y...)
	}
	pr.g, pr.r, pr.scratch = make([]float64, len(pr.w)), make([]float64, pr.size), make([]float64, pr.size)
	pr.prepare()
	if err := pr.layBlocks(z); err != nil {
		return nil, err
	}
	if m.first > -farNode || m.last < farNode {
		// Binning may move a little weight beyond the noise's reach from the support.
		for i := range pr.r {
			pr.r[i] = 1
		}
		pr.expect(pr.r)
		for i, g := range pr.g {
			if g == 0 {
				pr.lost = append(pr.lost, i)
			}
		}
	}
	pr.normalize()
	return pr, nil
}

// prepare sharpens and blurs the binned data in w.
func (pr *problem) prepare() {
	if pr.sharp {
		sharpen(pr.w)
	}
	if pr.blur > 0 {
		newSmoother(pr.blur/pr.step, pr.rows).apply(pr.w, pr.w)
	}
}

func (pr *problem) normalize() {
	for _, i := range pr.lost {
		pr.w[i] = 0
	}
	floats.Scale(1/numeric.Sum(pr.w), pr.w)
}

func (pr *problem) layBlocks(z *noise) error {
	end := func(list []segment) int { return list[len(list)-1].first + list[len(list)-1].size - 1 }
	lo, hi := z.reach(pr.step)
	first := int(max(lo, min(float64(pr.rows[0].first-end(pr.segments)), -1)))
	last := int(min(hi, max(float64(end(pr.rows)-pr.segments[0].first), 1)))
	if last-first > maxTaps {
		return errTooLarge("values of the noise's density", float64(last-first), maxTaps, pr.step)
	}
	taps := z.taps(pr.step, first, last, pr.sharp)
	reversed := make([]float64, len(taps)+2*blockRows)
	for i, k := range taps {
		reversed[len(reversed)-blockRows-1-i] = k
	}
	for _, rows := range pr.rows {
		w := rows.of(pr.w)
		// Interpolation needs the neighbours of each row that has weight.
		needed := func(i int) bool { return w[max(i-1, 0)] != 0 || w[i] != 0 || w[min(i+1, len(w)-1)] != 0 }
		for i := 0; i < len(w); i++ {
			if !needed(i) {
				continue
			}
			b := block{row: rows.at + i, count: min(blockRows, len(w)-i)}
			for !needed(i + b.count - 1) {
				b.count--
			}
			b.height = (b.count + 15) &^ 15
			top := rows.first + i + b.height - 1
			from, to := rows.first+i-last, rows.first+i+b.count-1-first
			k := sort.Search(len(pr.segments), func(k int) bool { return pr.segments[k].first+pr.segments[k].size > from })
			for ; k < len(pr.segments) && pr.segments[k].first <= to; k++ {
				s := pr.segments[k]
				j := max(from, s.first)
				width := min(to+1, s.first+s.size) - j
				b.pieces = append(b.pieces, piece{s.at + j - s.first, width, reversed[j-top+last+blockRows:]})
				pr.work += float64(width * b.height)
			}
			if pr.work > maxWork {
				return errTooLarge("or more products a step", pr.work, maxWork, pr.step)
			}
			pr.blocks = append(pr.blocks, b)
			i += b.count - 1
		}
	}
	return nil
}

// expect sets g to Kp.
func (pr *problem) expect(p []float64) {
	var part [blockRows]float64
	for _, b := range pr.blocks {
		g := pr.g[b.row : b.row+b.count]
		clear(g)
		for _, c := range b.pieces {
			vec.Correlate(part[:b.height], c.entries, p[c.column:c.column+c.width])
			for i := range g {
				g[i] += part[b.height-1-i]
			}
		}
	}
}

// ratios sets g to Kp, and returns r = Kᵀ(w/g), which is valid until the next call.
func (pr *problem) ratios(p []float64) []float64 {
	pr.expect(p)
	clear(pr.r)
	var q [blockRows]float64
	for _, b := range pr.blocks {
		for i, w := range pr.w[b.row : b.row+b.count] {
			q[b.count-1-i] = w / max(pr.g[b.row+i], floor)
		}
		for _, c := range b.pieces {
			part, r := pr.scratch[:c.width], pr.r[c.column:c.column+c.width]
			vec.Correlate(part, c.entries[b.height-b.count:], q[:b.count])
			for j, v := range part {
				r[j] += v
			}
		}
	}
	if pr.sharp {
		for j, r := range pr.r {
			if r < 0 {
				pr.r[j] = 0
			}
		}
	}
	return pr.r
}

// loss returns the negative log likelihood (2.4) of the last product with K.
func (pr *problem) loss() float64 {
	return math.Log(pr.step) - floats.Dot(pr.w, pr.logG())
}

// logG returns the logarithms of g, which are valid until the next call.
func (pr *problem) logG() []float64 {
	pr.logs = numeric.Resize(pr.logs, len(pr.g))
	for i, g := range pr.g {
		if pr.logs[i] = g; g < floor {
			pr.logs[i] = floor
		}
	}
	vec.Log(pr.logs, pr.logs)
	return pr.logs
}

// places returns where in w and g each of the ascending values x lies.
func (pr *problem) places(x []float64, z *noise) []float64 {
	at, rows := make([]float64, len(x)), pr.rows
	for i, v := range x {
		node := (v - (pr.origin + z.centre)) / pr.step
		for len(rows) > 1 && node > float64(rows[0].first+rows[0].size) {
			rows = rows[1:]
		}
		at[i] = min(max(node-float64(rows[0].first-rows[0].at), 1), float64(len(pr.g)-2))
	}
	return at
}

// parabola interpolates the three values of y that are nearest to a place.
func parabola(y []float64, at float64) float64 {
	i := int(at + 0.5)
	t, below, here, above := at-float64(i), y[i-1], y[i], y[i+1]
	return here + t*(above-below+t*(below-2*here+above))/2
}

// masses returns the density f on the grid, made positive and scaled to sum to 1.
func (pr *problem) masses(f func(dst, x []float64), least float64) []float64 {
	for _, s := range pr.segments {
		for i := range s.size {
			pr.scratch[s.at+i] = pr.node(s.first + i)
		}
	}
	p := evaluate(f, pr.scratch...)
	for i, v := range p {
		if p[i] = v * pr.step; !(p[i] > least && p[i] <= math.MaxFloat64) {
			p[i] = least
		}
	}
	floats.Scale(1/numeric.Sum(p), p)
	return p
}
