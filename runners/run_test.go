package runners_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/store"
	"github.com/ratebench/ratebench/sim/truths"
)

func scenario(replicates int, estimators ...sim.Estimator) sim.Scenario {
	return sim.Scenario{Name: "s", Truths: []sim.Truth{truths.MarronWand(6)}, Estimators: estimators, Sizes: []int{50}, Replicates: replicates}
}

func try(ctx context.Context, path string, o runners.Options, scenarios ...sim.Scenario) (int, error) {
	plan, err := runners.NewPlan(scenarios...)
	if err != nil {
		return 0, err
	}
	dir, err := store.Lock(path, nil)
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	o.Seed = 1
	return plan.Run(ctx, dir, o)
}

func run(t *testing.T, path string, workers int, scenarios ...sim.Scenario) int {
	t.Helper()
	fits, err := try(t.Context(), path, runners.Options{Workers: workers}, scenarios...)
	if err != nil {
		t.Fatal(err)
	}
	return fits
}

// records returns every stored row without its times, as text, in order.
func records(t *testing.T, path, estimator string) (rows []string) {
	t.Helper()
	m, err := store.ReadManifest(path)
	if err == nil {
		err = store.Scan(path, m, func(_ store.Build, batch []store.Row) {
			for _, r := range batch {
				if r.Seconds, r.MetricSeconds = 0, 0; strings.HasPrefix(r.Estimator, estimator) {
					rows = append(rows, fmt.Sprintf("%+v", r))
				}
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(rows)
	return rows
}

func TestPiecesWorkersAndOrderChangeNothing(t *testing.T) {
	a, b := kernel.KDE{}, histogram.Histogram{}
	whole, pieces := t.TempDir(), t.TempDir()
	run(t, whole, 1, scenario(10, a, b))
	fits := []int{run(t, pieces, 3, scenario(4, b)), run(t, pieces, 3, scenario(10, b, a)), run(t, pieces, 3, scenario(10, a, b)), run(t, pieces, 3, scenario(3, a))}
	if !slices.Equal(fits, []int{4, 16, 0, 0}) {
		t.Errorf("new fits: %v", fits)
	}
	if got, want := records(t, pieces, ""), records(t, whole, ""); len(want) != 20 || !slices.Equal(got, want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}

	// One replicate again, outside the runner.
	truth := truths.MarronWand(6)
	s := testenv.Draw(t, truth, 50, 7)
	e := testenv.Fit(t, a, s)
	want := fmt.Sprintf(`Replicate:7 Value:%v Parameters:{"h":%v}`, testenv.Measure(t, metrics.L1, truth, e, s), e.(sim.Parametric).Params()["h"])
	if !strings.Contains(strings.Join(records(t, whole, "kde"), ""), want) {
		t.Errorf("no row has %s", want)
	}
}

func TestNewMetricsAndOverlappingScenariosAreStoredOnce(t *testing.T) {
	path, wide := t.TempDir(), scenario(3, kernel.KDE{})
	wide.Metrics, wide.Sizes = []sim.Metric{metrics.ISE, metrics.L1}, []int{50, 60}
	run(t, path, 2, scenario(5, kernel.KDE{}))
	run(t, path, 2, scenario(6, kernel.KDE{}), wide)
	if rows := records(t, path, ""); len(rows) != 6+3*3 || len(slices.Compact(rows)) != 15 {
		t.Errorf("stored %v", rows)
	}
}

func TestAnEstimatorCannotHarmAnother(t *testing.T) {
	alone, together := t.TempDir(), t.TempDir()
	first := func(x []float64) (func(float64) float64, error) {
		return func(at float64) float64 { return math.Exp(-math.Abs(at-x[0])) / 2 }, nil
	}
	vandal := sim.Func("a vandal", func(x []float64) (func(float64) float64, error) {
		defer clear(x)
		switch {
		case x[0] < -1:
			panic("too low")
		case x[0] < 0:
			return nil, errors.New("")
		case x[0] < 1:
			return func(float64) float64 { return math.NaN() }, nil
		}
		return func(float64) float64 { panic("later") }, nil
	})
	run(t, alone, 2, scenario(40, sim.Func("victim", first)))
	run(t, together, 2, scenario(40, vandal, sim.Func("victim", first)))
	if !slices.Equal(records(t, alone, "victim"), records(t, together, "victim")) {
		t.Error("the victim's numbers moved")
	}
	failures := strings.Join(records(t, together, "a vandal"), "\n")
	for _, want := range []string{"panic: too low", "failed with no message", "density is NaN", "panic: later"} {
		if !strings.Contains(failures, want) || strings.Count(failures, "Value:NaN") != 40 {
			t.Errorf("the failures lack %q:\n%s", want, failures)
		}
	}
	if fits := run(t, together, 2, scenario(40, vandal)); fits != 0 {
		t.Errorf("%d failed fits were tried again", fits)
	}
}

func TestInterruptSavesAndDoesNotWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release, path := make(chan struct{}), t.TempDir()
	defer close(release)
	var calls atomic.Int64
	stuck := sim.Func("stuck", func([]float64) (func(float64) float64, error) {
		if calls.Add(1) == 7 { // the trial, five fits, and this
			cancel()
			<-release
		}
		return func(x float64) float64 { return math.Exp(-math.Abs(x)) / 2 }, nil
	})
	_, err := try(ctx, path, runners.Options{Workers: 1}, scenario(1000, stuck))
	if !errors.Is(err, runners.ErrIncomplete) || !strings.Contains(err.Error(), "stuck on mw6, n = 50, replicate 6") {
		t.Errorf("got %v", err)
	}
	if fits := run(t, path, 1, scenario(8, stuck)); fits != 3 {
		t.Errorf("%d fits were left, want 3", fits)
	}
}

func TestBadScenariosAreRefusedBeforeAnyIsStored(t *testing.T) {
	for want, change := range map[string]func(*sim.Scenario){
		"name is empty":      func(s *sim.Scenario) { s.Name = " " },
		"it has no truth":    func(s *sim.Scenario) { s.Truths = nil },
		"estimator 2 is nil": func(s *sim.Scenario) { s.Estimators = append(s.Estimators, nil) },
		"listed twice":       func(s *sim.Scenario) { s.Estimators = append(s.Estimators, kernel.KDE{Kernel: kernel.Gaussian}) },
		"is given to both": func(s *sim.Scenario) {
			s.Estimators = append(s.Estimators, sim.LabeledEstimator{Label: "kde", Estimator: parametric.MLE{}})
		},
		"sigma":                   func(s *sim.Scenario) { s.Truths[0] = truths.Normal(0, -1) },
		"at least 1, not 0":       func(s *sim.Scenario) { s.Sizes = sim.Doubling(0, 8) },
		"no sample sizes":         func(s *sim.Scenario) { s.Sizes = sim.Doubling(8, 4) },
		"does not fit in memory":  func(s *sim.Scenario) { s.Sizes = []int{1 << 50} },
		"the limits are":          func(s *sim.Scenario) { s.Replicates = 1 << 40 },
		`did you mean "kde"`:      func(s *sim.Scenario) { s.Claims = []sim.Claim{sim.Rate{Estimator: "kd"}} },
		`no statistic "bias"`:     func(s *sim.Scenario) { s.Claims = []sim.Claim{sim.Rate{Statistic: sim.Bias}} },
		"apply to estimator ecdf": func(s *sim.Scenario) { s.Estimators[0] = parametric.ECDF{} },
		"truth has no parameters": func(s *sim.Scenario) { s.Metrics = []sim.Metric{metrics.Param{Key: "mu"}} },
		"the window is empty":     func(s *sim.Scenario) { s.Metrics = []sim.Metric{metrics.L1.Over(1, 0)} },
	} {
		s, path := scenario(2, kernel.KDE{}), t.TempDir()
		change(&s)
		_, err := try(t.Context(), path, runners.Options{}, s)
		if _, stored := store.ReadManifest(path); err == nil || !strings.Contains(err.Error(), want) || stored == nil {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// asOtherBuild rewrites the run in path as if another program had made it.
func asOtherBuild(t *testing.T, path string) string {
	other := t.TempDir()
	m, _ := store.ReadManifest(path)
	m.Build.ID = "another"
	dir, err := store.Lock(other, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	w := dir.NewWriter()
	err = errors.Join(dir.Begin(m), store.Scan(path, m, func(_ store.Build, rows []store.Row) { err = w.Write(rows) }), w.Flush())
	if err != nil {
		t.Fatal(err)
	}
	return other
}

func TestOldAndNewCodeNeverMix(t *testing.T) {
	laplace := func(name string, scale float64) sim.Estimator {
		return sim.Func(name, func(x []float64) (func(float64) float64, error) {
			return func(at float64) float64 { return math.Exp(-math.Abs(at-x[0])/scale) / (2 * scale) }, nil
		})
	}
	old := t.TempDir()
	run(t, old, 2, scenario(10, laplace("a", 1), laplace("b", 1)))
	type step struct {
		keep      bool
		estimator sim.Estimator
		fits      int
		notice    string
	}
	for name, steps := range map[string][]step{
		"by default":           {{false, laplace("a", 1), 12, "another build computed them"}},
		"kept":                 {{true, laplace("a", 1), 2, "reusing"}},
		"changed":              {{true, laplace("a", 2), 12, "other numbers"}},
		"changed, found later": {{true, laplace("a", 1), 2, "reusing"}, {false, laplace("b", 2), 12, "other numbers"}},
	} {
		path := asOtherBuild(t, old)
		notes := filepath.Join(path, "replicates", "notes.txt")
		os.WriteFile(notes, nil, 0o666)
		for _, s := range steps {
			notice := ""
			fits, err := try(t.Context(), path, runners.Options{Keep: s.keep, Notice: func(text string) { notice += text }}, scenario(12, s.estimator))
			if err != nil || fits != s.fits || !strings.Contains(notice, s.notice) {
				t.Errorf("%s: %d fits, %q, %v", name, fits, notice, err)
			}
			if s.fits == 12 && !reflect.DeepEqual(records(t, filepath.Join(path, "earlier", "1"), "b"), records(t, old, "b")) {
				t.Errorf("%s: the earlier fits are not whole", name)
			}
		}
		if _, err := os.Stat(notes); err != nil {
			t.Errorf("%s: a user's file was moved", name)
		}
	}
}

func TestOneProgramWithOtherInputsMixesNothing(t *testing.T) {
	var calls atomic.Int64
	shifted := func(shift func() float64) sim.Scenario {
		return scenario(4, sim.Func("mine", func([]float64) (func(float64) float64, error) {
			by := shift()
			return func(x float64) float64 { return math.Exp(-math.Abs(x-by)) / 2 }, nil
		}))
	}
	zero, one := shifted(func() float64 { return 0 }), shifted(func() float64 { return 1 })
	random := shifted(func() float64 { return 1 / float64(calls.Add(1)+1) })
	path := t.TempDir()
	var fits []int
	for _, s := range []sim.Scenario{zero, zero, one, one} {
		fits = append(fits, run(t, path, 1, s))
	}
	// One that is random must still resume.
	path = t.TempDir()
	if fits = append(fits, run(t, path, 1, random), run(t, path, 1, random)); !slices.Equal(fits, []int{4, 0, 4, 0, 4, 0}) {
		t.Errorf("the runs computed %v fits", fits)
	}
}

func ExamplePlan_Run() {
	plan, err := runners.NewPlan(sim.Scenario{
		Name: "example", Truths: []sim.Truth{truths.Normal(0, 1)}, Estimators: []sim.Estimator{kernel.KDE{}},
		Sizes: sim.Doubling(100, 400), Replicates: 10,
	})
	if err != nil {
		panic(err)
	}
	path, _ := os.MkdirTemp("", "run")
	defer os.RemoveAll(path)
	dir, err := store.Lock(path, nil)
	if err != nil {
		panic(err)
	}
	defer dir.Close()
	fmt.Println(plan.Run(context.Background(), dir, runners.Options{Seed: 1}))
	fmt.Println(plan.Run(context.Background(), dir, runners.Options{Seed: 1}))
	// Output:
	// 30 <nil>
	// 0 <nil>
}
