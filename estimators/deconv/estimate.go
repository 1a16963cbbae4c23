package deconv

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// A clipped curve is zero outside a support.
type clipped struct {
	curve lattice.Curve
	support
	params map[string]float64
}

func (c *clipped) cut() lattice.Cut { return lattice.Cut{Curve: &c.curve, Lo: c.lo, Hi: c.hi} }

func (c *clipped) Params() map[string]float64 { return c.params }

func (c *clipped) Shape() sim.Shape { return c.cut().Shape() }

func (c *clipped) Density(dst, x []float64) { c.cut().Density(dst, x) }

// An estimate is that of an iterative method, on its grid. The true one is positive
// everywhere, so beyond the grid this one underflows, with no jump to zero. A
// divergence that depends on those tails then fails by name, and is not infinite.
type estimate struct {
	clipped
	spiky  bool        // it may have peaks one step wide, so it is interpolated linearly
	before [][]float64 // if spiky, the mass up to each node of each run; nil until needed
}

// newEstimate interpolates the masses p.
func newEstimate(pr *problem, p []float64, b support, params map[string]float64) *estimate {
	const ghosts = 3 // the nodes that interpolation needs beyond an end
	e := &estimate{clipped: clipped{support: b, params: params}, spiky: pr.spiky}
	e.curve = lattice.Curve{Values: sim.Grid{Origin: pr.origin, Step: pr.step}, Width: 3 * pr.step}
	if e.spiky {
		e.curve.Width = max(pr.step, pr.peak)
	}
	for _, s := range pr.segments {
		y := mirrored(make([]float64, 0, s.size+2*ghosts), s.of(p), ghosts, ghosts)
		for i, v := range y {
			if y[i] = v / pr.step; v < 1e10*floor {
				y[i] = 0
			}
		}
		if s.first != pr.first {
			clear(y[:ghosts])
		}
		if s.first+s.size-1 != pr.last {
			clear(y[ghosts+s.size:])
		}
		e.curve.Values.Runs = append(e.curve.Values.Runs, sim.Run{First: s.first - ghosts, Y: y})
	}
	return e
}

func (e *estimate) Grid() sim.Grid {
	if e.spiky || e.known() {
		return sim.Grid{}
	}
	return e.curve.Values
}

// locate returns the last run that begins by x, or the first, and how many steps
// into it x lies. hint is a guess at the run.
func (e *estimate) locate(x float64, hint int) (run int, at float64) {
	grid := e.curve.Values
	at, run = (x-grid.Origin)/grid.Step, hint
	if r := grid.Runs[run]; at < float64(r.First) || at >= float64(r.First+len(r.Y)-1) {
		run = max(sort.Search(len(grid.Runs), func(k int) bool { return at < float64(grid.Runs[k].First) })-1, 0)
	}
	return run, at - float64(grid.Runs[run].First)
}

// Density interpolates geometrically where the tails are too steep for a polynomial.
func (e *estimate) Density(dst, x []float64) {
	e.clipped.Density(dst, x)
	run, at := 0, 0.0
	for i, v := range x {
		run, at = e.locate(v, run)
		y := e.curve.Values.Runs[run].Y
		if !(at >= 0 && at < float64(len(y)-1)) || v < e.lo || v > e.hi {
			continue
		}
		k := int(at)
		high, low, t := y[k], y[k+1], at-float64(k)
		if high < low {
			high, low, t = low, high, 1-t
		}
		switch {
		case e.spiky && high*e.curve.Values.Step > 1e-7:
			dst[i] = high + t*(low-high)
		case low == 0:
			dst[i] = high * math.Exp(-750*t)
		case e.spiky || high > 3*low || dst[i] < low/2:
			dst[i] = high * math.Exp(t*math.Log(low/high))
		}
	}
}

func (e *estimate) CDF(dst, x []float64) {
	if !e.spiky {
		e.cut().CDF(dst, x)
		return
	}
	grid := e.curve.Values
	if e.before == nil {
		total := 0.0
		for _, run := range grid.Runs {
			before := append(make([]float64, 0, len(run.Y)), total)
			for k, y := range run.Y[1:] {
				total += (run.Y[k] + y) / 2
				before = append(before, total)
			}
			e.before = append(e.before, before)
		}
	}
	run, at := 0, 0.0
	upTo := func(x float64) float64 {
		run, at = e.locate(min(max(x, e.lo), e.hi), run)
		y := grid.Runs[run].Y
		at = min(max(at, 0), float64(len(y)-1))
		k := min(int(at), len(y)-2)
		t := at - float64(k)
		return grid.Step * (e.before[run][k] + t*(y[k]+t*(y[k+1]-y[k])/2))
	}
	start := upTo(e.lo)
	for i, v := range x {
		dst[i] = upTo(v) - start
	}
}
