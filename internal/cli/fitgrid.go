package cli

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
)

// A curve is an estimate or a truth, to tabulate and to draw.
type curve struct {
	label   string
	density sim.Estimate
	shape   sim.Shape
	ecdf    bool // whether its distribution function is the estimate
}

// A fitted curve is an estimator's.
type fitted struct {
	curve
	runners.Outcome
	style int
}

func isECDF(e sim.Estimator) bool { return e.Name() == parametric.ECDF{}.Name() }

// newFitted returns the curve of an outcome, or why it has none.
func newFitted(label string, style int, e sim.Estimator, o runners.Outcome) (f *fitted, err error) {
	if o.Err != nil {
		return nil, o.Err
	}
	defer recoverAs(&err)
	_, hasCDF := o.Estimate.(sim.CDFer)
	f = &fitted{curve{label, o.Estimate, sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1)}, isECDF(e) && hasCDF}, o, style}
	if s, ok := o.Estimate.(sim.Shaper); ok {
		f.shape = s.Shape()
	}
	return f, nil
}

// recoverAs makes a failed fit of a panic in an estimate.
func recoverAs(err *error) {
	if r := recover(); r != nil {
		*err = findings(fmt.Sprint("an estimate cannot be evaluated: panic: ", r))
	}
}

func (c curve) discrete() bool { return c.shape.Kind == sim.Atoms }

func (c curve) densities(x ...float64) []float64 { return evaluate(c.density.Density, x) }

// cdf returns the distribution function at x, or nil if c has none.
func (c curve) cdf(x ...float64) []float64 {
	if e, ok := c.density.(sim.CDFer); ok {
		return evaluate(e.CDF, x)
	}
	return nil
}

func evaluate(f func(dst, x []float64), x []float64) []float64 {
	y := make([]float64, len(x))
	f(y, x)
	return y
}

// A window is the range of x to show.
type window struct{ lo, hi float64 }

func (w window) span() float64 { return w.hi - w.lo }

func (w *window) cover(x float64) { w.lo, w.hi = min(w.lo, x), max(w.hi, x) }

// of returns the part of sorted that is in w.
func (w window) of(sorted []float64) []float64 {
	sorted = sorted[sort.SearchFloat64s(sorted, w.lo):]
	return sorted[:sort.Search(len(sorted), func(i int) bool { return sorted[i] > w.hi })]
}

// A scene is a sample with its estimates and its truth.
type scene struct {
	sample *sim.Sample
	values []float64 // nil if the sample is of counts
	pieces int       // how many to trace a curve in
	fits   []*fitted
	truth  *curve // or nil
	window
	outside int // values beyond the window
}

func newScene(sample *sim.Sample, values []float64, fits []*fitted, truth sim.Truth, truthLabel string) *scene {
	s := &scene{sample: sample, values: values, fits: fits, pieces: plotPoints}
	data := bulk(sample, values)
	if truth != nil {
		s.truth = &curve{label: truthLabel, density: truth, shape: truth.Shape()}
		for _, p := range []float64{0.02, 0.98} {
			data.cover(numeric.Threshold(-1e300, 1e300, func(x float64) bool { return s.truth.cdf(x)[0] >= p }))
		}
	}
	s.window = data
	for _, c := range s.curves() {
		reach := c.reach(data)
		s.cover(reach.lo)
		s.cover(reach.hi)
	}
	for _, v := range values {
		if v < s.lo || v > s.hi {
			s.outside++
		}
	}
	return s
}

// curves returns the estimates, and then the truth.
func (s *scene) curves() (list []curve) {
	for _, f := range s.fits {
		list = append(list, f.curve)
	}
	if s.truth != nil {
		list = append(list, *s.truth)
	}
	return list
}

// bulk returns the range of the values but for far outliers: those beyond the
// central 90% by more than one and a half times its width.
func bulk(sample *sim.Sample, values []float64) (w window) {
	w.lo, w.hi = sample.Range()
	n := float64(len(values))
	if values == nil {
		return window{sample.Quantile(0.002), sample.Quantile(0.998)}
	}
	if n < 8 {
		return w
	}
	p := math.Ceil(0.05*(n-1)) / (n - 1) // an order statistic, so that no outlier is averaged in
	inner := window{sample.Quantile(p), sample.Quantile(1 - p)}
	reach := 1.5 * inner.span() * (1 + 20/n) // few values show their spread poorly
	if reach == 0 {
		return w
	}
	w = inner
	for _, v := range values {
		if (v < w.lo || v > w.hi) && inner.lo-reach <= v && v <= inner.hi+reach {
			w.cover(v)
		}
	}
	return w
}

