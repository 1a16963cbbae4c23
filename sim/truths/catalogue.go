package truths

import (
	"fmt"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Families returns the entries that [Parse] knows. It builds no truth.
func Families() []spec.Entry[sim.Truth] {
	entries := []spec.Entry[sim.Truth]{
		define("normal", "normal (Gaussian) law",
			func(k normalKeys) sim.Truth { return k.truncate(Normal(k.Mu, k.Sigma)) }),
		define("uniform", "uniform law on an interval",
			func(k uniformKeys) sim.Truth { return Uniform(k.Min, k.Max) }),
		define("exponential", "exponential law, with a jump at 0",
			func(k exponentialKeys) sim.Truth { return k.truncate(Exponential(k.Rate)) }),
		define("laplace", "Laplace (double exponential) law, with a kink at mu",
			laplaceKeys.truth),
		define("cauchy", "Cauchy law, with no mean",
			func(k locationKeys) sim.Truth { return k.truncate(Cauchy(k.Mu, k.Scale)) }),
		define("t", "Student's t law, with power tails",
			func(k studentKeys) sim.Truth { return k.truncate(StudentT(k.DF)) }),
		define("gamma", "gamma law, with a pole at 0 if shape < 1",
			func(k gammaKeys) sim.Truth { return k.truncate(Gamma(k.Shape, k.Rate)) }),
		define("beta", "beta law on [0, 1]",
			func(k betaKeys) sim.Truth { return k.truncate(Beta(k.A, k.B)) }),
		define("poisson", "Poisson law (discrete)",
			func(k poissonKeys) sim.Truth { return k.truncate(Poisson(k.Lambda)) }),
		define("binomial", "number of successes in m trials (discrete)",
			func(k binomialKeys) sim.Truth { return k.truncate(Binomial(k.M, k.P)) }),
		define("bernoulli", "1 with probability p, or else 0 (discrete)",
			func(k bernoulliKeys) sim.Truth { return k.truncate(Bernoulli(k.P)) }),
		define("geometric", "number of failures before the first success (discrete)",
			func(k geometricKeys) sim.Truth { return k.truncate(Geometric(k.P)) }),
		define("categorical", "0, 1, 2 and so on, with given probabilities (discrete)",
			func(k categoricalKeys) sim.Truth { return k.truncate(Categorical(k.P...)) }),
	}
	for _, list := range []struct {
		prefix, credit string
		benchmarks     []benchmark
	}{
		{"mw", "Marron and Wand, 1992", marronWand[:]},
		{"bd", "Berlinet and Devroye, 1994", berlinetDevroye[:]},
	} {
		for i, b := range list.benchmarks {
			entries = append(entries, define(fmt.Sprint(list.prefix, i+1), b.title+" ("+list.credit+")",
				func(w window) sim.Truth { return w.truncate(numbered(list.prefix, i+1, list.benchmarks)) }))
		}
	}
	return entries
}

// define returns an entry whose Make also reports what Validate would.
func define[Keys any](name, summary string, build func(Keys) sim.Truth) spec.Entry[sim.Truth] {
	e := spec.Define(name, summary, build)
	decode := e.Make
	e.Make = func(args []spec.Arg) (sim.Truth, error) {
		t, err := decode(args)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return valid(t)
	}
	return e
}
