package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestCountsRunAndReplay(t *testing.T) {
	dir := t.TempDir()
	bench(nil, "run --counts --truth exponential --estimator kde:h=normal --sizes 2^40 --replicates 2 --formats none --out", dir).want(t, 0, "(counts)")
	bench(nil, "replay --replicate 2 --plot "+filepath.Join(dir, "p.svg"), dir).want(t, 0, "n = 1099511627776", "bit for bit")
	bench(nil, "replay --replicate 2 --sample "+filepath.Join(dir, "x.csv"), dir).want(t, 2, "from counts")
}

func TestCountsAreRefusedBeforeAnyWork(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	for flags, want := range map[string]string{
		"--truth normal --estimator kde --sizes 2^40":                            "--counts",
		"--counts --truth normal --estimator logconcave --sizes 2^40":            "logconcave",
		"--counts --truth cauchy --estimator kde --sizes 2^10,2^40":              "cauchy at n = 1099511627776",
		"--counts --truth normal --estimator good --metric kl --sizes 2^40":      "far tails",
		"--counts --truth normal --estimator mle --sizes 2^50":                   "2^44",
		"--counts --truth bd8 --noise gamma:shape=0.5 --estimator kde --sizes 9": "pole",
	} {
		bench(nil, "run "+flags+" --out", dir).want(t, 2, want)
	}
	if _, err := os.Stat(filepath.Join(dir, "manifest.json")); err == nil {
		t.Error("a refused run was stored")
	}
}

func TestAnOpenClaimSuggestsCounts(t *testing.T) {
	dir := t.TempDir()
	bench(nil, "run --truth exponential --estimator kde:kernel=laplace --estimator grenander --claim-rate -0.4 --sizes 16..64 --replicates 2 --formats csv --out", dir).want(t, 0)
	reasons := column(t, dir, "claims.csv", "reason")
	if len(reasons) != 2 || !strings.Contains(reasons[0], "--counts") || strings.Contains(reasons[1], "--counts") {
		t.Errorf("only the kernel estimate works from counts: %q", reasons)
	}
}

// The two estimates are the same, but are binned at different steps.
func TestCountsDoNotRefuteAClaimOnEverySample(t *testing.T) {
	dir, h := t.TempDir(), bandwidth.Fixed(0.2)
	plain, bounded := kernel.KDE{H: h}, kernel.KDE{H: h, From: new(-100.0)}
	bench([]sim.Scenario{{
		Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1)}, Estimators: []sim.Estimator{plain, bounded}, Sizes: []int{4096}, Replicates: 100, Counts: true,
		Claims: []sim.Claim{sim.Order{Estimator: plain.Name(), ThanEstimator: bounded.Name()}},
	}}, "run --formats none --out", dir).want(t, 0, "inconclusive")
}
