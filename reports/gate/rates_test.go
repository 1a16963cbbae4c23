package gate

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/scenarios"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
	"github.com/ratebench/ratebench/sim/truths"
)

func run(path string, seed int, list ...sim.Scenario) error {
	plan, err := runners.NewPlan(list...)
	if err != nil {
		return err
	}
	dir, err := store.Lock(path, nil)
	if err != nil {
		return err
	}
	defer dir.Close()
	_, err = plan.Run(context.Background(), dir, runners.Options{Seed: uint64(seed)})
	return err
}

func runAndRead(t *testing.T, seed int, list ...sim.Scenario) *reports.Report {
	t.Helper()
	path := t.TempDir()
	defer os.RemoveAll(path)
	if err := run(path, seed, list...); err != nil {
		t.Fatal(err)
	}
	return read(t, path)
}

// trial is a study whose kernel estimate has h = width·n^-1/5. Its claims have
// so few replicates that chance moves their verdicts.
func trial(width float64) sim.Scenario {
	return sim.Scenario{
		Name:   "trial",
		Truths: []sim.Truth{truths.Normal(0, 1), truths.MarronWand(2)},
		Estimators: []sim.Estimator{
			sim.LabeledEstimator{Label: "kde", Estimator: kernel.KDE{H: bandwidth.Power{C: width, Exponent: -0.2}}},
			sim.LabeledEstimator{Label: "histogram", Estimator: histogram.Histogram{H: bandwidth.Scott}},
			parametric.MLE{},
		},
		Sizes: sim.Doubling(32, 1024), Replicates: 200,
		Claims: []sim.Claim{sim.Rate{Estimator: "histogram", Exponent: -1.0 / 3}},
	}
}

const usualWidth = 1.06

// worseTrial has two estimators whose L1 errors are just under 3% worse: the
// kernel is wider, and the histogram overlooks some values.
func worseTrial() sim.Scenario {
	s := trial(1.12)
	s.Estimators[1] = sim.LabeledEstimator{Label: "histogram", Estimator: wasteful{histogram.Histogram{H: bandwidth.Scott}}}
	return s
}

type wasteful struct{ sim.Estimator }

func (w wasteful) Fit(s *sim.Sample) (sim.Estimate, error) {
	x, err := s.Values(nil)
	if err != nil {
		return nil, err
	}
	part, err := sim.NewSample(x[:int(math.Round(0.92*float64(len(x))))])
	if err != nil {
		return nil, err
	}
	return w.Estimator.Fit(part)
}

// With GATE_TRIAL set to a directory, the test binary runs one trial into it.
func TestMain(m *testing.M) {
	if path := os.Getenv("GATE_TRIAL"); path != "" {
		seed, err := strconv.Atoi(os.Args[1])
		if err = errors.Join(err, run(path, seed, trial(usualWidth))); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

// Each trial is whole runs of real estimators, with its own seed.
func TestErrorRates(t *testing.T) {
	trials, path := testenv.Pick(1, 500), filepath.Join(t.TempDir(), "run")
	var alarms, flips, withoutFMA, moved, otherBits int
	var caught [2]int
	var worseBy [2]float64
	last := runAndRead(t, 0, trial(usualWidth))
	for seed := 1; seed <= trials; seed++ {
		base := runAndRead(t, seed, trial(usualWidth))
		c := Compare(last, base, Options{})
		if last = base; !c.Passed() {
			alarms++
		}
		if slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Kind == Verdict }) {
			flips++
		}

		child := exec.Command(os.Args[0], strconv.Itoa(seed))
		child.Env = append(os.Environ(), "GATE_TRIAL="+path, "GODEBUG=cpu.fma=off")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		again := read(t, path)
		os.RemoveAll(path)
		if c = Compare(base, again, Options{}); !c.Passed() {
			withoutFMA++
		}
		if moved += c.Changed; !slices.EqualFunc(cellsOf(base), cellsOf(again), slices.Equal) {
			otherBits++
		}

		c = Compare(base, runAndRead(t, seed, worseTrial()), Options{})
		for i, group := range c.levels[estimatorLevel][:2] {
			if slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Kind == Worse && d.Regression && d.Estimator == group.Estimator }) {
				caught[i]++
			}
			worseBy[i] += (100*group.change().Value - worseBy[i]) / float64(seed)
		}
		if seed%25 == 0 || seed == trials {
			t.Logf("of %d trials, another seed: %d false alarms, and %d with a changed verdict", seed, alarms, flips)
			t.Logf("  the same seed without FMA: %d false alarms; %d runs have other bits, and %d fits changed", withoutFMA, otherBits, moved)
			t.Logf("  the same seed, worse by %.2f percent: %d caught", worseBy, caught)
		}
	}
	if 50*alarms > trials || withoutFMA > 0 || 100*slices.Min(caught[:]) < 99*trials || testenv.Long() && slices.Max(worseBy[:]) > 3 {
		t.Fail()
	}
}

// cellsOf returns the errors of each cell, which the tests below overwrite.
func cellsOf(r *reports.Report) (cells [][]float64) {
	for _, curve := range curvesOf(r) {
		for _, cell := range curve.Cells {
			cells = append(cells, cell.Errors())
		}
	}
	return cells
}

