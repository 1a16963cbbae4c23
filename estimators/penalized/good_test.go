package penalized

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func fit(t testing.TB, b float64, x ...float64) *estimate {
	t.Helper()
	return testenv.Fit(t, Good{H: bandwidth.Fixed(b)}, testenv.Sample(t, x...)).(*estimate)
}

// The values come from a dense fixed-point iteration with 40 digits.
func TestReference(t *testing.T) {
	var cases []struct {
		Sample, X, Density         []float64
		B, H, Objective, Roughness float64
	}
	data, err := os.ReadFile("testdata/good.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range cases {
		e := fit(t, c.B, c.Sample...)
		check := func(what string, got, want float64) {
			if !(math.Abs(got-want) <= 1e-9) {
				t.Errorf("b = %g: %s is %.12g, want %.12g", c.B, what, got, want)
			}
		}
		check("h", e.Params()["h"], c.B)
		check("the penalty", e.Params()["penalty"], c.H)
		for i, x := range c.X {
			check(fmt.Sprint("the density at ", x), testenv.At(e.Density, x), c.Density[i])
		}
		objective := c.H * c.H * c.Roughness
		for _, x := range c.Sample {
			objective -= testenv.At(e.LogDensity, x) / float64(len(c.Sample))
		}
		check("the objective", objective, c.Objective)
	}
}

// residual returns the relative error in (1.22) at a point, by direct summation.
func residual(e *estimate, at float64) float64 {
	u := make([]float64, len(e.x)+1)
	e.Density(u, append(slices.Clone(e.x), at))
	for i := range u {
		u[i] = math.Sqrt(u[i]) * e.Params()["penalty"] / e.b
	}
	sum := 0.0
	for i, x := range e.x {
		sum += math.Exp(-math.Abs(at-x)/e.b) / (2 * e.b) / u[i]
	}
	return math.Abs(sum/float64(len(e.x))/u[len(e.x)] - 1)
}

// integrate applies Gauss's rule between all kinks, and along every slope.
func integrate(x []float64, b float64, f func(float64) float64) (total float64) {
	var edges []float64
	for _, v := range x {
		for _, d := range []float64{0, 2, 6, 20} {
			edges = append(edges, v-d*b, v+d*b)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i := range edges[1:] {
		total += quad.Fixed(f, edges[i], edges[i+1], 12, quad.Legendre{}, 0)
	}
	return total
}

func TestAwkwardSamplesSolveTheEquation(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		law := rapid.SampledFrom([]sim.Truth{truths.Normal(0, 1), truths.Cauchy(0, 1), truths.Gamma(0.05, 1)}).Draw(r, "law")
		x, _ := testenv.Draw(t, law, rapid.IntRange(1, 60).Draw(r, "n"), rapid.IntRange(1, 1e6).Draw(r, "replicate")).Values(nil)
		if step := rapid.SampledFrom([]float64{0, 0.1, 1e6}).Draw(r, "rounding"); step > 0 {
			for i := range x {
				x[i] = step * math.Round(x[i]/step)
			}
		}
		b := math.Pow(10, float64(rapid.IntRange(-16, 16).Draw(r, "2 log b"))/2)
		e := fit(t, b, x...)
		for _, v := range x {
			for _, at := range []float64{v, v + 0.3*b, v - 7*b} {
				if miss := residual(e, at); !(miss < 1e-12) {
					r.Fatalf("the residual at %g is %g", at, miss)
				}
				if g, log := testenv.At(e.Density, at), testenv.At(e.LogDensity, at); !(math.Abs(math.Log(g)-log) < 1e-12) {
					r.Fatalf("at %g the density is %g but its log %g", at, g, log)
				}
			}
		}
		// The nodes of the quadrature are rounded to the floats near the data.
		tolerance := 1e-9 + 0x1p-50*max(-e.x[0], e.x[len(x)-1])/b
		if mass := integrate(x, b, func(at float64) float64 { return testenv.At(e.Density, at) }); !(math.Abs(mass-1) < tolerance) {
			r.Fatalf("the mass is 1%+g", mass-1)
		}
	})
}

func TestLargeSampleSolvesTheEquation(t *testing.T) {
	e := testenv.Fit(t, Good{}, testenv.Draw(t, truths.Normal(0, 1), testenv.Pick[int](1e5, 1e6), 1)).(*estimate)
	for _, at := range []float64{e.x[0], -1, 0.01, 3} {
		if miss := residual(e, at); !(miss < 1e-10) {
			t.Errorf("the residual at %g is %g", at, miss)
		}
	}
}

