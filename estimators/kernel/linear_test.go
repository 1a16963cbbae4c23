package kernel

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

var secondOrder = []Kernel{Gaussian, Laplace, Uniform, Epanechnikov}

// overSupport integrates f(u) over the u = (at - X)/h that K reaches, for X in b.
func overSupport(k Kernel, b bounds, h, at float64, f func(u float64) float64) float64 {
	reach := map[Kernel]float64{Gaussian: 10, Laplace: 40, Uniform: 0.5, Epanechnikov: 1}[k]
	return quad.Fixed(f, max((at-b.hi)/h, -reach), 0, 40, nil, 0) + quad.Fixed(f, 0, min((at-b.lo)/h, reach), 40, nil, 0)
}

func eachLinear(test func(e KDE, h, at float64)) {
	for _, k := range secondOrder {
		for _, ends := range [][2]*float64{{new(0.0), nil}, {nil, new(1.0)}, {new(0.0), new(1.0)}} {
			for _, h := range []float64{0.07, 3} {
				for _, at := range []float64{0, 0.013, 0.06, 0.5, 0.97, 1} {
					test(KDE{Kernel: k, H: bandwidth.Fixed(h), From: ends[0], To: ends[1], Boundary: Linear}, h, at)
				}
			}
		}
	}
}

// The fit to one value is the kernel itself: its mass is 1 and its mean 0, at every point.
func TestLinearKernelHasItsMoments(t *testing.T) {
	eachLinear(func(e KDE, h, at float64) {
		for j, want := range []float64{1, 0} {
			got := overSupport(e.Kernel, e.bounds(), h, at, func(u float64) float64 {
				x := min(max(at-u*h, e.bounds().lo), e.bounds().hi)
				return math.Pow(u, float64(j)) * h * testenv.At(testenv.Fit(t, e, testenv.Sample(t, x)).Density, at)
			})
			if !(math.Abs(got-want) < 1e-8) {
				t.Errorf("%s at %g: moment %d is %v", e.Name(), at, j, got)
			}
		}
	})
}

func TestLinearIsTheDirectSum(t *testing.T) {
	s := testenv.Draw(t, truths.Beta(1, 2), 500, 1)
	x, _ := s.Values(nil)
	eachLinear(func(e KDE, h, at float64) {
		kernel := definitions[e.Kernel]
		var a [3]float64
		for j := range a {
			a[j] = overSupport(e.Kernel, e.bounds(), h, at, func(u float64) float64 { return math.Pow(u, float64(j)) * kernel(u) })
		}
		want := 0.0
		for _, v := range x {
			u := (at - v) / h
			want += (a[2] - a[1]*u) * kernel(u) / (a[0]*a[2] - a[1]*a[1]) / (500 * h)
		}
		fit := testenv.Fit(t, e, s)
		if got := testenv.At(fit.Density, at); !(math.Abs(got-want) < 1e-8) {
			t.Errorf("%s at %g: %v, want %v", e.Name(), at, got, want)
		}
		if e.From != nil && testenv.At(fit.Density, -1e-9) != 0 || e.To != nil && testenv.At(fit.Density, 1.01) != 0 {
			t.Errorf("%s has mass outside its support", e.Name())
		}
	})
}

// The reference is a midpoint sum of the exact density.
func TestLinearDistances(t *testing.T) {
	for _, k := range secondOrder {
		for _, truth := range []sim.Truth{truths.Truncate(truths.Exponential(3), 0, 1), truths.Uniform(0, 1)} {
			for _, n := range []int{40, 20_000} {
				for _, h := range []float64{0.04, 0.5, 2} {
					s := testenv.Draw(t, truth, n, 1)
					e := KDE{Kernel: k, H: bandwidth.Fixed(h * profiles[k].perGaussian), From: new(0.0), To: new(1.0), Boundary: Linear}
					fit := testenv.Fit(t, e, s)
					x, f, g := make([]float64, 20_000), make([]float64, 20_000), make([]float64, 20_000)
					for i := range x {
						x[i] = (float64(i) + 0.5) / 20_000
					}
					truth.Density(f, x)
					fit.Density(g, x)
					l1, ise := 0.0, 0.0
					for i := range x {
						l1, ise = l1+math.Abs(f[i]-g[i])/20_000, ise+(f[i]-g[i])*(f[i]-g[i])/20_000
					}
					for i, m := range []sim.Metric{metrics.L1, metrics.ISE} {
						if got, want := testenv.Measure(t, m, truth, fit, s), []float64{l1, ise}[i]; !(math.Abs(got/want-1) < 0.003) {
							t.Errorf("%s of %s on %s, n = %d: %v, want %v", m.Name(), e.Name(), truth.Name(), n, got, want)
						}
					}
				}
			}
		}
	}
}

// The mass is random, and furthest from 1 on the least sample, of 30 values.
func TestLinearConforms(t *testing.T) {
	for _, k := range secondOrder {
		e := KDE{Kernel: k, From: new(0.0), Boundary: Linear}
		if err := conformance.Check(e, conformance.Claims{Scale: true, Signed: true, Mass: 0.2, Truth: truths.Exponential(1)}); err != nil {
			t.Error(err)
		}
	}
	for want, e := range map[string]KDE{
		"needs from":   {Boundary: Linear},
		"second-order": {Boundary: Linear, From: new(0.0), Kernel: FlatTop, H: bandwidth.Fixed(1)},
	} {
		if err := e.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", e.Name(), err)
		}
	}
}

func TestSweepHasTheErrorsOfAFit(t *testing.T) {
	truth := truths.MarronWand(6)
	s := testenv.Draw(t, truth, 30_000, 1)
	for k, p := range profiles {
		e := KDE{Kernel: k}
		trial := e.Sweep(s)
		for _, h := range []float64{0.5 * p.perGaussian, 0.11 * p.perGaussian} {
			quick, _, err := trial(h)
			if err != nil {
				t.Fatal(err)
			}
			got, want := testenv.Measure(t, metrics.L1, truth, quick, s), testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e.With(h), s), s)
			if math.Abs(got/want-1) > 0.001 {
				t.Errorf("%s, h = %g: %v, want %v", k, h, got, want)
			}
		}
	}
}
