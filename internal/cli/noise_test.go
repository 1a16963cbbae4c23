package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestFitWithNoiseMeetsSolvers(t *testing.T) {
	for _, c := range readReference[[]struct {
		Estimator, Noise   string
		Sample, X, Density []float64
		Tolerance          float64
		Parameters         map[string][2]float64
	}](t, "deconv/testdata/reference.json") {
		out := fitValues(t, c.Estimator+" --noise "+c.Noise, c.Sample, c.X)
		for i, want := range c.Density {
			if !(math.Abs(out.Density[i]-want) <= c.Tolerance) {
				t.Errorf("%s at %g: got %v, want %v", c.Estimator, c.X[i], out.Density[i], want)
			}
		}
		for name, want := range c.Parameters {
			if !(math.Abs(out.Parameters[name]-want[0]) <= want[1]) {
				t.Errorf("%s: %s is %v, not %v", c.Estimator, name, out.Parameters[name], want[0])
			}
		}
	}
}

// A sum of gammas with one rate is a gamma, if its terms are independent.
func TestNoisySamplesHaveTheLawOfTheSum(t *testing.T) {
	const n = 50_000
	s, err := sim.Model{Truth: truths.Exponential(2), Noise: truths.Exponential(2)}.Draw(1, n, 1)
	if err != nil {
		t.Fatal(err)
	}
	x, _ := s.Sorted(nil)
	for i, v := range x {
		if d := math.Abs(distuv.Gamma{Alpha: 2, Beta: 2}.CDF(v) - float64(i)/n); d > 1.95/math.Sqrt(n) { // Kolmogorov's test, at 0.1%
			t.Fatalf("the distribution function is off by %g at %g", d, v)
		}
	}
}

func TestRunWithNoise(t *testing.T) {
	dir := t.TempDir()
	run := func(flags, fits string) []string {
		t.Helper()
		bench(nil, "run --truth normal --estimator nems:h=0.2 --estimator kde:h=0.2 --sizes 2000 --formats csv "+flags, "--out", dir).want(t, exitOK, fits+" new fits")
		return column(t, dir, "summary.csv", "mean")
	}
	first := run("--noise normal:sd=1 --replicates 3", "6")
	// Only the estimator that is told the noise gets near the truth.
	var nems, naive float64
	if fmt.Sscan(strings.Join(first, " "), &naive, &nems); column(t, dir, "summary.csv", "estimator")[0] != "kde:h=0.2" {
		nems, naive = naive, nems
	}
	if !(nems < 0.15 && naive > 0.3) {
		t.Errorf("the errors are %g, and %g if the noise is ignored", nems, naive)
	}
	// The noise is part of each fit's key, by its canonical name.
	plain, other := run("--replicates 3", "6"), run("--noise laplace:sd=1 --replicates 3", "6")
	if plain[0] != plain[1] || slices.Equal(other, first) || slices.Equal(other, plain) {
		t.Errorf("got %v without noise, %v with Laplace noise and %v with normal noise", plain, other, first)
	}
	run("--noise normal --replicates 5", "4")
	if again := run("--noise normal:sd=1 --replicates 3", "0"); !slices.Equal(again, first) {
		t.Errorf("got %v, and before %v", again, first)
	}

	sample := filepath.Join(dir, "sample.csv")
	r := bench(nil, "replay --estimator nems --replicate 2 --sample "+sample+" --plot "+filepath.Join(dir, "p.svg"), dir)
	r.want(t, exitOK, "bit for bit", exact(fitAsJSON[fitOutput](t, sample, "--estimator nems:h=0.2 --noise normal --truth normal").Errors["l1"]))
}

func TestOwnNoise(t *testing.T) {
	dir, own := t.TempDir(), []sim.Scenario{{
		Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1)}, Sizes: []int{4000}, Replicates: 3,
		Noise:      sim.LabeledTruth{Label: "delay", Truth: truths.From(distuv.Weibull{K: 1.5, Lambda: 1})},
		Estimators: []sim.Estimator{deconv.Good{H: bandwidth.Fixed(0.2)}, deconv.Fourier{Kernel: deconv.Sinc}},
		Claims:     []sim.Claim{sim.Bound{By: 0.2}},
	}}
	bench(own, "run --strict --formats none --out", dir).want(t, exitOK, "delay")
	bench(own, "replay --estimator gooddeconv --replicate 2 --plot "+filepath.Join(dir, "p.svg"), dir).want(t, exitOK, "bit for bit")
}

func TestBadNoise(t *testing.T) {
	file := dataFile(t, "x.csv", "1\n2\n4\n")
	for flags, want := range map[string]string{
		"--estimator nems --noise normal:sd=0": "must be positive",
		"--estimator nems --noise nromal":      "did you mean",
		"--estimator nems --noise poisson":     "discrete",
		"--estimator em":                       "needs noise",
	} {
		bench(nil, "fit "+flags, file).want(t, exitUsage, want)
		bench(nil, "run --truth normal "+flags, "--out", t.TempDir()).want(t, exitUsage, want)
	}
}
