package kernel

import (
	"fmt"
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

var definitions = map[Kernel]func(u float64) float64{
	Gaussian:     func(u float64) float64 { return math.Exp(-u*u/2) / math.Sqrt(2*math.Pi) },
	Laplace:      func(u float64) float64 { return math.Exp(-math.Abs(u)) / 2 },
	Uniform:      func(u float64) float64 { return max(0, math.Copysign(1, 0.5-math.Abs(u))) },
	Epanechnikov: func(u float64) float64 { return max(0, 0.75*(1-u*u)) },
	FlatTop:      func(u float64) float64 { return 2 * math.Sin(1.5*u) * math.Sin(u/2) / (math.Pi * u * u) },
}

func direct(k Kernel, x []float64, h, at float64) (sum float64) {
	for _, v := range x {
		sum += definitions[k]((at - v) / h)
	}
	return sum / (float64(len(x)) * h)
}

func TestDensityIsTheDirectSum(t *testing.T) {
	for k := range definitions {
		for _, truth := range []sim.Truth{truths.MarronWand(10), truths.Cauchy(0, 1), truths.Uniform(0, 1)} {
			for _, n := range []int{1, 7, 3000} {
				s := testenv.Draw(t, truth, n, 1)
				x, _ := s.Values(nil)
				e := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Fixed(0.3)}, s)
				for at := -9.01; at < 9; at += 0.37 {
					want := direct(k, x, 0.3, at)
					// Far tails keep their relative accuracy too.
					if got := testenv.At(e.Density, at); math.Abs(got-want) > min(1e-9, 1e-4*math.Abs(want)+1e-300) {
						t.Fatalf("%s on %s, n = %d: %v at %g, want %v", k, truth.Name(), n, got, at, want)
					}
					if got := testenv.At(e.(sim.LogDensitier).LogDensity, at); want > 1e-300 && math.Abs(got-math.Log(want)) > 1e-4 {
						t.Fatalf("%s on %s, n = %d: log %v at %g, want %v", k, truth.Name(), n, got, at, math.Log(want))
					}
				}
			}
		}
	}
}

func TestReflectionIsTheSumOverImages(t *testing.T) {
	s := testenv.Draw(t, truths.Beta(1, 2), 20, 1)
	x, _ := s.Values(nil)
	for k := range definitions {
		for _, h := range []float64{0.1, 3} {
			both := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Fixed(h), From: new(0.0), To: new(1.0)}, s)
			upper := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Fixed(h), To: new(1.0)}, s)
			for _, at := range []float64{0, 0.013, 0.5, 0.97, 1} {
				want := 0.0
				for shift := -4000.0; shift <= 4000; shift += 2 {
					want += direct(k, x, h, at+shift) + direct(k, x, h, shift-at)
				}
				// The flat-top's images are cut short above, by up to this much.
				if got := testenv.At(both.Density, at); math.Abs(got-want) > 1e-5 {
					t.Errorf("%s, h = %g, two ends: %v at %g, want %v", k, h, got, at, want)
				}
				if got, want := testenv.At(upper.Density, at), direct(k, x, h, at)+direct(k, x, h, 2-at); math.Abs(got-want) > 1e-9 {
					t.Errorf("%s, h = %g, one end: %v at %g, want %v", k, h, got, at, want)
				}
			}
			if testenv.At(both.Density, -0.01) != 0 || testenv.At(upper.Density, 1.01) != 0 {
				t.Errorf("%s has mass outside its support", k)
			}
		}
	}
	if _, err := (KDE{From: new(0.5)}).Fit(s); err == nil {
		t.Error("values outside the support were accepted")
	}
}

// unbinned hides an estimate's stand-in.
type unbinned struct {
	sim.Estimate
	sim.Shaper
}

func TestStandInKeepsDistances(t *testing.T) {
	for k := range definitions {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			n, h := 20_000, 0.15*profiles[k].perGaussian
			measures := []sim.Metric{metrics.L1, metrics.ISE, metrics.Sup, metrics.KS, metrics.Hellinger}
			if k == FlatTop { // its exact form costs n at each point, and has no root
				n, h, measures = 20, 0.4, measures[:4]
			}
			for _, c := range []struct {
				truth    sim.Truth
				from, to *float64
			}{
				{truths.Normal(0, 1), nil, nil}, {truths.MarronWand(11), nil, nil}, {truths.BerlinetDevroye(15), nil, nil},
				{truths.Exponential(1), new(0.0), nil}, {truths.Uniform(0, 1), new(0.0), new(1.0)},
			} {
				s := testenv.Draw(t, c.truth, n, 1)
				e, ok := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Fixed(h), From: c.from, To: c.to}, s).(*estimate)
				if !ok {
					continue // a cosine series, which is its own stand-in
				}
				if e.binned == nil {
					t.Fatalf("%s: there is no stand-in to test", c.truth.Name())
				}
				for _, m := range measures {
					got, want := testenv.Measure(t, m, c.truth, e, s), testenv.Measure(t, m, c.truth, unbinned{e, e}, s)
					if got != want && !(math.Abs(got/want-1) < 0.002) {
						t.Errorf("%s on %s: %v, and unbinned %v", m.Name(), c.truth.Name(), got, want)
					}
				}
			}
		})
	}
}

