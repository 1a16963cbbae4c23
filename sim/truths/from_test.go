package truths_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// laws holds every continuous law of distuv that is a truths.Law, and some of a user's.
var laws = []truths.Law{
	distuv.Weibull{K: 2, Lambda: 1}, distuv.Weibull{K: 1, Lambda: 3}, &distuv.Weibull{K: 0.5, Lambda: 1},
	distuv.Beta{Alpha: 2, Beta: 5}, distuv.Beta{Alpha: 0.5, Beta: 0.5},
	distuv.Chi{K: 1}, distuv.Chi{K: 3}, distuv.ChiSquared{K: 1}, distuv.ChiSquared{K: 2}, distuv.ChiSquared{K: 7},
	distuv.Exponential{Rate: 2}, distuv.F{D1: 5, D2: 7}, distuv.F{D1: 1, D2: 4},
	distuv.Gamma{Alpha: 0.1, Beta: 2}, distuv.Gamma{Alpha: 3, Beta: 0.5}, distuv.GumbelRight{Mu: 1, Beta: 2},
	distuv.InverseGamma{Alpha: 3, Beta: 2}, distuv.Laplace{Mu: 1, Scale: 2}, distuv.LogNormal{Sigma: 0.5},
	distuv.NoncentralT{Nu: 5, Mu: 1}, distuv.Normal{Mu: 1000, Sigma: 0.1}, distuv.Pareto{Xm: 2, Alpha: 1.5},
	distuv.StudentsT{Mu: 1, Sigma: 2, Nu: 4}, distuv.NewTriangle(-1, 3, 0, nil), distuv.NewTriangle(0, 1, 1, nil),
	distuv.Uniform{Min: -1, Max: 2},
	naive(2), ramp{}, logistic{distuv.Logistic{S: 1}}, shifted{distuv.UnitNormal, 10},
	shared{&distuv.Exponential{Rate: 1}}, leaky{distuv.UnitNormal},
}

var discreteLaws = []truths.Law{
	distuv.Poisson{Lambda: 10}, &distuv.Binomial{N: 20, P: 0.3}, distuv.Bernoulli{P: 0.2},
	distuv.NewCategorical([]float64{0, 1, 0, 2, 4}, nil),
}

// counts is a user's discrete law.
type counts struct{ distuv.Poisson }

// naive is an exponential law whose formulas ignore the support.
type naive float64

func (r naive) Prob(x float64) float64 { return float64(r) * math.Exp(-float64(r)*x) }
func (r naive) CDF(x float64) float64  { return -math.Expm1(-float64(r) * x) }
func (r naive) Rand() float64          { panic("Rand has no source") }

// ramp has density 2(x-1) on the open interval (1, 2).
type ramp struct{}

func (ramp) Rand() float64         { panic("Rand has no source") }
func (ramp) CDF(x float64) float64 { return math.Pow(min(max(x-1, 0), 1), 2) }
func (ramp) Prob(x float64) float64 {
	if x <= 1 || x >= 2 {
		panic("outside the support")
	}
	return 2 * (x - 1)
}

// logistic has a Quantile but no Src.
type logistic struct{ distuv.Logistic }

func (logistic) Rand() float64 { panic("Rand has no source") }

// shifted inherits a LogProb and a Quantile that are wrong for it.
type shifted struct {
	distuv.Normal
	by float64
}

func (s shifted) Prob(x float64) float64 { return s.Normal.Prob(x - s.by) }
func (s shifted) CDF(x float64) float64  { return s.Normal.CDF(x - s.by) }
func (s shifted) Rand() float64          { return s.Normal.Rand() + s.by }

// shared has a Src that its copies share.
type shared struct{ *distuv.Exponential }

// leaky ignores its Src.
type leaky struct{ distuv.Normal }

func (leaky) Rand() float64 { return rand.NormFloat64() }

// extra carries anything along with a valid law.
type extra struct {
	distuv.Normal
	more any
}

