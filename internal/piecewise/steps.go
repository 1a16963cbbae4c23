// Package piecewise holds estimates that are made of simple pieces.
package piecewise

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/sim"
)

// Steps is the estimate that is Heights[i] on (Edges[i], Edges[i+1]], and zero
// elsewhere but for its spikes.
type Steps struct {
	Edges, Heights []float64
	Width          float64 // of its narrowest bump, if known
	Spikes         []sim.Spike
}

// Add appends a step on (from, to], which must not begin before the last one ends.
func (s *Steps) Add(from, to, height float64) {
	last := len(s.Heights) - 1
	switch {
	case height == 0 || to <= from:
		return
	case last < 0:
		s.Edges = append(s.Edges, from)
	case from > s.Edges[last+1]:
		s.Edges, s.Heights = append(s.Edges, from), append(s.Heights, 0)
	case height == s.Heights[last]:
		s.Edges[last+1] = to
		return
	}
	s.Edges, s.Heights = append(s.Edges, to), append(s.Heights, height)
}

// AddGrid appends, for each node k, a step from edge(k) to edge(k+1) whose
// height is its value times scale.
func (s *Steps) AddGrid(grid sim.Grid, scale float64, edge func(k int) float64) {
	for _, run := range grid.Runs {
		for i, y := range run.Y {
			if y != 0 {
				s.Add(edge(run.First+i), edge(run.First+i+1), y*scale)
			}
		}
	}
}

// Density sets dst[i] to the height at x[i].
func (s *Steps) Density(dst, x []float64) {
	k := 0 // Edges[k] is the first edge at or above the last point
	for i, v := range x {
		if k == 0 || k == len(s.Edges) || v <= s.Edges[k-1] || v > s.Edges[k] {
			k = Search(s.Edges, v, k)
		}
		if k > 0 && k < len(s.Edges) {
			dst[i] = s.Heights[k-1]
			continue
		}
		dst[i] = 0
		j := sort.Search(len(s.Spikes), func(j int) bool { return s.Spikes[j].At+s.Spikes[j].Width/2 >= v })
		if j < len(s.Spikes) && math.Abs(v-s.Spikes[j].At) <= s.Spikes[j].Width/2 {
			dst[i] = s.Spikes[j].Mass / s.Spikes[j].Width
		}
	}
}

// Shape declares every edge.
func (s *Steps) Shape() sim.Shape {
	shape := sim.Shape{Kind: sim.Steps, Breaks: s.Edges, Width: s.Width, Spikes: s.Spikes}
	if len(s.Edges) > 0 {
		shape.Lo, shape.Hi = s.Edges[0], s.Edges[len(s.Edges)-1]
	}
	return shape
}

// Search returns the index of the first value in sorted that is x or more, or
// its length. It is fastest when that is just after hint.
func Search(sorted []float64, x float64, hint int) int {
	if hint+1 < len(sorted) && sorted[hint] < x && x <= sorted[hint+1] {
		return hint + 1
	}
	return sort.SearchFloat64s(sorted, x)
}

// Spikes returns a spike of this width for each distinct remote value, whose
// mass and peak are those of one observation times its count.
func Spikes(remote []float64, mass, width, peak float64) []sim.Spike {
	var spikes []sim.Spike
	for i, x := range remote {
		if i == 0 || x != remote[i-1] {
			spikes = append(spikes, sim.Spike{At: x, Width: width})
		}
		spikes[len(spikes)-1].Mass += mass
		spikes[len(spikes)-1].Peak += peak
	}
	return spikes
}
