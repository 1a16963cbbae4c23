package kernel

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

func smoothGaussian(b weights, p *profile, h, n float64) sim.Estimate {
	var room [64]float64
	taps := gaussianTaps(room[:], b, p, h)
	convolve(b.Grid, taps, n)
	return &lattice.Curve{Values: b.Grid, Width: h, Normal: true, Spikes: p.spikes(b.Remote, h, n)}
}

// gaussianTaps puts in room a normal curve of height 1, narrower than h by what
// binning has already spread each value.
func gaussianTaps(room []float64, b weights, p *profile, h float64) []float64 {
	steps := h / b.Step
	ratio := math.Exp(-0.5 / (steps*steps - b.spread))
	decay := ratio * ratio
	half := int(p.reach*steps) + 1
	taps := slices.Grow(room[:0], 2*half+1)[:2*half+1]
	taps[half] = 1
	for k := 1; k <= half; k++ {
		taps[half+k] = taps[half+k-1] * ratio
		taps[half-k] = taps[half+k]
		ratio *= decay
	}
	return taps
}

// smoothKinked uses the kernel's mass in each cell, which no kink disturbs.
func smoothKinked(b weights, p *profile, h, n float64) sim.Estimate {
	half := int(p.reach*h/b.Step) + 1
	taps := make([]float64, 2*half+1)
	for k := 0; k <= half; k++ {
		u := float64(k-half) * b.Step / h
		taps[k] = p.moments(u + b.Step/h/2)[0] - p.moments(u - b.Step/h/2)[0]
		taps[2*half-k] = taps[k]
	}
	convolve(b.Grid, taps, n)
	return &lattice.Curve{Values: b.Grid, Width: h / 4}
}

// convolve replaces the weights of n observations by their convolution with
// the symmetric taps, scaled to have mass 1. Runs must be padded for it.
func convolve(grid sim.Grid, taps []float64, n float64) {
	total := 0.0
	for _, tap := range taps {
		total += tap
	}
	scale := 1 / (total * n * grid.Step)
	for k := range taps {
		taps[k] *= scale
	}
	var room [512]float64
	padded, half := room[:0], len(taps)/2
	for _, run := range grid.Runs {
		padded = slices.Grow(padded[:0], len(run.Y)+2*half)[:len(run.Y)+2*half]
		copy(padded[half:], run.Y)
		clear(padded[half+len(run.Y):])
		vec.Correlate(run.Y, padded, taps)
	}
}

// smoothUniform takes each node's window from running sums of the weights.
func smoothUniform(b weights, _ *profile, h, n float64) sim.Estimate {
	whole, part := math.Modf(h/b.Step/2 - 0.5)
	half := int(whole) // the window holds this many cells on each side, and part of the next
	for _, run := range b.Runs {
		before := make([]float64, len(run.Y)+1)
		for i, w := range run.Y {
			before[i+1] = before[i] + w
		}
		within := func(i, radius int) float64 { return before[min(i+radius+1, len(run.Y))] - before[max(i-radius, 0)] }
		for i := range run.Y {
			run.Y[i] = ((1-part)*within(i, half) + part*within(i, half+1)) / (n * h)
		}
	}
	return &lattice.Stairs{Values: b.Grid, Width: h}
}

// isComb reports whether the weights are far rougher than those of distinct
// values, as ties make them. The kinks of a kernel then pile up, and do not blend.
func isComb(grid sim.Grid) bool {
	// Three standard deviations of a second difference, squared, for each unit of
	// weight on its three nodes. The quadratic B-spline gives a variance of 19/12.
	const limit = 9 * (19.0 / 12) / 3
	occupied, teeth := 0, 0
	for _, run := range grid.Runs {
		for i := 2; i < len(run.Y); i++ {
			if before, w, after := run.Y[i-2], run.Y[i-1], run.Y[i]; w > 0 {
				occupied++
				if bend := before - 2*w + after; bend*bend > limit*(before+w+after) {
					teeth++
				}
			}
		}
	}
	return 20*teeth > occupied
}
