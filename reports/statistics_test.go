package reports

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

func TestSummarize(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	s := Summarize([]float64{1, 2, nan, 3, 6})
	roots := Summarize([]float64{1, -math.Sqrt2, math.Sqrt(3), -math.Sqrt(6)})
	huge := Summarize([]float64{1e200, 2e200, 3e200, 6e200})
	infinite := Summarize([]float64{1, inf, 2, 4, inf})
	for name, c := range map[string][2]float64{
		"count": {float64(s.Count), 4}, "mean": {s.Mean.Value, 3}, "se": {s.Mean.SE, 1.080123}, "median": {s.Median.Value, 2.5},
		"variance": {s.Variance.Value, 14.0 / 3}, "rms": {roots.RMS.Value, 1.732051}, "rms se": {roots.RMS.SE, 0.311805},
		"huge se": {huge.Mean.SE / 1e200, 1.080123}, "median among infinities": {infinite.Median.Value, 4}, "1/infinite mean": {1 / infinite.Mean.Value, 0},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-6) {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
	if one := Summarize([]float64{2}); one.Mean.Value != 2 || !math.IsNaN(one.Mean.SE) || !math.IsNaN(Summarize([]float64{nan}).Mean.Value) {
		t.Errorf("one value gives %+v", one)
	}
}

// synthetic returns a curve of errors(n) times noise.
func synthetic(sizes []int, replicates int, errors func(n float64) float64, noise func() float64) *Curve {
	c := &Curve{Panel: &Panel{}}
	values := make([]float64, replicates)
	for _, n := range sizes {
		scale := errors(float64(n))
		for i := range values {
			values[i] = scale * noise()
		}
		c.Cells = append(c.Cells, Cell{N: n, Replicates: replicates, Summary: Summarize(values), values: slices.Clone(values)})
	}
	return c
}

func power(exponent float64) func(float64) float64 {
	return func(n float64) float64 { return math.Pow(n, exponent) }
}

func TestIntervalsCover(t *testing.T) {
	const trials = 2000
	for name, c := range map[string]struct {
		statistic  sim.Statistic
		replicates int
		exponent   float64
		noise      func(*rand.Rand) float64
	}{
		"exponential":      {sim.Mean, 100, -0.4, (*rand.Rand).ExpFloat64},
		"lognormal":        {sim.Mean, 200, -0.4, func(r *rand.Rand) float64 { return math.Exp(0.8 * r.NormFloat64()) }},
		"chi-square":       {sim.Mean, 200, -0.4, func(r *rand.Rand) float64 { return math.Pow(r.NormFloat64(), 2) }},
		"few replicates":   {sim.Mean, 20, -0.4, func(r *rand.Rand) float64 { return math.Exp(0.4 * r.NormFloat64()) }},
		"median":           {sim.Median, 200, -0.4, func(r *rand.Rand) float64 { return 1 / r.Float64() }},
		"root mean square": {sim.RMS, 200, -0.4, (*rand.Rand).NormFloat64},
		"variance":         {sim.Variance, 200, -0.8, (*rand.Rand).NormFloat64},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, 2))
			covered := map[string]float64{}
			for range trials {
				trend := synthetic(sim.Doubling(128, 8192), c.replicates, power(-0.4), func() float64 { return c.noise(r) }).trend(c.statistic, axes{})
				trend.Drift.Value += c.exponent
				for which, s := range map[string]Slope{"overall": trend.Overall, "tail": trend.Tail, "drift": trend.Drift, "local": trend.Local[2]} {
					if s.Low() <= c.exponent && c.exponent <= s.High() {
						covered[which]++
					}
				}
			}
			t.Log(covered)
			for _, which := range []string{"overall", "tail", "drift", "local"} {
				if percent := 100 * covered[which] / trials; percent < 93 || percent > 97 {
					t.Errorf("the %s slope's interval covers in %.2f%% of trials", which, percent)
				}
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sizes := sim.Doubling(1<<7, 1<<17)
	quiet := func() float64 { return 1 + 0.01*r.NormFloat64() }
	curve := func(errors func(float64) float64) *Curve { return synthetic(sizes, 100, errors, quiet) }
	with := func(c *Curve, change func(*Curve)) *Curve { change(c); return c }
	signed := func(c *Curve) { c.Metric.Signed = true }
	cauchy := func() float64 { return r.NormFloat64() / r.NormFloat64() }
	logged := func(n float64) float64 { return math.Log(n) / math.Sqrt(n) }
	for name, c := range map[string]struct {
		curve  *Curve
		claim  sim.Rate
		want   Verdict
		reason string
	}{
		"true":                   {curve(power(-0.4)), sim.Rate{Exponent: -0.4}, Supported, "n = 128..131072"},
		"within the margin":      {curve(power(-0.375)), sim.Rate{Exponent: -0.4}, Supported, ""},
		"outside the margin":     {curve(power(-0.36)), sim.Rate{Exponent: -0.4}, Contradicted, ""},
		"its own margin":         {curve(power(-0.36)), sim.Rate{Exponent: -0.4, Margin: 0.05}, Supported, "margin 0.05"},
		"a squared metric":       {with(curve(power(-0.75)), func(c *Curve) { c.Metric.Squared = true }), sim.Rate{Exponent: -0.8}, Supported, ""},
		"too fast":               {curve(power(-0.5)), sim.Rate{Exponent: -0.4}, Contradicted, ""},
		"faster than a bound":    {curve(power(-0.5)), sim.Rate{Exponent: -0.4, AtMost: true}, Supported, ""},
		"slower than a bound":    {curve(power(-0.3)), sim.Rate{Exponent: -0.4, AtMost: true}, Contradicted, ""},
		"a declared logarithm":   {curve(logged), sim.Rate{Exponent: -0.5, Log: 1}, Supported, ""},
		"an undeclared one":      {curve(logged), sim.Rate{Exponent: -0.5}, Inconclusive, "larger sizes"},
		"drifting away":          {curve(func(n float64) float64 { return 0.01 + math.Pow(n, -0.4) }), sim.Rate{Exponent: -0.4}, Contradicted, ""},
		"a floor":                {curve(func(n float64) float64 { return 1 + 1/n }), sim.Rate{Exponent: -0.4}, Contradicted, "floor"},
		"noisy":                  {synthetic(sizes, 10, power(-0.4), r.ExpFloat64), sim.Rate{Exponent: -0.4}, Inconclusive, "replicates may settle it"},
		"five sizes":             {synthetic(sizes[:5], 100, power(-0.4), quiet), sim.Rate{Exponent: -0.4}, Inconclusive, "at least 6 sizes"},
		"one replicate":          {synthetic(sizes, 1, power(-0.4), quiet), sim.Rate{Exponent: -0.4}, Inconclusive, "too few replicates"},
		"failures":               {with(curve(power(-0.4)), func(c *Curve) { c.Cells[0].TooManyFailures, c.Cells[0].Failures = true, 1 }), sim.Rate{Exponent: -0.4}, Inconclusive, "failed"},
		"missing fits":           {with(curve(power(-0.4)), func(c *Curve) { c.Cells[3].Missing = 1 }), sim.Rate{Exponent: -0.4}, Inconclusive, "missing"},
		"infinite":               {curve(power(1e3)), sim.Rate{Exponent: -0.4}, Inconclusive, "infinite"},
		"zero":                   {curve(power(-1e3)), sim.Rate{Exponent: -0.4}, Inconclusive, "zero"},
		"no mean square":         {with(synthetic(sizes, 200, power(0), cauchy), signed), sim.Rate{Exponent: -2}, Inconclusive, "heavy-tailed"},
		"no fourth moment":       {with(synthetic(sizes, 2000, power(-0.5), func() float64 { return math.Pow(r.Float64(), -0.4) }), signed), sim.Rate{Statistic: sim.MSE, Exponent: -1}, Inconclusive, "heavy-tailed"},
		"no mean, but asked for": {synthetic(sizes, 2000, power(0), func() float64 { return 1 / r.Float64() }), sim.Rate{Statistic: sim.Mean, Exponent: -2}, Inconclusive, "heavy-tailed"},
		"no mean":                {synthetic(sizes, 20000, power(-0.4), func() float64 { return 1 / r.Float64() }), sim.Rate{Exponent: -0.4}, Supported, "median"},
	} {
		if f := judge(store.NewClaim(c.claim), store.Scenario{}, c.curve, c.curve); f.Verdict != c.want || !strings.Contains(f.Reason, c.reason) {
			t.Errorf("%s: %s (%s)", name, f.Verdict, f.Reason)
		}
	}
}

func TestOrdinarySkewKeepsTheMean(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, replicates := range []int{30, 100, 1000} {
		for range 100 {
			c := synthetic(sim.Doubling(128, 131072), replicates, power(-1), func() float64 { return math.Pow(r.NormFloat64(), 2) })
			if why := whyUnfit(sim.Mean, c.Cells); why != "" {
				t.Fatalf("χ² errors, %d replicates: %s", replicates, why)
			}
		}
	}
}

func TestAnExponentialTailKeepsTheMeanSquare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		noise       func() float64
		least, most int
	}{
		"a centred exponential": {func() float64 { return 1 - r.ExpFloat64() }, 0, 5},
		"a tail index of 3":     {func() float64 { return 1 - math.Pow(r.Float64(), -1.0/3) }, 95, 100},
	} {
		marked := 0
		for range 100 {
			if whyUnfit(sim.RMS, synthetic(sim.Doubling(16, 16384), 400, power(-1), c.noise).Cells) != "" {
				marked++
			}
		}
		if marked < c.least || marked > c.most {
			t.Errorf("%s: %d of 100 curves count as heavy-tailed", name, marked)
		}
	}
}

func TestFraction(t *testing.T) {
	for x, want := range map[float64]string{-0.4: "-2/5", -1.0 / 3: "-1/3", -0.333: "-0.333", 0: "0", -1: "-1", -4.0 / 15: "-4/15"} {
		if got := Fraction(x); got != want {
			t.Errorf("%v: %s", x, got)
		}
	}
}
