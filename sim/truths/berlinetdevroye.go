package truths

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/sim"
)

// BerlinetDevroye returns density number k, from 1 to 28, of Berlinet and
// Devroye (1994), "A comparison of kernel density estimates".
//
// Numbers 8, 14, 18 and 19 are not square integrable, and 15 and 28 are
// unbounded too. Numbers 6, 9, 10 and 20 have no mean. Number 14 has 0.27% of
// its mass closer to 0 than any float64, so its samples have ties.
func BerlinetDevroye(k int) sim.Truth { return numbered("bd", k, berlinetDevroye[:]) }

var berlinetDevroye = [...]benchmark{
	{"uniform", func() sim.Truth { return Uniform(0, 1) }},
	{"exponential", func() sim.Truth { return Exponential(1) }},
	{"Maxwell", maxwell},
	{"double exponential", func() sim.Truth { return Laplace(0, 1) }},
	{"logistic", logistic},
	{"Cauchy", func() sim.Truth { return Cauchy(0, 1) }},
	{"extreme value", extremeValue},
	{"infinite peak", infinitePeak},
	{"Pareto", pareto},
	{"symmetric Pareto", symmetricPareto},
	{"normal", func() sim.Truth { return Normal(0, 1) }},
	{"lognormal", lognormal},
	{"uniform scale mixture", func() sim.Truth { return Mixture(Part{0.5, Uniform(-0.5, 0.5)}, Part{0.5, Uniform(-5, 5)}) }},
	{"Matterhorn", matterhorn},
	{"logarithmic peak", logarithmicPeak},
	{"isosceles triangle", func() sim.Truth { return triangle(0) }},
	{"beta(2, 2)", func() sim.Truth { return Beta(2, 2) }},
	{"chi-square(1)", chiSquare},
	{"normal cubed", normalCubed},
	{"inverse exponential", inverseExponential},
	{"Marronite", func() sim.Truth { return normals(term{1.0 / 3, -20, 0.25}, term{2.0 / 3, 0, 1}) }},
	marronWand[8-1],
	marronWand[10-1],
	marronWand[14-1],
	{"caliper", caliper},
	{"trimodal uniform", func() sim.Truth {
		return Mixture(Part{0.5, Uniform(-1, 1)}, Part{0.25, Uniform(20, 20.1)}, Part{0.25, Uniform(-20.1, -20)})
	}},
	{"sawtooth", sawtooth},
	{"bilogarithmic peak", bilogarithmicPeak},
}

// maxwell is what the list calls the Rayleigh law.
func maxwell() sim.Truth {
	return &law{
		shape:  support(0, inf),
		pdf:    func(x float64) float64 { return x * exp(-x*x/2) },
		logPDF: func(x float64) float64 { return log(x) - x*x/2 },
		cdf:    func(x float64) float64 { return -math.Expm1(-x * x / 2) },
		sf:     func(x float64) float64 { return exp(-x * x / 2) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Exponential(dst)
			for i, e := range dst {
				dst[i] = math.Sqrt(2 * e)
			}
		},
	}
}

func logistic() sim.Truth {
	return (&law{
		shape: support(-inf, inf),
		pdf: func(x float64) float64 {
			e := exp(-math.Abs(x))
			return e / ((1 + e) * (1 + e))
		},
		logPDF: func(x float64) float64 { return -math.Abs(x) - 2*math.Log1p(exp(-math.Abs(x))) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = math.Log(u / (1 - u))
			}
		},
	}).symmetric(0, func(x float64) float64 { return 1 / (1 + exp(x)) })
}

