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

func TestOtherKindsOfClaim(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sizes := sim.Doubling(1<<6, 1<<12)
	quiet := func(errors func(float64) float64) *Curve {
		return synthetic(sizes, 200, errors, func() float64 { return 1 + 0.05*r.NormFloat64() })
	}
	noisy := func(replicates int, noise func() float64) *Curve {
		c := synthetic(sizes, replicates, power(-0.5), noise)
		c.Metric.Signed = true
		return c
	}
	// scaled has the same noise as c.
	scaled := func(c *Curve, factor float64) *Curve {
		d := &Curve{Panel: c.Panel}
		for _, cell := range c.Cells {
			cell.values = slices.Clone(cell.values)
			for i := range cell.values {
				cell.values[i] *= factor
			}
			cell.Summary = Summarize(cell.values)
			d.Cells = append(d.Cells, cell)
		}
		return d
	}
	root, wild := quiet(power(-0.5)), synthetic(sizes, 50, power(-0.5), r.ExpFloat64)
	quickly, slowly := quiet(func(n float64) float64 { return 2 + 30/n }), quiet(func(n float64) float64 { return 2 + 20/math.Sqrt(n) })
	normal, exponential := noisy(20000, r.NormFloat64), noisy(20000, r.ExpFloat64)
	fits := 0.0
	rare := synthetic(sizes, 20, power(-0.5), func() float64 { fits++; return max(1-math.Mod(fits, 20), 0) })
	for name, c := range map[string]struct {
		claim        sim.Claim
		curve, other *Curve
		want         Verdict
		reason       string
	}{
		"a value":                      {sim.Value{Power: 0.5, Want: 1}, root, nil, Supported, "n = 64..4096: at worst"},
		"a wrong value":                {sim.Value{Power: 0.5, Want: 1.06}, root, nil, Contradicted, ""},
		"at one size":                  {sim.Value{Want: 1.0 / 16, N: 256}, root, nil, Supported, "n = 256: "},
		"a size not run":               {sim.Value{Want: 1, N: 100}, root, nil, Inconclusive, "lacks the size"},
		"a noisy value":                {sim.Value{Power: 0.5, Want: 1}, wild, nil, Inconclusive, "replicates may settle it"},
		"a paired ratio":               {sim.Value{Over: "other", Want: 2}, scaled(root, 2), quiet(power(-0.5)), Supported, " to "},
		"a ratio with no spread":       {sim.Value{Over: "other", Want: 2}, scaled(wild, 2), wild, Inconclusive, "all equal"},
		"a ratio over next to nothing": {sim.Bound{Over: "other", By: 500, N: 64}, root, rare, Inconclusive, "to +Inf"},
		"a ratio of negative losses":   {sim.Bound{Over: "other", By: 0, AtLeast: true}, scaled(root, -1), wild, Contradicted, ""},
		"a win in a negative loss":     {sim.Beats{Than: "other", Statistic: sim.Median}, scaled(root, -2), scaled(root, -1), Supported, ""},
		"a mean square":                {sim.Value{Statistic: sim.MSE, Power: 1, Want: 2}, exponential, nil, Supported, ""},
		"a limit":                      {sim.Value{Want: 2, Limit: true}, quickly, nil, Supported, ""},
		"only a limit":                 {sim.Value{Want: 2}, quickly, nil, Contradicted, "at n = 64"},
		"a wrong limit":                {sim.Value{Want: 2.3, Limit: true}, quickly, nil, Contradicted, ""},
		"a slow limit":                 {sim.Value{Want: 2, Limit: true}, slowly, nil, Inconclusive, "larger sizes"},
		"a value passed by":            {sim.Value{Want: 2.31, Limit: true}, slowly, nil, Inconclusive, ""},
		"a bound":                      {sim.Bound{Power: 0.5, By: 1.02}, root, nil, Supported, ""},
		"broken at one size":           {sim.Bound{By: 0.1}, root, nil, Contradicted, "at n = 64"},
		"a lower bound":                {sim.Bound{By: 0.1, AtLeast: true}, root, nil, Contradicted, "at n = 4096"},
		"an attained bound":            {sim.Bound{Power: 0.5, By: 1}, root, nil, Inconclusive, ""},
		"with a margin":                {sim.Bound{Power: 0.5, By: 1, Margin: 0.03}, root, nil, Supported, "margin 0.03"},
		"an infinite error":            {sim.Bound{By: 1e300}, quiet(power(1e3)), nil, Contradicted, "+Inf"},
		"no standard error":            {sim.Bound{By: 1e9}, synthetic(sizes, 5000, power(0), func() float64 { return 1 / r.Float64() }), nil, Inconclusive, "heavy-tailed"},
		"a normal limit":               {sim.Law{Limit: sim.NormalLaw, Power: 0.5, Scale: 1}, normal, nil, Supported, ""},
		"a scale passed by":            {sim.Law{Limit: sim.NormalLaw, Scale: 1.0 / 64}, normal, nil, Inconclusive, ""},
		"no spread":                    {sim.Value{Want: 2}, synthetic(sizes, 20, power(0), func() float64 { return 1 }), nil, Inconclusive, "all equal"},
		"a wrong scale":                {sim.Law{Limit: sim.NormalLaw, Power: 0.5, Scale: 1.5}, normal, nil, Contradicted, ""},
		"standardised":                 {sim.Law{Limit: sim.NormalLaw}, scaled(normal, 7), nil, Supported, ""},
		"not normal":                   {sim.Law{Limit: sim.NormalLaw}, exponential, nil, Contradicted, ""},
		"a mirrored law":               {sim.Law{Limit: sim.ExponentialLaw, Power: 0.5, Scale: -1}, scaled(exponential, -1), nil, Supported, ""},
		"a law, too few":               {sim.Law{Limit: sim.NormalLaw}, noisy(200, r.NormFloat64), nil, Inconclusive, "replicates may settle it"},
		"an order":                     {sim.Order{}, wild, scaled(wild, 1.01), Supported, "all 350 samples"},
		"equal to accuracy":            {sim.Order{Factor: 2.004}, wild, scaled(wild, 2), Supported, ""},
		"ordered on average":           {sim.Order{Factor: 0.5}, synthetic(sizes, 50, power(-0.5), r.ExpFloat64), wild, Contradicted, "replicate"},
		"a narrow win":                 {sim.Beats{Than: "other"}, wild, scaled(wild, 1.02), Supported, "one of 7 comparisons"},
		"a narrow loss":                {sim.Beats{Than: "other"}, wild, scaled(wild, 0.98), Contradicted, "mean ratio 1.02"},
		"a win in rounding":            {sim.Beats{Than: "other"}, wild, scaled(wild, 1.001), Inconclusive, "accuracy"},
		"a win in noise":               {sim.Beats{Than: "other"}, wild, synthetic(sizes, 50, power(-0.5), r.ExpFloat64), Inconclusive, "replicates may settle it"},
		"a draw":                       {sim.Beats{Than: "other"}, normal, scaled(normal, 1), Contradicted, "equal on all 20000"},
		"a signed win":                 {sim.Beats{Than: "other", N: 64}, normal, scaled(normal, -2), Supported, "n = 64: rms ratio 0.5 "},
		"a win over infinity":          {sim.Beats{Than: "other"}, root, scaled(root, math.Inf(1)), Supported, "the median is used"},
		"a median win":                 {sim.Beats{Than: "other", Statistic: sim.Median}, root, scaled(root, 1.05), Supported, "median ratio"},
		"a share":                      {sim.Share{Below: 0.125, Want: 0.8413, N: 64}, normal, nil, Supported, "of 20000 samples"},
		"a wrong share":                {sim.Share{Below: 0.125, Want: 0.8413}, normal, nil, Contradicted, ""},
		"a share of wins":              {sim.Share{Than: "other", Want: 1}, normal, scaled(normal, -2), Supported, "20000 of 20000"},
		"a share of few":               {sim.Share{Than: "other", Want: 1}, wild, scaled(wild, 2), Inconclusive, "replicates may settle it"},
		"a logarithmic rate":           {sim.Rate{Exponent: -1, OfLog: true}, synthetic(sizes, 2000, func(n float64) float64 { return 3 / math.Log(n) }, func() float64 { return 1 + 0.05*r.NormFloat64() }), nil, Supported, "log log n"},
		"not logarithmic":              {sim.Rate{Exponent: -1, OfLog: true}, root, nil, Contradicted, ""},
		"an order of a power":          {sim.Order{Power: 2}, root, scaled(root, 0.2), Supported, ""},
	} {
		if c.other == nil {
			c.other = c.curve
		}
		if f := judge(store.NewClaim(c.claim), store.Scenario{}, c.curve, c.other); f.Verdict != c.want || !strings.Contains(f.Reason, c.reason) {
			t.Errorf("%s: %s (%s)", name, f.Verdict, f.Reason)
		}
	}
}

