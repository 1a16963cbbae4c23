package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// The flats of a binned kernel estimate are nearly those of the exact sum.
// Moving them there is far quicker than levelling the sum afresh.

type exactKernel interface {
	sim.Estimate
	sim.LogDensitier
	sim.CDFer
}

// polished returns the same flats on k, which must be close to l's base. It
// returns nil if they do not fit k.
func (l *levelled) polished(k exactKernel) *levelled {
	exact := &levelled{base: k, grid: l.grid, h: l.h, lo: l.lo, mode: l.peak(k)}
	var sides [2][]flat
	for side, flats := range [...][]flat{l.rising, l.falling} {
		outwards, last := float64(2*side-1), flat{exact.mode, exact.mode, math.Inf(1)}
		flats = slices.Concat(flats, l.missed(k, outwards))
		slices.SortFunc(flats, func(a, b flat) int { return cmp.Compare(outwards*a.from, outwards*b.from) })
		for _, f := range flats {
			f, ok := l.polish(f, k, outwards)
			if !ok || f.level > last.level || max(last.from-f.to, f.from-last.to) < 0 {
				return nil
			}
			sides[side], last = append(sides[side], f), f
		}
	}
	exact.lay(sides[0], sides[1])
	return exact
}

// peak returns the top of k near the mode, which is only a node.
func (l *levelled) peak(k exactKernel) float64 {
	var y [3]float64
	step := l.grid.Step / 2
	k.Density(y[:], []float64{l.mode - step, l.mode, l.mode + step})
	if bend := 2*y[1] - y[0] - y[2]; l.mode > l.lo && bend > 0 {
		return l.mode + step*min(max((y[2]-y[0])/(2*bend), -2), 2)
	}
	return l.mode
}

// missed returns rough flats for the rises of k, on one side of the mode, that
// lie between two nodes. There the nodes show a shoulder.
func (l *levelled) missed(k exactKernel, outwards float64) (flats []flat) {
	const parts = 8 // of a step
	var x, g [3*parts + 1]float64
	band := 0
	for _, run := range l.grid.Runs {
		for i := 1; i+2 < len(run.Y); i++ {
			y := (*[4]float64)(run.Y[i-1:])
			// A shoulder: the middle one of three falls is by far the least.
			before, fall, after := outwards*(y[0]-y[1]), outwards*(y[1]-y[2]), outwards*(y[2]-y[3])
			if !(0 < fall && fall < before && fall <= after && 6*fall < before+after) {
				continue
			}
			from := l.grid.Node(run.First + i - 1)
			middle := from + 1.5*l.grid.Step
			if band = piecewise.Search(l.edges, middle, band); l.bands[band].floor == l.bands[band].ceiling || outwards*(middle-l.mode) < 0 {
				continue
			}
			for j := range x {
				x[j] = from + float64(j)*l.grid.Step/parts
			}
			k.Density(g[:], x[:])
			first, last := len(x), 0
			for j := range 3 * parts {
				if outwards*(g[j+1]-g[j]) > 0 {
					first, last = min(first, j), j+1
				}
			}
			if first < last {
				// A cubic returns to its middle level √3 times as far out as it turns.
				more := (x[last] - x[first]) * 0.37 // (√3 - 1)/2
				flats = append(flats, flat{x[first] - more, x[last] + more, (g[first] + g[last]) / 2})
			}
		}
	}
	return flats
}

// polish moves the ends of f to where k crosses its level, and makes that the
// mean of k between them. The mean is stationary there, so two rounds settle it.
func (l *levelled) polish(f flat, k exactKernel, outwards float64) (_ flat, ok bool) {
	var values, points [2]float64
	excess := func(x float64) float64 {
		points[0] = x
		k.LogDensity(values[:1], points[:1])
		return values[0] - math.Log(f.level)
	}
	remote := func(x float64) bool { return order.IsRemote(x, 0, l.grid.Step) }
	for range 2 {
		for _, end := range [...]*float64{&f.from, &f.to} {
			if *end == l.lo || remote(*end) {
				continue
			}
			// k falls outwards at both ends. Far down a flank, the grid ends too soon.
			x, there, step := *end, excess(*end), l.h/256
			if there*outwards < 0 {
				step = -step
			}
			for ; excess(x+step)*there > 0; step *= 2 {
				if math.Abs(step) > 16*l.h || !(math.Abs(excess(x+step)) < math.Abs(there)) {
					return f, false
				}
			}
			*end = numeric.Root(excess, x, x+step, there, excess(x+step), 1e-7*l.h)
		}
		if remote(f.from) || remote(f.to) {
			return f, true // so low a level takes in whole bumps, whose mass binning keeps
		}
		points = [2]float64{f.from, f.to}
		k.CDF(values[:], points[:])
		f.level = (values[1] - values[0]) / (f.to - f.from)
		if !(l.lo <= f.from && f.from+l.h/64 < f.to && f.level > 0) {
			return f, false
		}
	}
	return f, true
}
