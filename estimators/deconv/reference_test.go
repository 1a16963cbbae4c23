package deconv

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

var (
	normalNoise  = truths.Normal(0, 0.5)
	laplaceNoise = truths.Laplace(0, 0.5/math.Sqrt2)
)

type fixed = bandwidth.Fixed

func noisy(t testing.TB, noise sim.Truth, x ...float64) *sim.Sample {
	t.Helper()
	s, err := sim.NewNoisySample(x, noise)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func draw(t testing.TB, truth, noise sim.Truth, n, replicate int) *sim.Sample {
	t.Helper()
	s, err := sim.Model{Truth: truth, Noise: noise}.Draw(1, n, replicate)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func params(e sim.Estimate) map[string]float64 { return e.(sim.Parametric).Params() }

// opaque hides what a law is, as a user's own would.
type opaque struct{ sim.Truth }

func (o opaque) Name() string { return "own " + o.Truth.Name() }

// The reference values come from unbinned quadrature, sine series and cone programs.
func TestReferenceValues(t *testing.T) {
	var cases []struct {
		Estimator, Noise   string
		Sample, X, Density []float64
		Tolerance          float64
		Parameters         map[string][2]float64 // the value and its tolerance
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	estimators := []sim.Estimator{
		EM{Steps: fixed(10), Start: "normal"}, EMS{H: fixed(0.2)}, NEMS{H: fixed(0.2)},
		Good{H: fixed(0.25)}, Good{Roughness: new(0.6387537451)}, Good{Roughness: new(0.7332589988)},
		Fourier{H: fixed(0.15), Output: Raw}, Fourier{Kernel: Sinc, H: fixed(0.3), Output: Raw}, Fourier{Kernel: Tikhonov, H: fixed(0.05), Output: Raw},
	}
	for _, c := range cases {
		estimator := estimators[slices.IndexFunc(estimators, func(e sim.Estimator) bool { return e.Name() == c.Estimator })]
		known, _ := truths.Parse(c.Noise)
		for _, noise := range []sim.Truth{known, opaque{known}} {
			e, worst := testenv.Fit(t, estimator, noisy(t, noise, c.Sample...)), 0.0
			for i, f := range evaluate(e.Density, c.X...) {
				worst = max(worst, math.Abs(f-c.Density[i]))
			}
			t.Logf("%s, %s: off by %.1e; %v", c.Estimator, noise.Name(), worst, params(e))
			if !(worst <= c.Tolerance) {
				t.Errorf("%s, %s: the density is off by %g, over %g", c.Estimator, noise.Name(), worst, c.Tolerance)
			}
			for name, want := range c.Parameters {
				if got := params(e)[name]; !(math.Abs(got-want[0]) <= want[1]) {
					t.Errorf("%s, %s: %s is %v, not %v", c.Estimator, noise.Name(), name, got, want[0])
				}
			}
		}
	}
}

// For normal noise and normal data of variance v, both give the normal density
// whose variance u solves u²(u + s² - v) = h²(u + s²)².
func TestNormalFixedPoint(t *testing.T) {
	const s, h = 0.5, 0.2
	// Normal quantiles lack the far tails, so two of them are moved to make up the variance.
	const n = 1 << 20
	quantiles, squares := make([]float64, n), 0.0
	for i := range quantiles {
		quantiles[i] = distuv.Normal{Sigma: math.Sqrt(1.25)}.Quantile((float64(i) + 0.5) / n)
		squares += quantiles[i] * quantiles[i]
	}
	quantiles[n-1] = math.Sqrt(quantiles[0]*quantiles[0] + (1.25*n-squares)/2)
	quantiles[0] = -quantiles[n-1]
	for _, c := range []struct {
		x       []float64
		mean, v float64
	}{{[]float64{0}, 0, 0}, {[]float64{0.317}, 0.317, 0}, {quantiles, 0, 1.25}} {
		excess := func(u float64) float64 { return u*u*(u+s*s-c.v) - h*h*(u+s*s)*(u+s*s) }
		u := numeric.Root(excess, 0, 3, excess(0), excess(3), 1e-14)
		for _, estimator := range []sim.Estimator{EMS{H: fixed(h)}, NEMS{H: fixed(h)}} {
			e := testenv.Fit(t, estimator, noisy(t, normalNoise, c.x...))
			variance, worst := 0.0, 0.0
			for y := -8.0; y < 8; y += 0.001 {
				f := testenv.At(e.Density, c.mean+y)
				variance += y * y * f * 0.001
				worst = max(worst, math.Abs(f-distuv.Normal{Sigma: math.Sqrt(u)}.Prob(y)))
			}
			t.Logf("%s, n = %d: u = %.8f is off by %.1e, the density by %.1e", estimator.Name(), len(c.x), u, variance-u, worst)
			if !(math.Abs(variance-u) < 1e-6 && worst < 1e-6) {
				t.Error("that is over 1e-6")
			}
		}
	}
}
