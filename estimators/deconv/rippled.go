package deconv

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// A rippled estimate is a raw one with the sinc kernel. Beyond its windows it is
// the sum of the kernel's asymptotic form over the data.
type rippled struct {
	clipped
	standIn      windowed
	cutoff       float64
	value, slope complex128 // of 1/κ at the cut-off, over π and the binning's damping
	data         []sim.Run
}

// A windowed estimate is the part of a rippled one that the metrics integrate. Its
// ends fade over one ripple, which leaves its CDF that of the whole.
type windowed struct {
	*fourierEstimate
	ripple float64
}

// Ripple returns the integral of the square of what lies beyond the windows.
func (w windowed) Ripple() float64 { return w.ripple }

func newRippled(e *fourierEstimate, f filter, z *noise, data []sim.Run, n int, energy float64) *rippled {
	grid := e.curve.Values
	faded, period := *e, 2*math.Pi*f.h/grid.Step
	faded.curve.Values.Runs = nil
	for _, run := range grid.Runs {
		y := slices.Clone(run.Y)
		for i := range y {
			y[i] *= min(float64(min(i, len(y)-1-i))/period, 1)
			energy -= y[i] * y[i] * grid.Step
		}
		faded.curve.Values.Runs = append(faded.curve.Values.Runs, sim.Run{First: run.First, Y: y})
	}
	t := 1 / f.h
	u := t * grid.Step / 2
	scale := complex(math.Pow(u/math.Sin(u), 3)/(math.Pi*float64(n)), 0)
	value := scale / z.characteristic(t)
	slope := times(value-scale/z.characteristic(t*0.999), 1000/t)
	return &rippled{e.clipped, windowed{&faded, max(energy, floor)}, t, value, slope, data}
}

func (r *rippled) Approximation(bool) sim.Estimate { return r.standIn }

// Ripple is that of the stand-in.
func (r *rippled) Ripple() float64 { return r.standIn.ripple }

func (r *rippled) Density(dst, x []float64) {
	r.clipped.Density(dst, x)
	grid := r.curve.Values
	for i, v := range x {
		if v < r.lo || v > r.hi || math.IsInf(v, 0) || r.covers(v) {
			continue
		}
		var total complex128
		for _, run := range r.data {
			for j, w := range run.Y {
				if d := v - grid.Node(run.First+j); w != 0 {
					total += cmplx.Rect(w/d, -r.cutoff*d) * (1i*r.value + times(r.slope, 1/d))
				}
			}
		}
		dst[i] = real(total)
	}
}

// covers reports whether x lies well inside a window.
func (r *rippled) covers(x float64) bool {
	grid := r.curve.Values
	for _, run := range grid.Runs {
		if x >= grid.Node(run.First+2) && x <= grid.Node(run.First+len(run.Y)-3) {
			return true
		}
	}
	return false
}
