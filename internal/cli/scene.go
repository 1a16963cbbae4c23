package cli

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/estimators/parametric"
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
			data.cover(max(-1e300, min(sim.Quantile(truth, p), 1e300)))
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
