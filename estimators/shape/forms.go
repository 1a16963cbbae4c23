package shape

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/memory"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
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

	rough  *levelled    // the fit to curve, or nil if it cannot be trusted
	binned sim.Estimate // that fit, or curve if they are the same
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
		e.rough, e.binned = l, e.curve // it has one peak already
	default:
		l.base, e.rough, e.binned = &lattice.Curve{Values: grid}, l, l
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

// prepare makes the exact form, whose levels have about eight digits. It starts
// from the binned form's flats, if those can be trusted.
func (e *smoothed) prepare() (err error) {
	if e.exact != nil {
		return nil
	}
	kde := e.kde
	if e.monotone {
		if kde, err = (kernel.KDE{H: bandwidth.Fixed(e.h), From: new(0.0)}).Fit(e.sample); err != nil {
			return err
		}
	}
	if e.rough != nil {
		if e.exact = e.rough.polished(kde.(exactKernel)); e.exact != nil {
			return nil
		}
	}
	grid, err := e.tabulate()
	if err != nil {
		return err
	}
	l, _, err := e.level(grid)
	if err == nil {
		l.base, e.exact = kde, l
	}
	return err
}

// tabulate returns the exact sum on a fine grid.
func (e *smoothed) tabulate() (sim.Grid, error) {
	sorted, _, err := e.sample.Weighted(e.h / 4)
	if err != nil {
		return sim.Grid{}, err
	}
	near, _, err := order.SplitRemote(sorted, 0, e.curve.Values.Step)
	if err != nil {
		return sim.Grid{}, err
	}
	// With a power of two as the step, no node is rounded.
	grid := sim.Grid{Step: math.Ldexp(1, math.Ilogb(e.h/exactNodes))}
	const gap = 2*exactReach + 1
	count := 0.0
	for x := range order.Clusters(near, gap*e.h) {
		count += (x[len(x)-1] - x[0] + gap*e.h) / grid.Step
	}
	if err := memory.Check(count * sim.NodeBytes); err != nil {
		return sim.Grid{}, fmt.Errorf("a table of %.2g nodes %w", count, err)
	}
	var nodes []float64
	for x := range order.Clusters(near, gap*e.h) {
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
	return grid, nil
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

func (e *smoothed) CDF(dst, x []float64) {
	if e.ready(dst) {
		e.exact.CDF(dst, x)
	}
}

// ready prepares the exact form. If that fails, it fills dst with NaN, which
// fails the metric.
func (e *smoothed) ready(dst []float64) bool {
	if e.prepare() == nil {
		return true
	}
	numeric.FillNaN(dst)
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
