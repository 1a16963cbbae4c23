package script

import (
	"cmp"
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

const examples = "../../examples/scripts/"

// with returns the estimator in a file, with pairs of keys and values.
func with(t testing.TB, file string, pairs ...string) sim.Estimator {
	args := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	if strings.HasSuffix(file, ".R") {
		testenv.Need(t, cmp.Or(os.Getenv("RATEBENCH_R"), "Rscript"))
		return R{File: file, Args: args}
	}
	testenv.NeedPython(t, "numpy")
	return Python{File: file, Args: args}
}

func start(t testing.TB, e sim.Estimator, limits sim.Limits) (stop func()) {
	t.Helper()
	stop, err := e.(sim.External).Start(limits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return stop
}

// inBoth runs a test on the file of cases in each language.
func inBoth(t *testing.T, test func(t *testing.T, file string)) {
	for _, file := range []string{"testdata/cases.R", "testdata/cases.py"} {
		t.Run(file[len("testdata/"):], func(t *testing.T) { test(t, file) })
	}
}

func param(e sim.Estimate, name string) float64 { return e.(sim.Parametric).Params()[name] }

const normalAtOne = 0.24197072451914337

func TestCases(t *testing.T) {
	inBoth(t, func(t *testing.T, file string) {
		var printed string
		stop := start(t, with(t, file), sim.Limits{Workers: 1, Notice: func(text string) { printed = text }})
		s := testenv.Sample(t, 0.1, 2, -1, 0.5)
		fit := func(name string, pairs ...string) sim.Estimate {
			t.Helper()
			return testenv.Fit(t, with(t, file, append(pairs, "case", name)...), s)
		}
		pid := param(fit("pid"), "pid")

		if got := testenv.At(fit("noisy").Density, 1); math.Abs(got-normalAtOne) > 1e-15 {
			t.Errorf("a script that prints and reads gives %g", got)
		}
		fit("types", "k", "3", "h", "0.1", "third", "1/3", "on", "TRUE", "off", "false", "rule", "é 50%", "digits", "'007'", "empty", "''", "lo", "-inf")
		for name, want := range map[string]string{
			"error": "my own wörds", "scalar": "1 values for 3 points", "relative": "depending on the others", "nothing": "must return a density function",
			"text": "numbers", "ragged": "differ in length: 3 and 2", "unsorted": "1 follows 2", "nan": "y is NaN at x = 1", "point": "two nodes",
		} {
			if _, err := with(t, file, "case", name).Fit(s); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, sim.ErrTransient) {
				t.Errorf("%s: want %q, got %v", name, want, err)
			}
		}

		late := fit("late")
		y, err := testenv.At(late.Density, 100), late.(sim.Fallible).TakeErr()
		if !math.IsNaN(y) || err == nil || !strings.Contains(err.Error(), "too far") {
			t.Errorf("a density that fails gives %g and %v", y, err)
		}
		if got := testenv.At(late.Density, 1); math.Abs(got-normalAtOne) > 1e-15 {
			t.Errorf("after a failure the density is %g", got)
		}

		// The script keeps its centre in a global variable, which the later fit changes.
		first, second := fit("global", "centre", "0"), fit("global", "centre", "2")
		for _, e := range []sim.Estimate{first, second, first} {
			if testenv.At(e.Density, 0) > testenv.At(e.Density, 2) != (e == first) {
				t.Error("one estimate has changed another")
			}
		}

		draws := func(replicate int) map[string]float64 {
			return testenv.Fit(t, with(t, file, "case", "random"), testenv.Draw(t, truths.Normal(0, 1), 5, replicate)).(sim.Parametric).Params()
		}
		one, two, again := draws(1), draws(2), draws(1)
		for name := range one {
			if one[name] != again[name] || one[name] == two[name] {
				t.Errorf("%s drew %g, %g and %g", name, one[name], two[name], again[name])
			}
		}
		if len(one) == 0 {
			t.Error("nothing was drawn")
		}

		mixed, _ := truths.Parse("0.5*normal:mu=2+0.5*normal")
		checkNoise(t, file, nil, [2]float64{})
		checkNoise(t, file, mixed, [2]float64{0, normalAtOne})
		checkNoise(t, file, truths.Normal(0, 1), [2]float64{1, normalAtOne})
		checkNoise(t, file, truths.Laplace(0, 2), [2]float64{2 * math.Sqrt2, math.Exp(-0.5) / 4})

		if got := param(fit("pid"), "pid"); got != pid {
			t.Errorf("process %g was replaced by %g", pid, got)
		}
		if _, err := with(t, file, "case", "crash").Fit(s); err == nil || !strings.Contains(err.Error(), "exit status 7") || errors.Is(err, sim.ErrTransient) {
			t.Errorf("a crash gives %v", err)
		}
		if got := testenv.At(first.Density, 1); math.Abs(got-normalAtOne) > 1e-15 {
			t.Errorf("after a crash an earlier estimate gives %g", got)
		}
		if stop(); !strings.Contains(printed, "from the script") || !strings.Contains(printed, "from a child") {
			t.Errorf("the output is %q", printed)
		}
	})
}

// checkNoise wants the script to see a standard deviation, and a density at 1.
func checkNoise(t *testing.T, file string, noise sim.Truth, want [2]float64) {
	t.Helper()
	s, _ := sim.NewNoisySample([]float64{1, 2}, noise)
	e := testenv.Fit(t, with(t, file, "case", "noise"), s)
	if sd, f := param(e, "sd"), param(e, "f"); math.Abs(sd-want[0])+math.Abs(f-want[1]) > 1e-12 {
		t.Errorf("noise %v has sd %g and density %g, want %g", noise, sd, f, want)
	}
}

// This is how Windows does it.
func TestLoopbackAndTimeout(t *testing.T) {
	defer func(was bool) { useLoopback = was }(useLoopback)
	useLoopback = true
	inBoth(t, func(t *testing.T, file string) {
		start(t, with(t, file), sim.Limits{Timeout: time.Second})
		s := testenv.Draw(t, truths.Normal(0, 1), 50000, 1)
		if got := testenv.Measure(t, metrics.L1, truths.Normal(1, 1), testenv.Fit(t, with(t, file), s), s); math.Abs(got/0.7658498-1) > 1e-3 {
			t.Errorf("L1 is %g", got)
		}
		if _, err := with(t, file, "case", "hang").Fit(s); !errors.Is(err, sim.ErrTransient) || !strings.Contains(err.Error(), "timed out after 1s") {
			t.Errorf("a hang gives %v", err)
		}
	})
}

func TestExactKernelInRHasOurError(t *testing.T) {
	theirs := with(t, examples+"exact.R")
	start(t, theirs, sim.Limits{Workers: 1})
	for _, k := range testenv.Pick([]int{1, 10}, []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}) {
		truth, mean := truths.MarronWand(k), [2]float64{}
		for replicate := range testenv.Pick(4, 50) {
			s := testenv.Draw(t, truth, testenv.Pick(100, 1000), replicate+1)
			for i, e := range []sim.Estimator{theirs, kernel.KDE{H: bandwidth.Silverman}} {
				mean[i] += testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, s), s)
			}
		}
		if t.Logf("mw%d: %+.4f%%", k, 100*(mean[0]/mean[1]-1)); math.Abs(mean[0]/mean[1]-1) > 0.005 {
			t.Errorf("mw%d: the errors sum to %g, and ours to %g", k, mean[0], mean[1])
		}
	}
}

