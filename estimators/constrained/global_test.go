package constrained

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// An upper bound on the variance is joined with other constraints on four points,
// and no allowed law on a grid over the simplex may be likelier than the fit.
func TestVarianceAgainstBruteForce(t *testing.T) {
	steps, support, compared := testenv.Pick(40, 100), Integers(0, 3), 0
	for seed := range testenv.Pick(60, 1000) {
		c := &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
		l := tally{support, c.law(4)}
		x, bound := c.drawFrom(l), l.variance()*c.logUniform(0.1, 1)
		c.add(Variance(AtMost(bound)), func(l tally) bool { return l.variance() <= bound+1e-8 })
		if c.common(l, func() float64 { return float64(c.IntN(3)) }); c.IntN(4) == 0 {
			c.nearMasses(4, distances)
		}
		allowed := func(l tally) bool {
			for _, holds := range c.checks {
				if !holds(l) {
					return false
				}
			}
			return true
		}
		e, s := PMF{support, c.given}, testenv.Sample(t, x...)
		f, _ := frequencies(s, support)
		best, p := math.Inf(-1), make([]float64, 4)
		for i := 0; i <= steps; i++ {
			for j := 0; i+j <= steps; j++ {
				for k := 0; i+j+k <= steps; k++ {
					p[0], p[1], p[2], p[3] = float64(i), float64(j), float64(k), float64(steps-i-j-k)
					if floats.Scale(1/float64(steps), p); allowed(tally{support, p}) {
						best = max(best, (&atoms{f: f}).loglik(p))
					}
				}
			}
		}
		fit, err := e.Fit(s)
		switch {
		case err != nil && (errors.Is(err, ErrNotConverged) || !math.IsInf(best, -1)):
			t.Errorf("%s: %v, but the grid reaches %g", e.Name(), err, best)
		case err == nil && !(allowed(tallyOf(fit, support, 1)) && loglik(fit, x) >= best-1e-6):
			t.Errorf("%s on %v: %v, but the grid reaches %g", e.Name(), f, fit, best)
		case !math.IsInf(best, -1):
			compared++
		}
	}
	if t.Log(compared, "compared"); compared < 15 {
		t.Error("too few problems are feasible")
	}
}

// Once the mode or the mean is fixed the problem is convex, and no value of either
// may beat the search. The humps give the profile several peaks.
func TestSearchesAgainstScans(t *testing.T) {
	humps := truths.Mixture(truths.Part{Weight: 0.5, Truth: truths.Beta(3, 12)}, truths.Part{Weight: 0.5, Truth: truths.Beta(12, 3)})
	for replicate := range testenv.Pick(4, 60) {
		s := testenv.Draw(t, humps, 10+5*replicate, replicate+1)
		best := func(given ...Constraint) float64 {
			fit, err := Cosine{Q: 6, Upper: 1, Given: given}.Fit(s)
			if errors.Is(err, ErrInfeasible) {
				return math.Inf(-1)
			} else if err != nil {
				t.Fatal(err)
			}
			return param(fit, "loglik")
		}
		modes, means, bound := math.Inf(-1), math.Inf(-1), 0.04
		for _, x := range floats.Span(make([]float64, 101), 0, 1) {
			modes = max(modes, best(Mode(min(x, 1))))
			means = max(means, best(Fisher(60), Mean(Exactly(x)), Moment(2, AtMost(bound+x*x))))
		}
		for _, c := range [][2]float64{{best(Unimodal), modes}, {best(Fisher(60), Variance(AtMost(bound))), means}} {
			if gain := c[0] - c[1]; !(-1e-7 < gain && gain < 5e-3) {
				t.Errorf("replicate %d: the search gives %g, and the scan %g", replicate, c[0], c[1])
			}
		}
	}
}

// Where the maximiser is not unique, both bounds must still hold.
func TestExactVarianceWithSpareMass(t *testing.T) {
	for _, v := range []float64{0.3, 1, 2, 4} {
		e := PMF{Integers(0, 9), []Constraint{CDF(0, Exactly(0.1)), CDF(1, Exactly(0.9)), Variance(Exactly(v))}}
		l := tallyOf(testenv.Fit(t, e, testenv.Sample(t, 1)), e.Support, 1)
		if math.Abs(l.variance()-v) > 1e-8 || math.Abs(l.p[1]-0.8) > 1e-8 {
			t.Errorf("%s: %v has the variance %g", e.Name(), l.p, l.variance())
		}
	}
}

func TestCellsChangeNothing(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Exponential(1), truths.Beta(0.3, 2), truths.Beta(30, 30), truths.BerlinetDevroye(9)} {
		for _, given := range [][]Constraint{nil, {Decreasing}} {
			s := testenv.Draw(t, truth, testenv.Pick(2000, 50_000), 1)
			x, _ := s.Values(nil)
			b := &basis{q: 5, hi: 1.1 * slices.Max(x)}
			got := testenv.Fit(t, Cosine{Upper: b.hi, Given: given}, s)
			for _, v := range x {
				b.observe(b.position(v), 1/float64(len(x)))
			}
			want, err := fit(b, given, (*model).solve)
			if off := loglik(got, x) - loglik(newSeries(b, want), x); err != nil || !(math.Abs(off) < 1e-8 && math.Abs(loglik(got, x)-param(got, "loglik")) < 1e-10) {
				t.Errorf("%s, %v: the log-likelihood is off by %g (%v)", truth.Name(), given, off, err)
			}
		}
	}
}
