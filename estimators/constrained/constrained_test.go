package constrained

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestNames(t *testing.T) {
	for want, e := range map[string]sim.Estimator{
		"cosine": Cosine{Q: 5},
		"cosine:mean=..2,mean=1..,q=3,shape=decreasing":      Cosine{Q: 3, Given: []Constraint{Decreasing, Moment(1, AtLeast(1)), Mean(AtMost(2)), Decreasing}},
		"cosine:kl=0.1@normal:mu=1;sigma=2,mode=1,upper=4":   Cosine{Upper: 4, Given: []Constraint{Unimodal, Mode(1), Near(truths.Normal(1, 2), KL, 0.1)}},
		"cosine:ks=0.1@normal:mu=1;sigma=3,upper=4":          Cosine{Upper: 4, Given: []Constraint{Near(sim.LabeledTruth{Label: "a", Truth: truths.Normal(1, 3)}, Kolmogorov, 0.1)}},
		"pmf:sup=0.1@0.25_0.75,support=-1..0,variance=0.125": PMF{Integers(-1, 0), []Constraint{Variance(Exactly(0.125)), NearMasses([]float64{0.25, 0.75}, Sup, 0.1)}},
		"pmf:quantile=0.5@-1..1,support=0_0.5_2":             PMF{Points{0, 0.5, 2}, []Constraint{Quantile(0.5, Between(-1, 1))}},
		"table:columnlaw=binomial,rowlaw=0.5_0.25_0.25":      Table{Rows: 3, Columns: 2, Given: []Constraint{RowLaw(0.5, 0.25, 0.25), BinomialColumns}},
	} {
		if again := parse(t, want); e.Name() != want || again.Name() != want || sim.Validate(again) != nil {
			t.Errorf("got %s and %s (%v), want %s", e.Name(), again.Name(), sim.Validate(again), want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"cosine:q=0":                                  "at least 1",
		"cosine:q=41":                                 "from 1 to 40",
		"cosine:q=40,growth=1":                        "grown to 160",
		"cosine:upper=2":                              "above upper=2",
		"cosine:lower=0.5":                            "below lower=0.5",
		"cosine:lower=3,upper=1":                      "in that order",
		"cosine:shpe=unimodal":                        `did you mean "shape"`,
		"cosine:mean=1...2":                           "two ways",
		"cosine:mean=..":                              "one of them finite",
		"cosine:mean=2..1":                            "mean=2..1: infeasible",
		"cosine:mode=9":                               "outside the interval",
		"cosine:cdf=1":                                "joined by @",
		"cosine:kl=0.1@poisson":                       "must be a density",
		"cosine:sup=1@gamma:shape=0.5":                "unbounded",
		"cosine:upper=1e99,moment=9@1..":              "overflows",
		"cosine:upper=4.1,q=3,mean=..0.67,fisher=100": "infeasible: no density of 3 cosines on [0, 4.1] meets mean=..0.67",
		"cosine:q=16,upper=4,cdf=3.5@1":               "infeasible",
		"cosine:shape=decreasing,shape=increasing":    "no interior",
		"pmf":                                             "support must be given",
		"pmf:support=0..2":                                "3 is not in the support, 0..2",
		"pmf:support=0..1e15":                             "at most 2000",
		"pmf:support=0_0":                                 "ascend",
		"pmf:support=0..3,fisher=1":                       `unknown key "fisher"`,
		"pmf:support=0..3,kl=1@0.5_0.5":                   "2 masses for 4 points",
		"pmf:support=0..3,kl=1@0.5_0.6":                   "sum to 1",
		"pmf:support=0..3,cdf=0@0":                        "no interior: a law on 0..3 can only just meet cdf=0@0,",
		"pmf:support=0..3,mean=..1,mean=2..":              "meets mean=..1 and mean=2..",
		"pmf:support=0..3,mean=1.5,variance=..0.2,mode=1": "meets mean=1.5 and variance=..0.2",
		"pmf:support=0..999,shape=decreasing,mean=..0.5":  "at most 400",
		"table:rowlaw=1_0":                                "no interior",
		"table:rowlaw=1_0,columnlaw=binomial":             "no interior",
		"table:rows=3,rowlaw=0.5_0.5":                     "2 probabilities, not 3",
		"table:rowlaw=0.5_0.5,rowlaw=binomial":            "twice",
		"table:rowlaw=binomial,sup=0.1@poisson":           "by kl",
		"table:rows=1000000000000,columns=1000000000000":  "at most 400",
	} {
		e, err := spec.Parse("estimator", text, Entries())
		if err == nil {
			err = sim.Validate(e)
		}
		if err == nil {
			_, err = e.Fit(testenv.Sample(t, 0, 1, 1, 3))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for _, c := range []Constraint{{}, Fisher(1), BinomialRows, Near(nil, KL, 1), NearMasses(nil, KL, 1), Mode(math.NaN())} {
		if (PMF{Integers(0, 3), []Constraint{c}}).Validate() == nil {
			t.Errorf("%s is accepted", c)
		}
	}
}

// The prior's last masses are below 1e-25, and so are those of the estimate.
func TestPriorWithLightTails(t *testing.T) {
	for _, more := range []string{"", ",shape=unimodal", ",mean=3.2"} {
		for _, n := range []int{1, 1000} {
			if _, err := fitChecked(t, parse(t, "pmf:support=0..40,reversekl=0.05@poisson:lambda=3"+more), testenv.Draw(t, truths.Poisson(4), n, 1)); err != nil {
				t.Errorf("%s, n = %d: %v", more, n, err)
			}
		}
	}
}

func TestEmptyRowIsFlagged(t *testing.T) {
	s := testenv.Sample(t, 0, 1, 1)
	testenv.Fit(t, Table{Given: []Constraint{RowLaw(0.5, 0.5)}}, s)
	if flags := s.TakeFlags(); !slices.Equal(flags, []string{"empty row"}) {
		t.Errorf("the flags are %v", flags)
	}
}

// The values for densities come from an independent implementation.
func TestProjections(t *testing.T) {
	falling := []Constraint{Decreasing}
	for _, c := range []struct {
		Cosine
		truth  sim.Truth
		c      []float64
		loglik float64
	}{
		{Cosine{Upper: 4.1, Given: falling}, truths.Truncate(truths.Exponential(1), 0, 4.1), []float64{1.29952, 0.59039, 0.31529, 0.16613, 0.07420}, -0.916649},
		{Cosine{Upper: 1, Given: falling}, truths.Beta(2, 4), []float64{0.93077, -0.20615, -0.09289, 0.04734, 0.00331}, -1.098592 + math.Log(4.1)},
		// The arcsine law has poles, and is symmetric.
		{Cosine{Q: 1, Upper: 1}, truths.Beta(0.5, 0.5), []float64{0}, 0},
	} {
		limit, err := c.Project(c.truth)
		if err != nil {
			t.Fatal(err)
		}
		for k, want := range c.c {
			if got := param(limit, fmt.Sprint("c", k+1)); math.Abs(got-want) > 3e-5 || math.Abs(param(limit, "loglik")-c.loglik) > 1e-6 {
				t.Errorf("%s: %v", limit.Name(), limit.(sim.Parametric).Params())
			}
		}
		// A limit is a truth in its own right, and its own projection.
		s := testenv.Draw(t, limit, 20_000, 1)
		if d := testenv.Measure(t, ToLimit{metrics.KS, c.Cosine}, limit, testenv.Fit(t, c.Cosine, s), s); d > 0.015 {
			t.Errorf("%s: a fit to its draws is %g away", limit.Name(), d)
		}
	}
	e, zigzag := PMF{Integers(0, 3), falling}, truths.From(distuv.NewCategorical([]float64{0.2, 0.4, 0.1, 0.3}, nil))
	limit, err := e.Project(zigzag)
	if err != nil {
		t.Fatal(err)
	}
	if p := tallyOf(limit, e.Support, 1).p; !floats.EqualApprox(p, []float64{0.3, 0.3, 0.2, 0.2}, 1e-15) {
		t.Errorf("the limit is %v", p)
	}
	if mean, _ := testenv.Draw(t, limit, 20_000, 1).Moments(); math.Abs(mean-1.3) > 0.03 {
		t.Errorf("its draws have the mean %g", mean)
	}
	for _, e := range []Projector{e, Cosine{Upper: 4}, Cosine{}, Table{}} {
		if _, err := e.Project(truths.Exponential(1)); err == nil {
			t.Errorf("%s projects a law that it cannot hold", e.Name())
		}
	}
}

func TestDistancesMatchSums(t *testing.T) {
	const steps, theta = 50_000, 4.1
	truth := truths.Truncate(truths.Exponential(1), 0, theta)
	grid := floats.Span(make([]float64, steps), theta/steps/2, theta-theta/steps/2)
	f := tallyOf(truth, grid, 1).p
	for replicate := range testenv.Pick(12, 300) {
		s := testenv.Draw(t, truth, []int{1, 20, 1000}[replicate%3], replicate+1)
		e := Cosine{Q: []int{3, 5, 9, 20}[replicate%4], Upper: theta}
		fit, want := testenv.Fit(t, e, s), map[metrics.Distance]float64{}
		var l1, ise, hellinger, kl, sup, ks, below float64
		for i, g := range tallyOf(fit, grid, 1).p {
			l1, ise, sup = l1+math.Abs(g-f[i]), ise+(g-f[i])*(g-f[i]), max(sup, math.Abs(g-f[i]))
			hellinger, kl = hellinger+g+f[i]-2*math.Sqrt(g*f[i]), kl+f[i]*math.Log(f[i]/g)
			below += g - f[i]
			ks = max(ks, math.Abs(below))
		}
		for m, total := range map[metrics.Distance]float64{metrics.L1: l1, metrics.ISE: ise, metrics.Hellinger: hellinger, metrics.KL: kl, metrics.KS: ks} {
			want[m] = total * theta / steps
		}
		want[metrics.Sup] = sup
		for m, want := range want {
			if got := testenv.Measure(t, m, truth, fit, s); !(math.Abs(got/want-1) < 0.003) {
				t.Errorf("%s, n = %d: %s is %g, want %g", e.Name(), s.Len(), m.Name(), got, want)
			}
		}
	}
}

func TestEveryTruthGivesAValue(t *testing.T) {
	for k := 1; k <= 28; k++ {
		truth := truths.BerlinetDevroye(k)
		score, err := metrics.L1.For(truth)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{1, 2, 10, 1000} {
			s := testenv.Draw(t, truth, n, 1)
			lo, hi := s.Range()
			e := Cosine{Lower: lo - 1, Upper: hi + 1, Given: [][]Constraint{nil, {Decreasing}, {Unimodal}}[(k+n)%3]}
			fit, err := e.Fit(s)
			l1 := math.NaN()
			if err == nil {
				l1, err = score(fit, s)
			}
			if err != nil || !(0 < l1 && l1 < 2.006) {
				t.Errorf("%s on %s, n = %d: %g, %v", e.Name(), truth.Name(), n, l1, err)
			}
		}
	}
}
