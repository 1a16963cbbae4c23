package shape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// LogConcave is the maximum likelihood estimator of a density whose logarithm
// is concave. The estimate's logarithm is linear between knots, which are
// values of the sample, and the estimate is 0 outside the sample's range.
type LogConcave struct{}

// Name returns the estimator's name on the command line.
func (LogConcave) Name() string { return "logconcave" }

// Validate returns nil: there are no options.
func (LogConcave) Validate() error { return nil }

// Fit fails if all values are equal.
func (LogConcave) Fit(s *sim.Sample) (sim.Estimate, error) {
	lo, hi := s.Range()
	if lo == hi {
		return nil, errors.New("a log-concave fit needs at least two different values")
	}
	if hi-lo < tiny || hi-lo > huge {
		return nil, fmt.Errorf("the sample's range, %g, is outside %g to %g", hi-lo, tiny, huge)
	}
	scale := math.Ldexp(1, -math.Ilogb(hi-lo))
	data, err := distinct(s, scale)
	if err != nil {
		return nil, err
	}
	var f logConcaveFit
	if err := f.fit(data); err != nil {
		return nil, err
	}
	logScale := math.Log(scale)
	for i := range f.knots {
		f.knots[i] /= scale
		f.values[i] = logScale - f.values[i]
	}
	f.knots[0], f.knots[len(f.knots)-1] = lo, hi // scaling may have underflowed
	return &logLinear{f.spline}, nil
}

// A logConcaveFit minimises Σ w ψ(x) + ∫ exp(-ψ) over splines ψ.
type logConcaveFit struct {
	weighted
	spline
	activeSet
	index        []int   // of each knot in x
	shares       []piece // the gradient of Σ w ψ(x)
	model, trial []piece
	before       []int
}

const (
	// thinning is the ratio of the numbers of candidate knots at two levels.
	thinning = 8

	// logConcaveTolerance is the greatest ∫(G - Fn) from a knot on, in widths of
	// the piece that follows it, at which the fit counts as optimal.
	logConcaveTolerance = 1e-10
)

// fit starts from the optimum among the splines with knots at every few values,
// which leaves only a few passes over all of them.
func (f *logConcaveFit) fit(data weighted) error {
	last := len(data.x) - 1
	if last < 8*thinning {
		level := math.Log(data.x[last] - data.x[0])
		f.index, f.spline = []int{0, last}, spline{[]float64{data.x[0], data.x[last]}, []float64{level, level}}
	} else {
		if err := f.fit(data.thinned()); err != nil {
			return err
		}
		for k, i := range f.index {
			f.index[k] = min(i*thinning, last)
		}
	}
	f.weighted, f.shares = data, f.shares[:0]
	for k, i := range f.index[1:] {
		f.shares = append(f.shares, data.share(f.index[k], i))
	}
	f.before = f.before[:0]
	for range maxRounds {
		if err := f.minimise(); err != nil {
			return err
		}
		// Rounding may undo a knot that has next to nothing to gain.
		stalled := slices.Equal(f.index, f.before)
		f.before = append(f.before[:0], f.index...)
		if stalled && f.gain() < 1e3*logConcaveTolerance || !f.addKnots() {
			return nil
		}
	}
	return errNoConvergence
}

// share divides the weights of x[from:to], and of the last value if that is
// x[to], between x[from] and x[to] so as to keep their mean.
func (d weighted) share(from, to int) piece {
	a, b, w := d.x[from], d.x[to], d.w[from:to]
	var left, right float64
	for i, v := range d.x[from:to] {
		left += w[i] * (b - v)
		right += w[i] * (v - a)
	}
	p := piece{g0: left / (b - a), g1: right / (b - a)}
	if to == len(d.x)-1 {
		p.g1 += d.w[to]
	}
	return p
}

// thinned moves all weight to every few values. A spline with its knots among
// those has the same likelihood as before.
func (d weighted) thinned() weighted {
	last := len(d.x) - 1
	t := weighted{make([]float64, 0, last/thinning+2), make([]float64, 0, last/thinning+2)}
	carried := 0.0
	for i := 0; i < last; i += thinning {
		p := d.share(i, min(i+thinning, last))
		t.x, t.w, carried = append(t.x, d.x[i]), append(t.w, carried+p.g0), p.g1
	}
	return weighted{append(t.x, d.x[last]), append(t.w, carried)}
}

// minimise finds the optimum over the present knots, or over some of them.
func (f *logConcaveFit) minimise() error {
	objective := f.evaluate(&f.model, 0)
	for range maxSteps {
		f.propose(f.spline, f.model)
		slope, _ := derivatives(f.model, f.step)
		fraction, next := 1.0, f.evaluate(&f.trial, 1)
		// A gain below 1e-11 is too near the objective's rounding to be checked.
		for !(next <= objective+1e-4*fraction*slope || math.Abs(slope) < 1e-11 && next < objective+1e-9) {
			if fraction /= 2; fraction < 1e-30 {
				return errNoConvergence
			}
			next = f.evaluate(&f.trial, fraction)
		}
		objective, f.model, f.trial = next, f.trial, f.model
		if fraction == 1 {
			f.shares, f.model, f.index = f.joined(f.shares), f.joined(f.model), keep(f.index, f.kept)
		}
		f.advance(&f.spline, fraction)
		if fraction == 1 && slope > -1e-15 {
			return nil
		}
	}
	return errNoConvergence
}

// joined merges the pieces on both sides of each knot that is not kept.
func (f *logConcaveFit) joined(pieces []piece) []piece {
	for k, to := range f.kept[1:] {
		from := f.kept[k]
		pieces[k] = pieces[from]
		for i := from + 1; i < to; i++ {
			pieces[k] = pieces[k].join(pieces[i], f.knots[from], f.knots[i], f.knots[i+1])
		}
	}
	return pieces[:len(f.kept)-1]
}

