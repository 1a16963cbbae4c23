package estimators

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// risk returns the mean error, its standard error, and the errors' standard deviation.
func risk(t *testing.T, truth sim.Truth, e sim.Estimator, m sim.Metric, n, replicates int) (mean, se, sd float64) {
	score, err := m.For(truth)
	if err != nil {
		t.Fatal(err)
	}
	var s sim.Sample
	errors := make([]float64, replicates)
	for i := range errors {
		if err = s.Redraw(sim.Model{Truth: truth}, sim.Key{Seed: 1, Truth: truth.Name(), N: n, Replicate: i + 1}); err == nil {
			errors[i], err = score(testenv.Fit(t, e, &s), &s)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	mean, sd = stat.MeanStdDev(errors, nil)
	return mean, sd / math.Sqrt(float64(replicates)), sd
}

func agree(t *testing.T, what string, got, want, se float64) {
	t.Helper()
	z := (got - want) / se
	t.Logf("%s: %.6g against %.6g, z = %.2f", what, got, want, z)
	if !(math.Abs(z) <= 4) {
		t.Errorf("%s is off by over 4 standard errors", what)
	}
}

// smoothedSquare returns ∫(f * N(0, v/2))², by a sum that is exact to rounding
// for a normal mixture. f comes from the truth itself; the test of R(f) against
// the published table ties it to Marron and Wand.
func smoothedSquare(f []float64, step, v float64) (sum float64) {
	if v == 0 {
		for _, y := range f {
			sum += y * y * step
		}
		return sum
	}
	for lag := 0; lag < len(f) && float64(lag)*step < 8*math.Sqrt(v); lag++ {
		pairs, d := 0.0, float64(lag)*step
		for i, y := range f[lag:] {
			pairs += y * f[i]
		}
		sum += min(float64(lag)+1, 2) * pairs * step * step * math.Exp(-d*d/(2*v)) / math.Sqrt(2*math.Pi*v)
	}
	return sum
}

func exactKernelMISE(truth sim.Truth, n, h float64) float64 {
	const step = 0.004
	x := make([]float64, 4000)
	for i := range x {
		x[i] = float64(i)*step - 8
	}
	f := make([]float64, len(x))
	truth.Density(f, x)
	return 1/(2*math.SqrtPi*n*h) + (1-1/n)*smoothedSquare(f, step, 2*h*h) - 2*smoothedSquare(f, step, h*h) + smoothedSquare(f, step, 0)
}

func TestKernelMISE(t *testing.T) {
	// The best bandwidth and its MISE at n = 1000, from the mixtures' closed form.
	best := [][2]float64{
		{0.27234, 0.001030}, {0.18414, 0.001567}, {0.04143, 0.008383}, {0.04411, 0.007582}, {0.02848, 0.010188},
		{0.22085, 0.001397}, {0.15750, 0.001990}, {0.16971, 0.001884}, {0.18292, 0.001800}, {0.05157, 0.006668},
		{0.21761, 0.002881}, {0.06777, 0.006353}, {0.10304, 0.004519}, {0.04303, 0.010298}, {0.04225, 0.008724},
	}
	for k, b := range best {
		truth := truths.MarronWand(k + 1)
		t.Run(truth.Name(), func(t *testing.T) {
			t.Parallel()
			if exact := exactKernelMISE(truth, 1000, b[0]); math.Abs(exact-b[1]) > 1e-6 {
				t.Fatalf("the formula gives %g, and the table %g", exact, b[1])
			}
			for _, size := range [][2]int{{100, 2000}, {1000, 2000}, {100_000, 200}} {
				n := float64(size[0])
				h := b[0] * math.Pow(n/1000, -0.2)
				mean, se, _ := risk(t, truth, kernel.KDE{H: bandwidth.Fixed(h)}, metrics.ISE, size[0], size[1]*testenv.Pick(1, 10))
				agree(t, fmt.Sprint("n = ", n), mean, exactKernelMISE(truth, n, h), se)
			}
		})
	}
}

func TestHistogramMISE(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		truth     sim.Truth
		n         int
		h, square float64 // square is ∫f²
	}{
		{truths.Normal(0, 1), 100, 0.75, 0.5 / math.SqrtPi},
		{truths.Normal(0, 1), 1000, 0.35, 0.5 / math.SqrtPi},
		{truths.Normal(0, 1), 100_000, 0.075, 0.5 / math.SqrtPi},
		{truths.Exponential(1), 1000, 0.2, 0.5},
		{truths.Cauchy(0, 1), 1000, 0.5, 0.5 / math.Pi},
		{truths.BerlinetDevroye(15), 1000, 0.03, 2},
	} {
		n, squares := float64(c.n), 0.0
		for k := -5000.0; k < 5000; k++ {
			p := testenv.At(c.truth.CDF, (k+1)*c.h) - testenv.At(c.truth.CDF, k*c.h)
			squares += p * p
		}
		replicates := min(2000, 20_000_000/c.n) * testenv.Pick(1, 10)
		mean, se, _ := risk(t, c.truth, histogram.Histogram{H: bandwidth.Fixed(c.h)}, metrics.ISE, c.n, replicates)
		agree(t, fmt.Sprint(c.truth.Name(), ", n = ", n), mean, (1-(n+1)*squares)/(n*c.h)+c.square, se)
	}
}

// Simensen, Christensen and Hjort (2025), arXiv:2505.22034, give these mean L2
// errors for Wand's rule. Each is from 500 replicates, and rounded.
func TestPublishedHistogramRisks(t *testing.T) {
	t.Parallel()
	e := histogram.Histogram{H: bandwidth.Wand, Origin: histogram.Origin{Range: true}}
	for k, published := range map[int][]float64{1: {0.1646, 0.1057, 0.0624, 0.0377, 0.0222}, 10: {0.2771, 0.2371, 0.1705, 0.0824, 0.0434}} {
		for i, n := range []int{50, 200, 1000, 5000, 25000} {
			mean, se, sd := risk(t, truths.MarronWand(k), e, metrics.L2, n, testenv.Pick(500, 5000))
			agree(t, fmt.Sprintf("mw%d, n = %d", k, n), mean, published[i], math.Sqrt(se*se+sd*sd/500+1e-8/12))
		}
	}
}