func TestFromNames(t *testing.T) {
	with := func(more any) truths.Law { return extra{distuv.UnitNormal, more} }
	const prefix = "truths_test.extra(Normal=distuv.Normal(Mu=0,Sigma=1),more="
	for _, c := range []struct {
		law  truths.Law
		want string
	}{
		{distuv.Weibull{K: 2, Lambda: 1}, "distuv.Weibull(K=2,Lambda=1)"},
		{&distuv.Weibull{K: 2, Lambda: 1, Src: rand.NewPCG(1, 2)}, "distuv.Weibull(K=2,Lambda=1)"},
		{distuv.NewTriangle(0, 2, 0.5, nil), "distuv.Triangle(a=0,b=2,c=0.5)"},
		{naive(2), "truths_test.naive(2)"},
		{with([]*int{new(7), nil}), prefix + "[]*int([7,nil]))"},
		{with(map[string]bool{"b": true, "a": false}), prefix + `map[string]bool(["a"=false,"b"=true]))`},
	} {
		if got := truths.From(c.law).Name(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	table := make([]float64, 1000)
	first := truths.From(with(table)).Name()
	table[999] = 1
	if second := truths.From(with(table)).Name(); first == second || len(first) > 100 {
		t.Errorf("two long tables are named %s and %s", first, second)
	}
}

func TestFromShape(t *testing.T) {
	for _, c := range []struct {
		law    truths.Law
		lo, hi float64
		breaks []float64
		atLo   float64
	}{
		{distuv.UnitNormal, -inf, inf, nil, 0},
		{shifted{distuv.UnitNormal, 10}, -inf, inf, nil, 0},
		{distuv.Laplace{Mu: 1, Scale: 2}, -inf, inf, []float64{1}, 0},
		{distuv.NewTriangle(-1, 3, 0, nil), -1, 3, []float64{-1, 0, 3}, 0},
		{distuv.Chi{K: 1}, 0, inf, []float64{0}, math.Sqrt(2 / math.Pi)},
		{distuv.Weibull{K: 1, Lambda: 4}, 0, inf, []float64{0}, 0.25},
		{distuv.F{D1: 1, D2: 4}, 0, inf, []float64{0}, inf},
		{distuv.LogNormal{Sigma: 1}, 0, inf, []float64{0}, 0},
		{distuv.Pareto{Xm: 2, Alpha: 3}, 2, inf, []float64{2}, 1.5},
		{naive(2), 0, inf, []float64{0}, 2},
		{ramp{}, 1, 2, []float64{1, 2}, 0},
	} {
		truth := truths.From(c.law)
		s := truth.Shape()
		if f := density(truth, s.Lo); s.Lo != c.lo || s.Hi != c.hi || !slices.Equal(s.Breaks, c.breaks) || !near(f, c.atLo, 1e-12) {
			t.Errorf("%s has shape %+v, and density %g at its lower end", truth.Name(), s, f)
		}
	}
}

func TestFromUsesLogProb(t *testing.T) {
	if got := logDensity(truths.From(distuv.UnitNormal), 1e12); !near(got, -5e23, 1e-15) {
		t.Errorf("got %g", got)
	}
}

func TestFromLeavesItsArgumentAlone(t *testing.T) {
	pointer, inner := &distuv.Exponential{Rate: 1}, &distuv.Exponential{Rate: 1}
	truth := truths.From(pointer)
	draw(truth, 10)
	draw(truths.From(shared{inner}), 10)
	if pointer.Src != nil || inner.Src != nil {
		t.Error("the caller's Src was set")
	}
	if pointer.Rate = 5; density(truth, 1) != math.Exp(-1) {
		t.Error("the truth changed with its argument")
	}
}

type halved struct{ distuv.Normal }

func (h halved) Prob(x float64) float64 { return h.Normal.Prob(x) / 2 }

// censored has an atom of 0.16 at -1.
type censored struct{ distuv.Normal }

func (c censored) CDF(x float64) float64 {
	if x < -1 {
		return 0
	}
	return c.Normal.CDF(x)
}

func TestFromRefuses(t *testing.T) {
	cycle := []any{nil, nil}
	cycle[0], cycle[1] = cycle, cycle
	for want, list := range map[string][]truths.Law{
		"is discrete":  {counts{distuv.Poisson{Lambda: 3}}, counts{distuv.Poisson{Lambda: 1e9}}},
		"must lie":     {distuv.Poisson{Lambda: -1}, distuv.Binomial{N: 1e14, P: 0.5}, distuv.Bernoulli{P: 2}},
		"whole number": {distuv.Binomial{N: 2.5, P: 0.5}},
		"has no mass":  {distuv.Categorical{}},
		"unset or invalid": {
			distuv.StudentsT{Nu: 3}, distuv.Normal{}, distuv.Normal{Sigma: -1}, distuv.Gamma{Alpha: -1, Beta: 1},
			distuv.Gamma{Alpha: 1}, distuv.Beta{}, distuv.Uniform{Min: 1}, distuv.Uniform{}, distuv.Triangle{},
			distuv.Weibull{K: -1, Lambda: 1}, distuv.Weibull{}, distuv.Pareto{Xm: 1, Alpha: -1}, distuv.Exponential{},
			distuv.Exponential{Rate: -1}, distuv.Laplace{Scale: -1}, distuv.LogNormal{}, distuv.F{}, distuv.Chi{},
			distuv.NoncentralT{}, distuv.GumbelRight{}, distuv.InverseGamma{}, distuv.Normal{Sigma: inf},
			distuv.Uniform{Max: inf}, shared{},
		},
		"atom at -1":    {censored{distuv.UnitNormal}},
		"not the slope": {halved{distuv.UnitNormal}},
		"is NaN":        {distuv.Binomial{N: 5, P: math.NaN()}},
		"is nil":        {nil, (*distuv.Normal)(nil)},
		"type func":     {extra{distuv.UnitNormal, math.Sqrt}},
		"to themselves": {extra{distuv.UnitNormal, cycle}},
	} {
		for _, law := range list {
			truth := truths.From(law)
			if err := truth.(sim.Validator).Validate(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", truth.Name(), err, want)
			}
		}
	}
}
