package script

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/sim"
)

// A grid is an estimate that is linear between its nodes and zero outside them.
// A node that comes twice is a jump.
type grid struct {
	x, y []float64
	outcome
}

func newGrid(x, y []float64, o outcome) (*grid, error) {
	for i := range x {
		switch {
		case math.IsNaN(x[i] - x[i]):
			return nil, fmt.Errorf("the grid's x is %g at node %d", x[i], i+1)
		case math.IsNaN(y[i] - y[i]):
			return nil, fmt.Errorf("the grid's y is %g at x = %g", y[i], x[i])
		case i > 0 && x[i] < x[i-1]:
			return nil, fmt.Errorf("the grid's x must be sorted in increasing order, but %g follows %g", x[i], x[i-1])
		}
	}
	if len(x) < 2 || x[0] == x[len(x)-1] {
		return nil, fmt.Errorf("the grid needs two nodes that differ, and has %d", min(len(x), 1))
	}
	if math.IsInf(x[len(x)-1]-x[0], 0) {
		return nil, fmt.Errorf("the grid's range, %g to %g, overflows", x[0], x[len(x)-1])
	}
	// A Fourier transform leaves such noise, which must not make the estimate signed.
	noise := 1e-12 * slices.Max(y)
	for i, v := range y {
		if -noise < v && v < 0 {
			y[i] = 0
		}
	}
	return &grid{x, y, o}, nil
}

func (g *grid) Density(dst, x []float64) {
	k, last := 0, len(g.x)-1
	for i, v := range x {
		switch {
		case math.IsNaN(v):
			dst[i] = v
		case v < g.x[0] || v > g.x[last]:
			dst[i] = 0
		case v == g.x[last]:
			dst[i] = g.y[last]
		default:
			if !(g.x[k] <= v && v < g.x[k+1]) {
				k = sort.Search(last, func(j int) bool { return g.x[j+1] > v })
			}
			t := (v - g.x[k]) / (g.x[k+1] - g.x[k])
			dst[i] = (1-t)*g.y[k] + t*g.y[k+1]
		}
	}
}

func (g *grid) Shape() sim.Shape {
	breaks := slices.Compact(slices.Clone(g.x))
	lo, hi := breaks[0], breaks[len(breaks)-1]
	return sim.Shape{Lo: lo, Hi: hi, Breaks: breaks, Width: (hi - lo) / float64(len(breaks)-1), Signed: slices.Min(g.y) < 0}
}

func (g *grid) mass() (mass float64) {
	for i := 1; i < len(g.x); i++ {
		mass += (g.x[i] - g.x[i-1]) * (g.y[i] + g.y[i-1]) / 2
	}
	return mass
}
