package tuning_test

import (
	"errors"
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// roughness returns the ∫(f^(k))² that e's h implies, or +Inf if e refuses the truth.
func roughness(t *testing.T, e sim.Oracle, truth sim.Truth) float64 {
	told, err := e.Given(truth)
	if errors.Is(err, errors.ErrUnsupported) {
		return math.Inf(1)
	} else if err != nil {
		t.Fatal(err)
	}
	h := hOf(testenv.Fit(t, told, testenv.Draw(t, truth, 10, 1)))
	if _, ok := e.(histogram.Histogram); ok {
		return 6 / (10 * h * h * h)
	}
	return 1 / (2 * math.SqrtPi * 10 * math.Pow(h, 5))
}

// mixtureRoughness is ∫(f^(k))² for normal parts {weight, mean, sd}.
func mixtureRoughness(k int, parts ...[3]float64) (sum float64) {
	for _, p := range parts {
		for _, q := range parts {
			v := p[2]*p[2] + q[2]*q[2]
			u2 := (p[1] - q[1]) * (p[1] - q[1]) / v
			sum += p[0] * q[0] * phi(p[1]-q[1], math.Sqrt(v)) * [...]float64{1: (1 - u2) / v, 2: (u2*u2 - 6*u2 + 3) / (v * v)}[k]
		}
	}
	return sum
}

func TestAMISEMatchesClosedForms(t *testing.T) {
	inf := math.Inf(1)
	check := func(e sim.Oracle, truth sim.Truth, want float64) {
		t.Helper()
		// h goes as the third or fifth root of this.
		if got := roughness(t, e, truth); got != want && !(math.Abs(got/want-1) < 5e-4) {
			t.Errorf("%s on %s: the roughness is %v, want %v", e.(sim.Estimator).Name(), truth.Name(), got, want)
		}
	}
	claw := [][3]float64{{0.5, 0, 1}, {0.1, -1, 0.1}, {0.1, -0.5, 0.1}, {0.1, 0, 0.1}, {0.1, 0.5, 0.1}, {0.1, 1, 0.1}}
	spike := [][3]float64{{0.99, 0, 1}, {0.01, 3, 1e-5}}
	gamma := func(a float64) (first, second float64) {
		first = math.Gamma(2*a-1) / (math.Pow(2, 2*a-1) * math.Pow(math.Gamma(a), 2) * (2*a - 3))
		return first, 3 * first / (2*a - 5)
	}
	g2, _ := gamma(2.25)
	g3, gg3 := gamma(3)
	g275, gg275 := gamma(2.75)
	for _, c := range []struct {
		truth         sim.Truth
		first, second float64
	}{
		{normal, 1 / (4 * math.SqrtPi), 3 / (8 * math.SqrtPi)},
		{truths.Normal(1, 1e-6), 1e18 / (4 * math.SqrtPi), 3e30 / (8 * math.SqrtPi)},
		{truths.MarronWand(10), mixtureRoughness(1, claw...), mixtureRoughness(2, claw...)},
		{truths.Mixture(truths.Part{Weight: 0.99, Truth: normal}, truths.Part{Weight: 0.01, Truth: truths.Normal(3, 1e-5)}), mixtureRoughness(1, spike...), mixtureRoughness(2, spike...)},
		{truths.Cauchy(0, 1), 1 / (4 * math.Pi), 3 / (4 * math.Pi)},
		{truths.Gamma(3, 1), g3, gg3},
		{truths.Gamma(2.75, 1), g275, gg275},
		{truths.Gamma(2.25, 1), g2, inf},
		{truths.Gamma(1.5, 1), inf, inf},
		{truths.Beta(3, 3), 120.0 / 7, 720},
		{truths.Beta(2, 2), 12, inf},
		{truths.Laplace(0.3, 1), 0.25, inf},
		{truths.Exponential(1), inf, inf},
		{truths.Uniform(0, 1), inf, inf},
		{truths.Beta(0.5, 4), inf, inf},
		{truths.Truncate(normal, -7, inf), inf, inf},
	} {
		check(histogram.Histogram{H: bandwidth.AMISE}, c.truth, c.first)
		check(kernel.KDE{H: bandwidth.AMISE}, c.truth, c.second)
	}

	reflected := kernel.KDE{H: bandwidth.AMISE, From: new(0.0)}
	check(reflected, truths.Truncate(normal, 0, inf), 3/(4*math.SqrtPi))
	check(reflected, truths.Exponential(1), inf)
	linear := kernel.KDE{H: bandwidth.AMISE, From: new(0.0), Boundary: kernel.Linear}
	check(linear, truths.Exponential(1), 0.5)
	check(linear, truths.Beta(2, 2), inf)
	linear.To = new(1.0)
	check(linear, truths.Beta(2, 2), 144)
	check(linear, truths.Beta(1, 2), inf) // it is zero, so no h is best

	// (40√π)^(1/5) n^(-1/5), for a normal truth.
	e := testenv.Fit(t, given(t, kernel.KDE{H: bandwidth.AMISE, Kernel: kernel.Epanechnikov}, normal), testenv.Draw(t, normal, 32, 1))
	if h := hOf(e); math.Abs(h/1.172457-1) > 1e-5 {
		t.Errorf("the Epanechnikov kernel has h = %v", h)
	}
}