func extremeValue() sim.Truth {
	return &law{
		shape:  support(-inf, inf),
		logPDF: func(x float64) float64 { return -x - exp(-x) },
		cdf:    func(x float64) float64 { return exp(-exp(-x)) },
		sf:     func(x float64) float64 { return -math.Expm1(-exp(-x)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Exponential(dst)
			for i, e := range dst {
				dst[i] = -math.Log(e)
			}
		},
	}
}

func infinitePeak() sim.Truth {
	return &law{
		shape: support(0, 1),
		pdf:   func(x float64) float64 { return 0.5 / math.Sqrt(math.Abs(x)) }, // x may be -0
		cdf:   math.Sqrt,
		sf:    func(x float64) float64 { return (1 - x) / (1 + math.Sqrt(x)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = u * u
			}
		},
	}
}

func pareto() sim.Truth {
	return &law{
		shape:  support(1, inf),
		pdf:    func(x float64) float64 { return 0.5 / x / math.Sqrt(x) },
		logPDF: func(x float64) float64 { return -1.5*math.Log(x) - math.Ln2 },
		cdf:    func(x float64) float64 { return -math.Expm1(-math.Log(x) / 2) },
		sf:     func(x float64) float64 { return 1 / math.Sqrt(x) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = 1 / (u * u)
			}
		},
	}
}

func symmetricPareto() sim.Truth {
	return (&law{
		shape:  support(-inf, inf, 0),
		pdf:    func(x float64) float64 { return 0.25 / (1 + math.Abs(x)) / math.Sqrt(1+math.Abs(x)) },
		logPDF: func(x float64) float64 { return -1.5*math.Log1p(math.Abs(x)) - 2*math.Ln2 },
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = (1 - u) * (1 + u) / (u * u)
			}
			randomSigns(dst, src)
		}),
	}).symmetric(0, func(x float64) float64 { return 0.5 / math.Sqrt(1+x) })
}

func lognormal() sim.Truth {
	return &law{
		shape: support(0, inf),
		logPDF: func(x float64) float64 {
			z := log(x)
			return -z*(z/2+1) - logRoot2Pi
		},
		cdf: func(x float64) float64 { return phi(log(x)) },
		sf:  func(x float64) float64 { return phi(-log(x)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Normal(dst)
			for i, z := range dst {
				dst[i] = exp(z)
			}
		},
	}
}

func matterhorn() sim.Truth {
	const end = 1 / (math.E * math.E)
	return (&law{
		shape: support(-end, end, 0),
		pdf: func(x float64) float64 {
			if x == 0 {
				return inf
			}
			t := log(math.Abs(x))
			return 1 / (math.Abs(x) * (t * t))
		},
		logPDF: func(x float64) float64 {
			if x == 0 {
				return inf
			}
			t := -log(math.Abs(x))
			return t - 2*math.Log(t)
		},
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			for i, u := range dst {
				dst[i] = max(exp(-2/u), tiniest)
			}
			randomSigns(dst, src)
		}),
	}).symmetric(0, func(x float64) float64 {
		if x < end/2 {
			return 0.5 + 1/log(x)
		}
		t := math.Log1p((end - x) / x) // -log x - 2
		return t / (2*t + 4)
	})
}

// logarithmicPeak is the law of a product of two uniform values.
func logarithmicPeak() sim.Truth {
	return &law{
		shape: support(0, 1),
		pdf:   func(x float64) float64 { return math.Abs(log(x)) },
		cdf:   func(x float64) float64 { return x * (1 - log(x)) },
		sf:    func(x float64) float64 { return mathext.GammaIncReg(2, -log(x)) },
		draw:  inBlocks(drawProduct),
	}
}

func drawProduct(dst []float64, src *sim.Stream) {
	var v [block]float64
	src.Uniform(dst)
	src.Uniform(v[:len(dst)])
	for i := range dst {
		dst[i] *= v[i]
	}
}

func triangle(centre float64) *law {
	lo, hi := centre-1, centre+1
	// Distances from the ends stay exact when an end is 0.
	ramp := func(near, far float64) float64 {
		if near < 1 {
			return near * near / 2
		}
		return 1 - far*far/2
	}
	return (&law{
		shape: support(lo, hi, centre),
		pdf:   func(x float64) float64 { return min(x-lo, hi-x) },
		cdf:   func(x float64) float64 { return ramp(x-lo, hi-x) },
		sf:    func(x float64) float64 { return ramp(hi-x, x-lo) },
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var v [block]float64
			src.Uniform(dst)
			src.Uniform(v[:len(dst)])
			for i, u := range dst {
				dst[i] = centre + (u - v[i])
			}
		}),
	}).named("triangle")
}

