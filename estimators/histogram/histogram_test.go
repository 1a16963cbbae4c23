package histogram

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestHeights(t *testing.T) {
	for _, c := range []struct {
		name     string
		e        Histogram
		x        []float64
		at, want []float64
	}{
		{"bins are closed on the right", Histogram{H: bandwidth.Fixed(1)}, []float64{0, 0.5, 1, 3}, []float64{-1, 0, 0.1, 1, 1.5, 3, 3.1}, []float64{0, 0.25, 0.5, 0.5, 0, 0.25, 0}},
		{"an origin", Histogram{H: bandwidth.Fixed(2), Origin: Origin{At: 0.5}}, []float64{0, 1}, []float64{-1.6, -1.4, 2.4, 2.6}, []float64{0, 0.25, 0.25, 0}},
		{"both ends of the range count", Histogram{H: bandwidth.Fixed(0.5), Origin: Origin{Range: true}}, []float64{0, 0.5, 1}, []float64{-0.01, 0, 0.5, 0.6, 1, 1.01}, []float64{0, 4.0 / 3, 4.0 / 3, 2.0 / 3, 2.0 / 3, 0}},
		{"range narrows the bins", Histogram{H: bandwidth.Fixed(2), Origin: Origin{Range: true}}, []float64{1, 4}, []float64{1, 4}, []float64{1.0 / 3, 1.0 / 3}},
		{"far outliers", Histogram{H: bandwidth.Fixed(0.5)}, []float64{0.2, 0.3, 1e12, 1e30}, []float64{0.1, 5, 1e12, 1e30}, []float64{1, 0, 0.5, 0.5}},
	} {
		got := make([]float64, len(c.at))
		testenv.Fit(t, c.e, testenv.Sample(t, c.x...)).Density(got, c.at)
		for i, want := range c.want {
			if math.Abs(got[i]-want) > 1e-14 {
				t.Errorf("%s: %v at %g, want %v", c.name, got[i], c.at[i], want)
			}
		}
	}
}

// Decimal data on decimal edges fall where whole-number arithmetic puts them.
func TestRoundedValuesOnEdges(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		width, origin := rapid.IntRange(1, 30).Draw(r, "width"), rapid.IntRange(-200, 200).Draw(r, "origin")
		value := origin + width*rapid.IntRange(-50, 50).Draw(r, "bin")
		tenth := func(k int) float64 { return float64(k) / 10 }
		e := testenv.Fit(t, Histogram{H: bandwidth.Fixed(tenth(width)), Origin: Origin{At: tenth(origin)}}, testenv.Sample(t, tenth(value)))
		if testenv.At(e.Density, tenth(value)) == 0 || testenv.At(e.Density, tenth(value)-0.01) == 0 {
			r.Fatalf("%g is not in the bin that ends there", tenth(value))
		}
	})
}

// leaveOneOut is the least-squares score from its definition. ∫g² is the mean of g over the sample.
func leaveOneOut(t *testing.T, e sim.Estimator, x []float64) (score float64) {
	n := float64(len(x))
	whole := testenv.Fit(t, e, testenv.Sample(t, x...))
	own := 1 / (n * whole.(sim.Parametric).Params()["h"])
	for _, v := range x {
		g := testenv.At(whole.Density, v)
		score += (g - 2*(g-own)*n/(n-1)) / n
	}
	return score
}

func TestCVMinimisesItsScore(t *testing.T) {
	for _, truth := range []sim.Truth{truths.MarronWand(10), truths.Exponential(1), truths.Cauchy(0, 1)} {
		for _, origin := range []Origin{{}, {At: 0.37}, {Range: true}} {
			s := testenv.Draw(t, truth, 400, 1)
			x, _ := s.Values(nil)
			e := Histogram{H: bandwidth.CV, Origin: origin}
			got := leaveOneOut(t, e, x)
			lo, hi, _ := e.Range(s)
			for k := range 84 { // the widths that the rule promises to try
				_, width, _ := e.Sweep(s)(hi * math.Pow(lo/hi, float64(k)/83))
				if other := leaveOneOut(t, e.With(width), x); got > other+1e-12 {
					t.Fatalf("%s on %s scores %v, and h = %v scores %v", e.Name(), truth.Name(), got, width, other)
				}
			}
		}
	}
}

func TestCVFlagsTies(t *testing.T) {
	s := testenv.Sample(t, slices.Repeat([]float64{1, 2, 2, 3, 5}, 20)...)
	testenv.Fit(t, Histogram{H: bandwidth.CV}, s)
	if flags := s.TakeFlags(); !slices.Equal(flags, []string{observed.FlagRounded}) {
		t.Errorf("flags %q", flags)
	}
}
