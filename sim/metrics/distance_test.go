package metrics_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

var inf = math.Inf(1)

func phi(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// near reports whether got keeps the promised accuracy.
func near(got, want float64) bool {
	return got == want || math.Abs(got-want) <= 0.003*math.Abs(want) && !math.IsInf(want, 0)
}

// Any truth can stand as an estimate, so closed forms check the integrals.
func TestClosedForms(t *testing.T) {
	normal, shifted := truths.Normal(0, 1), truths.Normal(1, 1)
	uniform, exponential := truths.Uniform(0, 1), truths.Exponential(1)
	pearsonOfSD := func(s float64) float64 { return s*s/math.Sqrt(2*s*s-1) - 1 }
	for _, c := range []struct {
		metric          sim.Metric
		truth, estimate sim.Truth
		want            float64
	}{
		{metrics.L1, normal, shifted, 0.765850},
		{metrics.TV, normal, shifted, 0.382925},
		{metrics.L2, normal, shifted, 0.353268},
		{metrics.Sup, normal, shifted, 0.222943},
		{metrics.Hellinger, normal, shifted, 0.235006},
		{metrics.KL, normal, shifted, 0.5},
		{metrics.Pearson, normal, shifted, 1.718282},
		{metrics.KS, normal, shifted, 0.382925},
		{metrics.L1, truths.Normal(1e6, 1), truths.Normal(1e6+1, 1), 0.7658498},
		{metrics.L2, truths.Normal(0, 1e-40), truths.Normal(1e-40, 1e-40), 0.353268e20},
		{metrics.L1, normal, truths.Normal(1e-8, 1), 1e-8 * math.Sqrt(2/math.Pi)},
		{metrics.KL, normal, truths.Normal(1e-6, 1), 0.5e-12},
		{metrics.L1, normal, truths.Normal(1e9, 1), 2},
		{metrics.L1, truths.Cauchy(0, 1), truths.Cauchy(0, 1), 0},
		{metrics.KL, uniform, uniform, 0},
		{metrics.Hellinger, truths.Beta(0.5, 1), truths.Beta(0.6, 1), 2 - 2*math.Sqrt(0.3)/0.55},

		// Windows.
		{metrics.L1.Over(-inf, 0.5), normal, shifted, 0.382925},
		{metrics.L1.Over(5, 6), normal, shifted, phi(-4) - 2*phi(-5) + phi(-6)},
		{metrics.KS.Over(2, inf), normal, shifted, phi(2) - phi(1)},
		{metrics.KS.Over(-3, -2), normal, shifted, phi(-2) - phi(-3)},
		{metrics.Sup.Over(0, 0.5), normal, shifted, (1 - math.Exp(-0.5)) / math.Sqrt(2*math.Pi)},
		{metrics.L1.Over(5, 6), uniform, uniform, 0},
		{metrics.L1.Over(2, 3), exponential, uniform, math.Exp(-2) - math.Exp(-3)},
		{metrics.ISE.Over(0.25, 1), truths.BerlinetDevroye(8), uniform, math.Log(4)/4 - 0.25},
		{metrics.KL.Over(0, 1), exponential, uniform, 3/math.E - 1},

		// Argument order, supports and tails.
		{metrics.KL, normal, truths.Normal(0, 2), math.Ln2 - 3.0/8},
		{metrics.ReverseKL, normal, truths.Normal(0, 2), 1.5 - math.Ln2},
		{metrics.Pearson, normal, truths.Normal(0, 0.72), pearsonOfSD(0.72)},
		{metrics.Pearson, normal, truths.Normal(0, 0.707), inf},
		{metrics.ReversePearson, truths.Normal(0, 0.72), normal, pearsonOfSD(0.72)},
		{metrics.ReversePearson, normal, truths.Normal(0, 1.42), inf},
		{metrics.KL, uniform, truths.Uniform(0, 0.999), inf},
		{metrics.ReverseKL, uniform, truths.Uniform(0, 0.5), math.Ln2},
		{metrics.ReverseKL, exponential, normal, inf},
		{metrics.KL, truths.Cauchy(0, 1), normal, inf},
		{metrics.KL, truths.Cauchy(0, 1), truths.Laplace(0, 1), inf},
		{metrics.KL, truths.StudentT(2), normal, inf},
		{metrics.KL, truths.StudentT(2.1), normal, math.Log(2*math.Pi)/2 + 21.0/2 - entropyOfT(2.1)},
		{metrics.KL, truths.Cauchy(0, 1), truths.Cauchy(0, 3), math.Log(16.0 / 12)},

		// Poles and zeros: beta(a, 1) is a·x^(a-1).
		{metrics.ISE, truths.Beta(0.51, 1), uniform, 0.51*0.51/0.02 - 1},
		{metrics.ISE, truths.Beta(1, 0.55), uniform, 0.55*0.55/0.1 - 1},
		{metrics.ISE, truths.Beta(1, 0.5), uniform, inf},
		{metrics.Pearson, truths.Beta(0.6, 1), uniform, 0.36/0.2 - 1},
		{metrics.Pearson, truths.Beta(0.5, 1), uniform, inf},
		{metrics.KL, truths.Beta(0.1, 1), uniform, math.Log(0.1) + 9},
		{metrics.KL, truths.BerlinetDevroye(14), normal, inf},
		{metrics.ReversePearson, truths.Beta(1.9, 1), uniform, 1/(1.9*0.1) - 1},
		{metrics.ReversePearson, truths.Beta(2, 2), uniform, inf},
		{metrics.ISE, truths.BerlinetDevroye(15), uniform, 1},
		{metrics.Sup, truths.BerlinetDevroye(28), uniform, inf},
		{metrics.Sup, truths.Beta(2, 2), uniform, 1},
		{metrics.Sup, truths.Beta(1, 1.05), uniform, 1},
		{metrics.Point{X: 1}, truths.Beta(1, 1.05), uniform, 1},
		{metrics.Sup, mix(0.5, truths.Beta(1.05, 1), uniform), uniform, 0.5},
		{metrics.Point{}, mix(0.5, truths.Beta(1.05, 1), uniform), uniform, 0.5},
		{metrics.ReversePearson, mix(0.5, truths.Beta(2, 1), uniform), uniform, math.Log(3) - 1},
		{metrics.ISE, mix(0.001, truths.Beta(1, 0.5), uniform), uniform, inf},
		{metrics.ISE, mix(0.001, truths.Beta(1, 0.6), uniform), uniform, 1e-6 * (0.36/0.2 - 1)},
		{metrics.Point{X: 0.5}, truths.BerlinetDevroye(13), truths.Uniform(-0.5, 0.5), 0.45},
		{metrics.Point{X: -0.5}, truths.BerlinetDevroye(13), truths.Uniform(-0.5, 0.5), -0.05},

		// The logarithm of the extreme value density overflows below -709.
		{metrics.ReverseKL, truths.BerlinetDevroye(7), normal, math.Exp(0.5) - math.Log(2*math.Pi*math.E)/2},
		{metrics.ReverseKL, truths.BerlinetDevroye(7), truths.Laplace(0, 0.5), 4.0/3 - 1},
		{metrics.ReverseKL, truths.BerlinetDevroye(7), truths.Laplace(0, 1), inf},
		{metrics.ReversePearson, truths.BerlinetDevroye(7), normal, inf},
	} {
		got := testenv.Measure(t, c.metric, c.truth, c.estimate, nil)
		if !near(got, c.want) && !(c.want == 0 && got < 1e-14) {
			t.Errorf("%s of %s from %s = %.7g, want %.7g", c.metric.Name(), c.estimate.Name(), c.truth.Name(), got, c.want)
		}
	}
}

func mix(weight float64, a, b sim.Truth) sim.Truth {
	return truths.Mixture(truths.Part{Weight: weight, Truth: a}, truths.Part{Weight: 1 - weight, Truth: b})
}

func entropyOfT(df float64) float64 {
	return (df+1)/2*(mathext.Digamma((df+1)/2)-mathext.Digamma(df/2)) + math.Log(df)/2 + mathext.Lbeta(df/2, 0.5)
}

// The ordering (3.21) of Eggermont and LaRiccia, and KS ≤ TV, hold for every pair.
func TestDistancesAreOrdered(t *testing.T) {
	law := rapid.Custom(func(t *rapid.T) sim.Truth {
		at, scale := rapid.Float64Range(-3, 3).Draw(t, "at"), rapid.Float64Range(0.05, 5).Draw(t, "scale")
		return []sim.Truth{
			truths.Normal(at, scale), truths.Laplace(at, scale), truths.Cauchy(at, scale), truths.Uniform(at, at+scale), truths.Gamma(scale+0.2, 1),
		}[rapid.IntRange(0, 4).Draw(t, "family")]
	})
	testenv.Property(t, func(r *rapid.T) {
		f, g := law.Draw(r, "f"), law.Draw(r, "g")
		if g.Shape().Lo == 0 && testenv.At(g.Density, 1e-300) > 1e3 {
			r.Skip("an estimate with a pole")
		}
		d := func(m sim.Metric) float64 { return testenv.Measure(t, m, f, g, nil) }
		for _, chain := range [][]float64{
			{d(metrics.L1) * d(metrics.L1) / 4, d(metrics.Hellinger), d(metrics.KL), d(metrics.Pearson)},
			{d(metrics.Hellinger), d(metrics.ReverseKL), d(metrics.ReversePearson)},
			{d(metrics.KS), d(metrics.TV), 1},
		} {
			for i := 1; i < len(chain); i++ {
				if !(chain[i-1] <= chain[i]*1.006+1e-12) {
					r.Fatalf("%s from %s: %v is out of order", g.Name(), f.Name(), chain)
				}
			}
		}
	})
}

func TestKolmogorovOfECDF(t *testing.T) {
	truth := truths.Gamma(2, 1)
	for _, n := range []int{1, 2, 10, 5000} {
		s := testenv.Draw(t, truth, n, 1)
		x, _ := s.Sorted(nil)
		want, wantBelow := 0.0, 0.0
		for i, v := range x {
			f := testenv.At(truth.CDF, v)
			if want = max(want, f-float64(i)/float64(n), float64(i+1)/float64(n)-f); i == n/2 {
				wantBelow = want
			}
		}
		e := testenv.Fit(t, parametric.ECDF{}, s)
		if got := testenv.Measure(t, metrics.KS, truth, e, s); math.Abs(got-want) > 1e-15 {
			t.Errorf("n = %d: %v, want %v", n, got, want)
		}
		if got := testenv.Measure(t, metrics.KS.Over(-1, x[n/2]), truth, e, s); math.Abs(got-wantBelow) > 1e-15 {
			t.Errorf("n = %d, to the median: %v, want %v", n, got, wantBelow)
		}
	}
}

// A bump too far out for floats to resolve still counts in full.
func TestRemoteValuesCount(t *testing.T) {
	normal := truths.Normal(0, 1)
	for _, e := range []sim.Estimator{
		kernel.KDE{H: bandwidth.Fixed(0.5)},
		kernel.KDE{H: bandwidth.Fixed(0.5), Kernel: kernel.Epanechnikov},
		kernel.KDE{H: bandwidth.Fixed(0.5), Kernel: kernel.Uniform},
		kernel.KDE{H: bandwidth.Fixed(0.5), Kernel: kernel.FlatTop},
		histogram.Histogram{H: bandwidth.Fixed(0.5)},
	} {
		for _, m := range []sim.Metric{metrics.L1, metrics.ISE, metrics.KS, metrics.Sup.Over(1e4, inf)} {
			distance := func(outlier float64) float64 {
				s := testenv.Sample(t, -0.3, 0.1, 0.8, outlier)
				return testenv.Measure(t, m, normal, testenv.Fit(t, e, s), s)
			}
			for _, outlier := range []float64{1e11, 1e12, 1e17, 1e200} {
				if got, want := distance(outlier), distance(1e5); !near(got, want) {
					t.Errorf("%s of %s with an outlier at %g = %g, and at 1e5 = %g", m.Name(), e.Name(), outlier, got, want)
				}
			}
		}
	}
}

// Bumps that are all too narrow to resolve make the ECDF.
func TestKolmogorovOfSpikes(t *testing.T) {
	truth := truths.Normal(1e7, 1)
	s := testenv.Draw(t, truth, 10, 1)
	want := testenv.Measure(t, metrics.KS, truth, testenv.Fit(t, parametric.ECDF{}, s), s)
	h := bandwidth.Fixed(1e-6)
	for _, e := range []sim.Estimator{kernel.KDE{H: h}, kernel.KDE{H: h, Kernel: kernel.Epanechnikov}, histogram.Histogram{H: h}} {
		if got := testenv.Measure(t, metrics.KS, truth, testenv.Fit(t, e, s), s); !near(got, want) {
			t.Errorf("%s: %v, want %v", e.Name(), got, want)
		}
	}
}

func TestOpaqueEstimates(t *testing.T) {
	normal := truths.Normal(0, 1)
	s := testenv.Draw(t, normal, 50, 1)
	gaussian := func(sd float64) sim.DensityFunc {
		return func(x float64) float64 { return math.Exp(-x*x/(2*sd*sd)) / (sd * math.Sqrt(2*math.Pi)) }
	}
	// Underflow in a far tail is not a gap in the support.
	if got := testenv.Measure(t, metrics.KL, normal, gaussian(0.5), s); !near(got, 1.5-math.Ln2) {
		t.Errorf("KL = %g", got)
	}
	kde := testenv.Fit(t, kernel.KDE{H: bandwidth.Fixed(0.12)}, s)
	opaque := sim.DensityFunc(func(x float64) float64 { return testenv.At(kde.Density, x) })
	if got, want := testenv.Measure(t, metrics.KL, normal, opaque, s), testenv.Measure(t, metrics.KL, normal, kde, s); !near(got, want) {
		t.Errorf("KL of a narrow kernel estimate = %g, want %g", got, want)
	}
	logistic := sim.DensityFunc(func(x float64) float64 { return math.Exp(-x) / math.Pow(1+math.Exp(-x), 2) }) // NaN far out
	if got, want := testenv.Measure(t, metrics.L1, normal, logistic, s), testenv.Measure(t, metrics.L1, normal, truths.BerlinetDevroye(5), s); !near(got, want) {
		t.Errorf("L1 of the logistic density = %g, want %g", got, want)
	}
	rayleigh := sim.DensityFunc(func(x float64) float64 { return max(x, 0) * math.Exp(-x*x/2) })
	if got := testenv.Measure(t, metrics.KL.Over(-1, 1), normal, rayleigh, testenv.Sample(t, 0.5, 1, 2)); got != inf {
		t.Errorf("KL of a density that starts at 0 = %g", got)
	}
	box := sim.DensityFunc(func(x float64) float64 { return float64(max(0, math.Copysign(1, 5-math.Abs(x)))) / 10 })
	if got := testenv.Measure(t, metrics.KL, normal, box, s); got != inf {
		t.Errorf("KL of a box = %g", got)
	}
	testenv.Measure(t, metrics.L1, normal, gaussian(2), s)
	if flags := s.TakeFlags(); flags != nil {
		t.Errorf("a density was flagged: %v", flags)
	}
	testenv.Measure(t, metrics.L1, normal, sim.DensityFunc(func(x float64) float64 { return 0.9 * gaussian(1)(x) }), s)
	if flags := s.TakeFlags(); len(flags) != 1 {
		t.Errorf("a mass of 0.9 gave the flags %v", flags)
	}
	for _, c := range []struct {
		metric sim.Metric
		e      sim.DensityFunc
		want   string
	}{
		{metrics.Pearson, gaussian(0.5), "underflows"},
		{metrics.L1, func(x float64) float64 { return math.Sqrt(x) }, "NaN"},
		{metrics.ISE, func(x float64) float64 { return gaussian(1)(x) / math.Sqrt(math.Abs(x-0.1)) }, "pole"},
		{metrics.Hellinger, func(x float64) float64 { return gaussian(1)(x) - gaussian(3)(x) }, "density is -"},
		{metrics.L1, func(x float64) float64 { return gaussian(1)(x) * (1 + math.Sin(1e9*x)) }, "did not converge"},
	} {
		score, _ := c.metric.For(normal)
		if v, err := score(c.e, s); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %g, %v; want an error with %q", c.metric.Name(), v, err, c.want)
		}
	}
}

