package scenarios

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
)

func TestUnitTruths(t *testing.T) {
	for _, truth := range unitTruths("normal", "mild", "bimodal", "gamma", "laplace", "exponential", "uniform", "claw", "biweight") {
		const step = 0.002
		var mass, mean, square float64
		for x := -20 + step/2; x < 20; x += step {
			p := testenv.At(truth.Density, x) * step
			mass, mean, square = mass+p, mean+p*x, square+p*x*x
			if math.Abs(x-1.5) < step && math.Abs(testenv.At(truth.CDF, x+step/2)-mass) > 1e-3 {
				t.Errorf("%s: the CDF disagrees with the density", truth.Name())
			}
		}
		if _, sd := testenv.Draw(t, truth, 20_000, 1).Moments(); math.Abs(square-mean*mean-1) > 1e-3 || math.Abs(sd-1) > 0.04 {
			t.Errorf("%s has the variance %g, and its draws the sd %g", truth.Name(), square-mean*mean, sd)
		}
	}
}

// The table is that of an independent program, on 100 replicates. For normal and
// then Laplace noise it has the mean error of NEMS, its ratio to raw SC's, and
// its ratio to the best Fourier estimate's, each with a standard error.
var nemsTable = map[string][2][3][2]float64{
	"normal":      {{{0.073, 0.003}, {0.60, 0.01}, {0.83, 0.02}}, {{0.074, 0.003}, {0.73, 0.01}, {0.87, 0.02}}},
	"mild":        {{{0.132, 0.004}, {0.66, 0.01}, {0.84, 0.01}}, {{0.118, 0.004}, {0.78, 0.01}, {0.89, 0.01}}},
	"bimodal":     {{{0.197, 0.007}, {0.42, 0.01}, {0.78, 0.01}}, {{0.166, 0.005}, {0.60, 0.01}, {0.94, 0.01}}},
	"gamma":       {{{0.101, 0.003}, {0.63, 0.01}, {0.85, 0.02}}, {{0.106, 0.003}, {0.79, 0.01}, {0.92, 0.02}}},
	"laplace":     {{{0.153, 0.003}, {0.74, 0.01}, {0.81, 0.01}}, {{0.145, 0.003}, {0.84, 0.01}, {0.88, 0.01}}},
	"exponential": {{{0.298, 0.004}, {0.77, 0.01}, {0.85, 0.01}}, {{0.286, 0.004}, {0.89, 0.01}, {0.94, 0.01}}},
	"uniform":     {{{0.207, 0.003}, {0.83, 0.01}, {0.94, 0.01}}, {{0.202, 0.003}, {0.92, 0.01}, {0.99, 0.01}}},
	"claw":        {{{0.353, 0.001}, {0.928, 0.003}, {0.955, 0.004}}, {{0.344, 0.001}, {0.952, 0.002}, {0.970, 0.002}}},
	"biweight":    {{{0.077, 0.002}, {0.67, 0.01}, {1.24, 0.03}}, {{0.077, 0.002}, {0.77, 0.01}, {1.33, 0.03}}},
}

func TestNEMSTableIsReproduced(t *testing.T) {
	worst := 0.0
	for noise, s := range nemsAgainstFourier() {
		if s.Name, s.Replicates = "table", 100; !testenv.Long() {
			s.Truths, s.Claims, s.Replicates = s.Truths[2:3], nil, 16
		}
		r := report(t, 1, []sim.Scenario{s})
		r.Compare(reports.Rules{Baseline: bestNEMS})
		for _, m := range r.Contests[0].Comparisons {
			// The baseline is below, so a ratio's reciprocal is wanted.
			ratio := func(e reports.Entry) [2]float64 {
				return [2]float64{1 / e.ToBaseline.Value, (1/e.ToBaseline.Low - 1/e.ToBaseline.High) / 4}
			}
			best := slices.MinFunc(m.Entries[2:], func(a, b reports.Entry) int { return cmp.Compare(a.Cell.Mean.Value, b.Cell.Mean.Value) })
			mean, line := m.Entries[0].Cell.Mean, m.Setting()
			for i, got := range [][2]float64{{mean.Value, mean.SE}, ratio(m.Entries[1]), ratio(best)} {
				want := nemsTable[m.Truth.Label][noise][i]
				z := (got[0] - want[0]) / math.Hypot(got[1], want[1])
				line += fmt.Sprintf(" | %.3f ± %.3f (z = %+.1f)", got[0], got[1], z)
				if worst = max(worst, math.Abs(z)); !(math.Abs(z) <= 4) {
					t.Errorf("%s, column %d: %v, not %v", m.Setting(), i+1, got, want)
				}
			}
			t.Log(line)
		}
	}
	t.Logf("the largest difference is %.1f combined standard errors", worst)
}