// evaluate returns the objective after this fraction of the proposed step, and
// sets model to its pieces.
func (f *logConcaveFit) evaluate(model *[]piece, fraction float64) (objective float64) {
	*model = (*model)[:0]
	for i, data := range f.shares {
		a, b := f.values[i], f.values[i+1]
		if fraction > 0 {
			a, b = a+fraction*f.step[i], b+fraction*f.step[i+1]
		}
		p := exponential(f.knots[i+1]-f.knots[i], a, b)
		objective += data.g0*a + data.g1*b - p.g0 - p.g1
		// The ridge keeps the step finite where the density underflows.
		const ridge = 1e-15
		*model = append(*model, piece{p.g0 + data.g0, p.g1 + data.g1, p.h00 + ridge*data.g0, p.h01, p.h11 + ridge*data.g1})
	}
	return objective
}

// exponential returns the piece of ∫ exp(-ψ) over a width in which ψ goes
// linearly from a to b. The integral itself is -g0 - g1.
func exponential(width, a, b float64) piece {
	// mk is the integral of t^k exp(-zt) over [0, 1].
	z := math.Abs(b - a)
	end := math.Exp(-z)
	var m0, m1, m2 float64
	if z < seriesRadius {
		m2 = 2 * end * remainder(z)
		m1 = (z*m2 + end) / 2
		m0 = z*m1 + end
	} else {
		m0 = (1 - end) / z
		m1 = (m0 - end) / z
		m2 = (2*m1 - end) / z
	}
	c := width * math.Exp(-min(a, b))
	p := piece{c * (m1 - m0), -c * m1, c * (m0 - 2*m1 + m2), c * (m1 - m2), c * m2}
	if b < a {
		p.g0, p.g1, p.h00, p.h11 = p.g1, p.g0, p.h11, p.h00
	}
	return p
}

const seriesRadius = 0.25

// remainder returns (exp(z) - 1 - z - z²/2)/z³ for |z| ≤ seriesRadius.
func remainder(z float64) float64 {
	s := z * z
	return 1.0/6 + z*(1.0/24) + s*(1.0/120+z*(1.0/720)) +
		s*s*(1.0/5040+z*(1.0/40320)+s*(1.0/362880+z*(1.0/3628800)+s*(1.0/39916800)))
}

// addKnots adds the best knot to each piece that gains by one, and reports
// whether any does.
func (f *logConcaveFit) addKnots() (added bool) {
	for k := len(f.shares) - 1; k >= 0; k-- {
		if i, gain := f.bestKnot(k); gain > logConcaveTolerance {
			f.shares[k] = f.share(f.index[k], i)
			f.shares = slices.Insert(f.shares, k+1, f.share(i, f.index[k+1]))
			f.index = slices.Insert(f.index, k+1, i)
			f.split(k, f.x[i])
			added = true
		}
	}
	return added
}

// gain returns the most that any new knot offers.
func (f *logConcaveFit) gain() (most float64) {
	for k := range f.shares {
		_, gain := f.bestKnot(k)
		most = max(most, gain)
	}
	return most
}

// bestKnot returns the value in piece k at which ∫(G - Fn) is greatest, and
// that integral in widths of the piece. G is the fitted distribution function.
func (f *logConcaveFit) bestKnot(k int) (best int, gain float64) {
	from, to := f.index[k], f.index[k+1]
	start, width := f.knots[k], f.knots[k+1]-f.knots[k]
	slope := (f.values[k] - f.values[k+1]) / width
	// The integral is 0 at both knots, which fixes G - Fn at the first.
	offset := exponential(width, f.values[k], f.values[k+1]).g0 + f.shares[k].g0
	x, w := f.x[:to], f.w[:to]
	var below, area float64 // Fn and its integral, from the first knot
	for i := from + 1; i < to; {
		// The fit's integral is a short series about each anchor.
		anchor := x[i]
		value := f.between(k, k+1, anchor)
		p := exponential(anchor-start, f.values[k], value)
		c0, c1, c2 := (anchor-start)*(offset-p.g0), offset-p.g0-p.g1, math.Exp(-value)
		for radius := seriesRadius / math.Abs(slope); i < to && x[i]-anchor <= radius; i++ {
			below += w[i-1]
			area += below * (x[i] - x[i-1])
			u := x[i] - anchor
			z := slope * u
			if h := c0 - area + u*(c1+c2*u*(0.5+z*remainder(z))); h > gain {
				best, gain = i, h
			}
		}
	}
	return best, gain / width
}

// logLinear is the density whose logarithm joins the values at the knots.
type logLinear struct{ spline }

func (e *logLinear) LogDensity(dst, x []float64) { e.interpolate(dst, x, math.Inf(-1)) }

func (e *logLinear) Density(dst, x []float64) {
	e.LogDensity(dst, x)
	for i, v := range dst {
		dst[i] = math.Exp(v)
	}
}

// Shape marks the steep pieces, whose mass lies close to one end.
func (e *logLinear) Shape() sim.Shape {
	shape := sim.Shape{Lo: e.knots[0], Hi: e.knots[len(e.knots)-1], Breaks: e.knots}
	for i, b := range e.knots[1:] {
		top, foot, fall := e.knots[i], b, e.values[i]-e.values[i+1]
		if fall < 0 {
			top, foot, fall = foot, top, -fall
		}
		for d := 2.0; d < min(fall, 100); d *= 2 {
			shape.Marks = append(shape.Marks, top+(foot-top)*(d/fall))
		}
	}
	slices.Sort(shape.Marks)
	return shape
}
