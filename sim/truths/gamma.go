package truths

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Below minShape, more than a thousandth of the mass lies closer to 0 than any
// float64. Above maxShape, the incomplete gamma and beta functions lose digits.
const minShape, maxShape = 0.01, 1e5

type gammaKeys struct {
	Shape float64 `key:"shape" default:"1" help:"shape"`
	Rate  float64 `key:"rate" default:"1" help:"rate, the reciprocal of the scale"`
	window
}

// Gamma returns the law with density proportional to x^(shape-1)·exp(-rate·x)
// on [0, ∞). The shape must lie between 0.01 and 1e5.
func Gamma(shape, rate float64) sim.Truth {
	name := spec.Name("gamma", gammaKeys{Shape: shape, Rate: rate})
	if err := cmp.Or(within("shape", shape, minShape, maxShape), checkScale("rate", rate)); err != nil {
		return invalidf(name, "%w", err)
	}
	logRate := math.Log(rate)
	logGamma, _ := math.Lgamma(shape)
	logPDF := func(x float64) float64 {
		y := rate * x
		switch {
		case y < 1e-300: // y may have underflowed
			return logRate - logGamma + logPower(shape-1, log(x)+logRate)
		case y == inf:
			return -inf
		}
		return logRate - logGamma + (shape-1)*math.Log(y) - y
	}
	cdf := func(x float64) float64 {
		if rate*x < 1e-300 {
			return exp(shape*(log(x)+logRate)-logGamma) / shape
		}
		return mathext.GammaIncReg(shape, rate*x)
	}
	l := &law{
		shape: support(0, inf), logPDF: logPDF, cdf: cdf,
		sf: func(x float64) float64 {
			if rate*x < 1e-300 {
				return 1 - cdf(x)
			}
			return mathext.GammaIncRegComp(shape, rate*x)
		},
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var e [block]float64
			drawGamma(dst, &e, shape, src)
			rescale(dst, 0, 1/rate)
			if shape < 1 {
				for i, g := range dst {
					dst[i] = max(g*exp(-e[i]), tiniest)
				}
			}
		}),
	}
	return family{l.named(name), map[string]float64{"shape": shape, "rate": rate}}
}

// logPower returns log(x^p) given log x, with 0^0 = 1.
func logPower(p, logX float64) float64 {
	if p == 0 {
		return 0
	}
	return p * logX
}

// drawGamma fills g, up to a block, so that g[i]·exp(-e[i]) is a gamma value of
// rate 1. For shapes of 1 or more it leaves e alone, which should be zero. For
// smaller ones, keeping the factors apart lets callers avoid underflow. The
// method is that of Marsaglia and Tsang (2000).
func drawGamma(g []float64, e *[block]float64, shape float64, src *sim.Stream) {
	if shape < 1 {
		src.Exponential(e[:len(g)])
		rescale(e[:len(g)], 0, 1/shape)
		shape++
	}
	d := shape - 1.0/3
	c := 1 / math.Sqrt(9*d)
	var bars [block]float64
	for len(g) > 0 {
		src.Normal(g)
		src.Exponential(bars[:len(g)])
		kept := 0
		for i, z := range g {
			// z is kept if an exponential value exceeds 3d(t - t²/2 + t³/3 - log(1+t)),
			// which is at most 3d·t⁴/4, over 1+t if t is negative.
			t := float64(c * z)
			w, t2 := 1+t, t*t
			if bound := 0.75 * d * t2 * t2; bars[i] > bound && bars[i]*w > bound ||
				w > 0 && bars[i] > 3*d*(t-t2/2+t2*t/3-math.Log1p(t)) {
				g[kept] = d * w * w * w
				kept++
			}
		}
		g = g[kept:]
	}
}

type betaKeys struct {
	A float64 `key:"a,alpha" default:"2" help:"shape at 0"`
	B float64 `key:"b,beta" default:"2" help:"shape at 1"`
	window
}

// Beta returns the law with density proportional to x^(a-1)·(1-x)^(b-1) on
// [0, 1]. Both shapes must lie between 0.01 and 1e5. A float64 cannot resolve
// the last 1e-16 of the interval, so draws tie there if b is below about 0.3.
func Beta(a, b float64) sim.Truth {
	name := spec.Name("beta", betaKeys{A: a, B: b})
	if err := cmp.Or(within("a", a, minShape, maxShape), within("b", b, minShape, maxShape)); err != nil {
		return invalidf(name, "%w", err)
	}
	logBeta := mathext.Lbeta(a, b)
	cdf := func(x float64) float64 {
		if x < 1e-300 {
			return exp(a*log(x)-logBeta) / a
		}
		return mathext.RegIncBeta(a, b, x)
	}
	l := &law{
		shape:  support(0, 1),
		logPDF: func(x float64) float64 { return logPower(a-1, log(x)) + logPower(b-1, math.Log1p(-x)) - logBeta },
		cdf:    cdf,
		sf: func(x float64) float64 {
			if x < min(a/(a+b), 0.5) { // 1-x would round x away
				return 1 - cdf(x)
			}
			return mathext.RegIncBeta(b, a, 1-x)
		},
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var other, ea, eb [block]float64
			drawGamma(dst, &ea, a, src)
			drawGamma(other[:len(dst)], &eb, b, src)
			for i, x := range dst {
				y := other[i]
				if e := ea[i] - eb[i]; e > 0 {
					x = float64(x * exp(-e))
				} else if e < 0 {
					y = float64(y * exp(e))
				}
				dst[i] = min(max(x/(x+y), tiniest), 1-0x1p-53)
			}
		}),
	}
	return family{l.named(name), map[string]float64{"a": a, "b": b}}
}

type studentKeys struct {
	DF float64 `key:"df,nu" default:"3" help:"degrees of freedom"`
	window
}

// StudentT returns Student's t law with df degrees of freedom, which must lie
// between 0.1 and 1e5. With fewer, draws would overflow.
func StudentT(df float64) sim.Truth {
	name := spec.Name("t", studentKeys{DF: df})
	if err := within("df", df, 0.1, maxShape); err != nil {
		return invalidf(name, "%w", err)
	}
	const far = 1e100 // beyond it the tail is a pure power, and x² may overflow
	logDF := math.Log(df)
	logPeak := -mathext.Lbeta(df/2, 0.5) - logDF/2
	l := &law{
		shape: support(-inf, inf),
		logPDF: func(x float64) float64 {
			if x = math.Abs(x); x > far {
				return logPeak - (df+1)*(math.Log(x)-logDF/2)
			}
			return logPeak - (df+1)/2*math.Log1p(x*x/df)
		},
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var g, e [block]float64
			src.Normal(dst)
			drawGamma(g[:len(dst)], &e, df/2, src)
			for i := range dst {
				dst[i] *= math.Sqrt(df / 2 / g[i])
				if df < 2 {
					dst[i] *= exp(e[i] / 2)
				}
			}
		}),
	}
	l.symmetric(0, func(x float64) float64 {
		switch {
		case x > far:
			return exp(l.logPDF(x) + math.Log(x) - logDF)
		case x < 1:
			return (1 - mathext.RegIncBeta(0.5, df/2, x*x/(df+x*x))) / 2
		}
		return mathext.RegIncBeta(df/2, 0.5, df/(df+x*x)) / 2
	})
	return family{l.named(name), map[string]float64{"df": df}}
}
