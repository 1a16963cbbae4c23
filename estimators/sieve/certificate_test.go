package sieve

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// These tests check the conditions of optimality on the values themselves, with
// plain sums and other bases than the solvers'.

var (
	lightTruths = []sim.Truth{truths.Normal(3, 2), truths.MarronWand(6), truths.MarronWand(10), truths.Gamma(2, 1), truths.Uniform(0, 2), truths.Laplace(0, 1)}
	allTruths   = append([]sim.Truth{truths.Cauchy(0, 1), truths.Gamma(0.5, 1)}, lightTruths...)
	testNoises  = []sim.Truth{truths.Normal(0, 0.4), truths.Laplace(0, 0.3), truths.Uniform(-0.5, 0.5), truths.Exponential(3)}
)

// problem draws a sample of one of these sizes, and returns its values too.
func problem(t *rapid.T, laws []sim.Truth, noise sim.Truth, sizes ...int) (*sim.Sample, []float64) {
	model := sim.Model{Truth: laws[rapid.IntRange(0, len(laws)-1).Draw(t, "truth")], Noise: noise}
	s, err := model.Draw(1, rapid.SampledFrom(sizes).Draw(t, "n"), rapid.IntRange(1, 1e6).Draw(t, "replicate"))
	if err != nil {
		t.Fatal(err)
	}
	x, _ := s.Sorted(nil)
	return s, x
}

func fit(t *rapid.T, e sim.Estimator, s *sim.Sample) sim.Estimate {
	estimate, err := e.Fit(s)
	if err != nil {
		t.Fatalf("%s: %v", e.Name(), err)
	}
	return estimate
}

// rule returns Gauss nodes and weights between the edges, once they are sorted.
func rule(edges []float64, nodes int) (x, w []float64) {
	slices.Sort(edges)
	unit, weights := make([]float64, nodes), make([]float64, nodes)
	quad.Legendre{}.FixedLocations(unit, weights, 0, 1)
	for k := 1; k < len(edges); k++ {
		for i, width := 0, edges[k]-edges[k-1]; i < nodes; i++ {
			x, w = append(x, edges[k-1]+width*unit[i]), append(w, width*weights[i])
		}
	}
	return x, w
}

// The fit and the sample agree on the mean of every spline.
func TestLogsplineMatchesMeans(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s, x := problem(t, allTruths, nil, 40, 300, 3000)
		l := Logspline{Knots: Size(rapid.IntRange(3, min(len(x)/4, 30)).Draw(t, "knots"))}
		knots := quantileKnots(s, int(l.Knots))
		last, edges := len(knots)-1, slices.Clone(knots)
		cube := func(v float64) float64 { return max(v, 0) * v * v }
		basis := []func(float64) float64{func(float64) float64 { return 1 }, func(v float64) float64 { return v }}
		for k := 0; k+2 <= last; k++ {
			basis = append(basis, func(v float64) float64 {
				a, b, c := knots[k], knots[k+1], knots[k+2]
				if v > c {
					return 3*(c-a)*(v-c) + (c-a)*(2*c-a-b)
				}
				return cube(v-a)/(b-a) - cube(v-b)*(1/(b-a)+1/(c-b))
			})
		}
		kind := rapid.SampledFrom([]string{"line", "half", "bounded", "cubic"}).Draw(t, "support")
		if kind != "line" {
			l.From = new(x[0] - 0.1)
		}
		if kind == "bounded" || kind == "cubic" {
			l.To = new(x[len(x)-1] + 0.1)
		}
		if kind == "cubic" {
			l.Spline = Cubic
			basis = append(basis, func(v float64) float64 { return cube(knots[0] - v) }, func(v float64) float64 { return cube(v - knots[last]) })
		}
		e := fit(t, l, s)
		lo, hi := l.support()
		for _, knot := range []float64{knots[0], knots[last], x[0], x[len(x)-1]} {
			for d := 1e-7; d < 1e30; d *= 3 {
				edges = append(edges, max(knot-d, lo), min(knot+d, hi))
			}
		}
		nodes, masses := rule(append(edges, e.(sim.Shaper).Shape().Marks...), 12)
		floats.Mul(masses, density(e, nodes))
		for k, b := range basis {
			fitted, sample, size := 0.0, 0.0, 0.0
			for i, v := range nodes {
				fitted += masses[i] * b(v)
			}
			for _, v := range x {
				sample += b(v) / float64(len(x))
				size += math.Abs(b(v)) / float64(len(x))
			}
			if !(math.Abs(fitted-sample) <= 1e-6*size+1e-12) {
				t.Fatalf("spline %d has the mean %v under the fit, and %v in the sample", k, fitted, sample)
			}
		}
	})
}

