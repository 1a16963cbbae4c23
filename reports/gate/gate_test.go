package gate

import (
	"encoding/xml"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A madeUp run has errors from a formula. By default they are lognormal with a
// coefficient of variation of 0.3, and fall as n^-0.4.
type madeUp struct {
	store.Scenario
	seed uint64

	// edit, if not nil, changes each row. z is the normal draw behind its error.
	// A row whose replicate is set to 0 is left out.
	edit func(row *store.Row, z float64)
}

func names(list ...string) (named []store.Named) {
	for _, name := range list {
		named = append(named, store.Named{Name: name, Label: name})
	}
	return named
}

func plain() madeUp {
	return madeUp{seed: 1, Scenario: store.Scenario{
		Name: "s", Truths: names("f", "g"), Estimators: names("a", "b"), Metrics: []store.Metric{{Name: "l1"}}, Sizes: []int{100, 400}, Replicates: 200,
	}}
}

func (m madeUp) store(t testing.TB) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := store.Lock(t.TempDir(), nil)
	check(err)
	defer dir.Close()
	check(dir.Begin(&store.Manifest{Format: store.Format, Seed: m.seed, Request: []store.Scenario{m.Scenario}}))
	w := dir.NewWriter()
	for k, truth := range m.Truths {
		for _, e := range m.Estimators {
			for _, metric := range m.Metrics {
				for _, n := range m.Sizes {
					random, rows := rand.New(rand.NewPCG(m.seed, uint64(n*100+k))), []store.Row(nil)
					for r := range m.Replicates {
						z := random.NormFloat64()
						row := store.Row{
							Scenario: m.Name, Truth: truth.Name, Noise: m.Noise.Name, Source: store.Source(m.Counts), Estimator: e.Name, Metric: metric.Name,
							N: int64(n), Replicate: int64(r + 1), Value: math.Exp(0.3*z) * math.Pow(float64(n), -0.4), Seconds: 1e-3,
						}
						if m.edit != nil {
							m.edit(&row, z)
						}
						if row.Replicate > 0 {
							rows = append(rows, row)
						}
					}
					check(w.Write(rows))
				}
			}
		}
	}
	check(w.Flush())
	return dir.Path
}

