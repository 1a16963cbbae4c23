package scenarios

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// A blur computes the terms of (4.1) to (4.3) for the Laplace kernel B on a
// centred normal truth f.
type blur struct {
	truth distuv.Normal
	h     float64
	rule  numeric.Rule
}

func newBlur(sigma, h float64) blur {
	return blur{distuv.Normal{Sigma: sigma}, h, numeric.Legendre(32, 0, 1)}
}

// smoothed returns B_h * f at x.
func (b blur) smoothed(h, x float64) float64 {
	return b.rule.Integrate(func(u float64) float64 { return math.Exp(-u) * (b.truth.Prob(x-h*u) + b.truth.Prob(x+h*u)) / 2 }, 0, 24)
}

func (b blur) bias(x float64) float64 { return math.Abs(b.smoothed(b.h, x) - b.truth.Prob(x)) }

// second returns (B²)_h * f / h at x, the bound on n times the variance.
func (b blur) second(x float64) float64 { return b.smoothed(b.h/2, x) / (4 * b.h) }

func (b blur) spread(x float64) float64 { return math.Sqrt(b.second(x)) }

// integral returns the integral of an even term over the line.
func (b blur) integral(term func(float64) float64) (sum float64) {
	const points = 200
	step := 10 * b.truth.Sigma / points
	for i := range points {
		sum += 2 * step * term((float64(i)+0.5)*step)
	}
	return sum
}

// constants returns C of (4.4), which is ∫|f″|, and C' of (4.5), which is ∫√f/2.
func (b blur) constants() (c, cPrime float64) {
	s := b.truth.Sigma
	return 4 * b.truth.Prob(s) / s, math.Sqrt(s) * math.Pow(math.Pi/2, 0.25)
}

func laplaceKernel(h bandwidth.Rule) sim.Estimator {
	return named("h = "+h.String(), kernel.KDE{Kernel: kernel.Laplace, H: h})
}

func biasVariance() []sim.Scenario {
	return slices.Concat([]sim.Scenario{
		varianceAtAPoint(), profile(),
		l1Bounds(1, 0.3, 1<<7), l1Bounds(1, 0.07, 1<<17), l1Bounds(3, 0.02, 1<<17),
	}, exactRisk())
}

func varianceAtAPoint() sim.Scenario {
	const n = 200
	b, point := newBlur(1, 0.1), metrics.Point{}
	mean := b.smoothed(b.h, 0)
	absolute := transformed{"|" + point.Name() + "|", point, math.Abs}
	return sim.Scenario{
		Truths:     normal(),
		Estimators: []sim.Estimator{laplaceKernel(bandwidth.Fixed(b.h))},
		Metrics:    []sim.Metric{point, absolute},
		Sizes:      []int{n}, Replicates: 20000,
		Claims: []sim.Claim{
			sim.Value{Metric: point.Name(), N: n, Statistic: sim.Variance, Power: 1, Want: b.second(0) - mean*mean, Source: chapter("(4.1), corrected")},
			sim.Value{Metric: point.Name(), N: n, Statistic: sim.Variance, Power: 1, Want: b.second(0) - mean*mean/b.h, ExpectFalse: true, Source: misprint("(4.1)")},
			sim.Bound{Metric: point.Name(), N: n, Statistic: sim.Variance, Power: 1, By: b.second(0), Source: chapter("(4.1), the upper bound")},
			sim.Bound{Metric: absolute.Name(), N: n, By: b.bias(0) + b.spread(0)/math.Sqrt(n), Source: chapter("(4.2)")},
		},
	}
}

func profile() sim.Scenario {
	const c, largest = 0.784, 1 << 16
	b := newBlur(1, c*math.Pow(largest, -0.2))
	curvature, _ := b.constants()
	return sim.Scenario{
		Truths:     normal(),
		Estimators: []sim.Estimator{laplaceKernel(power(c, -0.2))},
		Metrics:    []sim.Metric{metrics.Profile{From: -5, To: 5, Points: 50}},
		Sizes:      sim.Doubling(1<<8, largest), Replicates: 3000,
		Claims: []sim.Claim{
			sim.Rate{Statistic: sim.Bias, Exponent: -2.0 / 5, Source: chapter("(4.4)")},
			sim.Value{Statistic: sim.Bias, Power: 2.0 / 5, Want: curvature * c * c, Limit: true, Source: chapter("(4.4)")},
			sim.Rate{Statistic: sim.SD, Exponent: -2.0 / 5, Source: chapter("(4.5)")},
			sim.Bound{Statistic: sim.SD, Power: 0.5, By: b.integral(b.spread), N: largest, Source: chapter("(4.1), (4.5)")},
			sim.Rate{Statistic: sim.SquaredBias, Exponent: -4.0 / 5, Source: about("(4.4)")},
			sim.Rate{Statistic: sim.Variance, Exponent: -4.0 / 5, Source: about("(4.5)")},
		},
	}
}

func l1Bounds(sigma, h float64, n int) sim.Scenario {
	b := newBlur(sigma, h)
	c, cPrime := b.constants()
	root := math.Sqrt(float64(n))
	terms := h*h + 1/(root*math.Sqrt(h))
	s := sim.Scenario{
		Truths:     []sim.Truth{truths.Normal(0, sigma)},
		Estimators: []sim.Estimator{laplaceKernel(bandwidth.Fixed(h))},
		Sizes:      []int{n}, Replicates: 100,
		Claims: []sim.Claim{
			sim.Bound{N: n, By: b.integral(b.bias) + b.integral(b.spread)/root, Source: chapter("(4.3)")},
			sim.Bound{N: n, By: max(c, cPrime) * terms, Source: chapter("(4.8), corrected")},
		},
	}
	if cPrime > 10*c { // the two constants differ enough to tell max from min
		s.Claims = append(s.Claims, sim.Bound{N: n, By: min(c, cPrime) * terms, ExpectFalse: true, Source: misprint("(4.8)")})
	}
	return s
}

// exactRisk checks mean ISE against its closed form, and how it scales.
func exactRisk() []sim.Scenario {
	const n, h, stretch = 100, 0.4, 3
	at := func(variance float64) float64 { return 1 / math.Sqrt(2*math.Pi*variance) }
	mise := at(2*h*h)/n + (1-1.0/n)*at(2+2*h*h) - 2*at(2+h*h) + at(2)
	of := func(sigma float64, claims ...sim.Claim) sim.Scenario {
		return sim.Scenario{
			Truths:     []sim.Truth{truths.Normal(0, sigma)},
			Estimators: []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(math.Round(10*h*sigma) / 10)}},
			Metrics:    []sim.Metric{metrics.ISE},
			Sizes:      []int{n}, Replicates: 10000,
			Claims: claims,
		}
	}
	return []sim.Scenario{
		of(1, sim.Value{N: n, Want: mise, Source: about("(4.1)")}),
		of(stretch,
			sim.Value{N: n, Want: mise / stretch, Source: chapter("(3.11), corrected")},
			sim.Value{N: n, Want: mise * stretch, ExpectFalse: true, Source: misprint("(3.11)")}),
	}
}