func TestJumpsOfOpaqueEstimatesAreFound(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Normal(0, 1), truths.Exponential(1)} {
		for _, estimator := range []sim.Estimator{histogram.Histogram{}, kernel.KDE{Kernel: kernel.Uniform}} {
			for _, m := range []sim.Metric{metrics.L1, metrics.ISE, metrics.Hellinger, metrics.KS} {
				got, want := 0.0, 0.0
				for replicate := 1; replicate <= testenv.Pick(5, 200); replicate++ {
					s := testenv.Draw(t, truth, 200, replicate)
					e := testenv.Fit(t, estimator, s)
					got += testenv.Measure(t, m, truth, struct{ sim.Estimate }{e}, s)
					want += testenv.Measure(t, m, truth, e, s)
				}
				if !near(got, want) {
					t.Errorf("%s of %s on %s adds up to %g, and with its shape to %g", m.Name(), estimator.Name(), truth.Name(), got, want)
				}
			}
		}
	}
}

// Boxes that barely overlap leave steps far narrower than a panel. Without the
// search for them, ISE is 0.5% too small here.
func TestHiddenStepsLeaveNoBias(t *testing.T) {
	normal, got, want := truths.Normal(0, 1), 0.0, 0.0
	for replicate := 1; replicate <= testenv.Pick(20, 400); replicate++ {
		s := testenv.Draw(t, normal, 70, replicate)
		e := testenv.Fit(t, kernel.KDE{Kernel: kernel.Uniform, H: bandwidth.Fixed(0.05)}, s)
		got += testenv.Measure(t, metrics.ISE, normal, struct{ sim.Estimate }{e}, s)
		want += testenv.Measure(t, metrics.ISE, normal, e, s)
	}
	if math.Abs(got/want-1) > 0.0015 {
		t.Errorf("ISE adds up to %g, and with the estimate's shape to %g", got, want)
	}
}

