package lattice

import (
	"math"
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/piecewise"
)

// CDF sets dst[i] to the mass up to x[i].
func (c *Curve) CDF(dst, x []float64) {
	var room [6]float64
	// overlap is the integral up to node k, in steps, less the values before it:
	// the end terms of the Euler-Maclaurin formula, which are exact for quintics.
	overlap := func(values []float64, k int) float64 {
		y := around(values, k, &room)
		return y[2]/2 + (82*(y[1]-y[3])-11*(y[0]-y[4]))*(1.0/1440)
	}
	if c.before == nil {
		c.before = c.accumulate(func(y []float64, from, to int) float64 {
			return numeric.Sum(y[from:to]) + overlap(y, to) - overlap(y, from)
		})
	}
	for i, v := range x {
		r, k, t := c.locate(v)
		if dst[i] = 0; r >= 0 {
			// A Gauss rule that is exact for quintics.
			const side = 0.1127016653792583 // (1 - √0.6)/2
			values, from := c.Values.Runs[r].Y, k-k%totalStride
			whole := c.before[r][k/totalStride] + numeric.Sum(values[from:k]) + overlap(values, k) - overlap(values, from)
			y := around(values, k, &room)
			dst[i] = c.Values.Step * (whole + t*(5*(quintic(y, side*t)+quintic(y, (1-side)*t))+8*quintic(y, t/2))/18)
		}
	}
	piecewise.AddSpikes(dst, x, c.Spikes)
}

// AddNegativeMass adds to dst[i] a bound on the negative mass up to x[i]. The
// bound increases, and so does its sum with the CDF.
func (c *Curve) AddNegativeMass(dst, x []float64) {
	if c.negative == nil {
		c.negative = c.accumulate(deficit)
	}
	for i, v := range x {
		if r, k, t := c.locate(v); r >= 0 {
			y := c.Values.Runs[r].Y
			mass := c.negative[r][k/totalStride] + deficit(y, k-k%totalStride, k)
			if t > 0 {
				mass += t * deficit(y, k, k+1)
			}
			dst[i] += mass * c.Values.Step
		}
	}
}

// deficit bounds the negative mass between two nodes, in steps, by twice the
// trapezoidal rule. That leaves room for dips between nodes.
func deficit(y []float64, from, to int) (sum float64) {
	for _, v := range y[from:to] {
		sum += math.Abs(v) - v
	}
	return sum + (math.Abs(y[to])-y[to]-math.Abs(y[from])+y[from])/2
}

// locate returns the last run that begins by x, or -1, and the last node of it
// that is not above x. Within the run, x lies t steps beyond that node.
func (c *Curve) locate(x float64) (run, node int, t float64) {
	runs, at := c.Values.Runs, (x-c.Values.Origin)/c.Values.Step
	if run = sort.Search(len(runs), func(r int) bool { return !(at >= float64(runs[r].First)) }) - 1; run < 0 {
		return run, 0, 0
	}
	at = min(at-float64(runs[run].First), float64(len(runs[run].Y)-1))
	return run, int(at), at - float64(int(at))
}

// totals holds, for each run, a running total at every totalStride-th node.
type totals [][]float64

const totalStride = 32

// accumulate is given the amount between two nodes of a run with the values y.
func (c *Curve) accumulate(between func(y []float64, from, to int) float64) totals {
	count := 0
	for _, run := range c.Values.Runs {
		count += len(run.Y)/totalStride + 1
	}
	room, all, total := make([]float64, 0, count), make(totals, len(c.Values.Runs)), 0.0
	for r, run := range c.Values.Runs {
		first := len(room)
		for k := 0; k < len(run.Y); k += totalStride {
			room = append(room, total)
			total += between(run.Y, k, min(k+totalStride, len(run.Y)-1))
		}
		all[r] = room[first:]
	}
	return all
}
