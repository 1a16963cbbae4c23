package shape

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
)

// laws draw positive values.
var laws = []func(r *rand.Rand) float64{
	(*rand.Rand).ExpFloat64,
	func(r *rand.Rand) float64 { return 1 - r.Float64() },
	func(r *rand.Rand) float64 { return math.Sqrt(1 - r.Float64()) },
	func(r *rand.Rand) float64 { return math.Abs(float64(5*r.IntN(3)) + r.NormFloat64()) },
	func(r *rand.Rand) float64 { return math.Pow(r.NormFloat64(), -2) },
	func(r *rand.Rand) float64 { return math.Pow(1-r.Float64(), 12) },
	func(r *rand.Rand) float64 { return math.Ceil(5 * r.ExpFloat64()) },
	func(r *rand.Rand) float64 { return math.Ceil(5*r.ExpFloat64()) * (1 + 1e-15*float64(r.IntN(4))) },
	func(r *rand.Rand) float64 { return math.Ceil(5*r.ExpFloat64()) + 1e-8*r.Float64() },
	func(r *rand.Rand) float64 { return 1e6 + r.NormFloat64() },
}

// problem returns up to most positive values, in no order, and their scale.
func problem(t *rapid.T, most int, scales ...float64) (x []float64, scale float64) {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	law, scale := laws[r.IntN(len(laws))], scales[r.IntN(len(scales))]
	x = make([]float64, int(math.Pow(float64(most+1), r.Float64())))
	for i := range x {
		x[i] = law(r) * scale
	}
	if r.IntN(4) == 0 {
		x[r.IntN(len(x))] *= []float64{1e-12, 1e3, 1e12, 1e30}[r.IntN(4)]
	}
	return x, scale
}

var anyScale = []float64{1, 1, 3e-7, 1e-150, 1e150}

// fitted returns the estimate, and sorts x.
func fitted(t *rapid.T, e sim.Estimator, x []float64) sim.Estimate {
	s, err := sim.NewSample(x)
	if err != nil {
		t.Fatal(err)
	}
	estimate, err := e.Fit(s)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(x)
	return estimate
}

// A concave function that lies above Fn and meets it at each vertex is its least majorant.
func TestGrenanderIsOptimal(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x, _ := problem(t, 100_000, anyScale...)
		e := fitted(t, Grenander{}, x).(*staircase)
		n, mass, i := float64(len(x)), 0.0, 0
		for k, height := range e.Heights {
			a, b := e.Edges[k], e.Edges[k+1]
			if k > 0 && height > e.Heights[k-1]*(1+1e-14) {
				t.Fatalf("the estimate rises at %g", a)
			}
			for ; i < len(x) && x[i] <= b; i++ {
				if mass+height*(x[i]-a) < float64(i+1)/n-1e-12 {
					t.Fatalf("G is below Fn at %g", x[i])
				}
			}
			if mass += height * (b - a); x[i-1] != b || !(math.Abs(mass-float64(i)/n) < 1e-12) {
				t.Fatalf("G does not meet Fn at %g", b)
			}
		}
		if i != len(x) || e.Edges[0] != 0 || testenv.At(e.Density, 0) != e.Heights[0] {
			t.Fatalf("the support is %g to %g", e.Edges[0], e.Edges[len(e.Edges)-1])
		}
	})
}

// checkBends fails unless the values bend upwards (sign 1) or downwards (-1) at each knot.
func checkBends(t *rapid.T, s spline, sign float64) {
	for k := 1; k+1 < len(s.knots); k++ {
		chord := s.between(k-1, k+1, s.knots[k])
		if !(sign*(chord-s.values[k]) >= -1e-12*math.Abs(chord)) {
			t.Fatalf("the knot %g bends the wrong way", s.knots[k])
		}
	}
}

// A convex density is optimal if no triangle has a mean ratio to it above 1.
func TestConvexIsOptimal(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x, _ := problem(t, 600, anyScale...)
		e := fitted(t, Convex{}, x).(*linear)
		checkBends(t, e.spline, 1)
		mass := 0.0
		for k, b := range e.knots[1:] {
			mass += (b - e.knots[k]) * (e.values[k] + e.values[k+1]) / 2
		}
		if !(math.Abs(mass-1) < 1e-12) || e.values[len(e.values)-1] != 0 {
			t.Fatalf("the mass is %v, and the values are %v", mass, e.values)
		}
		g := make([]float64, len(x))
		e.Density(g, x)
		var trials []float64
		for i, v := range x {
			trials = append(trials, 1.5*v, 2*v, (v+x[max(i-1, 0)])/2)
		}
		for _, a := range e.knots[1:] {
			for d := 0.5; d > 1e-6; d /= 2 {
				trials = append(trials, a*(1-d), a*(1+d))
			}
		}
		for _, a := range trials {
			ratio := 0.0
			for i, v := range x[:sort.SearchFloat64s(x, a)] {
				ratio += 2 * (a - v) / a / (a * g[i]) / float64(len(x))
			}
			if !(ratio <= 1+2e-10) {
				t.Fatalf("the triangle at %g has the ratio %v", a, ratio)
			}
		}
	})
}

// A log-concave density is optimal if its mass is 1 and ∫(G - Fn) is at most 0,
// and 0 at each knot.
func TestLogConcaveIsOptimal(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		x, _ := problem(t, 20_000, anyScale...)
		if rapid.Bool().Draw(t, "mirrored") {
			for i := range x {
				x[i] = -x[i]
			}
		}
		if slices.Min(x) == slices.Max(x) {
			return
		}
		e := fitted(t, LogConcave{}, x).(*logLinear)
		checkBends(t, e.spline, -1)
		logs := make([]float64, len(x))
		e.LogDensity(logs, x)
		tolerance := 1e-9 * (x[len(x)-1] - x[0])
		var cdf, area float64
		for i := 1; i < len(x); i++ {
			// The gap's mass, and the mean share of the gap that lies to its right.
			gap, z := x[i]-x[i-1], logs[i]-logs[i-1]
			mass, right := gap*math.Exp((logs[i]+logs[i-1])/2)*(1+z*z/24), 0.5-z/12
			if math.Abs(z) > 1e-3 {
				mass, right = gap*(math.Exp(logs[i])-math.Exp(logs[i-1]))/z, 1/z-1/math.Expm1(z)
			}
			area += gap * (cdf + mass*right - float64(i)/float64(len(x)))
			cdf += mass
			if _, knot := slices.BinarySearch(e.knots, x[i]); !(area <= tolerance) || knot && area < -tolerance {
				t.Fatalf("∫(G - Fn) is %g of the range at %g", area/tolerance*1e-9, x[i])
			}
		}
		if !(math.Abs(cdf-1) < 1e-9) {
			t.Fatalf("the mass is %v", cdf)
		}
	})
}