// One value gives the density exp(-2|x|/b)/b, and so does each of two far apart.
func TestLogDensityWhereTheDensityUnderflows(t *testing.T) {
	e := fit(t, 0.5, 0, 1e4)
	for x, want := range map[float64]float64{-1e3: -4e3, 2e3: -8e3, 5e3: -2e4 + math.Log(4), 1e300: -4e300} {
		if got := testenv.At(e.LogDensity, x); !(math.Abs(got/want-1) < 1e-14) {
			t.Errorf("at %g: got %v, want %v", x, got, want)
		}
	}
}

// everyKink declares each observation, and leaves nothing for the integrals to find.
type everyKink struct{ *estimate }

func (e everyKink) Shape() sim.Shape {
	shape := e.estimate.Shape()
	near, _, _ := splitRemote(e.x, e.b)
	shape.Breaks = slices.Compact(slices.Clone(near))
	return shape
}

func TestShapeLeavesOutOnlyHarmlessKinks(t *testing.T) {
	all := []sim.Metric{metrics.L1, metrics.ISE, metrics.Sup, metrics.Hellinger, metrics.KL, metrics.ReverseKL, metrics.KS}
	names := testenv.Pick([]string{"normal", "cauchy", "bd8", "mw10"}, []string{"normal", "uniform", "cauchy", "t:df=0.5", "bd8", "bd14", "bd19", "bd26", "mw10", "mw14"})
	worst := 0.0
	for _, name := range names {
		truth, err := truths.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range testenv.Pick([]int{30, 2000}, []int{10, 30, 200, 2000, 30000}) {
			e := testenv.Fit(t, Good{}, testenv.Draw(t, truth, n, 1)).(*estimate)
			for _, m := range all {
				got, want := testenv.Measure(t, m, truth, e, nil), testenv.Measure(t, m, truth, everyKink{e}, nil)
				if got == want {
					continue
				}
				if worst = max(worst, math.Abs(got/want-1)); !(math.Abs(got/want-1) < 0.002) {
					t.Errorf("%s on %s, n = %d: got %g, want %g", m.Name(), name, n, got, want)
				}
			}
		}
	}
	t.Logf("largest relative difference: %.2g", worst)
}

func TestDistancesWithARemoteValue(t *testing.T) {
	truth := truths.Normal(0, 1)
	for _, m := range []sim.Metric{metrics.L1, metrics.ISE, metrics.Sup} {
		got := testenv.Measure(t, m, truth, fit(t, 0.3, -1, 0, 0.5, 1e20, 1e20), nil)
		if want := testenv.Measure(t, m, truth, fit(t, 0.3, -1, 0, 0.5, 100, 100), nil); !(math.Abs(got/want-1) < 1e-3) {
			t.Errorf("%s: got %g, want %g", m.Name(), got, want)
		}
	}
}

func TestOracleBeatsEveryBandwidth(t *testing.T) {
	truth := truths.MarronWand(6)
	s := testenv.Draw(t, truth, 300, 1)
	oracle, err := Good{H: bandwidth.Oracle, Metric: "ise"}.Given(truth)
	if err != nil {
		t.Fatal(err)
	}
	ise := func(e sim.Estimator) float64 { return testenv.Measure(t, metrics.ISE, truth, testenv.Fit(t, e, s), s) }
	least := ise(oracle)
	for h := 0.03; h < 3; h *= 1.2 {
		if other := ise(Good{}.With(h)); other < 0.999*least {
			t.Errorf("h = %g has the error %g, and the oracle %g", h, other, least)
		}
	}
}

func TestBadBandwidthsFail(t *testing.T) {
	for _, h := range []bandwidth.Rule{bandwidth.Fixed(0), bandwidth.Fixed(math.NaN()), bandwidth.BinRule("scott"), bandwidth.Fixed(0.01)} {
		if _, err := (Good{H: h}).Fit(testenv.Sample(t, 1e13, 1e13+0.05)); err == nil {
			t.Errorf("h=%s gave a fit", h)
		}
	}
}

// BenchmarkGood includes making the sample and choosing the bandwidth.
func BenchmarkGood(b *testing.B) {
	for _, n := range []int{1e4, 1e6} {
		s := testenv.Draw(b, truths.Normal(0, 1), n, 1)
		for name, view := range map[string]func([]float64) ([]float64, error){"sorted": s.Sorted, "drawn": s.Values} {
			x, _ := view(nil)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					testenv.Fit(b, Good{}, testenv.Sample(b, x...))
				}
			})
		}
	}
}
