package parametric

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

func entry[E sim.Estimator]() spec.Entry[sim.Estimator] {
	var zero E
	return spec.Define(zero.Name(), "", func(e E) sim.Estimator { return e })
}

func parse(text string) (sim.Estimator, error) {
	return spec.Parse("estimator", text, []spec.Entry[sim.Estimator]{entry[MLE](), entry[LeastSquares](), entry[Moments](), entry[Spacings](), entry[Quantile]()})
}

// fit returns the law that the estimator with this name fits to x.
func fit(text string, x []float64) (sim.Truth, error) {
	e, err := parse(text)
	if err != nil {
		return nil, err
	}
	s, err := sim.NewSample(x)
	if err != nil {
		return nil, err
	}
	law, err := e.Fit(s)
	if err != nil {
		return nil, err
	}
	return law.(sim.Truth), nil
}

func params(law sim.Estimate) map[string]float64 { return law.(sim.Parametric).Params() }

func checkFit(t *testing.T, text string, x []float64, want map[string]float64, tolerance float64) sim.Truth {
	t.Helper()
	law, err := fit(text, x)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	for key := range want {
		if got, ok := params(law)[key]; !ok || !(math.Abs(got-want[key]) <= tolerance) {
			t.Errorf("%s: got %v, want %v", text, params(law), want)
		}
	}
	return law
}

// The optima come from mpmath and SciPy.
func TestReference(t *testing.T) {
	var cases []struct {
		Estimator string
		Sample    []float64
		Solution  map[string]float64
		Objective *float64
		Tolerance float64
	}
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range cases {
		law := checkFit(t, c.Estimator, c.Sample, c.Solution, c.Tolerance)
		method, _, _ := strings.Cut(c.Estimator, ":")
		criterion := map[string]func(sim.Truth, []float64) float64{"mle": likelihood, "leastsquares": squares, "spacings": logSpacing}[method]
		if c.Objective != nil && !(math.Abs(criterion(law, c.Sample)-*c.Objective) <= 1e-9) {
			t.Errorf("%s: the objective is %.11g, want %.11g", c.Estimator, criterion(law, c.Sample), *c.Objective)
		}
	}
}

func TestClosedForms(t *testing.T) {
	type values = map[string]float64
	x := []float64{0, 1, 2, 3, 9} // mean 3, variance 10, quartiles 1, 2 and 3
	const z90, z75 = 1.2815515655446004, 0.6744897501960817
	for text, want := range map[string]values{
		"mle:mu=1":                           {"mu": 1, "sigma": math.Sqrt(14)},
		"mle:sigma=2":                        {"mu": 3, "sigma": 2},
		"mle:family=poisson":                 {"lambda": 3},
		"mle:family=binomial,m=12":           {"p": 0.25},
		"mle:family=geometric":               {"p": 0.25},
		"moments":                            {"mu": 3, "sigma": math.Sqrt(10)},
		"moments:maxsigma=2":                 {"mu": 3, "sigma": 2},
		"moments:family=uniform":             {"theta": 6},
		"moments:family=exponential,order=2": {"rate": math.Sqrt(2.0 / 19)},
		"spacings:family=uniform":            {"theta": 10.8},
		"quantile":                           {"mu": 2, "sigma": 1 / z75},
		"quantile:p=0.9,sigma=2":             {"mu": 6.6 - 2*z90},
		"quantile:p=0.9,maxsigma=1":          {"mu": 6.6 - z90, "sigma": 1},
		"quantile:p=0.9,mu=0":                {"sigma": 6.6 / z90},
		"quantile:mu=0":                      {"mu": 0, "sigma": 1 / z75},
		"quantile:family=uniform":            {"theta": 4},
		"quantile:family=exponential,p=3/4":  {"rate": math.Log(4) / 3},
	} {
		checkFit(t, text, x, want, 1e-13)
	}
	checkFit(t, "leastsquares:family=bernoulli", []float64{1, 0, 0, 0}, values{"p": 0.25}, 1e-15)
	checkFit(t, "leastsquares:family=binomial,m=1", []float64{1, 0, 0, 0}, values{"p": 0.25}, 1e-7)
	for _, method := range []string{"mle", "moments", "leastsquares", "spacings", "quantile"} {
		checkFit(t, method+":sigma=3", []float64{7}, values{"mu": 7}, 0)
	}
	for _, method := range []string{"mle", "moments", "leastsquares"} {
		checkFit(t, method+":family=poisson", []float64{0, 0}, values{"lambda": 0}, 0)
		checkFit(t, method+":family=geometric", []float64{0, 0}, values{"p": 1}, 0)
		checkFit(t, method+":family=bernoulli", []float64{0, 0}, values{"p": 0}, 0)
		checkFit(t, method+":family=binomial,m=7", []float64{7, 7}, values{"p": 1}, 0)
	}
}

