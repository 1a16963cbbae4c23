package scenarios

import (
	"fmt"
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A law is a truth on the whole line that only these studies need.
type law struct {
	name         string
	density, cdf func(float64) float64
	draw         func([]float64, *sim.Stream)
	marks        []float64
}

func (l law) Name() string             { return l.name }
func (l law) Density(dst, x []float64) { sim.DensityFunc(l.density).Density(dst, x) }
func (l law) CDF(dst, x []float64)     { sim.DensityFunc(l.cdf).Density(dst, x) }
func (l law) Shape() sim.Shape         { return sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1), Marks: l.marks} }

func (l law) Draw(dst []float64, src *sim.Stream) { l.draw(dst, src) }

// fejer returns (1 - cos x)/(πx²), whose spectrum lies in [-1, 1]. It has no mean.
func fejer() sim.Truth {
	return sincPower("fejer", 2, 2, 1/math.Pi, func(y float64) float64 { return sineIntegral(2*y) - math.Sin(y)*sinc(y) })
}

// sinc4 returns (3/8π)(sin(x/4)/(x/4))⁴, whose spectrum lies in [-1, 1], stretched.
func sinc4(stretch float64) sim.Truth {
	name := "sinc4"
	if stretch != 1 {
		name += fmt.Sprint(":stretch=", stretch)
	}
	return sincPower(name, 4, 4*stretch, 1.5/math.Pi, func(y float64) float64 {
		// By parts, three times.
		s, sin := sinc(y), math.Sin(y)
		return (8*sineIntegral(4*y) - 4*sineIntegral(2*y) - 2*sin*s*s*s - 2*math.Sin(2*y)*s*s - 4*math.Sin(3*y)*s) / 6
	})
}

// sincPower returns the law of scale·Y, where Y has the density peak·sinc(y)^p
// for p = 2 or 4. integral is that of sinc^p from 0.
func sincPower(name string, p int, scale, peak float64, integral func(y float64) float64) law {
	curve := func(y float64) float64 {
		s := sinc(y)
		if p == 4 {
			s *= s
		}
		return s * s
	}
	return law{
		name:    name,
		density: func(x float64) float64 { return peak / scale * curve(x/scale) },
		cdf:     func(x float64) float64 { return min(max(0.5+peak*integral(min(max(x/scale, -1e18), 1e18)), 0), 1) },
		draw: func(dst []float64, src *sim.Stream) {
			for i := 0; i < len(dst); { // reject from under min(1, 1/y²)
				y, envelope := 2*src.Float64()-1, 1.0
				if src.Uint64()&1 == 1 {
					y, envelope = 1/y, y*y
				}
				if src.Float64()*envelope < curve(y) {
					dst[i] = scale * y
					i++
				}
			}
		},
	}
}

func sinc(y float64) float64 {
	if y == 0 {
		return 1
	}
	return math.Sin(y) / y
}

// sineIntegral returns the integral of sinc from 0 to x.
func sineIntegral(x float64) float64 {
	t := math.Abs(x)
	if t < 6 {
		sum, term := x, x
		for k := 3.0; math.Abs(term) > 1e-17*t; k += 2 {
			term *= -x * x / (k * (k - 1))
			sum += term / k
		}
		return sum
	}
	// Si(t) = π/2 + Im E₁(it), and E₁ has a continued fraction, summed from its far end.
	z, tail := complex(0, t), complex(0, 0)
	for k := math.Ceil(4 + 200/t); k > 0; k-- {
		tail = complex(k*k, 0) / (z + complex(2*k+1, 0) - tail)
	}
	return math.Copysign(math.Pi/2+imag(cmplx.Rect(1, -t)/(z+1-tail)), x)
}

