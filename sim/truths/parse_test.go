package truths_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func checkRoundTrip(t *testing.T, truth sim.Truth) {
	t.Helper()
	again := parse(t, truth.Name())
	if again.Name() != truth.Name() || !reflect.DeepEqual(again.Shape(), truth.Shape()) || !slices.Equal(draw(again, 50), draw(truth, 50)) {
		t.Errorf("%s comes back as another truth, %s", truth.Name(), again.Name())
	}
}

func TestRoundTrip(t *testing.T) {
	for _, name := range parsable() {
		checkRoundTrip(t, parse(t, name))
	}
}

func half(a, b sim.Truth) sim.Truth {
	return truths.Mixture(truths.Part{Weight: 0.5, Truth: a}, truths.Part{Weight: 0.5, Truth: b})
}

func TestNames(t *testing.T) {
	normal := truths.Normal(0, 1)
	for _, c := range []struct {
		truth      sim.Truth
		text, want string
	}{
		{truths.Normal(math.Copysign(0, -1), 1), " normal : sd = 1, mean=-0 ", "normal"},
		{truths.Normal(1e21, 0.25), "normal:sd=1/4,mean=+1e+21", "normal:mu=1e21,sigma=0.25"},
		{truths.Uniform(0.5, 4), "uniform:from=0.5,to=4", "uniform:max=4,min=0.5"},
		{truths.StudentT(5), "t:nu=5", "t:df=5"},
		{truths.Beta(3, 2), "beta:alpha=3,beta=2", "beta:a=3"},
		{truths.MarronWand(10), "((mw10))", "mw10"},
		{truths.Truncate(truths.BerlinetDevroye(1), 0.5, inf), "bd1:from=0.5", "bd1:from=0.5"},
		{truths.Truncate(truths.Uniform(0, 1), 0.5, 4), "(uniform):from=0.5,to=4", "(uniform):from=0.5"},
		{truths.Truncate(truths.Exponential(2), 0, inf), "exponential:lambda=2,from=-1", "exponential:rate=2"},
		{truths.Truncate(truths.Truncate(truths.Normal(1, 1), 0, 3), -1, 2), "(normal:mu=1,to=2):from=0", "normal:from=0,mu=1,to=2"},
		{half(sim.LabeledTruth{Label: "x", Truth: truths.Normal(1e3, 1)}, truths.Laplace(0, 1)),
			"1/2 * normal:mu=1e+3 + 5e-1*laplace", "0.5*normal:mu=1000+0.5*laplace"},
		{half(truths.Laplace(0, 1), truths.Gamma(2, 1)), "0.5*laplace+0.05e+1*gamma:shape=2", "0.5*laplace+0.5*gamma:shape=2"},
		{half(half(normal, truths.Cauchy(0, 1)), truths.MarronWand(2)),
			"0.5*(0.5*normal+0.5*cauchy)+0.5*(mw2)", "0.5*(0.5*normal+0.5*cauchy)+0.5*mw2"},
		{half(truths.Truncate(half(normal, normal), 0, inf), truths.Uniform(0, 1)),
			"0.5*( 0.5*normal+0.5*normal ) : from=0 + 0.5*uniform", "0.5*(0.5*normal+0.5*normal):from=0+0.5*uniform"},
		{truths.Mixture(truths.Part{Weight: 1.0 / 3, Truth: normal}, truths.Part{Weight: 2.0 / 3, Truth: truths.StudentT(3)}),
			"1/3*normal+2/3*t", "0.3333333333333333*normal+0.6666666666666666*t"},
	} {
		if built, parsed := c.truth.Name(), parse(t, c.text).Name(); built != c.want || parsed != c.want {
			t.Errorf("built %s and parsed %s, want %s", built, parsed, c.want)
		}
		checkRoundTrip(t, c.truth)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "found nothing",
		"nromal":                         `did you mean "normal"?`,
		"mw16":                           `unknown truth "mw16"`,
		"normal:sigm=2":                  `normal: unknown key "sigm"; did you mean "sigma"?`,
		"mw3:form=0":                     `did you mean "from"?`,
		"(normal):mu=1":                  `unknown key "mu"`,
		"normal:mu":                      "expected key=value",
		"normal:mu=1,mean=2":             "given twice",
		"normal:mu=2*3":                  "not a finite number",
		"normal:sd=0":                    "normal:sigma=0: sigma must be positive",
		"laplace:scale=1,sd=2":           "give scale or sd, not both",
		"uniform:from=2":                 "min (2) must be below max (1)",
		"gamma:shape=0.001":              "shape must lie between 0.01 and 100000",
		"t:df=0.01":                      "df must lie between 0.1 and",
		"normal+laplace":                 "weight*truth",
		"0.5*normal+":                    "weight*truth",
		"1*":                             "found nothing",
		"normal*0.5+laplace*0.5":         `weight: "normal" is not a finite number`,
		"0.5*normal":                     "sum to 0.5, not 1",
		"0.333*normal+0.666*t":           "sum to 0.999, not 1",
		"1.5*normal+-0.5*t":              "the weight of t must be positive",
		"0.5*normal+0.5*beta:a=-1":       "a must be positive",
		"(normal":                        "unbalanced",
		")normal(":                       "unbalanced",
		"(normal)(t)":                    `unexpected "(t)"`,
		"normal:from=1,to=1":             "from must be below to",
		"exponential:to=-1":              "no mass",
		"bd26:from=2,to=19":              "no mass",
		"(normal:to=0):from=1":           "no mass",
		"normal:from=40":                 "too little mass to compute",
		"normal:from=40,to=41":           "too little mass to compute",
		strings.Repeat("1*(", 1_000_000): "nested more than 32 deep",
	} {
		if truth, err := truths.Parse(text); truth != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

type atoms struct{ sim.Truth }

func (atoms) Shape() sim.Shape { return sim.Shape{Kind: sim.Atoms} }

type broken struct{ sim.Truth }

func (broken) Validate() error { return errors.New("out of order") }

func TestValidate(t *testing.T) {
	normal, nan := truths.Normal(0, 1), math.NaN()
	deep := normal
	for range 100 {
		deep = half(deep, normal)
	}
	for want, truth := range map[string]sim.Truth{
		"mu must be finite":        truths.Normal(nan, 1),
		"sigma must be finite":     truths.Normal(0, inf),
		"max must be finite":       truths.Uniform(0, inf),
		"must be below max":        truths.Uniform(1, 1),
		"rate must be positive":    truths.Exponential(0),
		"scale must be positive":   truths.Laplace(0, -1),
		"scale must lie between":   truths.Cauchy(0, 1e308),
		"df must be positive":      truths.StudentT(0),
		"rate must be finite":      truths.Gamma(1, nan),
		"b must lie between":       truths.Beta(1, 1e9),
		"mw0: the number must lie": truths.MarronWand(0),
		"between 1 and 28":         truths.BerlinetDevroye(29),
		"at least one part":        truths.Mixture(),
		"weight of normal must":    truths.Mixture(truths.Part{Weight: nan, Truth: normal}),
		"is nil":                   half(normal, nil),
		"sigma must be positive":   truths.Truncate(half(normal, truths.Normal(0, 0)), 0, 1),
		"from must be below to":    truths.Truncate(normal, nan, 1),
		"nested more than":         deep,
		"must list its atoms":      half(normal, atoms{normal}),
		"out of order":             truths.Truncate(broken{normal}, -inf, inf),
		"too little mass":          truths.Truncate(opaque{normal}, 8, inf),
	} {
		if err := truth.(sim.Validator).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", truth.Name(), err, want)
		}
		if _, err := sim.Draw(truth, 1, 5, 1); err == nil || !math.IsNaN(density(truth, 0.5)) {
			t.Errorf("%s is invalid but can be used", truth.Name())
		}
	}
}

// stuck always draws 0, whatever its CDF says.
type stuck struct{ sim.Truth }

func (stuck) Draw(dst []float64, _ *sim.Stream) { clear(dst) }

func TestRejectionGivesUp(t *testing.T) {
	if _, err := sim.Draw(truths.Truncate(stuck{truths.Normal(0, 1)}, 1, 2), 1, 5, 1); err == nil {
		t.Error("a sample was drawn")
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range awkward[len(awkward)-5:] {
		f.Add(name)
	}
	f.Add("1/3*gamma:shape=2,rate=1e+3 + 2/3*(uniform:min=-1):to=0.5")
	f.Fuzz(func(t *testing.T, text string) {
		if truth, err := truths.Parse(text); err == nil {
			checkRoundTrip(t, truth)
		}
	})
}