func TestTinyDistancesKeepTheirDigits(t *testing.T) {
	s := testenv.Sample(t, 0.5)
	e := testenv.Fit(t, kernel.KDE{Kernel: kernel.Laplace, H: bandwidth.Fixed(0.02)}, s)
	for m, want := range map[metrics.Distance]float64{metrics.L1: math.Exp(-100) / 2, metrics.ISE: math.Exp(-200) / 0.16} {
		if got := testenv.Measure(t, m.Over(2.5, 4), truths.Uniform(0, 1), e, s); !near(got, want) {
			t.Errorf("%s in a window far from the data = %g, want %g", m.Name(), got, want)
		}
	}
}

func TestWindowBeyondTheEstimateHasTheTruthsTail(t *testing.T) {
	s := testenv.Sample(t, 0.5)
	e := testenv.Fit(t, histogram.Histogram{H: bandwidth.Fixed(1)}, s)
	for _, m := range []metrics.Distance{metrics.L1, metrics.Hellinger, metrics.ReverseKL, metrics.ReversePearson} {
		for _, to := range []float64{10, inf} {
			if got, want := testenv.Measure(t, m.Over(9, to), truths.Normal(0, 1), e, s), phi(-9)-phi(-to); !near(got, want) {
				t.Errorf("%s from 9 to %g = %g, want %g", m.Name(), to, got, want)
			}
		}
	}
	for _, from := range []float64{6.9, 9} {
		if got, want := testenv.Measure(t, metrics.ISE.Over(from, inf), truths.Normal(0, 1), e, s), math.Erfc(from)/(4*math.SqrtPi); !near(got, want) {
			t.Errorf("ISE from %g on = %g, want %g", from, got, want)
		}
	}
	if got := testenv.Measure(t, metrics.L1.Over(1e15, inf), truths.Cauchy(0, 1), e, s); !near(got, 1e-15/math.Pi) {
		t.Errorf("L1 in the Cauchy's far tail = %g", got)
	}
}