func TestExamples(t *testing.T) {
	s := testenv.Sample(t, -1, 0, 2)
	const want = 0.2316347 // with h = 1, at 0
	for file, pairs := range map[string][]string{"density.R": {"bw", "1"}, "gaussian_kde.py": {"bw", "0.6546536707"}, "deconvolve.py": {"h", "1"}} {
		t.Run(file, func(t *testing.T) {
			if file == "gaussian_kde.py" {
				testenv.NeedPython(t, "scipy")
			}
			e := with(t, examples+file, pairs...)
			start(t, e, sim.Limits{Workers: 1})
			// R before 4.4 is 0.1% high.
			if got := testenv.At(testenv.Fit(t, e, s).Density, 0); math.Abs(got/want-1) > 0.002 {
				t.Errorf("the density is %g", got)
			}
			if testenv.Long() && file != "density.R" { // whose grid cannot follow a far outlier
				if err := conformance.Check(e, conformance.Claims{Shift: true}); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

// BenchmarkFixedDensity is the whole cost of a fit whose script does no work.
func BenchmarkFixedDensity(b *testing.B) {
	for _, file := range []string{"cases.R", "cases.py"} {
		b.Run(file, func(b *testing.B) {
			e, truth := with(b, "testdata/"+file), truths.MarronWand(2)
			start(b, e, sim.Limits{Workers: 1})
			score, _ := metrics.L1.For(truth)
			s, key := new(sim.Sample), sim.Key{N: 1000}
			for b.Loop() {
				key.Replicate++
				if err := s.Redraw(sim.Model{Truth: truth}, key); err != nil {
					b.Fatal(err)
				}
				if _, err := score(testenv.Fit(b, e, s), s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