// hermites returns He_j(z)/√j! for j below dim.
func hermites(z float64, dim int) []float64 {
	b, he, before, factorial := make([]float64, dim), 1.0, 0.0, 1.0
	for j := range b {
		b[j] = he / math.Sqrt(factorial)
		he, before, factorial = z*he-float64(j)*before, he, factorial*float64(j+1)
	}
	return b
}

// On the cone the problem is convex, so Newton's decrement measures what is left.
func TestRootIsBestOnItsCone(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		s, x := problem(t, allTruths, nil, 5, 100, 1500)
		dim := rapid.IntRange(1, 24).Draw(t, "dim")
		e := fit(t, Root{Dim: Size(dim)}, s).(*rootEstimate)
		gradient, hessian := make([]float64, dim), newBand(dim, dim)
		for j := range gradient {
			gradient[j], hessian[j][j] = 2*e.c[j], 2
		}
		for _, v := range x {
			b := hermites((v-e.center)/e.scale, dim)
			p := floats.Dot(b, e.c)
			if !(p > 0) {
				t.Fatalf("the polynomial is %g at the value %g", p, v)
			}
			for j := range b {
				gradient[j] -= 2 * b[j] / p / float64(len(x))
				floats.AddScaled(hessian[j], 2*b[j]/p/p/float64(len(x)), b[:j+1])
			}
		}
		step := slices.Clone(gradient)
		factor := newBand(dim, dim)
		if _, ok := factorShifted(factor, hessian); !ok {
			t.Fatal("the Hessian is not definite")
		}
		factor.solve(step)
		logs := make([]float64, len(x))
		e.LogDensity(logs, x)
		gap, off := floats.Dot(step, gradient)/2, e.objective+floats.Sum(logs)/float64(len(x))
		if !(gap < 1e-8 && math.Abs(off) < 1e-6) {
			t.Fatalf("the objective could fall by %g, and is misreported by %g", gap, off)
		}
	})
}

func TestRootWithNoiseIsStationary(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		z := testNoises[rapid.IntRange(0, len(testNoises)-1).Draw(t, "noise")]
		s, x := problem(t, lightTruths, z, 3, 20, 20, 20, 20, 200)
		dim := rapid.IntRange(1, 12).Draw(t, "dim")
		e := fit(t, Root{Dim: Size(dim)}, s).(*rootEstimate)
		shifts, weights := rule(floats.Span(make([]float64, 1+56*int(math.Ceil(0.5/e.scale))), -14, 14), 10)
		floats.Mul(weights, density(z, shifts))
		pull, objective := make([]float64, dim), 0.0
		for _, v := range x {
			g, terms := 0.0, make([]float64, dim)
			for i, shift := range shifts {
				if y := (v - shift - e.center) / e.scale; weights[i] > 0 {
					b := hermites(y, dim)
					p, w := floats.Dot(b, e.c), weights[i]*math.Exp(-y*y/2)/math.Sqrt(2*math.Pi)/e.scale
					g += w * p * p
					floats.AddScaled(terms, w*p, b)
				}
			}
			floats.AddScaled(pull, 1/g/float64(len(x)), terms)
			objective -= math.Log(g) / float64(len(x))
		}
		tolerance := 1e-5
		if len(x) > fewValues {
			tolerance = 1e-3
		}
		if off := floats.Distance(pull, e.c, 2); !(off < tolerance && math.Abs(objective-e.objective) < 1e-5) {
			t.Fatalf("the gradient is %g, and the objective %v, not %v", 2*off, objective, e.objective)
		}
	})
}

// Several starts are no proof, but random ones should seldom do better.
func TestRootWithNoiseRivalsRandomStarts(t *testing.T) {
	random, lost, problems := rand.New(rand.NewPCG(1, 2)), 0, testenv.Pick(24, 480)
	for k := range problems {
		s, _ := sim.Model{Truth: lightTruths[k%len(lightTruths)], Noise: testNoises[k/6%2]}.Draw(1, 60, k+1)
		x, _ := s.Sorted(nil)
		z, _ := observed.NewNoise(s.Noise())
		f, _ := Root{}.frame(s, z)
		l, found := newNoisyLadder(x, f, z), 0.0
		for range 3 + k%5 {
			_, found, _ = l.step()
		}
		for range 30 {
			c := make([]float64, l.dim)
			for j := range c {
				c[j] = random.NormFloat64()
			}
			if value, err := minimise(l.objective(), c, l.dim); err == nil && value-1 < found-1e-8 {
				lost++
				break
			}
		}
	}
	t.Logf("30 random starts did better on %d of %d problems", lost, problems)
	if 10*lost > problems {
		t.Fail()
	}
}