func TestHardCases(t *testing.T) {
	fixed := func(h float64, x ...float64) sim.Estimate {
		return testenv.Fit(t, KDE{H: bandwidth.Fixed(h)}, testenv.Sample(t, x...))
	}
	check := func(what string, got, want, tolerance float64) {
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s: %v, want %v", what, got, want)
		}
	}
	normal, exponential := truths.Normal(0, 1), truths.Exponential(1)
	check("a huge bandwidth", testenv.At(fixed(1e4, 0).Density, 0), 3.989423e-5, 1e-11)
	mass, _ := metrics.Mass(fixed(1e4, 0), nil, normal)
	check("its mass", mass, 1, 1e-5)

	x, many := make([]float64, 100), make([]float64, 100)
	for i := range x {
		x[i] = float64(i) / 10
	}
	fixed(1, -1, 0, 2).Density(many, x)
	check("one point of many", many[0], 0.2316347, 1e-7)
	check("one point alone", testenv.At(fixed(1, -1, 0, 2).Density, 0), many[0], 0)
	check("a far log density", testenv.At(fixed(1, 0).(sim.LogDensitier).LogDensity, 40), -800.9189385, 1e-7)

	apart := fixed(0.1, 0, 0.1, 50)
	check("between bumps", testenv.At(apart.Density, 25), 0, 0)
	check("their Hellinger distance", testenv.Measure(t, metrics.Hellinger, normal, apart, nil), 1, 1)

	reflected := testenv.Fit(t, KDE{H: bandwidth.Fixed(1), From: new(0.0)}, testenv.Sample(t, 0))
	check("reflected", testenv.At(reflected.Density, 0), 0.7978846, 1e-7)
	// Inside the support the plain estimate lies below the truth, by 1/2 in all.
	check("the leaked half counts", testenv.Measure(t, metrics.L1, exponential, fixed(1, 0), nil), 1, 0.003)
}

// Standard results for a Gaussian kernel on the standard normal.
func TestDivergencesFollowTheTails(t *testing.T) {
	normal := truths.Normal(0, 1)
	s := testenv.Draw(t, normal, 200, 1)
	for _, c := range []struct {
		metric   sim.Metric
		truth    sim.Truth
		kernel   Kernel
		h        float64
		infinite bool
	}{
		{metrics.Pearson, normal, Gaussian, 0.7, true}, {metrics.Pearson, normal, Gaussian, 0.8, false},
		{metrics.ReversePearson, normal, Gaussian, 1.42, true}, {metrics.ReversePearson, normal, Gaussian, 1, false},
		{metrics.ReversePearson, normal, Laplace, 0.1, true}, {metrics.Pearson, normal, Laplace, 0.1, false},
		{metrics.KL, normal, Gaussian, 0.01, false}, {metrics.KL, normal, Epanechnikov, 3, true},
		{metrics.ReverseKL, normal, Epanechnikov, 0.1, false}, {metrics.ReverseKL, truths.Uniform(-9, 9), Gaussian, 0.01, true},
		{metrics.KL, truths.StudentT(2), Gaussian, 1, true}, {metrics.KL, truths.StudentT(2), Laplace, 1, false},
	} {
		e := testenv.Fit(t, KDE{Kernel: c.kernel, H: bandwidth.Fixed(c.h)}, s)
		if got := testenv.Measure(t, c.metric, c.truth, e, s); math.IsInf(got, 1) != c.infinite {
			t.Errorf("%s on %s, %s kernel, h = %g: %v", c.metric.Name(), c.truth.Name(), c.kernel, c.h, got)
		}
	}
}

func TestRulesAreConverted(t *testing.T) {
	s := testenv.Sample(t, 0, 1, 3, 4, 9)
	for k, ratio := range map[Kernel]float64{Gaussian: 1, Laplace: 0.7398, Uniform: 3.4802, Epanechnikov: 2.2138} {
		h := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Silverman}, s).(sim.Parametric).Params()["h"]
		if math.Abs(h/1.460377-ratio) > 1e-4 {
			t.Errorf("%s: h = %v", k, h)
		}
	}
}

func ExampleKDE() {
	s, _ := sim.NewSample([]float64{-1, 0, 2})
	e, _ := KDE{H: bandwidth.Fixed(1)}.Fit(s)
	density := make([]float64, 2)
	e.Density(density, []float64{0, 2})
	fmt.Printf("%.5f\n", density)
	// Output: [0.23163 0.15246]
}

// Between two ends the estimate is a cosine series, whose ISE from the uniform
// density is a plain sum. With a wide h it is tiny.
func TestNearlyFlatReflection(t *testing.T) {
	uniform := truths.Uniform(0, 1)
	s := testenv.Draw(t, uniform, 30000, 1)
	x, _ := s.Values(nil)
	for k, transform := range map[Kernel]func(float64) float64{
		Gaussian: func(t float64) float64 { return math.Exp(-t * t / 2) },
		Laplace:  func(t float64) float64 { return 1 / (1 + t*t) },
	} {
		for _, h := range []float64{0.17, 0.24, 1} {
			want := 0.0
			for j := 1.0; j < 60; j++ {
				c := 0.0
				for _, v := range x {
					c += math.Cos(j*math.Pi*v) / float64(len(x))
				}
				want += 2 * math.Pow(c*transform(j*math.Pi*h), 2)
			}
			e := testenv.Fit(t, KDE{Kernel: k, H: bandwidth.Fixed(h), From: new(0.0), To: new(1.0)}, s)
			if got := testenv.Measure(t, metrics.ISE, uniform, e, s); math.Abs(got/want-1) > 0.003 {
				t.Errorf("%s, h = %g: %v, want %v", k, h, got, want)
			}
		}
	}
}
