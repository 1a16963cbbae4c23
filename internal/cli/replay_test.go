package cli

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestReplay(t *testing.T) {
	dir := t.TempDir()
	bench(nil, "run --truth mw10:label=claw --estimator kde:h=0.20 --estimator histogram --metric l1 --metric kl --sizes 50,64 --replicates 3 --seed 9 --formats none --out", dir).want(t, 0)
	sample := filepath.Join(dir, "sample.csv")
	r := bench(nil, "replay --estimator histogram --n 2^6 --replicate 3 --sample "+sample, dir)
	r.want(t, 0, "n = 64", "bit for bit", "Inf", "replay_adhoc_claw_histogram_64_3.png")
	if !strings.Contains(read(t, dir, ".derived"), "plots/replay_adhoc_claw_histogram_64_3.png") {
		t.Error("the plot is not listed as derived")
	}
	// The saved sample gives the same error again.
	r.want(t, 0, exact(fitAsJSON[fitOutput](t, sample, "--estimator histogram --truth mw10").Errors["l1"]))

	plot := " --n 50 --replicate 1 --plot " + filepath.Join(dir, "p.svg")
	for _, names := range []string{"--truth claw --estimator kde:h=0.20", "--truth mw10 --estimator kde:h=.2", "--estimator kde --scenario adhoc"} {
		bench(nil, "replay "+names+plot, dir).want(t, 0, "h=0.2", "bit for bit")
	}
	for flags, want := range map[string]string{
		"--replicate 1": `--n: "50", "64"`, "--estimator mle --replicate 1": `"histogram"`, "--estimator kde --n 51 --replicate 1": `"50"`,
		"--estimator kde --n 50 --replicate 4": "1 to 3", "--estimator kde --n 50": "--replicate",
		"--replicate 1 --sample manifest.json": ".csv",
	} {
		bench(nil, "replay "+flags, dir).want(t, 2, want)
	}
}

func TestReplayOwnEstimators(t *testing.T) {
	program := func(sd float64) []sim.Scenario {
		return []sim.Scenario{{
			Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1)}, Sizes: []int{20}, Replicates: 2, AllowFailures: 1,
			Estimators: []sim.Estimator{
				sim.Func("fixed", func([]float64) (func(float64) float64, error) {
					return func(x float64) float64 { return math.Exp(-x*x/(2*sd*sd)) / (sd * math.Sqrt(2*math.Pi)) }, nil
				}),
				sim.Func("broken", func([]float64) (func(float64) float64, error) { return nil, errors.New("no luck") }),
			},
		}}
	}
	dir := t.TempDir()
	bench(program(2), "run --formats none --out", dir).want(t, 0)
	plot := filepath.Join(dir, "p.svg")
	line := "replay --replicate 2 --plot " + plot + " --estimator "
	bench(program(2), line+"broken", dir).want(t, 1, "the stored fit failed: no luck", "bit for bit")
	if _, err := os.Stat(plot); err != nil {
		t.Error(err)
	}
	bench(program(2), line+"fixed", dir).want(t, 0, "bit for bit")
	bench(program(2+1e-12), line+"fixed", dir).want(t, 1, "NO", "differs", "different build")
	bench(nil, line+"fixed", dir).want(t, 2, "does not know the estimator fixed")
}
