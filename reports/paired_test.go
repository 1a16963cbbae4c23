package reports

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Student's sleep data. R's t.test(paired = TRUE) gives t = -4.0621 and
// p = 0.002833, and adding 2 to each value changes neither.
func TestRatioOfSleepData(t *testing.T) {
	a := []float64{2.7, 0.4, 1.8, 0.8, 1.9, 5.4, 5.7, 2.8, 2, 4, math.NaN(), 1}
	b := []float64{3.9, 2.8, 3.1, 2.1, 1.9, 6.4, 7.5, 3.6, 6.6, 5.4, 1}
	r := pairedRatio(a, b, sim.Mean, usualTail)
	r.skew = 0
	if r.Pairs != 10 || math.Abs(r.Value-2.75/4.33) > 1e-12 || math.Abs(r.t+4.0621) > 1e-4 || math.Abs(2*r.chance()-0.002833) > 1e-6 {
		t.Errorf("%+v, p = %v", r, 2*r.chance())
	}
}

// At either end ρ of Fieller's interval, the t-test of a − ρb is on the edge.
func TestRatioIntervalInvertsTheTest(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, unit := rapid.IntRange(8, 60).Draw(t, "n"), math.Pow10(rapid.IntRange(-200, 200).Draw(t, "power"))
		a, b := make([]float64, n), make([]float64, n)
		for i := range a {
			b[i] = (1 + r.Float64()) * unit
			a[i] = 3*b[i] + r.Float64()*unit
		}
		ratio := pairedRatio(a, b, sim.Mean, usualTail)
		for _, end := range []float64{ratio.Low, ratio.High} {
			rest := make([]float64, n)
			for i := range rest {
				rest[i] = a[i]/unit - end*b[i]/unit
			}
			if e := meanOf(rest); !(math.Abs(math.Abs(e.Value/e.SE)-critical(float64(n-1), usualTail)) < 1e-6) {
				t.Fatalf("%+v: t = %v at %v", ratio, e.Value/e.SE, end)
			}
		}
	})
}

// errorLaws turn a standard normal value into an error.
var errorLaws = []struct {
	name      string
	statistic sim.Statistic
	of        func(z float64) float64
}{
	{"lognormal, as L1 is", sim.Mean, func(z float64) float64 { return math.Exp(0.35 * z) }},
	{"exponential, as ISE may be", sim.Mean, func(z float64) float64 { return -math.Log(distuv.UnitNormal.CDF(z)) }},
	{"signed", sim.RMS, func(z float64) float64 { return z + 0.5 }},
	{"Pareto with no mean", sim.Median, func(z float64) float64 { return 1 / distuv.UnitNormal.CDF(z) }},
}

// correlated returns the errors of estimators that have one law.
func correlated(r *rand.Rand, estimators, replicates int, correlation float64, law func(float64) float64) [][]float64 {
	errors := make([][]float64, estimators)
	for range replicates {
		shared := math.Sqrt(correlation) * r.NormFloat64()
		for k := range errors {
			errors[k] = append(errors[k], law(shared+math.Sqrt(1-correlation)*r.NormFloat64()))
		}
	}
	return errors
}

func scale(x []float64, factor float64) []float64 {
	x = slices.Clone(x)
	for i := range x {
		x[i] *= factor
	}
	return x
}

// slack returns three standard errors of a rate of 5%.
func slack(trials int) float64 { return 3 * math.Sqrt(0.05*0.95/float64(trials)) }

func TestRatioIntervalsCover(t *testing.T) {
	trials := testenv.Pick(600, 10000)
	r := rand.New(rand.NewPCG(1, 2))
	for _, law := range errorLaws {
		for _, replicates := range testenv.Pick([]int{100}, []int{20, 100, 400}) {
			for _, correlation := range []float64{0, 0.95} {
				covered := 0.0
				for range trials {
					e := correlated(r, 2, replicates, correlation, law.of)
					if ratio := pairedRatio(scale(e[0], 1.5), e[1], law.statistic, usualTail); ratio.Low <= 1.5 && 1.5 <= ratio.High {
						covered += 1 / float64(trials)
					}
				}
				t.Logf("%s, %d replicates, correlation %v: %.1f%%", law.name, replicates, correlation, 100*covered)
				if covered < 0.95-slack(trials) || law.statistic != sim.Median && covered > 0.96+slack(trials) {
					t.Errorf("%s: the interval covers in %.1f%% of trials", law.name, 100*covered)
				}
			}
		}
	}
}