// rippled returns φ(x)(1 + (4/w²) sin wx), for w ≥ 2. Whatever w is, ∫|f″| is
// below 3.73.
func rippled(w float64) sim.Truth {
	const reach, cells = 9, 2048
	const step = 2.0 * reach / cells
	ripple := func(x float64) float64 { return distuv.UnitNormal.Prob(x) * 4 / (w * w) * math.Sin(w*x) }
	rule := numeric.Legendre(5, 0, 1)
	across := func(from, width float64) (sum float64) {
		for i, u := range rule.X {
			sum += rule.W[i] * width * ripple(from+u*width)
		}
		return sum
	}
	upTo := sync.OnceValue(func() (sums *[cells]float64) {
		sums = new([cells]float64)
		for k := 1; k < cells; k++ {
			sums[k] = sums[k-1] + across(float64(k-1)*step-reach, step)
		}
		return sums
	})
	l := law{
		name:    fmt.Sprint("rippled:w=", w),
		density: func(x float64) float64 { return max(distuv.UnitNormal.Prob(x)+ripple(x), 0) },
		draw: func(dst []float64, src *sim.Stream) {
			// Where the ripple is negative, that share of the values changes sign.
			src.Normal(dst)
			for i, z := range dst {
				if u := src.Float64() * w * w / 4; u < 1 && u < -math.Sin(w*z) {
					dst[i] = -z
				}
			}
		},
		cdf: func(x float64) float64 {
			if !(math.Abs(x) < reach-step) {
				return distuv.UnitNormal.CDF(x)
			}
			k := int((x + reach) / step)
			from := float64(k)*step - reach
			return min(max(distuv.UnitNormal.CDF(x)+upTo()[k]+across(from, x-from), 0), 1)
		},
	}
	// A panel of four periods would meet the ripple at one phase only.
	for x := -5.0; x < 5; x += 5 / w {
		l.marks = append(l.marks, x)
	}
	return l
}

// unitTruths returns the named truths, which all have variance 1.
func unitTruths(labels ...string) (list []sim.Truth) {
	twoBumps := func(mean, sd float64) sim.Truth {
		unit := math.Hypot(mean, sd)
		return truths.Mixture(truths.Part{Weight: 0.5, Truth: truths.Normal(-mean/unit, sd/unit)}, truths.Part{Weight: 0.5, Truth: truths.Normal(mean/unit, sd/unit)})
	}
	unit := math.Sqrt(0.755)
	claw := []truths.Part{{Weight: 0.5, Truth: truths.Normal(0, 1/unit)}}
	for k := -2.0; k <= 2; k++ {
		claw = append(claw, truths.Part{Weight: 0.1, Truth: truths.Normal(k/2/unit, 0.1/unit)})
	}
	byLabel := map[string]sim.Truth{
		"normal": truths.Normal(0, 1), "mild": twoBumps(1, 2.0/3), "bimodal": twoBumps(1.5, 0.5), "gamma": truths.Gamma(4, 2),
		"laplace": truths.Laplace(0, 1/math.Sqrt2), "exponential": truths.Exponential(1), "uniform": truths.Uniform(-math.Sqrt(3), math.Sqrt(3)),
		"claw": truths.Mixture(claw...), "biweight": biweight{truths.Beta(3, 3)},
	}
	for _, label := range labels {
		list = append(list, called(label, byLabel[label]))
	}
	return list
}

// biweight is the beta law that it holds, stretched from [0, 1] to [-√7, √7].
type biweight struct{ beta sim.Truth }

const biweightEnd = 2.6457513110645907

func (biweight) Name() string { return "biweight" }

func (biweight) Shape() sim.Shape {
	return sim.Shape{Lo: -biweightEnd, Hi: biweightEnd, Breaks: []float64{-biweightEnd, biweightEnd}}
}

func (biweight) Density(dst, x []float64) {
	for i, v := range x {
		w := max(1-v*v/7, 0)
		dst[i] = 15 / (16 * biweightEnd) * w * w
	}
}

func (biweight) CDF(dst, x []float64) {
	for i, v := range x {
		u := min(max(v/biweightEnd, -1), 1)
		dst[i] = (1 + u) * (1 + u) * (1 + u) * (8 - 9*u + 3*u*u) / 16
	}
}

func (b biweight) Draw(dst []float64, src *sim.Stream) {
	b.beta.Draw(dst, src)
	for i, v := range dst {
		dst[i] = (2*v - 1) * biweightEnd
	}
}
