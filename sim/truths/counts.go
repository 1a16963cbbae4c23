package truths

import (
	"cmp"
	"math"
	"sort"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// These limits keep the table of a law's atoms to a few million.
const (
	maxCount       = 1e9
	leastGeometric = 1e-5
)

type poissonKeys struct {
	Lambda float64 `key:"lambda" default:"1" help:"mean"`
	window
}

// Poisson returns the Poisson law with mean lambda, from 0 to 1e9.
func Poisson(lambda float64) sim.Truth {
	name := spec.Name("poisson", poissonKeys{Lambda: lambda})
	if err := within("lambda", lambda, 0, maxCount); err != nil {
		return invalidf(name, "%w", err)
	}
	hi := inf
	if lambda == 0 {
		hi = 0
	}
	l := counting(name, 0, math.Floor(lambda), hi, func(k float64) float64 { return logPoisson(k, lambda) })
	return family{l, map[string]float64{"lambda": lambda}}
}

type binomialKeys struct {
	M int     `key:"m" default:"10" help:"number of trials"`
	P float64 `key:"p" default:"0.5" help:"probability of success"`
	window
}

// Binomial returns the law of the number of successes in m trials, from 1 to
// 1e9, each of which succeeds with probability p.
func Binomial(m int, p float64) sim.Truth {
	name := spec.Name("binomial", binomialKeys{M: m, P: p})
	if err := cmp.Or(within("m", float64(m), 1, maxCount), within("p", p, 0, 1)); err != nil {
		return invalidf(name, "%w", err)
	}
	return family{binomial(name, float64(m), p), map[string]float64{"m": float64(m), "p": p}}
}

type bernoulliKeys struct {
	P float64 `key:"p" default:"0.5" help:"probability of 1"`
	window
}

// Bernoulli returns the law that is 1 with probability p, and otherwise 0.
func Bernoulli(p float64) sim.Truth {
	name := spec.Name("bernoulli", bernoulliKeys{P: p})
	if err := within("p", p, 0, 1); err != nil {
		return invalidf(name, "%w", err)
	}
	return family{binomial(name, 1, p), map[string]float64{"p": p}}
}

func binomial(name string, m, p float64) *law {
	if p == 0 || p == 1 {
		return counting(name, m*p, m*p, m*p, func(float64) float64 { return 0 })
	}
	// It is the law of one of two Poisson counts, given their sum.
	logSum := logPoisson(m, m)
	return counting(name, 0, math.Floor((m+1)*p), m, func(k float64) float64 {
		switch k {
		case 0:
			return m * math.Log1p(-p)
		case m:
			return m * log(p)
		}
		return logPoisson(k, m*p) + logPoisson(m-k, m*(1-p)) - logSum
	})
}

type geometricKeys struct {
	P float64 `key:"p" default:"0.5" help:"probability of success"`
	window
}

// Geometric returns the law of the number of failures before the first success,
// with mass p·(1-p)^k at k = 0, 1, and so on. p is from 1e-5 to 1.
func Geometric(p float64) sim.Truth {
	name := spec.Name("geometric", geometricKeys{P: p})
	if err := within("p", p, leastGeometric, 1); err != nil {
		return invalidf(name, "%w", err)
	}
	logP, logQ, hi := math.Log(p), math.Log1p(-p), inf
	if p == 1 {
		logQ, hi = 0, 0
	}
	l := counting(name, 0, 0, hi, func(k float64) float64 { return logP + k*logQ })
	return family{l, map[string]float64{"p": p}}
}

// counting returns a law on the integers from first to last, whose masses have
// a concave logarithm and are greatest at mode.
func counting(name string, first, mode, last float64, logMass func(k float64) float64) *law {
	l := &law{shape: sim.Shape{Lo: first, Hi: last}, logPDF: func(x float64) float64 {
		if x != math.Floor(x) {
			return -inf
		}
		return logMass(x)
	}}
	return l.named(name).discrete(func(lo, hi float64) []float64 {
		lo, hi = max(math.Ceil(lo), first), min(math.Floor(hi), last, 0x1p52)
		if !(lo <= hi) {
			return nil
		}
		top := min(max(mode, lo), hi)
		least := logMass(top) - 46
		// reach returns how many integers on one side of top have a mass above least.
		reach := func(side, room float64) int {
			beyond := func(i int) bool { return float64(i) >= room || !(logMass(top+side*float64(i+1)) >= least) }
			n := 16
			for !beyond(n) {
				n *= 2
			}
			return sort.Search(n, beyond)
		}
		left := reach(-1, top-lo)
		x := make([]float64, left+1+reach(1, hi-top))
		for i := range x {
			x[i] = top + float64(i-left)
		}
		return x
	})
}

// logPoisson returns log(e^-mean·mean^k/k!). For large k it cancels the leading
// terms of Stirling's series by hand, which would otherwise cost many digits.
func logPoisson(k, mean float64) float64 {
	switch {
	case k == 0:
		return -mean
	case k < float64(len(logFactorials)):
		return k*log(mean) - mean - logFactorials[int(k)]
	}
	logRatio := math.Log1p((k - mean) / mean)
	if k > 2*mean || mean > 2*k {
		logRatio = math.Log(k) - log(mean)
	}
	s := 1 / (k * k)
	stirling := (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680)))) / k
	return k - mean - k*logRatio - math.Log(k)/2 - logRoot2Pi - stirling
}

var logFactorials = func() (table [32]float64) {
	for k := range table {
		table[k], _ = math.Lgamma(float64(k + 1))
	}
	return table
}()