// Far from zero, hundreds of the steps are too narrow for nodes.
func TestShiftLeavesTheDistanceOfSteps(t *testing.T) {
	const shift = 1 << 26
	x, _ := testenv.Draw(t, truths.Normal(shift, 1), 30000, 1).Values(nil)
	measure := func(centre float64) float64 {
		s := testenv.Sample(t, x...)
		e := testenv.Fit(t, kernel.KDE{Kernel: kernel.Uniform, H: bandwidth.Fixed(0.5)}, s)
		return testenv.Measure(t, metrics.ReversePearson.Over(centre-2, centre+2), truths.Normal(centre, 1), e, s)
	}
	got := measure(shift)
	for i := range x {
		x[i] -= shift
	}
	if want := measure(0); !near(got, want) {
		t.Errorf("the divergence is %g, and %g at zero", got, want)
	}
}

func TestSignedErrors(t *testing.T) {
	exponential, s := truths.Exponential(1), testenv.Sample(t, 0.25, 0.5, 1.5, 5.75)
	for _, c := range []struct {
		metric    sim.Metric
		truth     sim.Truth
		estimator sim.Estimator
		want      float64
	}{
		{metrics.Param{Key: "rate"}, exponential, parametric.MLE{Family: parametric.Exponential}, -0.5},
		{metrics.Param{Key: "theta"}, truths.Uniform(0, 6), parametric.MLE{Family: parametric.Uniform}, -0.25},
		{metrics.Param{Key: "mu"}, truths.Normal(3, 1), parametric.MLE{}, -1},
		{metrics.Point{}, exponential, histogram.Histogram{H: bandwidth.Fixed(1)}, -0.5}, // limits from inside
		{metrics.Point{X: 2}, exponential, histogram.Histogram{H: bandwidth.Fixed(1)}, 0.25 - math.Exp(-2)},
		{metrics.Point{}, truths.BerlinetDevroye(19), parametric.MLE{}, -inf},
	} {
		if got := testenv.Measure(t, c.metric, c.truth, testenv.Fit(t, c.estimator, s), s); got != c.want && !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("%s of %s = %v, want %v", c.metric.Name(), c.estimator.Name(), got, c.want)
		}
	}
}

