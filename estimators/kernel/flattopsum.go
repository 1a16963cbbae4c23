package kernel

import (
	"math"
	"math/cmplx"
)

// flatTopSum visits every source, for no distance makes one negligible. But the
// kernel is band-limited, so a few weighted sources stand for any crowd of values.
type flatTopSum struct {
	sources   []source
	origin, h float64
}

// A source lies at at + offset, which may be more exact than a float64.
type source struct {
	at, offset, weight float64
	sin, cos           float64 // of half its distance from the origin, in bandwidths
}

const (
	// crowdSources Chebyshev points interpolate the kernel to 1e-10 across
	// crowdWidth bandwidths.
	crowdSources = 18
	crowdWidth   = 4
)

func newFlatTopSum(sorted, weights []float64, h float64) sum {
	s := &flatTopSum{origin: sorted[len(sorted)/2], h: h}
	for start, end := 0, 0; start < len(sorted); start = end {
		for end < len(sorted) && sorted[end]-sorted[start] <= crowdWidth*h {
			end++
		}
		if end-start <= crowdSources {
			for i := start; i < end; i++ {
				s.add(sorted[i], 0, weightAt(weights, i))
			}
			continue
		}
		radius := crowdWidth * h / 2
		var moments [crowdSources]float64
		for i := start; i < end; i++ {
			w := weightAt(weights, i)
			eachChebyshev((sorted[i]-sorted[start])/radius-1, crowdSources, func(k int, t float64) { moments[k] += w * t })
		}
		for j := range crowdSources {
			node, weight := math.Cos(math.Pi*(float64(j)+0.5)/crowdSources), -moments[0]
			eachChebyshev(node, crowdSources, func(k int, t float64) { weight += 2 * moments[k] * t })
			s.add(sorted[start], (1+node)*radius, weight/crowdSources)
		}
	}
	return s
}

// eachChebyshev passes use the first few Chebyshev polynomials at x.
func eachChebyshev(x float64, count int, use func(k int, t float64)) {
	previous, t := x, 1.0
	for k := range count {
		use(k, t)
		previous, t = t, 2*x*t-previous
	}
}

func (s *flatTopSum) add(at, offset, weight float64) {
	sin, cos := math.Sincos((at - s.origin + offset) / (2 * s.h))
	s.sources = append(s.sources, source{at, offset, weight, sin, cos})
}

func (s *flatTopSum) at(x float64) (total float64) {
	perH, out := 1/s.h, (x-s.origin)/s.h
	sinX, cosX := math.Sincos(out / 2)
	near := 1 + math.Abs(out)/1024 // within it, the difference of two angles is not exact enough
	for i := range s.sources {
		v := &s.sources[i]
		u, sin := (x-v.at-v.offset)*perH, sinX*v.cos-cosX*v.sin
		switch distance := math.Abs(u); {
		case !(distance < 1e150):
			continue
		case distance < 1e-8:
			total += 1.5 * v.weight
			continue
		case distance < near:
			sin = math.Sin(u / 2)
		}
		// cos u - cos 2u, without the cancellation near 0.
		total += 2 * sin * sin * (3 - 4*sin*sin) / (u * u) * v.weight
	}
	return total / (math.Pi * s.h)
}

func (s *flatTopSum) scaled(factors, exponents, x []float64) {
	clear(exponents)
	for i, v := range x {
		factors[i] = s.at(v)
	}
}

func (s *flatTopSum) upTo(x float64) (total float64) {
	for _, v := range s.sources {
		u, share := (x-v.at-v.offset)/s.h, 0.5
		if math.Abs(u) > 1e9 {
			share += math.Copysign(0.5, u)
		} else if u != 0 {
			share += (2*sineIntegral(2*u) - sineIntegral(u) - 2*math.Sin(u/2)*math.Sin(1.5*u)/u) / math.Pi
		}
		total += share * v.weight
	}
	return total
}

// sineIntegral returns the integral of sin(t)/t from 0 to x.
func sineIntegral(x float64) (sum float64) {
	if math.Abs(x) < 8 {
		for k, term := 1.0, x; k < 50; k += 2 {
			sum += term / k
			term *= -x * x / ((k + 1) * (k + 2))
		}
		return sum
	}
	// The continued fraction of the exponential integral at i|x|.
	z, tail := complex(0, math.Abs(x)), complex128(0)
	for k := 3 + math.Ceil(200/math.Abs(x)); k > 0; k-- {
		tail = complex(k*k, 0) / (z + complex(2*k+1, 0) - tail)
	}
	return math.Copysign(math.Pi/2+imag(cmplx.Exp(-z)/(z+1-tail)), x)
}