// panelOf has an estimator for each list of errors, called A, B and so on.
func panelOf(truth string, signed bool, errors ...[]float64) *Panel {
	p := &Panel{Truth: store.Named{Name: truth, Label: truth}, Metric: store.Metric{Signed: signed}}
	for k, values := range errors {
		name := fmt.Sprintf("%c", 'A'+k)
		cell := summarizeCell(100, &store.Fits{Values: values, Build: slices.Repeat([]uint16{1}, len(values))}, 0.1)
		p.Curves = append(p.Curves, &Curve{Panel: p, Estimator: store.Named{Name: name, Label: name}, Cells: []Cell{cell}})
	}
	return p
}

func contestOf(rules Rules, panels ...*Panel) *Contest {
	r := &Report{Panels: panels}
	r.Compare(rules)
	return r.Contests[0]
}

// All the estimators are equally good but the last, whose error is doubled.
func TestBestSetKeepsTheBest(t *testing.T) {
	trials := testenv.Pick(300, 5000)
	r := rand.New(rand.NewPCG(1, 2))
	for _, law := range errorLaws {
		for _, tied := range testenv.Pick([]int{4}, []int{2, 4, 30}) {
			for _, replicates := range testenv.Pick([]int{100}, []int{20, 100}) {
				var wrong, caught float64
				for range trials {
					e := correlated(r, tied+1, replicates, 0.8, law.of)
					e[tied] = scale(e[tied], 2)
					rules := Rules{}
					if law.statistic == sim.Median {
						rules.Statistic = sim.Median
					}
					entries := contestOf(rules, panelOf("t", law.statistic == sim.RMS, e...)).Comparisons[0].Entries
					if slices.ContainsFunc(entries[:tied], func(e Entry) bool { return !e.Best }) {
						wrong += 1 / float64(trials)
					}
					if !entries[tied].Best {
						caught += 1 / float64(trials)
					}
				}
				t.Logf("%s, %d tied, %d replicates: a best one is dropped in %.1f%%, the worse one in %.1f%%", law.name, tied, replicates, 100*wrong, 100*caught)
				if wrong > 0.05+slack(trials) || replicates == 100 && caught < 0.9 {
					t.Errorf("%s: a best one is dropped in %.1f%%, the worse one in %.1f%%", law.name, 100*wrong, 100*caught)
				}
			}
		}
	}
}

// Equal means, but one error is nearly constant and the others are exponential.
// The differences are then skewed, which is the worst case for a t-test.
func TestUnequalSkewness(t *testing.T) {
	trials := testenv.Pick(500, 5000)
	r := rand.New(rand.NewPCG(1, 2))
	for _, replicates := range testenv.Pick([]int{100}, []int{20, 100, 400}) {
		for _, skewed := range []int{1, 10} {
			var wrong, covered float64
			for range trials {
				steady := correlated(r, 1, replicates, 0, func(z float64) float64 { return 1 + 0.1*z })
				c := contestOf(Rules{Baseline: "A", Statistic: sim.Mean}, panelOf("t", false, append(steady, correlated(r, skewed, replicates, 0, errorLaws[1].of)...)...))
				entries := c.Comparisons[0].Entries
				if slices.ContainsFunc(entries, func(e Entry) bool { return !e.Best }) {
					wrong += 1 / float64(trials)
				}
				if ratio := entries[1].ToBaseline; ratio.Low <= 1 && 1 <= ratio.High {
					covered += 1 / float64(trials)
				}
			}
			t.Logf("%d skewed, %d replicates: a best one is dropped in %.1f%%; the interval covers in %.1f%%", skewed, replicates, 100*wrong, 100*covered)
			if wrong > 0.05+slack(trials) || replicates >= 100 && covered < 0.94-slack(trials) {
				t.Errorf("%d skewed: %v dropped, %v covered", skewed, wrong, covered)
			}
		}
	}
}

// A claim over eight sizes between equals gets a verdict in at most 5% of runs.
func TestBeatsAllowsForItsComparisons(t *testing.T) {
	trials, settled := testenv.Pick(500, 10000), 0.0
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() *Curve { return synthetic(sim.Doubling(1, 128), 50, power(0), r.ExpFloat64) }
	for range trials {
		if v, _ := judgeBeats(sim.Beats{}, 1, draw(), draw()); v != Inconclusive {
			settled += 1 / float64(trials)
		}
	}
	if t.Logf("%.1f%%", 100*settled); settled > 0.025+slack(trials) {
		t.Errorf("%.1f%% of the claims between equals are settled", 100*settled)
	}
}

