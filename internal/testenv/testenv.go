// Package testenv holds what the tests of several packages share.
package testenv

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/sim"
)

// Long reports whether RATEBENCH_LONG is set, as `make validate` does. The
// checks of accuracy then run at their full size.
func Long() bool { return os.Getenv("RATEBENCH_LONG") != "" }

// Pick returns long if Long, and otherwise quick.
func Pick[T any](quick, long T) T {
	if Long() {
		return long
	}
	return quick
}

// Need returns the path of another program. Without it the test is skipped or,
// if CI is set, fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lacks(t, program)
	}
	return path
}

// NeedPython is Need for the Python that scripts run in, with these packages.
func NeedPython(t testing.TB, packages ...string) {
	t.Helper()
	python := Need(t, cmp.Or(os.Getenv("RATEBENCH_PYTHON"), "python3"))
	const find = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	key := python + " " + strings.Join(packages, " ")
	found, _ := pythonHas.LoadOrStore(key, sync.OnceValue(func() bool {
		return exec.Command(python, append([]string{"-c", find}, packages...)...).Run() == nil
	}))
	if !found.(func() bool)() {
		Lacks(t, strings.Join(packages, " or ")+" for "+python+" (RATEBENCH_PYTHON chooses another)")
	}
}

var pythonHas sync.Map

// Lacks skips the test for want of something or, if CI is set, fails it.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI skips nothing", what)
	}
	t.Skipf("skipped: %s is not installed", what)
}

// Property checks prop on random inputs, the same each time unless the flag
// -rapid.seed says otherwise.
func Property(t *testing.T, prop func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, prop)
}

func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": Pick("100", "5000")} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// Sample returns x as a sample.
func Sample(t testing.TB, x ...float64) *sim.Sample {
	t.Helper()
	s, err := sim.NewSample(x)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Draw returns a replicate from the truth, with seed 1.
func Draw(t testing.TB, truth sim.Truth, n, replicate int) *sim.Sample {
	t.Helper()
	s, err := sim.Draw(truth, 1, n, replicate)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Fit returns the estimate, which must exist.
func Fit(t testing.TB, e sim.Estimator, s *sim.Sample) sim.Estimate {
	t.Helper()
	estimate, err := e.Fit(s)
	if err != nil {
		t.Fatalf("%s: %v", e.Name(), err)
	}
	return estimate
}

// Measure returns the metric's value for an estimate fitted to s.
func Measure(t testing.TB, m sim.Metric, truth sim.Truth, e sim.Estimate, s *sim.Sample) float64 {
	t.Helper()
	score, err := m.For(truth)
	if err != nil {
		t.Fatalf("%s on %s: %v", m.Name(), truth.Name(), err)
	}
	value, err := score(e, s)
	if err != nil {
		t.Fatalf("%s on %s: %v", m.Name(), truth.Name(), err)
	}
	return value
}

// At calls a batch function, such as Density, for one point.
func At(f func(dst, x []float64), x float64) float64 {
	y := make([]float64, 1)
	f(y, []float64{x})
	return y[0]
}

// Occupied returns the values of b that are not zero, by their nodes.
func Occupied(b sim.Binned) map[int]float64 {
	nodes := map[int]float64{}
	for _, run := range b.Runs {
		for i, y := range run.Y {
			if y != 0 {
				nodes[run.First+i] = y
			}
		}
	}
	return nodes
}
