package shape

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// margin is how many nodes interpolation reads on each side.
const margin = 3

// A table holds a kernel estimate's sparse runs end to end, with zeros between.
// A place is a fractional index into it, and its values are masses per step.
type table struct {
	series
	step    float64
	runs    []tableRun
	entropy series // y log y; filled only to choose between peaks
}

// A tableRun begins at the place first, which stands for the point x.
type tableRun struct {
	first  int
	x      float64
	remote bool // a float64 cannot resolve a step here
}

// spikeReach is how many bandwidths of a remote value's bump are tabulated.
const spikeReach = 7

func newTable(grid sim.Grid, spikes []sim.Spike, h float64) (*table, error) {
	size := 2 * margin
	for _, run := range grid.Runs {
		size += len(run.Y) + 2*margin
	}
	t := &table{step: grid.Step}
	y := make([]float64, 2*margin, size)
	end := math.Inf(-1) // of the last run
	add := func(x float64, values []float64, remote bool) error {
		if len(t.runs) > 0 && (remote || t.runs[len(t.runs)-1].remote) && x <= end {
			return errRemote(x)
		}
		t.runs, end = append(t.runs, tableRun{len(y), x, remote}), x+float64(len(values))*t.step
		for _, v := range values {
			y = append(y, v*t.step)
		}
		y = append(y, make([]float64, 2*margin)...)
		return nil
	}
	half := int(spikeReach * h / t.step)
	for runs := grid.Runs; len(runs)+len(spikes) > 0; {
		var err error
		if len(spikes) == 0 || len(runs) > 0 && grid.Node(runs[0].First) < spikes[0].At {
			err, runs = add(grid.Node(runs[0].First), runs[0].Y, false), runs[1:]
		} else {
			bump := make([]float64, 2*half+1)
			for i := range bump {
				u := float64(i-half) * t.step / h
				bump[i] = spikes[0].Peak * math.Exp(-u*u/2)
			}
			err, spikes = add(spikes[0].At-float64(half)*t.step, bump, true), spikes[1:]
		}
		if err != nil {
			return nil, err
		}
	}
	t.series = newSeries(y)
	return t, nil
}

func errRemote(x float64) error {
	return fmt.Errorf("values near %g are too far from zero for so little smoothing; shift the data", x)
}

// A series is a function given at the whole numbers.
type series struct {
	y     []float64
	curve lattice.Curve
}

func newSeries(y []float64) series {
	return series{y, lattice.Curve{Values: sim.Grid{Step: 1, Runs: []sim.Run{{Y: y}}}, Signed: true}}
}

func (s *series) at(place float64) float64 {
	var y [1]float64
	s.curve.Density(y[:], []float64{place})
	return y[0]
}

// between returns the integral between two places, taken from the lower.
func (s *series) between(a, b float64) float64 {
	var upTo [2]float64
	s.curve.CDF(upTo[:], []float64{min(a, b), max(a, b)})
	return upTo[1] - upTo[0]
}

// A flank is a stretch of nodes over which the values fall, from a peak to a
// foot on either side of it.
type flank struct {
	peak, foot int
	run        tableRun
}

// flanks returns the left and the right flank of each peak at or after the node
// from. That node counts as a peak if open is set.
func (t *table) flanks(from int, open bool) (left, right []flank) {
	y, run := t.y, 0
	for i := from; i < len(y)-1; i++ {
		if !(open && i == from || y[i] > y[i-1] && y[i] >= y[i+1]) {
			continue
		}
		for run+1 < len(t.runs) && t.runs[run+1].first <= i {
			run++
		}
		a, b := i, i
		for y[a-1] < y[a] {
			a--
		}
		for y[b] > 0 && y[b+1] <= y[b] {
			b++
		}
		left, right = append(left, flank{i, a, t.runs[run]}), append(right, flank{i, b, t.runs[run]})
		i = b
	}
	return left, right
}

// crossing returns the place on f that comes nearest to the level.
func (t *table) crossing(f flank, level float64) float64 {
	switch {
	case level >= t.y[f.peak]:
		return float64(f.peak)
	case level <= t.y[f.foot]:
		return float64(f.foot)
	}
	length, way := f.foot-f.peak, 1
	if length < 0 {
		length, way = -length, -1
	}
	below := f.peak + way*sort.Search(length, func(k int) bool { return t.y[f.peak+way*k] <= level })
	above := below - way
	return numeric.Root(func(place float64) float64 { return t.at(place) - level },
		float64(above), float64(below), t.y[above]-level, t.y[below]-level, 1e-7)
}

// point returns the point that a place on f stands for.
func (t *table) point(f flank, place float64) float64 {
	return f.run.x + (place-float64(f.run.first))*t.step
}

// A bridge is a flat from one flank to another that is further from the mode.
type bridge struct {
	to           int     // the outer flank
	inner, outer float64 // places
	mass, level  float64
}

