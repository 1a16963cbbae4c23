package kernel

import (
	"fmt"
	"math"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// flatTopTransform is the Fourier transform of the flat-top kernel, for t ≥ 0.
func flatTopTransform(t float64) float64 { return min(max(2-t, 0), 1) }

// planPool holds transforms by their size, which cost more to make than to use.
var planPool = sync.Pool{New: func() any { return map[int]*fourier.FFT{} }}

const maxKeptPlan = 1 << 17

// lengthen returns the runs, which are padded for this reach, with more padding
// around each crowd of values. Among m values the bias may outweigh the noise.
// It spreads over up to ln m bandwidths, and then falls only like 1/x²; about
// 0.15% of it may lie beyond 256 ln m of them.
func lengthen(grid sim.Grid, reach, h float64) []sim.Run {
	var spans [][2]int // first and last node, ascending and disjoint
	for _, run := range grid.Runs {
		count := 0.0
		for _, w := range run.Y {
			count += w
		}
		more := int(max(256*math.Log(max(count, 1))*h-reach, 0) / grid.Step)
		first, last := run.First-more, run.First+len(run.Y)-1+more
		for ; len(spans) > 0 && spans[len(spans)-1][1] >= first; spans = spans[:len(spans)-1] {
			first, last = min(first, spans[len(spans)-1][0]), max(last, spans[len(spans)-1][1])
		}
		spans = append(spans, [2]int{first, last})
	}
	runs, rest := make([]sim.Run, len(spans)), grid.Runs
	for i, span := range spans {
		if size := span[1] + 1 - span[0]; size == len(rest[0].Y) {
			runs[i], rest = rest[0], rest[1:]
		} else {
			runs[i] = sim.Run{First: span[0], Y: make([]float64, size)}
			for ; len(rest) > 0 && rest[0].First <= span[1]; rest = rest[1:] {
				copy(runs[i].Y[rest[0].First-span[0]:], rest[0].Y)
			}
		}
	}
	return runs
}

// smoothFlatTop multiplies each run's spectrum by the kernel's, and divides
// out that of the binning.
func smoothFlatTop(b weights, p *profile, h, n float64) sim.Estimate {
	b.Runs = lengthen(b.Grid, p.reach*h, h)
	plans := planPool.Get().(map[int]*fourier.FFT)
	defer planPool.Put(plans)
	for _, run := range b.Runs {
		// The least of 4, 5, 6 or 8 times a power of two that holds the run.
		unit := 1 << (bits.Len(uint(len(run.Y))) - 3)
		size := (len(run.Y) + unit - 1) / unit
		if size == 7 {
			size++
		}
		size *= unit
		plan := plans[size]
		if plan == nil {
			if plan = fourier.NewFFT(size); size <= maxKeptPlan {
				plans[size] = plan
			}
		}
		y := make([]float64, size)
		copy(y, run.Y)
		spectrum := plan.Coefficients(nil, y)
		for k := range spectrum {
			angle := math.Pi * float64(k) / float64(size)
			gain := flatTopTransform(2*angle*h/b.Step) / (n * b.Step * float64(size))
			if k > 0 && gain > 0 {
				sinc := math.Sin(angle) / angle
				gain /= sinc * sinc * sinc * (1 - 2*(b.spread-0.25)*angle*angle)
			}
			spectrum[k] *= complex(gain, 0)
		}
		copy(run.Y, plan.Sequence(y, spectrum))
	}
	return &lattice.Curve{Values: b.Grid, Width: h, Signed: true, Spikes: p.spikes(b.Remote, h, n)}
}

// cosines is the flat-top estimate reflected at two ends. The endless sum over
// its images is a finite cosine series, since the kernel is band-limited.
type cosines struct {
	bounds       bounds
	h            float64
	coefficients []float64
}

const maxCosines = 4096

func fitCosines(s *sim.Sample, h float64, b bounds) (sim.Estimate, error) {
	width := b.hi - b.lo
	terms := math.Ceil(2 * width / (math.Pi * h))
	if terms > maxCosines {
		return nil, fmt.Errorf("h = %g is too small for the flattop kernel on a bounded support: the least is %.3g", h, h*terms/maxCosines)
	}
	x, err := s.Values(nil)
	var weights []float64
	if s.Counted() {
		x, weights, err = s.Weighted(h / cellsPerBandwidth)
	}
	if err != nil {
		return nil, err
	}
	c := &cosines{b, h, make([]float64, int(terms))}
	for i, v := range x {
		w := weightAt(weights, i)
		c.eachCosine(v, func(k int, cos float64) { c.coefficients[k] += w * cos })
	}
	for k := range c.coefficients {
		c.coefficients[k] *= 2 * flatTopTransform(float64(k)*math.Pi*h/width) / (width * float64(s.Len()))
	}
	c.coefficients[0] /= 2
	return c, nil
}

func (c *cosines) eachCosine(x float64, use func(k int, cos float64)) {
	eachChebyshev(math.Cos(math.Pi*(x-c.bounds.lo)/(c.bounds.hi-c.bounds.lo)), len(c.coefficients), use)
}

func (c *cosines) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = 0
		if c.bounds.lo <= v && v <= c.bounds.hi {
			c.eachCosine(v, func(k int, cos float64) { dst[i] += c.coefficients[k] * cos })
		}
	}
}

func (c *cosines) Shape() sim.Shape {
	shape := sim.Shape{Lo: c.bounds.lo, Hi: c.bounds.hi, Width: c.h, Signed: true}
	for k := range c.coefficients {
		shape.Marks = append(shape.Marks, shape.Lo+(shape.Hi-shape.Lo)*float64(k)/float64(len(c.coefficients)))
	}
	return shape
}

func (c *cosines) Params() map[string]float64 { return map[string]float64{"h": c.h} }
