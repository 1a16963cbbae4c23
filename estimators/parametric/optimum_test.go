package parametric

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// The criteria, straight from their definitions.

func mean(f func(dst, x []float64), x []float64) (sum float64) {
	y := make([]float64, len(x))
	f(y, x)
	for _, v := range y {
		sum += v
	}
	return sum / float64(len(x))
}

func likelihood(law sim.Truth, x []float64) float64 {
	return mean(law.(sim.LogDensitier).LogDensity, x)
}

func squares(law sim.Truth, x []float64) float64 {
	var norm float64
	switch p := params(law); {
	case law.Shape().Kind == sim.Atoms:
		masses := make([]float64, len(law.Shape().Breaks))
		law.Density(masses, law.Shape().Breaks)
		norm = floats.Dot(masses, masses)
	case p["sigma"] > 0:
		norm = 1 / (2 * math.SqrtPi * p["sigma"])
	case p["rate"] > 0:
		norm = p["rate"] / 2
	default:
		norm = 1 / p["theta"]
	}
	return norm - 2*mean(law.Density, x)
}

func logSpacing(law sim.Truth, x []float64) (sum float64) {
	ends := slices.Concat([]float64{law.Shape().Lo}, slices.Sorted(slices.Values(x)), []float64{math.Inf(1)})
	for i, hi := range ends[1:] {
		lo := ends[i]
		if lo == hi {
			sum += testenv.At(law.(sim.LogDensitier).LogDensity, hi)
			continue
		}
		if mu, ok := params(law)["mu"]; ok && lo > mu { // the CDF keeps its digits in the lower tail
			lo, hi = 2*mu-hi, 2*mu-lo
		}
		sum += math.Log(testenv.At(law.CDF, hi) - testenv.At(law.CDF, lo))
	}
	return sum / float64(len(x)+1)
}

// awkward draws a small sample with clusters, outliers or ties.
func awkward(t *testing.T, r *rapid.T, laws ...string) []float64 {
	law, err := truths.Parse(rapid.SampledFrom(laws).Draw(r, "law"))
	if err != nil {
		t.Fatal(err)
	}
	x, _ := testenv.Draw(t, law, rapid.IntRange(3, 40).Draw(r, "n"), rapid.IntRange(1, 1e6).Draw(r, "replicate")).Values(nil)
	return x
}

var (
	onTheLine = []string{"normal", "cauchy", "mw10", "mw14", "bd26", "poisson:lambda=20", "0.4*normal:sigma=0.01+0.6*normal:mu=3", "0.5*normal:mu=-1.5+0.5*normal:mu=1.5"}
	positive  = []string{"exponential", "gamma:shape=0.2", "cauchy:from=0", "geometric:p=0.15", "0.3*exponential:rate=30+0.7*gamma:shape=5"}
)

// nearby returns factors just on either side of 1.
func nearby() []float64 { return []float64{1 - 1e-4, 1, 1 + 1e-4} }

func TestLeastSquaresNormalIsTheGlobalMinimum(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		x := awkward(t, r, onTheLine...)
		keys := rapid.SampledFrom([]string{"family=normal", "mu=0.5", "sigma=1", "sigma=0.02", "maxsigma=0.3"}).Draw(r, "keys")
		law, err := fit("leastsquares:"+keys, x)
		if err != nil {
			if len(slices.Compact(slices.Sorted(slices.Values(x)))) == len(x) || !strings.Contains(err.Error(), "35.4%") {
				r.Fatal(err)
			}
			return
		}
		least := squares(law, x)
		for _, rival := range normalRivals(keys, law, x) {
			if q := squares(rival, x); q < least-1e-9*math.Abs(least) {
				r.Fatalf("%s has %v, but %s has %v", law.Name(), least, rival.Name(), q)
			}
		}
	})
}

// normalRivals returns laws that meet the keys: some next to best, and a grid.
func normalRivals(keys string, best sim.Truth, x []float64) (rivals []sim.Truth) {
	mu, sigma := params(best)["mu"], params(best)["sigma"]
	sorted := slices.Sorted(slices.Values(x))
	mus, sigmas := slices.Clone(x), floats.LogSpan(make([]float64, 30), 1e-3, 100)
	for i := range sorted[1:] {
		mus = append(mus, (sorted[i]+sorted[i+1])/2)
	}
	for _, f := range nearby() {
		mus, sigmas = append(mus, mu+(f-1)*sigma), append(sigmas, f*sigma)
	}
	e, _ := parse("mle:" + keys)
	m := e.(MLE).model()
	if m.mu != nil {
		mus = []float64{*m.mu}
	}
	if m.sigma != nil {
		sigmas = []float64{*m.sigma}
	}
	for _, mu := range mus {
		for _, sigma := range sigmas {
			rivals = append(rivals, truths.Normal(mu, min(sigma, m.bound())))
		}
	}
	return rivals
}

