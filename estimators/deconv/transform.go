package deconv

import (
	"math"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// A window is a cluster of the binned data with room around it, and their
// discrete Fourier transform. Clusters too far apart to interact have one each.
type window struct {
	segment
	period  int          // at least size
	spacing float64      // of the frequencies
	data    []complex128 // the conjugate of the cluster's part of the sample's characteristic function
}

// windows transforms the data. Each period is at least stretch times as long as
// the farthest that a node of the window lies from one of its data.
func (c setting) windows(a axis, data []sim.Run, pad float64, stretch int) (list []window, size int, err error) {
	if 2*pad/a.step > maxNodes {
		return nil, 0, errTooLarge("nodes", 2*pad/a.step, maxNodes, a.step)
	}
	padding := int(pad/a.step) + 1
	segments, size := around(data, padding, -farNode, farNode)
	if size > maxNodes {
		return nil, 0, errTooLarge("nodes", float64(size), maxNodes, a.step)
	}
	perValue, run, i := 1/float64(c.sample.Len()), 0, 0
	for _, s := range segments {
		w := window{segment: s, period: smoothSize(max(s.size, stretch*(s.size-padding)))}
		w.spacing = 2 * math.Pi / (float64(w.period) * a.step)
		weights := make([]float64, w.period)
		for ; run < len(data); run, i = run+1, 0 {
			for ; i < len(data[run].Y) && data[run].First+i < s.first+s.size; i++ {
				if v := data[run].Y[i]; v != 0 {
					weights[data[run].First+i-s.first] = v * perValue
				}
			}
			if i < len(data[run].Y) {
				break
			}
		}
		plan := takePlan(w.period)
		w.data = plan.Coefficients(nil, weights)
		plan.release()
		// Undo the B-spline of the binning.
		for k, factor := range plan.unbin {
			w.data[k] = times(w.data[k], factor)
		}
		list = append(list, w)
	}
	return list, size, nil
}

func times(c complex128, factor float64) complex128 { return complex(real(c)*factor, imag(c)*factor) }

// smoothSize returns a size of at least n whose transform is fast.
func smoothSize(n int) int {
	unit := 1 << max(bits.Len(uint(n))-3, 1)
	multiple := (n + unit - 1) / unit
	if multiple == 7 {
		multiple++
	}
	return multiple * unit
}

// A plan holds the tables and the scratch space of transforms of one size.
type plan struct {
	*fourier.FFT
	unbin []float64 // the reciprocal of the B-spline's transform; never changed
	pool  *sync.Pool
}

var plans sync.Map // pools, by size

func takePlan(size int) *plan {
	pool, ok := plans.Load(size)
	if !ok {
		pool, _ = plans.LoadOrStore(size, new(sync.Pool))
	}
	if p, ok := pool.(*sync.Pool).Get().(*plan); ok {
		return p
	}
	p := &plan{fourier.NewFFT(size), make([]float64, size/2+1), pool.(*sync.Pool)}
	p.unbin[0] = 1
	for k := 1; k < len(p.unbin); k++ {
		u := math.Pi * float64(k) / float64(size)
		p.unbin[k] = math.Pow(u/math.Sin(u), 3)
	}
	return p
}

func (p *plan) release() { p.pool.Put(p) }

// band returns the weights with which the frequencies of w make up an integral
// over those that f passes, in units of the spacing.
func (f filter) band(w window) []float64 {
	end := float64(len(w.data) - 1)
	if f.kernel != Tikhonov {
		end = min(end, 1/(f.h*w.spacing))
	}
	last := int(end)
	weights := make([]float64, last+1)
	for k := range weights {
		weights[k] = 1
	}
	if f.kernel != Sinc {
		return weights
	}
	// A plain sum would add the ripples of every periodic copy. Gregory's end
	// correction for a last step of length α is, in backward differences ∇,
	// (1 - ∇)^-α / -log(1 - ∇) - 1/∇.
	const order = 7
	alpha, binomial := end-float64(last), 1.0
	var series [order + 1]float64
	for m := range series {
		series[m] = binomial
		for j := range m {
			series[m] -= series[j] / float64(m-j+1)
		}
		binomial *= (alpha + float64(m)) / float64(m+1)
	}
	for m, c := range series[1:] {
		for j := range m + 1 {
			weights[last-j] += c
			c *= -float64(m-j) / float64(j+1)
		}
	}
	return weights
}

// apply sets dst to the raw estimate on w, and returns the integral of its
// square over the whole line.
func (f filter) apply(dst []float64, w window, z *noise) (energy float64) {
	band := f.band(w)
	spectrum := make([]complex128, len(w.data))
	for k, kappa := range z.spectrum(w.spacing, len(band)) {
		value := times(w.data[k]*kappa, f.gain(float64(k)*w.spacing, squaredAbs(kappa)))
		spectrum[k] = times(value, band[k]*w.spacing/(2*math.Pi))
		energy += float64(min(k+1, 2)) * band[k] * squaredAbs(value)
	}
	plan := takePlan(w.period)
	defer plan.release()
	copy(dst, plan.Sequence(nil, spectrum))
	return energy * w.spacing / (2 * math.Pi)
}

// step returns one that resolves the estimate.
func (f filter) step(z *noise, cutoff float64) float64 {
	if f.kernel != Tikhonov {
		return f.h / 4
	}
	// Beyond the cut-off the gain may fall as slowly as 1/t².
	response := func(t float64) float64 {
		power := squaredAbs(z.spectrum(t, 2)[1])
		return math.Sqrt(power) * f.gain(t, power)
	}
	step, peak := lattice.Ladder(0.25/cutoff), 1/(2*f.h*cutoff)
	for step*cutoff > 1.0/32 && max(response(1.5/step), response(2/step)) > 2e-4*peak {
		step = lattice.Ladder(step * 0.75)
	}
	return step
}

// invert returns the Fourier estimate. It widens the windows until their ends
// hold no mass to speak of.
func (c setting) invert(f filter, output Output) (sim.Estimate, error) {
	z := c.noise
	if f.kernel != Tikhonov {
		if err := z.checkDivisible(f.h); err != nil {
			return nil, err
		}
	}
	cutoff := f.cutoff(z)
	step, pad, stretch := f.step(z, cutoff), 32/cutoff, 1
	switch {
	case f.kernel == Sinc:
		stretch = 5
	case output == Constrained:
		pad = 12/cutoff + z.bulk
	case f.kernel == SC && output != Projected:
		pad *= 2
	}
	if c.known() {
		step /= 4 // the mass between its ends is found by the midpoint rule
	}
	if c.binned != nil && c.sample.Len() > 100_000 {
		step = math.Ldexp(1, math.Ilogb(step)) // binning is the larger cost, so bin less often
	}
	a := c.axis(step / refinement)
	data, err := c.bin(a, 0)
	if err != nil {
		return nil, err
	}
	endless := f.kernel == Sinc && (output == Raw || output == Clipped)
	for ; ; pad *= 2 {
		windows, size, err := c.windows(a, data, pad, stretch)
		if err != nil {
			return nil, err
		}
		y, energy := make([]float64, size), 0.0
		for _, w := range windows {
			energy += f.apply(w.of(y), w, z)
		}
		e := &inverse{axis: a, windows: windows, y: y, output: output, factor: 1}
		if err := e.finish(f, z); err != nil {
			return nil, err
		}
		if !endless && !e.faded(int(pad/a.step)/4, c.sample.Len()) {
			continue
		}
		if endless && output == Raw && (math.IsInf(c.lo, 0) || math.IsInf(c.hi, 0)) {
			return newRippled(e.estimate(f.h, c.support), f, z, data, c.sample.Len(), energy), nil
		}
		return e.estimate(f.h, c.support), nil
	}
}