// The published critical values of Kolmogorov's law, and its median.
func TestKolmogorovLaw(t *testing.T) {
	for x, want := range map[float64]float64{0.82757: 0.5, 1.22385: 0.9, 1.35810: 0.95, 1.62762: 0.99, 0.51961: 0.05} {
		if got := limitCDF(sim.KolmogorovLaw, x); math.Abs(got-want) > 2e-5 {
			t.Errorf("at %v: %v, want %v", x, got, want)
		}
	}
}

// The errors are 3 sin x ± (1 + cos x) Z, with one Z for all x in (0, 2π), and the
// sign of sin x.
func TestProfileIntegralsCover(t *testing.T) {
	const trials, replicates = 1000, 400
	r := rand.New(rand.NewPCG(1, 2))
	profile := new(store.Profile)
	for i := range 32 {
		profile.X = append(profile.X, (float64(i)+0.5)*math.Pi/16)
	}
	want := map[sim.Statistic]float64{sim.SquaredBias: 9 * math.Pi, sim.Variance: 3 * math.Pi, sim.Bias: 12, sim.SD: 2 * math.Pi}
	covered := map[sim.Statistic]int{}
	for range trials {
		z, points := make([]float64, replicates), []Cell(nil)
		for i := range z {
			z[i] = r.NormFloat64()
		}
		for _, x := range profile.X {
			values := make([]float64, replicates)
			for i := range values {
				values[i] = 3*math.Sin(x) + (1+math.Cos(x))*z[i]*math.Copysign(1, math.Sin(x))
			}
			points = append(points, Cell{Summary: Summarize(values), values: values})
		}
		cell := integrate(profile, points, Cell{})
		for statistic, integral := range want {
			if e := cell.Of(statistic); math.Abs(e.Value-integral) <= 1.96*e.SE {
				covered[statistic]++
			}
		}
	}
	for statistic := range want {
		if covered[statistic] < 925 || covered[statistic] > 975 {
			t.Errorf("the interval for %s covers in %d of %d trials", statistic, covered[statistic], trials)
		}
	}
}