func read(t testing.TB, dir string) *reports.Report {
	t.Helper()
	r, err := reports.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (m madeUp) report(t testing.TB) *reports.Report { return read(t, m.store(t)) }

// onA returns a change to a run that applies edit to the estimator a, after any earlier edit.
func onA(edit func(*store.Row, float64)) func(*madeUp) {
	return func(m *madeUp) {
		earlier := m.edit
		m.edit = func(r *store.Row, z float64) {
			if earlier != nil {
				earlier(r, z)
			}
			if r.Estimator == "a" {
				edit(r, z)
			}
		}
	}
}

func times(factor float64) func(*madeUp) {
	return onA(func(r *store.Row, _ float64) { r.Value *= factor })
}

func always(value float64) func(*madeUp) {
	return onA(func(r *store.Row, _ float64) { r.Value = value })
}

func failAbove(limit float64) func(*madeUp) {
	return onA(func(r *store.Row, z float64) {
		if z > limit {
			r.Failure = "no root"
		}
	})
}

func infiniteAbove(limit float64) func(*madeUp) {
	return onA(func(r *store.Row, z float64) {
		if z > limit {
			r.Value = math.Inf(1)
		}
	})
}

// once edits one fit of the estimator a.
func once(edit func(*store.Row)) func(*madeUp) {
	return onA(func(r *store.Row, _ float64) {
		if r.Truth == "f" && r.N == 400 && r.Replicate == 7 {
			edit(r)
		}
	})
}

func all(changes ...func(*madeUp)) func(*madeUp) {
	return func(m *madeUp) {
		for _, change := range changes {
			change(m)
		}
	}
}

func reseed(m *madeUp) { m.seed = 2 }

func signed(m *madeUp) {
	m.Metrics = []store.Metric{{Name: "point", Signed: true}}
	m.edit = func(r *store.Row, z float64) { r.Value = z - 1 }
}

func profile(m *madeUp) {
	signed(m)
	m.Metrics = []store.Metric{{Name: "ise", InProfile: true}, {Name: "p1", Signed: true, InProfile: true}, {Name: "p2", Signed: true, InProfile: true}}
	m.Profiles = []store.Profile{{Name: "profile", X: []float64{0, 1}, Points: []string{"p1", "p2"}, ISE: "ise"}}
}

// claimed has a rate claim, which 400 replicates support and 20 leave open.
func claimed(m *madeUp) {
	m.Truths, m.Estimators, m.Sizes, m.Replicates = names("f"), names("a"), sim.Doubling(64, 1<<14), 400
	m.Claims = []store.Claim{{Rate: &sim.Rate{Truth: "f", Estimator: "a", Metric: "l1", Exponent: -0.4}}}
}

func bend(by float64) func(*madeUp) {
	return onA(func(r *store.Row, _ float64) { r.Value *= math.Pow(float64(r.N)/(1<<14), by) })
}

func TestCompare(t *testing.T) {
	allowed := func(m *madeUp) { m.AllowFailures = 1 }
	pareto := onA(func(r *store.Row, z float64) { r.Value = math.Pow(math.Erfc(z/math.Sqrt2)/2, -2) })
	for _, c := range []struct {
		name       string
		both, next func(*madeUp)
		pass       bool
		want       []string // in the Markdown; after "!", not in it
	}{
		{"the same", nil, nil, true, []string{"0 of 1600 fits changed", "1.0% over all", "!##"}},
		{"rounding", nil, times(1 + 1e-10), true, []string{"0 of 1600"}},
		{"another seed", nil, reseed, true, []string{"seeds differ", "1600 of 1600", "could have seen"}},
		{"3% worse", nil, times(1.03), false, []string{"## Worse", "+3.0% (+3.0% to +3.0%)", "800 of 1600", "!| b "}},
		{"under the threshold", nil, times(1.009), true, []string{"by under 1%", "+0.9%"}},
		{"better", nil, times(0.5), true, []string{"## Better", "-50.0%"}},
		{"one cell, while the rest gain", nil, onA(func(r *store.Row, _ float64) {
			if r.Value *= 0.8; r.Truth == "g" && r.N == 400 {
				r.Value *= 1.375
			}
		}), false, []string{"## Better", "## Worse", "400 | +10.0%", "Changed slopes"}},
		{"two metrics of one fit", func(m *madeUp) { m.Metrics = append(m.Metrics, store.Metric{Name: "ise"}) }, times(2), false, []string{"800 of 1600"}},

		{"a signed error grows downwards", signed, times(1.03), false, []string{"+3.0% (+3.0% to +3.0%)"}},
		{"a signed error changes sign", signed, times(-1), true, []string{"800 of 1600", "!Worse"}},
		{"a bias goes", signed, onA(func(r *store.Row, z float64) { r.Value = z }), true, []string{"## Better"}},
		{"a profile", profile, onA(func(r *store.Row, _ float64) {
			if r.Metric == "p2" {
				r.Value *= 2
			}
		}), false, []string{"profile", "+58.1%", "!p2"}}, // √(5/2)

		{"zeros", always(0), nil, true, []string{"0 of 1600", "!NaN"}},
		{"zeros no longer", always(0), always(0.1), false, []string{"+Inf", "!NaN"}},
		{"zeros at last", nil, always(0), true, []string{"-100.0%", "!NaN"}},
		{"an exact fit's rounding", always(1e-17), always(4e-16), true, []string{"0 of 1600"}},
		{"tiny errors with a unit", all(func(m *madeUp) { m.Metrics[0].Name = "ise" }, times(1e-250)), times(1.1), false, []string{"+10.0%"}},
		{"huge errors", all(signed, times(1e250)), times(1.1), false, []string{"+10.0%"}},
		{"a negative loss rises", times(-1), times(0.9), false, []string{"## Worse"}},
		{"heavy tails, 3% worse", pareto, times(1.03), false, []string{"geometric", "+3.0%"}},
		{"heavy tails, another seed", pareto, reseed, true, nil},
		{"one wild fit", nil, once(func(r *store.Row) { r.Value *= 1e3 }), false, []string{"over 10 times", "1 of 1600"}},

		{"one new infinity", nil, once(func(r *store.Row) { r.Value = math.Inf(1) }), false, []string{"infinite errors: 0, now 1 of 400; first at n = 400"}},
		{"always infinite", always(math.Inf(1)), reseed, true, []string{"!NaN"}},
		{"nothing finite", all(func(m *madeUp) { m.Estimators = names("a") }, always(math.Inf(1))), nil, true, []string{"or the other: 4.", "!replicates"}},
		{"one estimator never fits", failAbove(-99), nil, true, []string{"or the other: 4."}},
		{"as often infinite", infiniteAbove(1), reseed, true, nil},
		{"more often infinite", infiniteAbove(1), all(reseed, infiniteAbove(0)), false, []string{"infinite errors"}},
		{"worse beside infinities", infiniteAbove(1), times(1.03), false, []string{"+3.0%"}},
		{"one new failure", allowed, once(func(r *store.Row) { r.Failure = "no root" }), false, []string{"0, now 1 of 400; replicate 7 at n = 400: no root"}},
		{"a forbidden failure, another seed", nil, all(reseed, once(func(r *store.Row) { r.Failure = "no root" })), false, []string{"no root"}},
		{"allowed failures, another seed", all(allowed, failAbove(1.5)), reseed, true, nil},
		{"the worst fits now fail", allowed, all(reseed, failAbove(1)), false, []string{"failed fits"}},
		{"known failures", failAbove(1), nil, true, []string{"0 of 1600"}},
		{"every fit fails", func(m *madeUp) { m.Estimators = names("a"); failAbove(-99)(m) }, nil, false, []string{"nothing in common"}},

		{"an estimator goes", nil, func(m *madeUp) { m.Estimators = names("a") }, false, []string{"## Missing", "0 of 800"}},
		{"a size goes", nil, func(m *madeUp) { m.Sizes = []int{100, 200} }, false, []string{"new run: n = 400", "baseline: n = 200"}},
		{"an estimator comes", nil, func(m *madeUp) { m.Estimators = names("c", "b", "a") }, true, []string{"## New"}},
		{"noise comes", nil, func(m *madeUp) { m.Noise = names("z")[0] }, false, []string{"nothing in common"}},
		{"counts for values", nil, func(m *madeUp) { m.Counts = true }, false, []string{"nothing in common"}},
		{"other options under one label", nil, func(m *madeUp) { m.Estimators[1].Name = "b:h=2" }, true, []string{"b was b, and is now b:h=2"}},
		{"another label", nil, func(m *madeUp) { m.Estimators[1].Label, m.Truths[0].Label = "B", "F" }, true, []string{"0 of 1600", "!##"}},
		{"fewer replicates", nil, all(times(1.03), func(m *madeUp) { m.Replicates = 50 }), false, []string{"replicates differ", "200 of 400", "+3.0%"}},
		{"more replicates", nil, func(m *madeUp) { m.Replicates = 300 }, true, []string{"0 of 1600"}},
		{"one replicate", func(m *madeUp) { m.Replicates = 1 }, times(9), false, []string{"one replicate cannot tell"}},
		{"two replicates", func(m *madeUp) { m.Replicates = 2 }, nil, true, []string{"for want of replicates"}},
		{"two replicates, far worse", func(m *madeUp) { m.Replicates = 2 }, times(9), false, []string{"could miss even a doubling"}},
		{"two replicates, far better", func(m *madeUp) { m.Replicates = 2 }, times(0.1), true, []string{"too few replicates to see"}},
		{"two replicates, another seed", func(m *madeUp) { m.Replicates = 2 }, reseed, false, []string{"to rule out a regression"}},
		{"four replicates, another seed, seemingly better", func(m *madeUp) { m.Replicates = 4 }, all(reseed, times(0.7)), false, []string{"## Too few"}},
		{"ten replicates, another seed", func(m *madeUp) { m.Replicates = 10 }, reseed, true, nil},
		{"down to two replicates, another seed", nil, all(times(9), reseed, func(m *madeUp) { m.Replicates = 2 }), false, []string{"could miss even a doubling"}},
		{"unfinished", nil, once(func(r *store.Row) { r.Replicate = 0 }), false, []string{"incomplete: 1 errors", "!failed"}},

		{"a verdict turns", claimed, bend(0.1), false, []string{"supported, now contradicted", "+0.1000 ± 0.0000", "!## Worse"}},
		{"a verdict is lost as the slope moves", claimed, bend(0.03), false, []string{"supported, now inconclusive"}},
		{"a verdict is lost by chance", claimed, all(reseed, func(m *madeUp) { m.Replicates = 20 }), true, []string{"supported, now inconclusive, though"}},
		{"a claim goes", claimed, func(m *madeUp) { m.Claims = nil }, true, []string{"no longer claimed"}},
		{"one fit stalls", nil, once(func(r *store.Row) { r.Seconds = 0.9 }), true, []string{"!Slower"}},
		{"one cell is far slower", nil, once(func(r *store.Row) { r.Seconds = 5 }), true, []string{"## Slower"}},
		{"slower", nil, onA(func(r *store.Row, _ float64) { r.Seconds *= 3 }), true, []string{"3.00 times as long: 0.8 s, now 2.4 s"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, next := plain(), plain()
			if c.both != nil {
				c.both(&base)
				c.both(&next)
			}
			if c.next != nil {
				c.next(&next)
			}
			got := Compare(base.report(t), next.report(t), Options{})
			page := strings.Join(strings.Fields(string(got.Markdown())), " ")
			if got.Passed() != c.pass || slices.ContainsFunc(c.want, func(text string) bool {
				text, absent := strings.CutPrefix(text, "!")
				return strings.Contains(page, text) == absent
			}) {
				t.Errorf("want passed = %v and %q, got\n%s", c.pass, c.want, got.Markdown())
			}
			var file struct {
				Failures int `xml:"failures,attr"`
				Errors   int `xml:"errors,attr"`
			}
			if data, err := got.JUnit(); err != nil || xml.Unmarshal(data, &file) != nil || (file.Failures+file.Errors == 0) != c.pass {
				t.Errorf("the JUnit file disagrees (%v):\n%s", err, data)
			}
		})
	}
}

func TestSlownessFailsOnlyOnRequest(t *testing.T) {
	slow := plain()
	onA(func(r *store.Row, _ float64) { r.Seconds *= 1.3 })(&slow)
	base, next := plain().report(t), slow.report(t)
	for limit, pass := range map[float64]bool{0: true, 1.2: false, 1.4: true} {
		if got := Compare(base, next, Options{MaxSlowdown: limit}); got.Passed() != pass {
			t.Errorf("with the limit %g:\n%s", limit, got.Text())
		}
	}
}

// R gives t = 2.990783 and p = 0.02015346 for
// t.test(c(1.5, 2.1, 3.9, 4.2, 6), 1:5, paired = TRUE, alternative = "greater").
func TestThePairedTestIsStudents(t *testing.T) {
	var n node
	n.measure([]float64{1, 2, 3, 4, 5}, []float64{1.5, 2.1, 3.9, 4.2, 6}, false)
	statistic := n.difference / math.Sqrt(n.variance)
	if p := n.student().CDF(-statistic); math.Abs(statistic-2.990783) > 1e-6 || math.Abs(p-0.02015346) > 1e-8 || math.Abs(n.change().Value-0.18) > 1e-12 {
		t.Errorf("t = %v, p = %v, change %v", statistic, p, n.change())
	}
}

func TestSwappingTheRunsNegatesTheChange(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		count, signed := rapid.IntRange(2, 40).Draw(t, "count"), rapid.Bool().Draw(t, "signed")
		errors := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1, 3), rapid.Float64Range(0, 1e300), rapid.Just(0.0)), count, count)
		a, b := errors.Draw(t, "a"), errors.Draw(t, "b")
		var there, back node
		there.measure(slices.Clone(a), slices.Clone(b), signed)
		back.measure(b, a, signed)
		change := there.change()
		if !(math.Abs(there.difference+back.difference) < 1e-9 && math.Abs(there.variance-back.variance) < 1e-9 && change.Low <= change.Value && change.Value <= change.High) {
			t.Fatalf("%+v and %+v, %v", there.evidence, back.evidence, change)
		}
	})
}

func TestIntervalsCover(t *testing.T) {
	for name, c := range map[string]struct {
		signed bool
		draw   func(z float64) float64
	}{
		"means":      {false, func(z float64) float64 { return math.Exp(0.5 * z) }},
		"squares":    {true, func(z float64) float64 { return z }},
		"logarithms": {false, func(z float64) float64 { return math.Exp(3 * z) }},
	} {
		random, covered := rand.New(rand.NewPCG(1, 2)), 0
		for range 1000 {
			a, b := make([]float64, 200), make([]float64, 200)
			for i := range a {
				z := random.NormFloat64()
				a[i], b[i] = c.draw(z), 2*c.draw(0.8*z+0.6*random.NormFloat64())
			}
			var n node
			if n.measure(a, b, c.signed); n.change().Low < 1 && 1 < n.change().High {
				covered++
			}
		}
		if covered < 925 || covered > 975 { // 950 ± 3.6 standard errors
			t.Errorf("%s: %d of 1000 intervals hold a doubling", name, covered)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	m := plain()
	m.Replicates = 125_000 // a million fits
	base := m.report(b)
	m.seed = 2
	next := m.report(b)
	for b.Loop() {
		Compare(base, next, Options{}).Text()
	}
}
