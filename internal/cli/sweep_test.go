package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func kdeAt(h float64) []sim.Estimator { return []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(h)}} }

func swept(sweep sim.Sweep, claims ...sim.Claim) []sim.Scenario {
	return []sim.Scenario{{
		Name: "swept", Truths: []sim.Truth{truths.Normal(0, 1)}, Estimators: []sim.Estimator{histogram.Histogram{}},
		Sizes: []int{200}, Replicates: 40, Sweep: &sweep, Claims: claims,
	}}
}

func plotNames(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(dir, plotsName))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestSweepOfABandwidth(t *testing.T) {
	dir, alone := t.TempDir(), t.TempDir()
	own := swept(sim.Sweep{Parameter: "h", Values: []float64{0.02, 0.35, 3}, Estimators: kdeAt}, sim.Beats{Estimator: "kde, h=0.35"})
	bench(own, "run --strict --formats csv,svg --out", dir).want(t, exitOK, "160 new fits", "supported")
	bench(nil, "run --truth normal --estimator kde:h=0.35 --sizes 200 --replicates 40 --formats csv --out", alone).want(t, exitOK)
	values, series, means := column(t, dir, "sweeps.csv", "value"), column(t, dir, "sweeps.csv", "estimator"), column(t, dir, "sweeps.csv", "mean")
	if strings.Join(values, " ") != "0.02 0.35 3 0.02 0.35 3" || series[0] != "histogram" || series[3] != "kde" ||
		means[0] != means[2] || means[4] != column(t, alone, "summary.csv", "mean")[0] {
		t.Error(read(t, dir, "sweeps.csv"))
	}
	if got := plotNames(t, dir); !slices.Equal(got, []string{"swept_normal_l1_n200_h.svg"}) {
		t.Error(got)
	}
	bench(own, "replay --replicate 3 --estimator", "kde, h=3", dir).want(t, exitOK, "bit for bit")
}

func TestSweepOfTheNoise(t *testing.T) {
	dir := t.TempDir()
	own := swept(sim.Sweep{Parameter: "sd", Values: []float64{0.1, 1, 2}, Noise: func(sd float64) sim.Truth { return truths.Normal(0, sd) }})
	bench(own, "run --formats csv,svg --out", dir).want(t, exitOK, "120 new fits")
	if means := column(t, dir, "sweeps.csv", "mean"); len(means) != 3 || !slices.IsSorted(means) || len(plotNames(t, dir)) != 1 {
		t.Error(read(t, dir, "sweeps.csv"), plotNames(t, dir))
	}
	bench(own, "replay --replicate 3", dir).want(t, exitUsage, "--noise")
	bench(own, "replay --replicate 3 --noise normal:sd=2", dir).want(t, exitOK, "bit for bit")
}

func TestBadSweeps(t *testing.T) {
	twice := func(h float64) []sim.Estimator {
		return append(kdeAt(h), kernel.KDE{Kernel: kernel.Laplace, H: bandwidth.Fixed(h)})
	}
	for message, sweep := range map[string]sim.Sweep{
		"name of its parameter": {Values: []float64{1}, Estimators: kdeAt},
		"must vary either":      {Parameter: "h", Values: []float64{1}},
		"has no values":         {Parameter: "h", Estimators: kdeAt},
		"that increase":         {Parameter: "h", Values: []float64{2, 1}, Estimators: kdeAt},
		"at h = 0":              {Parameter: "h", Values: []float64{0, 1}, Estimators: kdeAt},
		"is given to both":      {Parameter: "h", Values: []float64{1}, Estimators: twice},
	} {
		bench(swept(sweep), "run --out", t.TempDir()).want(t, exitUsage, message)
	}
}

func TestOverviews(t *testing.T) {
	for sizes, want := range map[string][]string{
		"50":     {"adhoc_l1_overview.svg"},
		"50,100": {"adhoc_l1_kde_slopes.svg", "adhoc_l1_overview.svg", "adhoc_mw1_l1.svg"},
	} {
		dir := t.TempDir()
		bench(nil, "run --truth mw1 --truth mw2 --truth mw3 --estimator kde --claim-rate -0.4 --replicates 5 --formats svg --sizes "+sizes, "--out", dir).want(t, exitOK)
		if got := plotNames(t, dir); !slices.Equal(got[:min(len(got), 3)], want) {
			t.Errorf("%s: %v", sizes, got)
		}
	}
}
