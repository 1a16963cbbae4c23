package kernel

import (
	"fmt"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// flatTopTransform is the Fourier transform of the flat-top kernel, for t ≥ 0.
func flatTopTransform(t float64) float64 { return min(max(2-t, 0), 1) }

// flatTopSum visits every observation, for no distance makes one negligible.
type flatTopSum struct {
	x, weights []float64
	h          float64
}

func newFlatTopSum(sorted, weights []float64, h float64) sum { return flatTopSum{sorted, weights, h} }

func (s flatTopSum) at(x float64) (total float64) {
	for i, v := range s.x {
		// cos u - cos 2u, without the cancellation near 0.
		u := (x - v) / s.h
		if math.Abs(u) < 1e-8 {
			total += 1.5 * weightAt(s.weights, i)
		} else if math.Abs(u) < 1e150 {
			sin := math.Sin(u / 2)
			total += 2 * sin * sin * (3 - 4*sin*sin) / (u * u) * weightAt(s.weights, i)
		}
	}
	return total / (math.Pi * s.h)
}

func (s flatTopSum) logAt(x float64) float64 { return math.Log(s.at(x)) }

// smoothFlatTop multiplies each run's spectrum by the kernel's, and divides
// out that of the binning.
func smoothFlatTop(b weights, p *profile, h, n float64) sim.Estimate {
	plans := map[int]*fourier.FFT{}
	for _, run := range b.Runs {
		// The least of 4, 5, 6 or 8 times a power of two that holds the run.
		unit := 1 << (bits.Len(uint(len(run.Y))) - 3)
		size := (len(run.Y) + unit - 1) / unit
		if size == 7 {
			size++
		}
		size *= unit
		if plans[size] == nil {
			plans[size] = fourier.NewFFT(size)
		}
		y := make([]float64, size)
		copy(y, run.Y)
		spectrum := plans[size].Coefficients(nil, y)
		for k := range spectrum {
			angle := math.Pi * float64(k) / float64(size)
			gain := flatTopTransform(2*angle*h/b.Step) / (n * b.Step * float64(size))
			if k > 0 && gain > 0 {
				sinc := math.Sin(angle) / angle
				gain /= sinc * sinc * sinc * (1 - 2*(b.spread-0.25)*angle*angle)
			}
			spectrum[k] *= complex(gain, 0)
		}
		copy(run.Y, plans[size].Sequence(y, spectrum))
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
	first := math.Cos(math.Pi * (x - c.bounds.lo) / (c.bounds.hi - c.bounds.lo))
	previous, cos := first, 1.0
	for k := range c.coefficients {
		use(k, cos)
		previous, cos = cos, 2*first*cos-previous
	}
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
