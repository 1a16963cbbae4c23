package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestFlagsNameAProgramsOwnThings(t *testing.T) {
	t.Parallel()
	own, dir := slowScenario(0), t.TempDir()
	own[0].Truths = []sim.Truth{sim.LabeledTruth{Label: "wide", Truth: truths.Normal(0, 3)}}
	own[0].Estimators = append(own[0].Estimators, sim.LabeledEstimator{Label: "kde", Estimator: histogram.Histogram{}})

	bench(own, "run --truth wide --estimator slow:label=tent --estimator kde --sizes 20 --replicates 2 --formats none --out", dir).want(t, exitOK, "tent", "wide")
	// A label does not hide the catalogue's entry.
	if manifest := read(t, dir, "manifest.json"); !strings.Contains(manifest, "normal:sigma=3") || strings.Contains(manifest, "histogram") {
		t.Errorf("the manifest is %s", manifest)
	}
	bench(own, "replay --estimator tent --replicate 2 --plot", filepath.Join(dir, "fit.svg"), dir).want(t, exitOK, "bit for bit")

	data := filepath.Join(dir, "data")
	if err := os.WriteFile(data, []byte("1\n4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	bench(own, "fit --estimator slow --at 1.25 --format csv", data).want(t, exitOK, "1.25,0.75")
	bench(own, "list estimators").want(t, exitOK, "slow  ")
	bench(own, "fit --estimator slo", data).want(t, exitUsage, "own are slow")
	bench(nil, "fit --estimator slow", data).want(t, exitUsage, "unknown estimator")
	bench(nil, "fit --estimator mine.R", data).want(t, exitUsage, "r:file=mine.R")
	bench(nil, "fit --noise poisson", data).want(t, exitUsage, "discrete")
}

func TestAFlagRefusesANameOfTwoThings(t *testing.T) {
	t.Parallel()
	study := func(name string, width float64) sim.Scenario {
		box := func([]float64) (func(float64) float64, error) {
			return distuv.Uniform{Min: -width, Max: width}.Prob, nil
		}
		return sim.Scenario{
			Name: name, Sizes: []int{10}, Replicates: 2, Estimators: []sim.Estimator{sim.Func("box", box)},
			Truths: []sim.Truth{sim.LabeledTruth{Label: "bell", Truth: truths.Normal(0, width)}},
		}
	}
	const run = "run --sizes 10 --replicates 2 --formats none "
	alike, unlike := []sim.Scenario{study("a", 1), study("b", 1)}, []sim.Scenario{study("a", 1), study("b", 2)}
	bench(alike, run+"--truth bell --estimator box --out", t.TempDir()).want(t, exitOK)
	bench(unlike, run+"--truth bell --estimator kde").want(t, exitUsage, "--truth bell is one thing in the scenario a and another in b")
	bench(unlike, run+"--truth normal --estimator box").want(t, exitUsage, "--estimator box is one thing")
}
