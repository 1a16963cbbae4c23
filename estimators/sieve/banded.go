package sieve

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/sim"
)

// banded is a family whose components each reach a stretch of the data. The
// stretches never move left from one component to the next.
type banded struct {
	data    points
	columns []sim.Run
	u, r    []float64 // of the last product with K'
}

// newBanded returns count components of zeros, each over the data in its span. It
// fails if they would hold more than limit numbers.
func newBanded(data points, count int, span func(j int) (lo, hi float64), limit int) (*banded, error) {
	b := &banded{data, make([]sim.Run, count), make([]float64, len(data.x)), make([]float64, count)}
	ends, total, from, to := make([]int, count), 0, 0, 0
	for j := range b.columns {
		lo, hi := span(j)
		for from < len(data.x) && data.x[from] < lo {
			from++
		}
		for to = max(to, from); to < len(data.x) && data.x[to] <= hi; {
			to++
		}
		b.columns[j].First, ends[j] = from, to
		total += to - from
	}
	if total > limit {
		return nil, errTooSpread(float64(total), limit)
	}
	store := make([]float64, total)
	for j := range b.columns {
		length := ends[j] - b.columns[j].First
		b.columns[j].Y, store = store[:length], store[length:]
	}
	return b, nil
}

func errTooSpread(needed float64, limit int) error {
	return fmt.Errorf("the sample is too widely spread for so fine a fit: the likelihood needs %.3g numbers, and the limit is %d", needed, limit)
}

// over returns the part of v that column c covers.
func over(v []float64, c sim.Run) []float64 { return v[c.First : c.First+len(c.Y)] }

// peaks returns each point's greatest density, and the component that gives it.
func (b *banded) peaks() (peak []float64, best []int) {
	peak, best = make([]float64, len(b.data.x)), make([]int, len(b.data.x))
	for j, c := range b.columns {
		peak, best := over(peak, c), best[c.First:]
		for i, k := range c.Y {
			if k > peak[i] {
				peak[i], best[i] = k, j
			}
		}
	}
	return peak, best
}

// start gives each point to the last component taken, while that serves it well.
func (b *banded) start() (m mixture) {
	peak, best := b.peaks()
	weights := make([]float64, len(b.columns))
	j := best[0]
	for i, w := range b.data.w {
		if c := b.columns[j]; i >= c.First+len(c.Y) || c.Y[i-c.First] < peak[i]/2 {
			j = best[i]
		}
		weights[j] += w
	}
	for j, p := range weights {
		if p > 0 {
			m.support, m.p = append(m.support, j), append(m.p, p)
		}
	}
	return m
}

func (b *banded) mix(g []float64, m mixture) {
	clear(g)
	for k, j := range m.support {
		floats.AddScaled(over(g, b.columns[j]), m.p[k], b.columns[j].Y)
	}
}

// correlate computes again only the components under which u has changed.
func (b *banded) correlate(u []float64) []float64 {
	changed := 0
	for j, c := range b.columns {
		for changed < len(u) && (changed < c.First || u[changed] == b.u[changed]) {
			changed++
		}
		if changed < c.First+len(c.Y) {
			b.r[j] = floats.Dot(over(u, c), c.Y)
		}
	}
	copy(b.u, u)
	return b.r
}

func (b *banded) modelsParts() bool { return true }

// ridge keeps the model definite when components are almost alike. It damps the
// step, and so does not move the solution.
const ridge = 1e-12

// hessian returns that of -Σ w log g in the weights of m.
func (b *banded) hessian(m mixture, g []float64) skyline {
	curvature, scaled := make([]float64, len(g)), make([]float64, len(g))
	for i, w := range b.data.w {
		curvature[i] = w / g[i] / g[i]
	}
	column := func(k int) sim.Run { return b.columns[m.support[k]] }
	firsts := make([]int, len(m.p))
	for k := 1; k < len(firsts); k++ {
		l := firsts[k-1]
		for l < k && column(l).First+len(column(l).Y) <= column(k).First {
			l++
		}
		firsts[k] = l
	}
	hessian := newSkyline(len(m.p), func(k int) int { return k + 1 - firsts[k] })
	for k, row := range hessian {
		c := column(k)
		floats.MulTo(scaled[:len(c.Y)], c.Y, over(curvature, c))
		for i := range row {
			other := column(hessian.first(k) + i)
			shared := other.Y[c.First-other.First:]
			row[i] = floats.Dot(shared, scaled[:len(shared)])
		}
		row[len(row)-1] *= 1 + ridge
	}
	// Entries far below the ridge only widen the band. No row may begin after the next.
	for k, limit := len(hessian)-1, len(hessian); k >= 0; k-- {
		row, l := hessian[k], hessian.first(k)
		for ; l < min(k, limit) && row[0]*row[0] < 1e-4*ridge*ridge*row[len(row)-1]**hessian.at(l, l); l++ {
			row = row[1:]
		}
		hessian[k], limit = row, l
	}
	return hessian
}

func (b *banded) model(m mixture, g, r []float64) newtonStep {
	hessian := b.hessian(m, g)
	change, pull := make([]float64, len(m.p)), make([]float64, len(m.p))
	part, store := make(skyline, len(m.p)), newSkyline(len(m.p), func(k int) int { return len(hessian[k]) })
	return func(free []int) []float64 {
		floats.ScaleTo(change, -1, m.p)
		for _, k := range free {
			change[k] = 0
		}
		// pull is minus the model's gradient once the fixed weights are gone.
		for k, row := range hessian {
			first := hessian.first(k)
			pull[k] = r[m.support[k]] - 1 - floats.Dot(row, change[first:k+1])
			if change[k] != 0 {
				floats.AddScaled(pull[first:k], -change[k], row[:k-first])
			}
		}
		part, from := part[:len(free)], 0
		for i, k := range free {
			first := hessian.first(k)
			for free[from] < first {
				from++
			}
			part[i], pull[i] = store[k][:i+1-from], pull[k]
			for c, l := range free[from : i+1] {
				part[i][c] = hessian[k][l-first]
			}
		}
		if !part.factor() {
			return nil
		}
		part.solve(pull)
		for i, k := range free {
			change[k] = pull[i]
		}
		return change
	}
}
