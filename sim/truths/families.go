package truths

import (
	"cmp"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

type uniformKeys struct {
	Min float64 `key:"min,from" default:"0" help:"lower bound"`
	Max float64 `key:"max,to" default:"1" help:"upper bound"`
}

// Uniform returns the uniform law on [min, max]. If min is 0, its parameters
// include theta, the usual name for max.
func Uniform(min, max float64) sim.Truth {
	name := spec.Name("uniform", uniformKeys{min, max})
	if err := cmp.Or(checkLocation("min", min), checkLocation("max", max)); err != nil {
		return invalidf(name, "%w", err)
	}
	width := max - min
	if width < 1e-300 {
		return invalidf(name, "min (%g) must be below max (%g)", min, max)
	}
	height, logHeight := 1/width, -math.Log(width)
	l := (&law{
		shape:  support(min, max),
		pdf:    func(float64) float64 { return height },
		logPDF: func(float64) float64 { return logHeight },
		cdf:    func(x float64) float64 { return (x - min) / width },
		sf:     func(x float64) float64 { return (max - x) / width },
		draw: func(dst []float64, src *sim.Stream) {
			src.Uniform(dst)
			rescale(dst, min, width)
		},
	}).named(name)
	l.shape.Kind = sim.Steps
	l.keyed = false // from= and to= would be read as its bounds
	params := map[string]float64{"min": min, "max": max}
	if min == 0 {
		params["theta"] = max
	}
	return family{l, params}
}

type exponentialKeys struct {
	Rate float64 `key:"rate,lambda" default:"1" help:"rate, the reciprocal of the mean"`
	window
}

// Exponential returns the law with density rate·exp(-rate·x) on [0, ∞).
func Exponential(rate float64) sim.Truth {
	name := spec.Name("exponential", exponentialKeys{Rate: rate})
	if err := checkScale("rate", rate); err != nil {
		return invalidf(name, "%w", err)
	}
	logRate := math.Log(rate)
	l := &law{
		shape:  support(0, inf),
		pdf:    func(x float64) float64 { return rate * exp(-rate*x) },
		logPDF: func(x float64) float64 { return logRate - rate*x },
		cdf:    func(x float64) float64 { return -math.Expm1(-rate * x) },
		sf:     func(x float64) float64 { return exp(-rate * x) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Exponential(dst)
			rescale(dst, 0, 1/rate)
		},
	}
	return family{l.named(name), map[string]float64{"rate": rate}}
}

type locationKeys struct {
	Mu    float64 `key:"mu" default:"0" help:"median"`
	Scale float64 `key:"scale" default:"1" help:"scale"`
	window
}

type laplaceKeys struct {
	Mu    float64  `key:"mu" default:"0" help:"median"`
	Scale *float64 `key:"scale" help:"scale; 1 unless it or sd is given"`
	SD    *float64 `key:"sd" help:"standard deviation, in place of scale"`
	window
}

func (k laplaceKeys) truth() sim.Truth {
	scale := 1.0
	switch {
	case k.Scale != nil && k.SD != nil:
		return invalidf("laplace", "give scale or sd, not both")
	case k.Scale != nil:
		scale = *k.Scale
	case k.SD != nil:
		if err := checkScale("sd", *k.SD); err != nil {
			return invalidf("laplace", "%w", err)
		}
		scale = *k.SD / math.Sqrt2
	}
	return k.truncate(Laplace(k.Mu, scale))
}

// Laplace returns the law with density exp(-|x-mu|/scale)/(2·scale). Its
// standard deviation is √2·scale.
func Laplace(mu, scale float64) sim.Truth {
	name := spec.Name("laplace", locationKeys{Mu: mu, Scale: scale})
	if err := cmp.Or(checkLocation("mu", mu), checkScale("scale", scale)); err != nil {
		return invalidf(name, "%w", err)
	}
	logPeak := -math.Log(2 * scale)
	l := &law{
		shape:  support(-inf, inf, mu),
		logPDF: func(x float64) float64 { return logPeak - math.Abs(x-mu)/scale },
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			src.Exponential(dst)
			randomSigns(dst, src)
			rescale(dst, mu, scale)
		}),
	}
	l.symmetric(mu, func(d float64) float64 { return exp(-d/scale) / 2 })
	return family{l.named(name), map[string]float64{"mu": mu, "scale": scale}}
}

// Cauchy returns the Cauchy law with quartiles mu ± scale.
func Cauchy(mu, scale float64) sim.Truth {
	name := spec.Name("cauchy", locationKeys{Mu: mu, Scale: scale})
	if err := cmp.Or(checkLocation("mu", mu), checkScale("scale", scale)); err != nil {
		return invalidf(name, "%w", err)
	}
	peak, logScale := 1/(math.Pi*scale), math.Log(scale/math.Pi)
	l := &law{
		shape: support(-inf, inf),
		pdf: func(x float64) float64 {
			z := (x - mu) / scale
			return peak / (1 + z*z)
		},
		logPDF: func(x float64) float64 { return logScale - 2*math.Log(math.Hypot(x-mu, scale)) },
		draw: inBlocks(func(dst []float64, src *sim.Stream) {
			var divisor [block]float64 // never 0
			src.Normal(dst)
			src.Normal(divisor[:len(dst)])
			for i := range dst {
				dst[i] /= divisor[i]
			}
			rescale(dst, mu, scale)
		}),
	}
	l.symmetric(mu, func(d float64) float64 { return math.Atan2(scale, d) / math.Pi })
	return family{l.named(name), map[string]float64{"mu": mu, "scale": scale}}
}

// symmetric sets cdf and sf from tail, the mass beyond centre + d for d ≥ 0.
func (l *law) symmetric(centre float64, tail func(d float64) float64) *law {
	beyond := func(d float64) float64 {
		if d < 0 {
			return 1 - tail(-d)
		}
		return tail(d)
	}
	l.cdf = func(x float64) float64 { return beyond(centre - x) }
	l.sf = func(x float64) float64 { return beyond(x - centre) }
	return l
}