// reach returns the window in which c shows well, given that of the data.
func (c curve) reach(data window) window {
	span := data.span()
	if span == 0 {
		span = max(c.shape.Width, 1e-12*math.Abs(data.lo))
		if c.shape.Width == 0 {
			span = max(1, math.Abs(data.lo)/10)
		}
	}
	if c.discrete() && !c.ecdf {
		near := window{data.lo - span - 5, data.hi + span + 5}.of(c.shape.Breaks)
		masses := c.densities(near...)
		top := slices.Max(append(masses, 0))
		for i, x := range near {
			if masses[i] > top/200 {
				data.cover(x)
			}
		}
		return data
	}
	margin := 0.03 * span
	pad := max(0.12*span, 3*c.shape.Width)
	w := window{data.lo - pad, data.hi + pad}
	// An end of the support is shown if it is near, with the zero beyond it.
	if end := c.shape.Lo; end > w.lo || end > data.lo-span && c.densities(end + margin)[0] > 0.02/span {
		w.lo = min(end, data.lo) - margin
	}
	if end := c.shape.Hi; end < w.hi || end < data.hi+span && c.densities(end - margin)[0] > 0.02/span {
		w.hi = max(end, data.hi) + margin
	}
	return window{max(w.lo, -math.MaxFloat64/2), min(w.hi, math.MaxFloat64/2)}
}

// steps returns round, evenly spaced points across w: at most about n, and at
// least two fifths of that. They are at least least apart.
func (w window) steps(n int, least float64) []float64 {
	rough := max(w.span()/float64(n), least, 1e-15*max(-w.lo, w.hi), 1e-300)
	exp := int(math.Floor(math.Log10(rough)))
	digit := int64(10)
	for _, d := range []int64{5, 2, 1} {
		if float64(d)*math.Pow10(exp) >= rough {
			digit = d
		}
	}
	step := float64(digit) * math.Pow10(exp)
	var x []float64
	for k := int64(math.Floor(w.lo / step)); k <= int64(math.Ceil(w.hi/step)); k++ {
		if v, err := strconv.ParseFloat(fmt.Sprintf("%de%d", k*digit, exp), 64); err == nil {
			x = append(x, v)
		}
	}
	return slices.Compact(x)
}

// mostDetail bounds the points that are added for each kind of detail.
const mostDetail = 20000

// atoms returns where a discrete curve may have mass: every integer in w if it
// lives on integers. If there are over most, it returns an even grid of them.
func (c curve) atoms(w window, most int) []float64 {
	atoms := w.of(c.shape.Breaks)
	whole := !slices.ContainsFunc(atoms, func(x float64) bool { return x != math.Round(x) })
	switch {
	case whole && !c.ecdf && w.span() < float64(most):
		return window{math.Ceil(w.lo), math.Floor(w.hi)}.steps(2*most, 1)
	case len(atoms) <= most:
		return slices.Clone(atoms)
	case whole:
		return w.steps(most, 1)
	}
	return w.steps(most, 0)
}

// detail returns the points that an even grid of n would miss: narrow peaks,
// kinks, and both sides of each jump.
func (c curve) detail(w window, n int) (x []float64) {
	if c.discrete() {
		return c.atoms(w, mostDetail)
	}
	step, marks := w.span()/float64(n), w.of(c.shape.Marks)
	if fine := c.shape.Width / 4; c.shape.Kind == sim.Smooth && 0 < fine && fine < step {
		x = w.steps(int(min(w.span()/fine, mostDetail)), 0)
	}
	const parts = 16
	for i := 1; i < len(marks) && parts*len(marks) <= mostDetail && c.shape.Width == 0; i++ {
		for k, gap := 0.0, marks[i]-marks[i-1]; k <= parts && gap < parts*step; k++ {
			x = append(x, marks[i-1]+gap*k/parts)
		}
	}
	for _, b := range c.breaks(w) {
		around := []float64{math.Nextafter(b, math.Inf(-1)), b, math.Nextafter(b, math.Inf(1))}
		y := c.densities(around...)
		for i := range around {
			if i == 1 || !(math.Abs(y[i]-y[1]) <= 1e-9/w.span()) {
				x = append(x, around[i])
			}
		}
	}
	return x
}

// breaks returns the breaks in w with the ends of the support, or only the ends
// if the rest are too many to see.
func (c curve) breaks(w window) []float64 {
	breaks := w.of(c.shape.Breaks)
	if len(breaks) > mostDetail {
		breaks = nil
	}
	return slices.Concat(breaks, w.of([]float64{c.shape.Lo, c.shape.Hi}))
}

// grid returns about n points at which to print the curves, and if detailed is
// set, their details too.
func (s *scene) grid(n int, detailed bool) (x []float64) {
	curves := s.curves()
	continuous := slices.ContainsFunc(s.fits, func(f *fitted) bool { return !f.discrete() })
	if continuous {
		x = s.steps(n, 0)
	} else {
		curves = curves[:len(s.fits)]
	}
	for _, c := range curves {
		switch {
		case c.discrete() && (!continuous || !c.ecdf):
			x = append(x, c.atoms(s.window, 2*n)...)
		case detailed && !c.discrete():
			x = append(x, c.detail(s.window, n)...)
		}
	}
	slices.Sort(x)
	return slices.Compact(x)
}