func TestWhatDoesNotApply(t *testing.T) {
	normal, s := truths.Normal(0, 1), testenv.Sample(t, 0, 1, 3)
	flatTop := kernel.KDE{Kernel: kernel.FlatTop, H: bandwidth.Fixed(1)}
	for _, c := range []struct {
		metric    sim.Metric
		estimator sim.Estimator
	}{
		{metrics.L1, parametric.ECDF{}}, {metrics.Sup, parametric.ECDF{}}, {metrics.Point{}, parametric.ECDF{}},
		{metrics.Hellinger, flatTop}, {metrics.KL, flatTop}, {metrics.Param{Key: "mu"}, kernel.KDE{}},
	} {
		score, _ := c.metric.For(normal)
		if _, err := score(testenv.Fit(t, c.estimator, s), s); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s of %s: %v", c.metric.Name(), c.estimator.Name(), err)
		}
	}
	if _, err := metrics.L1.For(truths.Normal(1e12, 1)); err == nil {
		t.Error("a truth 1e12 deviations from zero was accepted")
	}
}

func ExampleDistance() {
	score, err := metrics.L1.For(truths.Normal(0, 1))
	if err != nil {
		panic(err)
	}
	l1, err := score(truths.Normal(1, 1), nil)
	fmt.Printf("%.3f %v\n", l1, err)
	// Output: 0.766 <nil>
}