// span returns the bridge whose level is the mean of the values that it spans.
// That is Newton's method on their mass less level times length, which falls as
// the level rises, at the rate of the length.
func (t *table) span(inner, outer flank) (bridge, error) {
	b := bridge{inner: float64(inner.foot), outer: float64(outer.peak)}
	apart := (outer.run.x-inner.run.x)/t.step - float64(outer.run.first-inner.run.first)
	lo, hi, tried := 0.0, math.Inf(1), 0.0
	for i := range maxSteps {
		length := math.Abs(apart + (b.outer - b.inner))
		b.mass = max(t.between(b.inner, b.outer), 0)
		b.level = b.mass / length
		switch excess := b.mass - tried*length; {
		case i == 0:
		case math.Abs(excess) <= 1e-10*b.mass+0x1p-52 || hi-lo <= 1e-10*lo:
			return b, nil
		case excess > 0:
			lo = tried
		default:
			hi = tried
		}
		if tried = b.level; tried > hi || tried < lo || i > 8 && hi < math.Inf(1) {
			tried = (lo + hi) / 2
		}
		b.inner, b.outer = t.crossing(inner, tried), t.crossing(outer, tried)
	}
	return b, errNoConvergence
}

// A side holds the flanks that face one way, the outermost first, and for each
// but that one the first bridge of the monotone fit from its peak outwards.
type side struct {
	flanks  []flank
	bridges []bridge
}

// pool pools adjacent violators: a bridge that is no higher than the next takes it in.
func (t *table) pool(flanks []flank) (s side, err error) {
	s = side{flanks, make([]bridge, len(flanks))}
	for i := 1; i < len(flanks); i++ {
		for to := i - 1; ; to = s.bridges[to].to {
			if s.bridges[i], err = t.span(flanks[i], flanks[to]); err != nil {
				return s, err
			}
			s.bridges[i].to = to
			if to == 0 || s.bridges[i].level > s.bridges[to].level {
				break
			}
		}
	}
	return s, nil
}

// flats returns those of the fit from peak i outwards.
func (t *table) flats(s side, i int) (flats []flat) {
	for ; i > 0; i = s.bridges[i].to {
		b := s.bridges[i]
		x, y := t.point(s.flanks[i], b.inner), t.point(s.flanks[b.to], b.outer)
		flats = append(flats, flat{min(x, y), max(x, y), b.level / t.step})
	}
	return flats
}

// decreasing returns the flats of the decreasing fit to a folded grid.
func (t *table) decreasing() ([]flat, error) {
	_, right := t.flanks(t.runs[0].first+margin, true)
	slices.Reverse(right)
	s, err := t.pool(right)
	if err != nil {
		return nil, err
	}
	return t.flats(s, len(right)-1), nil
}

// unimodal returns the peak that loses the least likelihood as the mode, and the
// flats on each side of it.
func (t *table) unimodal() (mode float64, rising, falling []flat, closeCall bool, err error) {
	leftFlanks, rightFlanks := t.flanks(1, false)
	slices.Reverse(rightFlanks)
	left, err := t.pool(leftFlanks)
	if err != nil {
		return 0, nil, nil, false, err
	}
	right, err := t.pool(rightFlanks)
	if err != nil {
		return 0, nil, nil, false, err
	}
	best, last := 0, len(leftFlanks)-1
	if last > 0 {
		best, closeCall = t.choose(left, right)
	}
	top := leftFlanks[best]
	if mode = t.point(top, float64(top.peak)); top.run.remote {
		return 0, nil, nil, false, errRemote(mode)
	}
	return mode, t.flats(left, best), t.flats(right, last-best), closeCall, nil
}

// choose returns the best peak, counted from the left. It is a close call if
// another comes within 1% of the losses on the flats in which the two differ.
func (t *table) choose(left, right side) (best int, closeCall bool) {
	terms := make([]float64, len(t.y))
	vec.Log(terms, t.y)
	for i, y := range t.y {
		if terms[i] *= y; y <= 0 {
			terms[i] = 0
		}
	}
	t.entropy = newSeries(terms)
	leftLoss, rightLoss := t.losses(left), t.losses(right)
	last := len(leftLoss) - 1
	loss := func(i int) float64 { return leftLoss[i] + rightLoss[last-i] }
	for i := range leftLoss {
		if loss(i) < loss(best)*(1-1e-9) {
			best = i
		}
	}
	second := 0
	for i := range leftLoss {
		if second == best || i != best && loss(i) < loss(second) {
			second = i
		}
	}
	common := leftLoss[left.meet(best, second)] + rightLoss[right.meet(last-best, last-second)]
	return best, loss(second)-loss(best) < 0.01*(loss(second)+loss(best)-2*common)
}

// losses returns ∫ k log(k/g) for the fit g from each peak outwards.
func (t *table) losses(s side) []float64 {
	losses := make([]float64, len(s.bridges))
	for i, b := range s.bridges[1:] {
		losses[i+1] = losses[b.to]
		if b.level > 0 {
			losses[i+1] += max(t.entropy.between(b.inner, b.outer)-b.mass*math.Log(b.level), 0)
		}
	}
	return losses
}

// meet returns the flank from which the fits from peaks i and j are the same.
func (s side) meet(i, j int) int {
	for i != j {
		i, j = s.bridges[max(i, j)].to, min(i, j)
	}
	return i
}
