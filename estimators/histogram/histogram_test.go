package histogram

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/testenv"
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
