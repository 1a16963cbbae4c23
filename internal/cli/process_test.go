package cli

import (
	"os"
	"testing"
	"time"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

const commandVariable = "RATEBENCH_AS_COMMAND"

// With commandVariable set, the test binary is the command, with one scenario
// whose fits each wait for that time. With gateVariable set, it is the command
// with the scenario that the Slurm test submits.
func TestMain(m *testing.M) {
	if pause, err := time.ParseDuration(os.Getenv(commandVariable)); err == nil {
		os.Exit(Main(os.Args, os.Stdout, os.Stderr, slowScenario(pause)))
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