// No bump gains from more weight. The excess bounds that of the objective.
func TestConvolutionHasNoBetterBump(t *testing.T) {
	worst := map[[2]bool]float64{}
	testenv.Property(t, func(t *rapid.T) {
		s, x := problem(t, allTruths, nil, 1, 2, 10, 100, 100, 500)
		h, laplace := math.Exp(rapid.Float64Range(-3.5, 1).Draw(t, "log h")), rapid.Bool().Draw(t, "laplace")
		c, bump, tolerance := Convolution{H: bandwidth.Fixed(h)}, truths.Normal(0, h), 1e-4
		offered := slices.Clone(x)
		if laplace {
			c.Kernel, bump, tolerance = kernel.Laplace, truths.Laplace(0, h), 1e-9
		}
		e := fit(t, c, s).(*bumps)
		for _, a := range e.x {
			offered = append(offered, a, a-h/128, a+h/128, a-h/3, a+h/2)
		}
		g, k, shifts := density(e, x), make([]float64, len(x)), make([]float64, len(x))
		for _, a := range offered {
			floats.AddConst(-a, floats.ScaleTo(shifts, 1, x))
			bump.Density(k, shifts)
			floats.Div(k, g)
			excess, kind := floats.Sum(k)/float64(len(x))-1, [2]bool{laplace, len(x) > fewValues}
			if worst[kind] = max(worst[kind], excess); !(excess < tolerance) {
				t.Fatalf("a bump at %g has the excess %g", a, excess)
			}
		}
		if !(math.Abs(floats.Sum(e.w)-1) < 1e-12 && floats.Min(e.w) > 0 && math.Abs(e.objective+meanLog(e, x)) < 1e-5) {
			t.Fatalf("the weights are %v, and the objective %v, not %v", e.w, e.objective, -meanLog(e, x))
		}
	})
	t.Log("the largest excess, by [Laplace, large]:", worst)
}

func TestHistogramHasNoBetterCell(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		z := testNoises[rapid.IntRange(0, len(testNoises)-1).Draw(t, "noise")]
		s, x := problem(t, lightTruths, z, 1, 2, 10, 100, 100, 500)
		h, origin := math.Exp(rapid.Float64Range(-3, 1).Draw(t, "log h")), rapid.Float64Range(-1, 1).Draw(t, "origin")
		e := fit(t, Histogram{H: bandwidth.Fixed(h), Origin: origin}, s)
		var chances [][]float64
		g, mass, from, to := make([]float64, len(x)), 0.0, make([]float64, len(x)), make([]float64, len(x))
		for j := math.Floor((x[0] - 3) / h); j*h < x[len(x)-1]+3; j++ {
			k, lo := make([]float64, len(x)), origin+j*h
			floats.AddConst(-lo, floats.ScaleTo(from, 1, x))
			z.CDF(k, from)
			floats.AddConst(-h, from)
			z.CDF(to, from)
			floats.Sub(k, to)
			p := h * testenv.At(e.Density, lo+h/2)
			floats.AddScaled(g, p, k)
			chances, mass = append(chances, k), mass+p
		}
		tolerance := 1e-9
		if len(x) > fewValues {
			tolerance = 1e-2 // condensed, and uniform noise gives the likelihood kinks
		}
		for j, k := range chances {
			floats.Div(k, g)
			if excess := floats.Sum(k)/float64(len(x)) - 1; !(excess < tolerance && math.Abs(mass-1) < 1e-12) {
				t.Fatalf("cell %d has the excess %g, and the mass is %v", j, excess, mass)
			}
		}
	})
}

func TestCondensingKeepsCubics(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Float64Range(-2, 2), 1, 60).Draw(t, "x")
		slices.Sort(x)
		p := condense(cellsOfWidth(x, rapid.Float64Range(0, 4).Draw(t, "width"), 0), len(x))
		for power := range 4 {
			difference := 0.0
			for _, v := range x {
				difference += math.Pow(v, float64(power)) / float64(len(x))
			}
			for i, v := range p.x {
				difference -= p.w[i] * math.Pow(v, float64(power))
			}
			if !(math.Abs(difference) < 1e-13 && slices.IsSorted(p.x) && slices.Min(p.w) > 0) {
				t.Fatalf("%v is off by %g in the power %d", p, difference, power)
			}
		}
	})
}