func TestAwkwardErrorsAreCompared(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	base := correlated(r, 1, 400, 0, errorLaws[0].of)[0]
	with := func(x []float64, count int, value float64) []float64 {
		return append(slices.Repeat([]float64{value}, count), x[count:]...)
	}
	cauchy := correlated(r, 1, 40000, 0, func(z float64) float64 { return 10 * z / r.NormFloat64() })[0]
	hard := with(base, 40, 10)
	nan, inf, zeros := math.NaN(), math.Inf(1), make([]float64, 400)
	for name, c := range map[string]struct {
		asked  sim.Statistic
		signed bool
		errors [][]float64
		want   string // the statistic, then each rank, starred if best
	}{
		"a tie":               {"", false, [][]float64{scale(base, 2), base, base}, "mean 3 1.5* 1.5*"},
		"a tie in rounding":   {"", false, [][]float64{scale(base, 1+1e-13), base}, "mean 1.5* 1.5*"},
		"a negative loss":     {sim.Median, false, [][]float64{scale(base, -1), scale(base, -2)}, "median 2 1*"},
		"within accuracy":     {"", false, [][]float64{base, scale(base, 1.002), scale(base, 1.004)}, "mean 1* 2* 3"},
		"allowed failures":    {"", false, [][]float64{base, with(scale(base, 0.5), 40, nan)}, "mean 2 1*"},
		"fails when hard":     {"", false, [][]float64{hard, with(scale(hard, 1.5), 40, nan)}, "mean 1* 2"},
		"fewer replicates":    {"", false, [][]float64{scale(hard[:40], 0.5), hard, scale(hard, 2)}, "mean 1* 2 3"},
		"too many failures":   {"", false, [][]float64{base, with(scale(base, 0.5), 41, nan)}, "mean 1* 2"},
		"nothing fitted":      {"", false, [][]float64{with(base, 400, nan), with(base, 400, nan)}, "mean 0 0"},
		"an infinite error":   {"", false, [][]float64{base, with(scale(base, 0.5), 20, inf)}, "median 2 1*"},
		"an infinite mean":    {sim.Mean, false, [][]float64{base, with(scale(base, 0.5), 20, inf)}, "mean 1* 2"},
		"one infinity":        {sim.Mean, false, [][]float64{base, with(base, 1, inf)}, "mean 1* 2*"},
		"all infinite":        {"", false, [][]float64{with(base, 400, inf), with(base, 400, inf)}, "median 0 0"},
		"no error":            {"", false, [][]float64{base, zeros, zeros}, "mean 3 1.5* 1.5*"},
		"signs":               {"", true, [][]float64{scale(base, -2), base}, "rms 2 1*"},
		"signed, heavy tails": {"", true, [][]float64{cauchy, scale(base, -1)}, "median_abs 2 1*"},
		"one replicate":       {"", false, [][]float64{{1}, {2}}, "mean 1* 2*"},
	} {
		m := contestOf(Rules{Statistic: c.asked}, panelOf("t", c.signed, c.errors...)).Comparisons[0]
		got := string(m.Statistic)
		for _, e := range m.Entries {
			if got += fmt.Sprint(" ", e.Rank); e.Best {
				got += "*"
			}
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestRanksAreAveragedWithinOneNoise(t *testing.T) {
	x := []float64{1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7}
	noisy, infinite := panelOf("t", false, scale(x, 9), x), scale(x, math.Inf(1))
	noisy.Noise = store.Named{Name: "normal", Label: "normal"}
	c := contestOf(Rules{Baseline: "B"}, panelOf("t", false, x, scale(x, 2)), panelOf("u", false, x, x), noisy, panelOf("v", false, infinite, infinite))
	if len(c.Rankings) != 1 || !slices.Equal(c.Rankings[0].Places, []Place{{Rank: 1.25, Best: 2}, {Rank: 1.75, Best: 1}}) {
		t.Errorf("%+v", c.Rankings)
	}
	if ratio := c.Comparisons[2].Entries[0].ToBaseline; math.Abs(ratio.Value-9) > 1e-12 {
		t.Errorf("%+v", ratio)
	}
}

// R's binom.test(3, 20) gives this interval.
func TestShareInterval(t *testing.T) {
	if low, high := shareInterval(3, 20, 0.025); math.Abs(low-0.03207094) > 1e-7 || math.Abs(high-0.37892683) > 1e-7 {
		t.Error(low, high)
	}
}
