package kernel_test

import (
	"math"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// Boxes on rounded values overlap in slivers, which a lattice would blur.
func TestTiesKeepTheDistances(t *testing.T) {
	truth := truths.Normal(0, 1)
	x, _ := testenv.Draw(t, truth, 10_000, 1).Values(nil)
	for _, unit := range []float64{0.1, 0.02, 0.005} {
		rounded := make([]float64, len(x))
		for i, v := range x {
			rounded[i] = math.Round(v/unit) * unit
		}
		s := testenv.Sample(t, rounded...)
		for _, h := range []float64{0.3, 0.3003, 0.41} {
			for _, k := range []kernel.Kernel{kernel.Uniform, kernel.Epanechnikov, kernel.Laplace} {
				e := testenv.Fit(t, kernel.KDE{Kernel: k, H: bandwidth.Fixed(h)}, s)
				unbinned := struct {
					sim.Estimate
					sim.Shaper
				}{e, e.(sim.Shaper)}
				for _, m := range []sim.Metric{metrics.L1, metrics.ISE} {
					if got, want := testenv.Measure(t, m, truth, e, s), testenv.Measure(t, m, truth, unbinned, s); !(math.Abs(got/want-1) < 0.003) {
						t.Errorf("%s of the %s kernel with h = %g, rounded to %g, is %.5g, and unbinned %.5g", m.Name(), k, h, unit, got, want)
					}
				}
			}
		}
	}
}
