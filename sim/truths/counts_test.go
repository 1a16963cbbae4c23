package truths_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestMassesAgreeWithGonum(t *testing.T) {
	for _, law := range discreteLaws {
		truth := truths.From(law)
		for k := 0.0; k <= min(truth.Shape().Hi, 200); k++ {
			if !near(density(truth, k), law.Prob(k), 1e-12) || !near(cdf(truth, k), law.CDF(k), 1e-12) {
				t.Errorf("%s at %g: mass %g and CDF %g, want %g and %g", truth.Name(), k, density(truth, k), cdf(truth, k), law.Prob(k), law.CDF(k))
			}
		}
	}
}

func TestMassesInClosedForm(t *testing.T) {
	choose := new(big.Float).SetInt(new(big.Int).Binomial(2000, 900))
	fair, _ := choose.SetMantExp(choose, -2000).Float64()
	for _, c := range []struct {
		truth   string
		k, want float64
	}{
		{"binomial:m=2000", 900, fair},
		{"categorical:p=0.5_0.3_0.2,from=1", 2, 0.4},
		{"geometric:p=1/4", 2, 9.0 / 64},
		{"geometric:p=1/4,from=300", 302, 9.0 / 64}, // it has no memory
		{"poisson:lambda=2,from=1", 1, 2 / math.Expm1(2)},
		{"poisson:lambda=1e9", 1e9, (1 - 1/12e9) / math.Sqrt(2e9*math.Pi)},
		{"0.5*bernoulli:p=0.2+0.5*geometric:from=1", 1, 0.35},
	} {
		if got := density(parse(t, c.truth), c.k); !near(got, c.want, 1e-12) {
			t.Errorf("%s at %g: got %v, want %v", c.truth, c.k, got, c.want)
		}
	}
	if got := cdf(truths.Poisson(500), 1.5); !near(got, 501*math.Exp(-500), 1e-12) {
		t.Errorf("the far tail is %g", got)
	}
	if got := truths.Binomial(7, 0.25).(sim.Parametric).Params(); len(got) != 2 || got["m"] != 7 || got["p"] != 0.25 {
		t.Errorf("the parameters are %v", got)
	}
}

// gonum's sampler never gives 0 from this mean on.
func TestPoissonDrawsZeros(t *testing.T) {
	const n = 2_000_000
	zeros := 0.0
	for _, v := range draw(truths.Poisson(10), n) {
		if v == 0 {
			zeros++
		}
	}
	if want := n * math.Exp(-10); math.Abs(zeros-want) > 4*math.Sqrt(want) {
		t.Errorf("%g zeros, where %.0f are expected", zeros, want)
	}
}

func TestBadDiscreteLaws(t *testing.T) {
	for text, want := range map[string]string{
		"poisson:lambda=-1": "lambda must lie", "poisson:lambda=1e16": "lambda must lie", "binomial:m=0": "m must be positive",
		"categorical:p=0.5_0.4": "sum to 0.9", "categorical:p=1.5_-0.5": "negative", "categorical:p=0.5__0.5": "not a finite number",
		"binomial:m=2.5": "whole number", "bernoulli:p=1.5": "p must lie", "geometric:p=0": "p must be positive",
		"0.5*poisson+0.5*normal": "cannot be mixed", "0.5*normal+0.5*poisson": "cannot be mixed",
		"poisson:from=1.2,to=1.8": "no mass", "poisson:from=1e300": "no mass", "geometric:from=1e15": "no mass", "binomial:from=11": "no mass",
	} {
		if _, err := truths.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
