package kernel_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestFlatTopCrowdsKeepTheSum(t *testing.T) {
	const h = 0.2
	s := testenv.Draw(t, truths.Cauchy(1e4, 1), 2000, 1)
	values, _ := s.Values(nil)
	e := testenv.Fit(t, kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(h)}, s)
	_, greatest := s.Range()
	for _, x := range []float64{1e4, 1e4 + 0.37, 1e4 - 5, 1e4 + 300, greatest + 0.5} {
		want, size := 0.0, 0.0
		for _, v := range values {
			u := (x - v) / h
			want += 2 * math.Sin(1.5*u) * math.Sin(u/2) / (math.Pi * u * u * h * float64(len(values)))
			size += 1 / ((1 + u*u) * h * float64(len(values)))
		}
		if got := testenv.At(e.Density, x); !(math.Abs(got-want) < 1e-9*size) {
			t.Errorf("the density at %g is %.12g, want %.12g", x, got, want)
		}
	}
}

// With much bias, the error has ripples that fade only like 1/x².
func TestFlatTopDistancesKeepTheirTails(t *testing.T) {
	const step, reach = 1.0 / 32, 3000
	truth := truths.Normal(0, 1)
	s := testenv.Draw(t, truth, testenv.Pick(1<<14, 1<<20), 1)
	e := testenv.Fit(t, kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(0.5)}, s)
	var l1, outer, gap, ks, ksTail float64
	for x := -reach + step/2; x < reach; x += step {
		d := (testenv.At(e.Density, x) - testenv.At(truth.Density, x)) * step
		l1, gap = l1+math.Abs(d), gap+d
		if math.Abs(x) > reach/2 {
			outer += math.Abs(d) // as much again lies beyond
		}
		if ks = max(ks, math.Abs(gap)); x+step/2 >= 3 {
			ksTail = max(ksTail, math.Abs(gap))
		}
	}
	for m, want := range map[metrics.Distance]float64{metrics.L1: l1 + outer, metrics.KS: ks, metrics.KS.Over(3, math.Inf(1)): ksTail} {
		got := testenv.Measure(t, m, truth, e, s)
		if t.Logf("%s is off by %.3f%%", m.Name(), 100*(got/want-1)); !(math.Abs(got/want-1) < 0.003) {
			t.Errorf("%s = %.6g, want %.6g", m.Name(), got, want)
		}
	}
}

// At a cusp the error gathers within a few nodes of the binned form.
func TestFlatTopErrorAtACusp(t *testing.T) {
	const step, reach = 1.0 / 256, 15
	truth := truths.Laplace(0, 1)
	s := testenv.Draw(t, truth, 60_000, 1)
	e := testenv.Fit(t, kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(0.3)}, s)
	want := 0.0
	for x := -reach + step/2; x < reach; x += step {
		d := testenv.At(e.Density, x) - testenv.At(truth.Density, x)
		want += d * d * step
	}
	if got := testenv.Measure(t, metrics.ISE, truth, e, s); !(math.Abs(got/want-1) < 0.003) {
		t.Errorf("ise = %.6g, want %.6g", got, want)
	}
}

func TestKolmogorovOfSignedEstimatesWithAnEnd(t *testing.T) {
	const step, reach = 1.0 / 512, 15
	truth, h := truths.Exponential(1), bandwidth.Fixed(0.1)
	s := testenv.Draw(t, truth, 200, 1)
	for _, estimator := range []kernel.KDE{
		{Kernel: kernel.FlatTop, H: h, From: new(0.0)},
		{H: h, From: new(0.0), Boundary: kernel.Linear},
		{Kernel: kernel.Laplace, H: h, From: new(0.0), Boundary: kernel.Linear},
		{Kernel: kernel.Epanechnikov, H: h, From: new(-0.0625), To: new(14.0), Boundary: kernel.Linear},
	} {
		e := testenv.Fit(t, estimator, s)
		var gap, want float64
		for x := *estimator.From + step/2; x < reach; x += step {
			gap += (testenv.At(e.Density, x) - testenv.At(truth.Density, x)) * step
			want = max(want, math.Abs(gap))
		}
		if got := testenv.Measure(t, metrics.KS, truth, e, s); !(math.Abs(got/want-1) < 0.003) {
			t.Errorf("%s: ks = %.6g, want %.6g", estimator.Name(), got, want)
		}
	}
}

func TestCDFIntegratesTheDensity(t *testing.T) {
	s := testenv.Draw(t, truths.Beta(2, 3), 300, 1)
	for _, k := range []kernel.Kernel{kernel.Gaussian, kernel.Laplace, kernel.Uniform, kernel.Epanechnikov, kernel.FlatTop} {
		for _, ends := range [][2]*float64{{}, {new(0.0), nil}, {nil, new(1.0)}, {new(0.0), new(1.0)}} {
			estimator := kernel.KDE{Kernel: k, H: bandwidth.Fixed(0.07), From: ends[0], To: ends[1]}
			e := testenv.Fit(t, estimator, s)
			cdf, ok := e.(sim.CDFer)
			if !ok {
				continue
			}
			tol := map[kernel.Kernel]float64{kernel.Gaussian: 1e-9, kernel.FlatTop: 1e-9, kernel.Uniform: 1e-3, kernel.Laplace: 1e-5, kernel.Epanechnikov: 1e-5}[k]
			want := quad.Fixed(func(x float64) float64 { return testenv.At(e.Density, x) }, 0.02, 0.61, 500, nil, 0)
			if got := testenv.At(cdf.CDF, 0.61) - testenv.At(cdf.CDF, 0.02); !(math.Abs(got-want) < tol) {
				t.Errorf("%s: the CDF rises by %.10g, want %.10g", estimator.Name(), got, want)
			}
			if lo, hi := testenv.At(cdf.CDF, -1e290), testenv.At(cdf.CDF, 1e290); !(math.Abs(lo)+math.Abs(hi-1) < 1e-9) {
				t.Errorf("%s: the CDF runs from %g to %g", estimator.Name(), lo, hi)
			}
		}
	}
}
