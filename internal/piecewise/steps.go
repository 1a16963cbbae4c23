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

	before []float64 // the mass before each edge; nil until needed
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
		if Stale(s.Edges, v, k) {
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

// CDF sets dst[i] to the mass up to x[i]. No step may be added afterwards.
func (s *Steps) CDF(dst, x []float64) {
	if s.before == nil {
		s.before = make([]float64, len(s.Heights)+1)
		for k, height := range s.Heights {
			s.before[k+1] = s.before[k] + height*(s.Edges[k+1]-s.Edges[k])
		}
	}
	k := 0
	for i, v := range x {
		k = Search(s.Edges, v, k)
		if dst[i] = s.before[max(k-1, 0)]; k > 0 && k < len(s.Edges) {
			dst[i] += s.Heights[k-1] * (v - s.Edges[k-1])
		}
	}
	AddSpikes(dst, x, s.Spikes)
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
// its length. It is the faster the nearer that is to hint, which is such a result.
func Search(sorted []float64, x float64, hint int) int {
	// The answer lies from lo to hi, which move out from the hint in doubling strides.
	lo, hi := hint, hint
	for stride := 1; hi < len(sorted) && !(sorted[hi] >= x); stride *= 2 {
		lo, hi = hi+1, min(hi+stride, len(sorted))
	}
	for stride := 1; lo > 0 && sorted[lo-1] >= x; stride *= 2 {
		lo, hi = max(lo-stride, 0), lo-1
	}
	for lo < hi {
		if middle := int(uint(lo+hi) >> 1); sorted[middle] >= x {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}

// Stale reports whether [Search] might return other than hint. It inlines, so a
// loop over nearby points asks it first and saves the call.
func Stale(sorted []float64, x float64, hint int) bool {
	return hint == 0 || hint == len(sorted) || x <= sorted[hint-1] || x > sorted[hint]
}

// AddSpikes adds to each dst[i] the mass of the spikes at or below x[i].
func AddSpikes(dst, x []float64, spikes []sim.Spike) {
	if len(spikes) == 0 {
		return
	}
	before := make([]float64, len(spikes)+1)
	for k, s := range spikes {
		before[k+1] = before[k] + s.Mass
	}
	for i, v := range x {
		dst[i] += before[sort.Search(len(spikes), func(k int) bool { return spikes[k].At > v })]
	}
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

// SlopeMarks returns points down the slopes of each wide gap between breaks,
// and of the two tails, for a density that falls there like exp(-2·distance/b).
func SlopeMarks(breaks []float64, b float64) (marks []float64) {
	left := math.Inf(-1)
	offsets := [...]float64{1.5 * b, 5 * b, 16 * b}
	for i := range len(breaks) + 1 {
		right := math.Inf(1)
		if i < len(breaks) {
			right = breaks[i]
		}
		for _, d := range offsets {
			if i > 0 && right-left > 2.5*d {
				marks = append(marks, left+d)
			}
		}
		for k := range offsets {
			if d := offsets[len(offsets)-1-k]; i < len(breaks) && right-left > 2.5*d {
				marks = append(marks, right-d)
			}
		}
		left = right
	}
	return marks
}