func sawtooth() sim.Truth {
	var teeth []Part
	for centre := -9.0; centre <= 9; centre += 2 {
		teeth = append(teeth, Part{0.1, triangle(centre)})
	}
	return Mixture(teeth...)
}

// chiSquare is a gamma law with a faster CDF and sampler.
func chiSquare() sim.Truth {
	t := Gamma(0.5, 0.5)
	l := asLaw(t)
	l.cdf = func(x float64) float64 { return math.Erf(math.Sqrt(x) / math.Sqrt2) }
	l.draw = func(dst []float64, src *sim.Stream) {
		src.Normal(dst)
		for i, z := range dst {
			dst[i] = z * z
		}
	}
	return t
}

func normalCubed() sim.Truth {
	normal, logThree := asLaw(Normal(0, 1)), math.Log(3)
	return (&law{
		shape: support(-inf, inf, 0),
		logPDF: func(x float64) float64 {
			z := math.Cbrt(math.Abs(x))
			return -z*z/2 - 2*math.Log(z) - logThree - logRoot2Pi
		},
		sliver: func(a, b float64) float64 { return normal.mass(math.Cbrt(a), math.Cbrt(b)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Normal(dst)
			for i, z := range dst {
				dst[i] = z * z * z
			}
		},
	}).symmetric(0, func(x float64) float64 { return phi(-math.Cbrt(x)) })
}

func inverseExponential() sim.Truth {
	return &law{
		shape: support(0, inf),
		logPDF: func(x float64) float64 {
			if x == 0 {
				return -inf
			}
			return -1.5*log(x) - 1/math.Sqrt(x) - math.Ln2
		},
		cdf: func(x float64) float64 { return exp(-1 / math.Sqrt(x)) },
		sf:  func(x float64) float64 { return -math.Expm1(-1 / math.Sqrt(x)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Exponential(dst)
			for i, e := range dst {
				dst[i] = 1 / (e * e)
			}
		},
	}
}

func caliper() sim.Truth {
	// root returns c = ∛(x - 0.1), and 1 - c without cancellation.
	root := func(x float64) (c, rest float64) {
		c = math.Cbrt(x - 0.1)
		return c, (1.1 - x) / (1 + c + c*c)
	}
	return (&law{
		shape: support(-1.1, 1.1, -0.1, 0.1),
		pdf: func(x float64) float64 {
			if math.Abs(x) < 0.1 {
				return 0
			}
			_, rest := root(math.Abs(x))
			return 2 * rest
		},
		// |X| - 0.1 is U·V^(3/4), by Khinchine's theorem.
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var v [block]float64
			src.Uniform(dst)
			src.Uniform(v[:len(dst)])
			for i, u := range dst {
				dst[i] = 0.1 + float64(u*math.Sqrt(v[i]*math.Sqrt(v[i])))
			}
			randomSigns(dst, src)
		}),
	}).symmetric(0, func(x float64) float64 {
		if x <= 0.1 {
			return 0.5
		}
		c, rest := root(x)
		return rest * rest * (1 + 2*c + 3*c*c) / 2
	})
}

// bilogarithmicPeak is logarithmicPeak or its mirror image, with equal chance.
func bilogarithmicPeak() sim.Truth {
	// tail is the mass within d ≤ 1/2 of one end.
	tail := func(d float64) float64 { return d + ((1-d)*math.Log1p(-d)-d*log(d))/2 }
	split := func(near, far float64) float64 {
		if near <= 0.5 {
			return tail(near)
		}
		return 1 - tail(far)
	}
	return &law{
		shape: support(0, 1),
		pdf:   func(x float64) float64 { return -log(x*(1-x)) / 2 },
		cdf:   func(x float64) float64 { return split(x, 1-x) },
		sf:    func(x float64) float64 { return split(1-x, x) },
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			drawProduct(dst, src)
			randomSigns(dst, src)
			for i, x := range dst {
				dst[i] = x + float64(math.Float64bits(x)>>63) // 1 + x if x is negative
			}
		}),
	}
}
