package cli

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// With RATEBENCH_AS_COMMAND set, the test binary is the command, with one
// scenario that takes at least 3 s of waiting on any machine. With gateVariable
// set, it is the command with the scenario that the Slurm test submits.
func TestMain(m *testing.M) {
	if os.Getenv("RATEBENCH_AS_COMMAND") != "" {
		os.Exit(Main(os.Args, os.Stdout, os.Stderr, slowScenario(10*time.Millisecond)))
	}
	if gate := os.Getenv(gateVariable); gate != "" {
		os.Exit(Main(os.Args, os.Stdout, os.Stderr, gatedScenario(gate)))
	}
	os.Exit(m.Run())
}

func slowScenario(pause time.Duration) []sim.Scenario {
	return []sim.Scenario{{
		Name: "slow", Truths: []sim.Truth{truths.MarronWand(6)}, Sizes: []int{20, 40}, Replicates: 300,
		Estimators: []sim.Estimator{sim.Func("slow", func(x []float64) (func(float64) float64, error) {
			time.Sleep(pause)
			return func(at float64) float64 { return max(1-max(at-x[0], x[0]-at), 0) }, nil
		})},
	}}
}

func TestKilledRunsResumeToTheSameBytes(t *testing.T) {
	t.Parallel()
	whole := t.TempDir()
	bench(slowScenario(0), "run --formats csv", "--out", whole).want(t, exitOK)
	moments := rand.New(rand.NewPCG(1, 2))
	for trial := range testenv.Pick(4, 20) {
		signal, delay := os.Kill, time.Duration(moments.Float64()*float64(2800*time.Millisecond))
		if trial == 1 && runtime.GOOS != "windows" {
			signal = os.Interrupt
		}
		t.Run(fmt.Sprint(trial, " ", signal), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			var stderr bytes.Buffer
			cmd := exec.Command(os.Args[0], "run", "--workers", "2", "--out", dir)
			cmd.Env, cmd.Stderr = append(os.Environ(), "RATEBENCH_AS_COMMAND=1"), &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// The first two trials wait for work to be stored; the others take their chance.
			for parts := []string(nil); trial < 2 && parts == nil && t.Context().Err() == nil; delay = 0 {
				time.Sleep(5 * time.Millisecond)
				parts, _ = filepath.Glob(filepath.Join(dir, "replicates", "part-*"))
			}
			time.Sleep(delay)
			cmd.Process.Signal(signal)
			cmd.Wait()
			if status := cmd.ProcessState.ExitCode(); signal == os.Interrupt && (status != exitIncomplete || !strings.Contains(stderr.String(), "new fits are saved")) {
				t.Errorf("an interrupt gave status %d and %q", status, stderr.String())
			}
			r := bench(slowScenario(0), "run --formats csv", "--out", dir)
			if r.want(t, exitOK); trial < 2 && strings.Contains(r.stdout, "600 new fits") {
				t.Error("stored work was done again")
			}
			if read(t, dir, "summary.csv") != read(t, whole, "summary.csv") {
				t.Error("the numbers differ from those of an undisturbed run")
			}
		})
	}
}

func TestWorkersAndOrderChangeNoByte(t *testing.T) {
	t.Parallel()
	const line = "run --truth mw10 --truth bd9 --truth bd14 --metric l1 --metric ks --metric point:x=2 --sizes 30..1000x5 --replicates 30 --formats csv "
	var first string
	for _, more := range []string{
		"--workers 1 --estimator kde --estimator histogram --estimator mle",
		"--workers 2 --estimator mle --estimator histogram --estimator kde",
		"--workers 7 --estimator histogram --estimator kde --estimator mle",
	} {
		dir := t.TempDir()
		bench(nil, line+more, "--out", dir).want(t, exitOK)
		if got := read(t, dir, "summary.csv") + read(t, dir, "rates.csv"); first == "" {
			first = got
		} else if got != first {
			t.Errorf("%s gives other numbers", more)
		}
	}
}
