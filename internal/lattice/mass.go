package lattice

import (
	"sort"

	"github.com/ratebench/ratebench/internal/piecewise"
)

// CDF sets dst[i] to the mass up to x[i].
func (c *Curve) CDF(dst, x []float64) {
	var room [6]float64
	if c.before == nil {
		c.before = c.accumulate(func(sums, values []float64, mass float64) {
			for k := range sums {
				y := around(values, k, &room)
				mass += (802*(y[2]+y[3]) - 93*(y[1]+y[4]) + 11*(y[0]+y[5])) * (c.Values.Step * (1.0 / 1440))
				sums[k] = mass
			}
		})
	}
	for i, v := range x {
		r, k, t := c.locate(v)
		if dst[i] = 0; r >= 0 {
			// A Gauss rule that is exact for quintics.
			const side = 0.1127016653792583 // (1 - √0.6)/2
			y := around(c.Values.Runs[r].Y, k, &room)
			dst[i] = c.before[r][k] + c.Values.Step*t*(5*(quintic(y, side*t)+quintic(y, (1-side)*t))+8*quintic(y, t/2))/18
		}
	}
	piecewise.AddSpikes(dst, x, c.Spikes)
}

// AddNegativeMass adds to dst[i] a bound on the negative mass up to x[i]. The
// bound increases, and so does its sum with the CDF.
func (c *Curve) AddNegativeMass(dst, x []float64) {
	if c.negative == nil {
		c.negative = c.accumulate(func(sums, y []float64, mass float64) {
			for k := range sums {
				least := y[k]
				if y[k+1] < least {
					least = y[k+1]
				}
				if least < 0 { // and the curve may dip a little between its nodes
					mass -= 1.1 * c.Values.Step * least
				}
				sums[k] = mass
			}
		})
	}
	for i, v := range x {
		if r, k, t := c.locate(v); t > 0 {
			dst[i] += (1-t)*c.negative[r][k] + t*c.negative[r][k+1]
		} else if r >= 0 {
			dst[i] += c.negative[r][k]
		}
	}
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

// accumulate returns a running total at each node of each run. fill is given that
// at the first node of a run with the values y, and sets those at the others.
func (c *Curve) accumulate(fill func(sums, y []float64, first float64)) [][]float64 {
	nodes := 0
	for _, run := range c.Values.Runs {
		nodes += len(run.Y)
	}
	room, totals, total := make([]float64, nodes), make([][]float64, len(c.Values.Runs)), 0.0
	for r, run := range c.Values.Runs {
		totals[r], room = room[:len(run.Y)], room[len(run.Y):]
		totals[r][0] = total
		fill(totals[r][1:], run.Y, total)
		total = totals[r][len(run.Y)-1]
	}
	return totals
}