func TestLeastSquaresInOneParameterIsTheGlobalMinimum(t *testing.T) {
	counts := []string{"poisson:lambda=3,to=60", "poisson:lambda=0.2", "geometric:p=0.1,to=60", "0.5*poisson+0.5*binomial:m=60,p=0.6", "0.5*binomial:m=60,p=0.05+0.5*binomial:m=60,p=0.97"}
	for _, c := range []struct {
		keys, parameter string
		laws            []string
		member          func(float64) sim.Truth
		grid            []float64
	}{
		{"exponential", "rate", positive, truths.Exponential, floats.LogSpan(make([]float64, 300), 1e-3, 1e9)},
		{"uniform", "theta", positive, func(theta float64) sim.Truth { return truths.Uniform(0, theta) }, floats.LogSpan(make([]float64, 300), 1e-6, 1e2)},
		{"poisson", "lambda", counts, truths.Poisson, floats.LogSpan(make([]float64, 150), 0.01, 90)},
		{"binomial,m=60", "p", counts, func(p float64) sim.Truth { return truths.Binomial(60, p) }, floats.Span(make([]float64, 150), 0, 1)},
		{"geometric", "p", counts, truths.Geometric, floats.LogSpan(make([]float64, 60), 0.01, 0.999)},
	} {
		var rivals []sim.Truth
		for _, v := range c.grid {
			rivals = append(rivals, c.member(v))
		}
		t.Run(c.keys, func(t *testing.T) {
			testenv.Property(t, func(r *rapid.T) {
				x := awkward(t, r, c.laws...)
				law, err := fit("leastsquares:family="+c.keys, x)
				least := 0.0 // the limit as the law spreads out
				switch {
				case err == nil:
					least = squares(law, x)
				case slices.Max(x) > 0 && !strings.Contains(err.Error(), "no minimum"):
					r.Fatal(err)
				case c.keys != "poisson":
					if slices.Min(x) > 0 {
						r.Fatal(err)
					}
					return
				}
				all := slices.Clip(rivals)
				for _, f := range nearby() {
					if err == nil && c.member(f*params(law)[c.parameter]).(sim.Validator).Validate() == nil {
						all = append(all, c.member(f*params(law)[c.parameter]))
					}
				}
				for _, rival := range all {
					if q := squares(rival, x); q < least-1e-11*math.Abs(least) {
						r.Fatalf("the fit has %v (%v), but %s has %v", least, err, rival.Name(), q)
					}
				}
			})
		})
	}
}

// The criterion is concave, so a local maximum is global.
func TestSpacingsIsAMaximum(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		keys := rapid.SampledFrom([]string{"family=normal", "mu=0.5", "sigma=30", "maxsigma=10", "family=exponential"}).Draw(r, "keys")
		laws := onTheLine
		if keys == "family=exponential" {
			laws = []string{"exponential", "gamma:shape=0.5", "geometric:p=0.15"}
		}
		x := awkward(t, r, laws...)
		if slices.Min(x) == slices.Max(x) || slices.Max(x)-slices.Min(x) > 300 {
			return // no fit, or beyond the reach of logSpacing
		}
		law, err := fit("spacings:"+keys, x)
		if err != nil {
			r.Fatal(err)
		}
		rivals := []sim.Truth{truths.Exponential(params(law)["rate"] * nearby()[0]), truths.Exponential(params(law)["rate"] * nearby()[2])}
		if keys != "family=exponential" {
			rivals = normalRivals(keys, law, x[:1])
		}
		most := logSpacing(law, x)
		for _, rival := range rivals {
			if q := logSpacing(rival, x); !(q <= most+1e-10) {
				r.Fatalf("%s has %v, but %s has %v", law.Name(), most, rival.Name(), q)
			}
		}
	})
}

