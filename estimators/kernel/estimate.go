package kernel

import (
	"math"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
)

// An estimate has two forms: a binned one that serves most distances at a cost
// that barely depends on n, and the exact sum, which is prepared only if needed.
type estimate struct {
	sample *sim.Sample
	kernel *profile
	h      float64
	bounds bounds

	binned sim.Estimate // nil if the exact form is as cheap
	sorted []float64    // nil until the exact form is needed
	sum    sum

	// Scratch space of the exact form.
	exact  piecewise.Scaled
	hint   int // where the last point fell in sorted
	images []float64
	image  [3]float64 // a factor, an exponent and a point
}

// weights is the sample on a lattice, which has added to each value a variance
// of spread steps². Its Step is 0 if there is no lattice.
type weights struct {
	sim.Binned
	spread float64
}

// bin returns the lattice for the binned form, or prepares the exact form if
// that is as cheap, or if ties would spoil the binning. The lattice comes from
// shared unless that is nil.
func (e *estimate) bin(shared *rebin.Lattices) (w weights, err error) {
	s, p, h := e.sample, e.kernel, e.h
	step := lattice.Ladder(h / p.nodes)
	lo, hi := s.Range()
	if p.crowded > 0 && !s.Counted() && (float64(s.Len()) < p.crowded*(hi-lo+2*p.reach*h)/step || order.IsRemote(max(-lo, hi), 0, step)) {
		return weights{}, e.prepareKinked()
	}
	if shared == nil {
		w.Binned, err = s.Lattice(0, step, int(p.reach*h/step)+2)
		w.spread = 0.25
	} else {
		level := math.Ilogb(step)
		w.Binned, w.spread, err = shared.At(level, int(math.Ldexp(p.reach*h, -level))+2)
	}
	if err == nil && p.crowded > 0 && !s.Counted() && isComb(w.Grid) {
		return weights{}, e.prepareKinked()
	}
	return w, err
}

// prepareKinked makes the exact form the only one.
func (e *estimate) prepareKinked() error {
	err := e.prepare()
	if err == nil {
		_, _, err = order.SplitRemote(e.sorted, 0, e.h/4)
	}
	return err
}

// smooth turns w, in place, into the binned form.
func (e *estimate) smooth(w weights) {
	if w.Step > 0 {
		e.binned = e.kernel.smooth(w, e.kernel, e.h, float64(e.sample.Len()))
	}
}

func (e *estimate) prepare() (err error) {
	if e.sorted == nil {
		var weights []float64
		if e.sorted, weights, err = e.sample.Weighted(e.h / cellsPerBandwidth); err == nil {
			e.sum = e.kernel.exact(e.sorted, weights, e.h)
		}
	}
	return err
}

func (e *estimate) Params() map[string]float64 { return map[string]float64{"h": e.h} }

func (e *estimate) Approximation(pointwise bool) sim.Estimate {
	switch {
	case e.binned == nil || pointwise && e.kernel.crowded > 0:
		return e
	case e.foldedFlat():
		return e
	}
	return e.binnedWithin()
}

// foldedFlat reports whether the estimate is folded almost flat, so that its
// error may be as small as the binning's.
func (e *estimate) foldedFlat() bool {
	return 4*e.h > e.kernel.perGaussian*(e.bounds.hi-e.bounds.lo) && e.bounds.twoSided()
}

// binnedWithin returns the binned form, folded into the bounds.
func (e *estimate) binnedWithin() sim.Estimate {
	if e.bounds.none() {
		return e.binned
	}
	return &folded{e.binned, e.bounds, e.kernel.reach * e.h, e.kernel.lobes != nil}
}

// tailReach is how many bandwidths away a mirror image can still change the
// exact sum of a kernel that is not compact.
const tailReach = 32

func (e *estimate) Density(dst, x []float64) {
	if e.ready(dst) {
		e.exact.Density(dst, x, e.scaled)
	}
}

func (e *estimate) LogDensity(dst, x []float64) {
	if e.ready(dst) {
		e.exact.LogDensity(dst, x, e.scaled)
	}
}

func (e *estimate) CDF(dst, x []float64) {
	if !e.ready(dst) {
		return
	}
	n := float64(e.sample.Len())
	e.bounds.foldCDF(dst, x, e.reach(), sim.DensityFunc(func(x float64) float64 { return e.sum.upTo(x) / n }).Density)
}

// ready prepares the exact form. If that fails, it fills dst with NaN.
func (e *estimate) ready(dst []float64) bool {
	if e.prepare() == nil {
		return true
	}
	numeric.FillNaN(dst)
	return false
}

// reach returns how far away a mirror image can still change the exact sum.
func (e *estimate) reach() float64 {
	if e.kernel.compact {
		return e.h
	}
	return tailReach * e.h
}

// scaled is the exact form, as a [piecewise.ScaledFunc].
func (e *estimate) scaled(factors, exponents, x []float64) {
	e.sum.scaled(factors, exponents, x)
	bounded, perValue := !e.bounds.none(), 1/float64(e.sample.Len())
	for i, v := range x {
		if v < e.bounds.lo || v > e.bounds.hi || math.IsInf(v, 0) {
			factors[i], exponents[i] = 0, 0
		} else if bounded {
			factors[i], exponents[i] = e.addImages(v, factors[i], exponents[i])
		}
		factors[i] *= perValue
	}
}