func TestRefusals(t *testing.T) {
	usual := []float64{1, 2, 3}
	for _, c := range []struct {
		text string
		x    []float64
		want string
	}{
		{"mle:family=poisson,mu=1", usual, "mu= applies to the normal"},
		{"spacings:family=uniform,maxsigma=1", usual, "maxsigma= applies to the normal"},
		{"leastsquares:m=3", usual, "m= applies to the binomial"},
		{"moments:order=2", usual, "order= applies to the exponential"},
		{"moments:family=exponential,order=3", usual, "1 or 2"},
		{"mle:family=binomial", usual, "number of trials"},
		{"mle:mu=0,sigma=1", usual, "nothing is left"},
		{"mle:sigma=1,maxsigma=2", usual, "cannot be known"},
		{"mle:maxsigma=0", usual, "maxsigma must be"},
		{"quantile:p=0", usual, "strictly between"},
		{"quantile:p=1", usual, "strictly between"},
		{"mle:family=binomial,m=2", usual, "ends at 2"},
		{"leastsquares:family=bernoulli", usual, "ends at 1"},
		{"moments:family=poisson", []float64{1, 2.5}, "whole numbers"},
		{"mle:family=geometric", []float64{-1, 2}, "negative"},
		{"leastsquares:family=poisson", []float64{1, 1e12}, "lambda must lie"},
		{"leastsquares:family=poisson", []float64{100, 400, 900, 1600}, "no minimum"},
		{"mle:mu=2", []float64{2, 2}, "differs from mu"},
		{"spacings", []float64{2, 2}, "two different"},
		{"spacings:mu=0", []float64{2}, "no maximum"},
		{"leastsquares", []float64{1, 2}, "35.4%"},
		{"leastsquares", []float64{1, 1, 2, 3, 4}, "35.4%"},
		{"leastsquares:mu=1", []float64{1, 1, 2, 3, 4}, "35.4%"},
		{"leastsquares:family=exponential", []float64{0, 1, 2}, "a quarter"},
		{"leastsquares:family=uniform", []float64{0, 0, 2}, "half"},
		{"quantile", []float64{0, 1, 1, 1, 2}, "interquartile"},
		{"quantile:mu=5,p=0.9", usual, "wrong side"},
		{"quantile:family=exponential", []float64{0, 0, 2}, "quantile is 0"},
	} {
		if _, err := fit(c.text, c.x); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %v: got %v, want %q", c.text, c.x, err, c.want)
		}
	}
	for _, e := range []sim.Validator{Spacings{Family: Poisson}, Quantile{Family: Geometric}, Quantile{Level: -1}, MLE{Mu: new(math.NaN())}} {
		if e.Validate() == nil {
			t.Errorf("%+v is valid", e)
		}
	}
}

func TestEquivariantAtAnyScale(t *testing.T) {
	x, _ := testenv.Draw(t, truths.Gamma(3, 1), 50, 1).Values(nil)
	for _, method := range []string{"mle", "moments", "leastsquares", "spacings", "quantile"} {
		for _, keys := range []string{"family=exponential", "family=uniform", "family=normal", "mu=%g", "sigma=%g", "maxsigma=%g"} {
			scaled := func(scale float64) (string, []float64) {
				y := slices.Clone(x)
				for i := range y {
					y[i] *= scale
				}
				return method + ":" + strings.Replace(keys, "%g", fmt.Sprint(scale), 1), y
			}
			text, y := scaled(1)
			plain := params(checkFit(t, text, y, nil, 0))
			for _, scale := range []float64{1e-280, 3e-7, 1e280} {
				text, y := scaled(scale)
				for key, got := range params(checkFit(t, text, y, nil, 0)) {
					want := plain[key] * scale
					if key == "rate" {
						want = plain[key] / scale
					}
					if !(math.Abs(got-want) <= 1e-10*want) {
						t.Errorf("%s at scale %g: %s is %v, want %v", text, scale, key, got, want)
					}
				}
			}
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, c := range [][2]string{
		{"mle", "normal"}, {"leastsquares", "normal"}, {"leastsquares:mu=0", "normal"}, {"leastsquares:sigma=1", "normal"},
		{"spacings", "normal"}, {"spacings:mu=0", "normal"}, {"spacings:sigma=1", "normal"},
		{"leastsquares:family=exponential", "exponential"}, {"spacings:family=exponential", "exponential"},
		{"leastsquares:family=poisson", "poisson:lambda=3"}, {"leastsquares:family=binomial,m=10", "binomial"}, {"leastsquares:family=geometric", "geometric"},
	} {
		e, _ := parse(c[0])
		truth, _ := truths.Parse(c[1])
		for _, n := range []int{32, 2048, 1e6} {
			b.Run(fmt.Sprint(c[0], "/", n), func(b *testing.B) {
				s := testenv.Draw(b, truth, n, 1)
				for b.Loop() {
					if _, err := e.Fit(s); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