func TestGapSeriesMeetsTheExactSlopes(t *testing.T) {
	for _, m := range []float64{-25, -2, 0, 0.7, 6} {
		d := 0.1 / (1 + math.Abs(m))
		got, want := narrowGap(m, d), wideGap(m-d/2, m+d/2)
		if math.Abs(got.a-want.a)+math.Abs(got.b-want.b) > 1e-9*(1+m*m) || math.Abs(got.aa-want.aa)+math.Abs(got.ab-want.ab)+math.Abs(got.bb-want.bb) > 1e-5*(1+m*m) {
			t.Errorf("at %g: the series gives %+v, and the exact form %+v", m, got, want)
		}
	}
}

func TestSolversSurviveExtremeSamples(t *testing.T) {
	for _, name := range []string{"t:df=0.1", "gamma:shape=0.02", "bd20", "0.999*normal+0.001*normal:mu=1e12", "bd26", "normal:mu=1e9"} {
		law, _ := truths.Parse(name)
		for replicate := range testenv.Pick(10, 300) {
			x, _ := testenv.Draw(t, law, 3<<(replicate%10), replicate+1).Values(nil)
			for _, text := range []string{"leastsquares", "spacings"} {
				for _, keys := range []string{"family=normal", "mu=-1", "sigma=0.001", "maxsigma=0.01", "family=exponential"} {
					if keys == "family=exponential" && slices.Min(x) < 0 {
						continue
					}
					if _, err := fit(text+":"+keys, x); err != nil {
						t.Errorf("%s:%s on %s, n = %d: %v", text, keys, name, len(x), err)
					}
				}
			}
		}
	}
}

// The narrow peak on the three least values beats every wider law.
func TestLeastSquaresSeesAClusterFarBelowTheMedian(t *testing.T) {
	near := params(checkFit(t, "leastsquares", []float64{1e-6, 2e-6, 3e-6, 1, 2, 3, 4}, nil, 0))
	want := map[string]float64{"mu": 2e-40, "sigma": near["sigma"] * 1e-34}
	checkFit(t, "leastsquares", []float64{1e-40, 2e-40, 3e-40, 1, 2, 3, 4}, want, 1e-48)
}

func TestLeastSquaresOfLargeCounts(t *testing.T) {
	const centre = 4e8 // where both laws are close to normal ones
	x := []float64{centre - 2e4, centre - 3e3, centre, centre + 1e3, centre + 1e4}
	mu := params(checkFit(t, "leastsquares:sigma=2e4", x, nil, 0))["mu"]
	checkFit(t, "leastsquares:family=poisson", x, map[string]float64{"lambda": mu}, 5)
	mu = params(checkFit(t, fmt.Sprint("leastsquares:sigma=", math.Sqrt(centre/2)), x, nil, 0))["mu"]
	checkFit(t, "leastsquares:family=binomial,m=800000000", x, map[string]float64{"p": mu / (2 * centre)}, 5/(2*centre))
}

// The limits of n times the mean square error follow from the influence functions.
func TestLimitingVariances(t *testing.T) {
	const n = 500
	replicates := testenv.Pick(500, 10000)
	for _, c := range []struct {
		estimator, truth, parameter string
		want                        float64
	}{
		{"leastsquares:sigma=1", "normal", "mu", 8 / (3 * math.Sqrt(3))},
		{"leastsquares:mu=0", "normal", "sigma", 64/(27*math.Sqrt(3)) - 4.0/9},
		{"leastsquares:family=exponential", "exponential", "rate", 53.0 / 27},
		{"leastsquares:family=poisson", "poisson:lambda=3", "lambda", 4.418757},
		{"leastsquares:family=binomial,m=10", "binomial:p=0.3", "p", 0.0305908},
		{"leastsquares:family=geometric", "geometric:p=0.3", "p", 0.1206007},
		{"spacings:sigma=1", "normal", "mu", 1},
		{"spacings:family=exponential", "exponential", "rate", 1},
	} {
		e, _ := parse(c.estimator)
		truth, _ := truths.Parse(c.truth)
		got := 0.0
		for replicate := range replicates {
			miss := params(testenv.Fit(t, e, testenv.Draw(t, truth, n, replicate+1)))[c.parameter] - params(truth)[c.parameter]
			got += n * miss * miss / float64(replicates)
		}
		t.Logf("%s: %.4g, limit %.4g", c.estimator, got, c.want)
		if math.Abs(got/c.want-1) > 4*math.Sqrt(2/float64(replicates)) {
			t.Error("over four standard errors apart")
		}
	}
}