// The nightly study has hundreds of cells, and takes too long to run 500 times.
// Each trial deals the replicates of a few runs anew, alike in every cell.
func TestFalseAlarmsOnTheNightlyStudy(t *testing.T) {
	list := []sim.Scenario{trial(usualWidth)}
	list[0].Claims = nil
	if testenv.Long() {
		studies := scenarios.Studies()
		list = studies[slices.IndexFunc(studies, func(s scenarios.Study) bool { return s.Name == "nightly-direct" })].Scenarios()
	}
	var runs []*reports.Report
	var pools [][]float64
	for seed := range testenv.Pick(2, 4) {
		runs = append(runs, runAndRead(t, seed+1, list...))
		for i, errors := range cellsOf(runs[seed]) {
			if seed == 0 {
				pools = append(pools, nil)
			}
			pools[i] = append(pools[i], errors...)
		}
	}
	random, trials, alarms := rand.New(rand.NewPCG(1, 2)), testenv.Pick(500, 2000), 0
	for range trials {
		order := random.Perm(len(pools[0]))
		for side, r := range runs[:2] {
			for i, errors := range cellsOf(r) {
				for k := range errors {
					errors[k] = pools[i][order[side*len(errors)+k]]
				}
			}
		}
		if !Compare(runs[0], runs[1], Options{}).Passed() {
			alarms++
		}
	}
	if t.Logf("%d false alarms in %d trials, on %d cells", alarms, trials, len(pools)); 50*alarms > trials {
		t.Fail()
	}
}

// refill gives every replicate of r an error drawn anew.
func refill(r *reports.Report, draw func() float64) {
	for _, errors := range cellsOf(r) {
		for i := range errors {
			errors[i] = draw()
		}
	}
}

func TestFalseAlarmsOnAwkwardErrors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sometimes := func(share, value float64) func() float64 {
		return func() float64 {
			if random.Float64() < share {
				return value
			}
			return random.ExpFloat64()
		}
	}
	for _, replicates := range testenv.Pick([]int{3, 40}, []int{2, 3, 10, 40, 400}) {
		m := plain()
		m.Replicates, m.AllowFailures = replicates, 1
		base := m.report(t)
		m.seed = 2
		next := m.report(t)
		for _, law := range []struct {
			name string
			draw func() float64
		}{
			{"exponential", random.ExpFloat64},
			{"no mean", func() float64 { return math.Pow(random.Float64(), -2) }},
			{"two values", func() float64 { return float64(random.IntN(2)) }},
			{"mostly zero", sometimes(0.95, 0)},
			{"outliers", sometimes(0.01, 1000)},
			{"infinities", sometimes(0.1, math.Inf(1))},
			{"failures", sometimes(0.1, math.NaN())},
		} {
			trials, alarms := testenv.Pick(500, 5000), 0
			for range trials {
				refill(base, law.draw)
				if refill(next, law.draw); Compare(base, next, Options{}).Regressions() > 0 {
					alarms++
				}
			}
			if t.Logf("%s, %d replicates: %d false alarms in %d", law.name, replicates, alarms, trials); 50*alarms > trials {
				t.Fail()
			}
		}
	}
}

// A change of the size that is called detectable is caught nine times in ten,
// and one of half that size mostly is not.
func TestTheDetectableChangeIsHonest(t *testing.T) {
	m, random := plain(), rand.New(rand.NewPCG(1, 2))
	m.Estimators = names("a")
	base := m.report(t)
	m.seed = 2
	next := m.report(t)
	share, _ := Compare(base, next, Options{}).detectableAt(estimatorLevel)
	power := func(share float64) (caught int) {
		for range 500 {
			refill(base, func() float64 { return math.Exp(0.3 * random.NormFloat64()) })
			refill(next, func() float64 { return (1 + share) * math.Exp(0.3*random.NormFloat64()) })
			if !Compare(base, next, Options{}).Passed() {
				caught++
			}
		}
		return caught
	}
	if whole, half := power(share), power(share/2); whole < 425 || whole > 480 || half > 250 {
		t.Errorf("of 500 changes of %.3f, %d are caught; of half that, %d", share, whole, half)
	}
}

// One cell of skewed errors, with another seed, gives the test its least power.
func TestAWeakTestPassesOnlyWhatItsIntervalClears(t *testing.T) {
	const trials = 400
	r := rand.New(rand.NewPCG(1, 2))
	passes := func(replicates int, growth float64, draw func() float64) (count int) {
		for range trials {
			a, b := make([]float64, replicates), make([]float64, replicates)
			for i := range a {
				a[i], b[i] = draw(), growth*draw()
			}
			n := node{evidence: evidence{independent: true}}
			n.measure(a, b, false)
			if n.judge(20); n.direction != Worse && !n.blind() {
				count++
			}
		}
		return count
	}
	for name, draw := range map[string]func() float64{
		"lognormal":   func() float64 { return math.Exp(0.3 * r.NormFloat64()) },
		"exponential": r.ExpFloat64,
		"χ²":          func() float64 { return math.Pow(r.NormFloat64(), 2) },
	} {
		for _, replicates := range []int{3, 10, 30, 100} {
			if count := passes(replicates, 2, draw); count > trials/10 {
				t.Errorf("%s errors, %d replicates: a doubling passed %d times in %d", name, replicates, count, trials)
			}
		}
		if count := passes(100, 1, draw); count < trials*8/10 {
			t.Errorf("%s errors, 100 replicates: no change passed only %d times in %d", name, count, trials)
		}
	}
}

func ExampleCompare() {
	folder, err := os.MkdirTemp("", "gate")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	var runs [2]*reports.Report
	for i, width := range []float64{1.06, 2} {
		path, study := filepath.Join(folder, fmt.Sprint(i)), trial(width)
		study.Sizes, study.Claims = []int{100}, nil
		if err := run(path, 1, study); err != nil {
			log.Fatal(err)
		}
		if runs[i], err = reports.Read(path); err != nil {
			log.Fatal(err)
		}
	}
	c := Compare(runs[0], runs[1], Options{})
	fmt.Println(c.Passed(), c.Differences[0].Estimator, c.Changed, "of", c.Fits)
	// Output: false kde 400 of 1200
}
