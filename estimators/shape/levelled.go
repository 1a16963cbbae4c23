package shape

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// A smoothed estimate has two forms, as the kernel estimate has: a binned one
// that serves most distances, and an exact one, prepared only if needed.
type smoothed struct {
	sample   *sim.Sample
	h        float64
	monotone bool
	kde      sim.Estimate
	curve    *lattice.Curve // the binned form of kde

	binned sim.Estimate // nil if it cannot be trusted
	exact  *levelled    // nil until needed
}

func fitSmoothed(c tuning.Chooser, s *sim.Sample, monotone bool) (sim.Estimate, error) {
	if err := c.Choice().Validate(); err != nil {
		return nil, err
	}
	h, err := tuning.Select(c, s)
	if err != nil {
		return nil, err
	}
	kde, err := kernel.KDE{H: bandwidth.Fixed(h)}.Fit(s)
	if err != nil {
		return nil, err
	}
	e := &smoothed{sample: s, h: h, monotone: monotone, kde: kde}
	e.curve = kde.(sim.Approximator).Approximation(false).(*lattice.Curve)
	grid := e.curve.Values
	if monotone {
		grid = folded(grid)
	}
	l, closeCall, err := e.level(grid)
	if err != nil {
		return nil, err
	}
	switch {
	case closeCall:
		err = e.prepare()
	case !monotone && len(l.edges) == 1:
		e.binned = e.curve // it has one peak already
	default:
		l.base, e.binned = &lattice.Curve{Values: grid}, l
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// folded adds to each node its mirror image. The result has a run that covers 0
// and the few nodes below that interpolation needs.
func folded(grid sim.Grid) sim.Grid {
	var old sim.Run
	rest := grid.Runs
	if len(rest) > 0 && rest[0].First <= margin {
		old, rest = rest[0], rest[1:]
	}
	at := func(k int) float64 {
		if k -= old.First; k >= 0 && k < len(old.Y) {
			return old.Y[k]
		}
		return 0
	}
	y := make([]float64, margin+max(old.First+len(old.Y), 1))
	for i := range y {
		y[i] = at(i-margin) + at(margin-i)
	}
	grid.Runs = append([]sim.Run{{First: -margin, Y: y}}, rest...)
	return grid
}

// level returns the fit to the kernel estimate with these values, less its
// base. closeCall says that another peak would serve nearly as well.
func (e *smoothed) level(grid sim.Grid) (l *levelled, closeCall bool, err error) {
	t, err := newTable(grid, e.curve.Spikes, e.h)
	if err != nil {
		return nil, false, err
	}
	l = &levelled{grid: grid, h: e.h, lo: math.Inf(-1)}
	var rising, falling []flat
	if e.monotone {
		l.lo = 0
		falling, err = t.decreasing()
	} else {
		l.mode, rising, falling, closeCall, err = t.unimodal()
	}
	l.lay(rising, falling)
	return l, closeCall, err
}

const (
	exactNodes = 12 // at least, to a bandwidth
	exactReach = 9  // bandwidths, beyond which a value's mass is below rounding
)

// prepare levels the exact sum, tabulated so finely that the levels have about
// eight digits.
func (e *smoothed) prepare() error {
	if e.exact != nil {
		return nil
	}
	kde := e.kde
	sorted, _, err := e.sample.Weighted(e.h / 4)
	if e.monotone && err == nil {
		kde, err = kernel.KDE{H: bandwidth.Fixed(e.h), From: new(0.0)}.Fit(e.sample)
	}
	if err != nil {
		return err
	}
	near, _, err := order.SplitRemote(sorted, 0, e.curve.Values.Step)
	if err != nil {
		return err
	}
	// With a power of two as the step, no node is rounded.
	grid := sim.Grid{Step: math.Ldexp(1, math.Ilogb(e.h/exactNodes))}
	var nodes []float64
	for x := range order.Clusters(near, (2*exactReach+1)*e.h) {
		first, last := int((x[0]-exactReach*e.h)/grid.Step), int((x[len(x)-1]+exactReach*e.h)/grid.Step)
		nodes = nodes[:0]
		for k := first; k <= last; k++ {
			nodes = append(nodes, grid.Node(k))
		}
		run := sim.Run{First: first, Y: make([]float64, len(nodes))}
		e.kde.Density(run.Y, nodes)
		grid.Runs = append(grid.Runs, run)
	}
	if e.monotone {
		grid = folded(grid)
	}
	l, _, err := e.level(grid)
	if err == nil {
		l.base, e.exact = kde, l
	}
	return err
}

func (e *smoothed) Params() map[string]float64 { return map[string]float64{"h": e.h} }

func (e *smoothed) Approximation(bool) sim.Estimate {
	if e.binned == nil {
		return e
	}
	return e.binned
}

func (e *smoothed) Density(dst, x []float64) {
	if e.ready(dst) {
		e.exact.Density(dst, x)
	}
}

func (e *smoothed) LogDensity(dst, x []float64) {
	if e.ready(dst) {
		e.exact.evaluate(dst, x, e.exact.base.(sim.LogDensitier).LogDensity, math.Log)
	}
}

// ready prepares the exact form. If that fails, it fills dst with NaN, which
// fails the metric.
func (e *smoothed) ready(dst []float64) bool {
	if e.prepare() == nil {
		return true
	}
	for i := range dst {
		dst[i] = math.NaN()
	}
	return false
}

func (e *smoothed) Shape() sim.Shape {
	if !e.ready(nil) {
		return e.binned.(sim.Shaper).Shape()
	}
	shape := e.exact.Shape()
	shape.Lo, shape.Hi = e.exact.lo, math.Inf(1)
	return shape
}

// A flat is a stretch on which the fit is the mean of the kernel estimate.
type flat struct{ from, to, level float64 }

// A band holds the bounds on the fit between two edges. They meet on a flat.
type band struct{ floor, ceiling float64 }

// levelled is a kernel estimate held between the levels of the flats on each
// side, which makes it monotone even where their ends are a little off.
type levelled struct {
	base  sim.Estimate
	grid  sim.Grid // of base
	h     float64
	lo    float64 // of the support
	mode  float64
	edges []float64 // the mode and the ends of the flats
	bands []band    // band i ends at edge i
}

// lay sets edges and bands from the flats on each side, listed from the mode outwards.
func (l *levelled) lay(rising, falling []flat) {
	outer := 0.0
	for _, f := range slices.Backward(rising) {
		l.edges = append(l.edges, f.from, f.to)
		l.bands = append(l.bands, band{outer, f.level}, band{f.level, f.level})
		outer = f.level
	}
	inner := math.Inf(1)
	if l.mode == l.lo && len(falling) > 0 {
		outer = falling[0].level // the first band holds only the origin
	}
	l.edges, l.bands = append(l.edges, l.mode), append(l.bands, band{outer, inner})
	for _, f := range falling {
		l.edges = append(l.edges, f.from, f.to)
		l.bands = append(l.bands, band{f.level, inner}, band{f.level, f.level})
		inner = f.level
	}
	l.bands = append(l.bands, band{0, inner})
	for i := 1; i < len(l.edges); i++ {
		l.edges[i] = max(l.edges[i], l.edges[i-1]) // against rounding
	}
}

func (l *levelled) Density(dst, x []float64) {
	l.evaluate(dst, x, l.base.Density, func(level float64) float64 { return level })
}

// evaluate sets dst to an increasing function of the density, given that
// function and its values on the base.
func (l *levelled) evaluate(dst, x []float64, base func(dst, x []float64), of func(float64) float64) {
	for i, k := 0, 0; i < len(x); {
		if !(x[i] >= l.lo) {
			dst[i] = of(0)
			i++
			continue
		}
		k = piecewise.Search(l.edges, x[i], k)
		end := i + 1
		for end < len(x) && x[end] >= x[i] && (k == len(l.edges) || x[end] <= l.edges[k]) {
			end++
		}
		floor, ceiling := of(l.bands[k].floor), of(l.bands[k].ceiling)
		if floor < ceiling {
			base(dst[i:end], x[i:end])
		} else {
			clear(dst[i:end])
		}
		for ; i < end; i++ {
			dst[i] = min(max(dst[i], floor), ceiling)
		}
	}
}

// Shape breaks at the ends of the flats, and marks the stretches between them.
func (l *levelled) Shape() sim.Shape {
	shape := (&lattice.Curve{Values: l.grid, Width: l.h}).Shape()
	shape.Lo, shape.Hi = max(min(shape.Lo, l.edges[0]), l.lo), max(shape.Hi, l.edges[len(l.edges)-1])
	k := 0
	shape.Marks = slices.DeleteFunc(shape.Marks, func(x float64) bool {
		k = piecewise.Search(l.edges, x, k)
		return x < l.lo || l.bands[k].floor == l.bands[k].ceiling
	})
	shape.Breaks = l.edges
	return shape
}
