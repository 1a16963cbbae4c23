package bandwidth

import (
	"errors"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// KernelRange returns the Gaussian bandwidths at which searches start: from
// 1/12 to 3 times 1.06 min(sd, IQR/1.349) n^-1/5.
func KernelRange(s *sim.Sample) (lo, hi float64, err error) { return rangeOf(s, kernelRange) }

// BinRange returns the bin widths at which searches start: from 1/12 to 3
// times 3.49 min(sd, IQR/1.349) n^-1/3.
func BinRange(s *sim.Sample) (lo, hi float64, err error) { return rangeOf(s, binRange) }

func rangeOf(s *sim.Sample, of func(unit, n float64) (lo, hi float64)) (lo, hi float64, err error) {
	_, sd := s.Moments()
	if sd == 0 {
		return 0, 0, errors.New("a search for h needs at least two different values")
	}
	_, unit := frame(s, sd)
	lo, hi = of(unit, float64(s.Len()))
	return lo, hi, nil
}

func kernelRange(unit, n float64) (lo, hi float64) { return around(1.06 * unit * power(n, -0.2)) }

func binRange(unit, n float64) (lo, hi float64) { return around(3.49 * unit / math.Cbrt(n)) }

func around(reference float64) (lo, hi float64) { return reference / 12, 3 * reference }

// leastSquares minimises ∫g² - 2 mean g_(-i)(X_i), where g_(-i) leaves X_i out.
func leastSquares(s *sim.Sample, n, sd float64) (float64, error) {
	r := newPairs(s, sd, rebin.ManyPilots)
	lo, hi := kernelRange(r.Unit, n)
	search := Search{Lo: lo, Hi: hi * 2 / 3, PerOctave: 4, Tolerance: 1e-4, Widen: true}
	return search.Minimize(s, func(h float64) (float64, error) {
		r.Err = nil
		h /= r.Unit
		value := r.Roughness(0, math.Sqrt2*h) - 2*(n*r.Roughness(0, h)-1/(sqrt2Pi*h))/(n-1)
		return value, r.Err
	})
}

// doubleKernel minimises the L1 distance between the estimates with the kernels
// K_h and L_2h, where K is Gaussian and L = 2K - K∗K. A peak much narrower than h
// adds the same at every h, so the distance has plateaus, and the scan ends only
// where noise alone would exceed the least.
func doubleKernel(s *sim.Sample, n, sd float64) (float64, error) {
	origin, unit := frame(s, sd)
	lo, hi := kernelRange(unit, n)
	lattices := rebin.Lattices{Sample: s, Origin: origin, Unit: lo / 4.5, Ahead: 5}
	var taps, padded []float64
	noise := func(h float64) float64 {
		level := math.Ilogb(h / lattices.Unit / 4)
		b, _, err := lattices.At(level, 0)
		if err != nil {
			return math.Inf(1)
		}
		roots := float64(len(b.Remote))
		for _, run := range b.Runs {
			for cell := range slices.Chunk(run.Y, int(8*math.Ldexp(h/lattices.Unit, -level))) {
				roots += math.Sqrt(numeric.Sum(cell))
			}
		}
		return doubleNoise * roots / n
	}
	return Search{Lo: lo, Hi: hi, Widen: true, Floor: noise}.Minimize(s, func(h float64) (float64, error) {
		level := math.Ilogb(h / lattices.Unit / 4)
		steps := math.Ldexp(h/lattices.Unit, -level)
		half := int(doubleReach * steps)
		b, spread, err := lattices.At(level, half)
		if err != nil {
			return 0, err
		}
		taps = doubleTaps(taps, half, steps, spread)
		alone := absoluteSum(taps)
		total := float64(len(b.Remote)) * alone
		for _, run := range b.Runs {
			if holdsOne(run.Y[half : len(run.Y)-half]) { // as most runs in a heavy tail do
				total += alone
				continue
			}
			padded = slices.Grow(padded[:0], len(run.Y)+2*half)[:len(run.Y)+2*half]
			clear(padded[:half])
			clear(padded[half+copy(padded[half:], run.Y):])
			vec.Correlate(run.Y, padded, taps)
			total += absoluteSum(run.Y)
		}
		return total / n, nil
	})
}

func holdsOne(weights []float64) bool {
	count := 0.0
	for _, w := range weights {
		if count += w; count > 1.5 {
			return false
		}
	}
	return true
}

const (
	// doubleReach is where K_h - L_2h is cut, in bandwidths.
	doubleReach = 13

	// A stretch of 8h that holds c values adds doubleNoise·√c/n to the distance by
	// chance. It is √(16R/π), with R the integral of (K - L_2)².
	doubleNoise = 0.438
)

// doubleTaps returns K_h - L_2h at whole steps, less the variance that binning
// has added. The taps sum to zero, as the difference of two kernels must.
func doubleTaps(taps []float64, half int, h, spread float64) []float64 {
	taps = append(taps[:0], make([]float64, 2*half+1)...)
	bump := make([]float64, half+1)
	for _, part := range [...]struct{ weight, variance float64 }{{1, 1}, {-2, 4}, {1, 8}} {
		bell(bump, part.variance*h*h-spread)
		mass := -bump[0]
		for _, y := range bump {
			mass += 2 * y
		}
		for k, y := range bump {
			taps[half+k] += part.weight / mass * y
			taps[half-k] = taps[half+k]
		}
	}
	return taps
}

// bell sets dst[k] to exp(-k²/2v).
func bell(dst []float64, v float64) {
	ratio := math.Exp(-0.5 / v)
	decay, y := ratio*ratio, 1.0
	for k := range dst {
		dst[k] = y
		y *= ratio
		ratio *= decay
	}
}

// absoluteSum integrates |y| for a smooth y given at unit steps. A plain sum
// would jitter as the zeros of y move between the nodes.
func absoluteSum(y []float64) (sum float64) {
	previous := 0.0
	for _, v := range y {
		sum += math.Abs(v)
		if v*previous < 0 {
			sum += v*previous/math.Abs(v-previous) + math.Abs(v-previous)/6
		}
		previous = v
	}
	return sum
}

// CrossValidate is the rule CV for any placing of the bins. squares gives the sum
// of the squared counts in bins of about the width asked for, and their true
// width. Of 16 widths to each halving, it returns the one that minimises
// ∫g² - 2 mean g_(-i)(X_i), where g_(-i) is the histogram without X_i, or a better
// one close by.
func CrossValidate(s *sim.Sample, squares func(width float64) (sum, trueWidth float64, err error)) (float64, error) {
	lo, hi, err := BinRange(s)
	if err != nil {
		return 0, err
	}
	n, widths := float64(s.Len()), map[float64]float64{}
	h, err := Search{Lo: lo, Hi: hi, PerOctave: 16, Tolerance: 0.02, Widen: true}.Minimize(s, func(h float64) (float64, error) {
		sum, width, err := squares(h)
		widths[h] = width
		return (2 - (n+1)*sum/(n*n)) / ((n - 1) * width), err
	})
	return widths[h], err
}