// addImages adds the sum at each mirror image of x to factor·e^exponent.
func (e *estimate) addImages(x, factor, exponent float64) (float64, float64) {
	// No image is nearer to the data than x, and one further than limit adds
	// nothing beside it. The first image is x itself.
	limit, v := e.distance(x)+1.8*e.kernel.reach*e.h, e.image[:]
	if e.kernel.lobes == nil && x-e.bounds.lo > limit && e.bounds.hi-x > limit {
		return factor, exponent
	}
	e.images = e.bounds.appendImages(e.images[:0], x, e.reach())
	for _, v[2] = range e.images[1:] {
		if e.kernel.lobes != nil || max(e.sorted[0]-v[2], v[2]-e.sorted[len(e.sorted)-1]) < limit {
			if e.sum.scaled(v[:1], v[1:2], v[2:]); v[1] > math.Inf(-1) {
				factor += v[0] * math.Exp(min(v[1]-exponent, 40))
			}
		}
	}
	return factor, exponent
}

// distance returns that from x to the nearest observation.
func (e *estimate) distance(x float64) float64 {
	i := e.hint
	if piecewise.Stale(e.sorted, x, i) {
		i = piecewise.Search(e.sorted, x, i)
		e.hint = i
	}
	return min(math.Abs(x-e.sorted[max(i-1, 0)]), math.Abs(x-e.sorted[min(i, len(e.sorted)-1)]))
}

func (e *estimate) Shape() sim.Shape {
	var shape sim.Shape
	if e.kernel.crowded == 0 {
		shape = e.binned.(sim.Shaper).Shape()
		shape.Scale = 0
	} else if e.prepare() == nil {
		shape = e.kinkedShape()
	}
	if !e.kernel.compact {
		shape.Lo, shape.Hi = math.Inf(-1), math.Inf(1)
	}
	return e.bounds.foldShape(shape)
}

// kinkedShape breaks at each jump, and at the kinks that are not lost in a crowd.
func (e *estimate) kinkedShape() sim.Shape {
	near, remote, _ := order.SplitRemote(e.sorted, 0, e.h/4) // bin has checked it
	shape := sim.Shape{Width: e.h, Spikes: e.kernel.spikes(remote, e.h, float64(len(e.sorted)))}
	switch sum := e.sum.(type) {
	case *uniformSum:
		shape.Kind, shape.Breaks = sim.Steps, mergeShifted(near, e.h/2)
	case *epanechnikovSum:
		passed, ended := 0, 0 // kinks, and bumps
		shape.Breaks = thin(mergeShifted(near, e.h), e.h, func(x float64) float64 {
			if passed++; ended < len(near) && near[ended]+e.h == x {
				ended++
			}
			return float64(passed - 2*ended)
		})
	case *laplaceSum:
		i := piecewise.Search(remote, 0, 0) - 1 // the index before the first of near
		shape.Breaks = thin(near, e.h/2, func(float64) float64 {
			i++
			return sum.left[i] + sum.right[i]
		})
		shape.Marks = piecewise.SlopeMarks(shape.Breaks, 1.25*e.h)
	}
	if len(shape.Breaks) > 0 {
		shape.Lo, shape.Hi = shape.Breaks[0], shape.Breaks[len(shape.Breaks)-1]
	}
	return shape
}

// thin returns those of the ascending kinks that stand out. crowd is called for
// each in turn, and gives about how many bumps overlap there. Where they are many
// the kinks blend into a curve, and one in each stretch of this width serves.
func thin(kinks []float64, width float64, crowd func(x float64) float64) (kept []float64) {
	last, bend := math.Inf(-1), 0.0
	for i, x := range kinks {
		bend += 1 / max(crowd(x), 1)
		if x > last && (i == 0 || i+1 == len(kinks) || kinks[i+1]-last > width || bend > 0.15) {
			kept, last, bend = append(kept, x), x, 0
		}
	}
	return kept
}

// mergeShifted returns each of sorted ± radius, in ascending order.
func mergeShifted(sorted []float64, radius float64) []float64 {
	merged := make([]float64, 0, 2*len(sorted))
	rising := sorted
	for _, x := range sorted {
		for ; len(rising) > 0 && rising[0]-radius <= x+radius; rising = rising[1:] {
			merged = append(merged, rising[0]-radius)
		}
		merged = append(merged, x+radius)
	}
	return merged
}

// spikes returns the bumps on remote values, lobe by lobe.
func (p *profile) spikes(remote []float64, h, n float64) (spikes []sim.Spike) {
	lobes, squares := p.lobes, 0.0
	if lobes == nil {
		lobes = []float64{1}
	}
	for _, mass := range lobes {
		squares += mass * mass
	}
	for _, s := range piecewise.Spikes(remote, 1/n, h*squares/p.roughness, p.peak/(n*h)) {
		for _, mass := range lobes {
			spikes = append(spikes, sim.Spike{At: s.At, Mass: s.Mass * mass, Width: s.Width, Peak: s.Peak})
		}
	}
	return spikes
}
