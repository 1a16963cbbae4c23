package tuning_test

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// BenchmarkRules times a fit to one sample, whose sorted view it may reuse.
func BenchmarkRules(b *testing.B) {
	var estimators []sim.Estimator
	for _, rule := range []bandwidth.Rule{bandwidth.Normal, bandwidth.SJ, bandwidth.LSCV, bandwidth.ISJ, bandwidth.Double, bandwidth.HeldOut, bandwidth.Oracle} {
		estimators = append(estimators, kernel.KDE{H: rule})
	}
	estimators = append(estimators,
		kernel.KDE{H: bandwidth.Oracle, Kernel: kernel.Epanechnikov},
		histogram.Histogram{H: bandwidth.CV}, histogram.Histogram{H: bandwidth.CV, Origin: histogram.Origin{Range: true}},
		histogram.Histogram{H: bandwidth.HeldOut}, histogram.Histogram{H: bandwidth.Oracle})
	for _, truth := range []sim.Truth{truths.Normal(0, 1), truths.MarronWand(10), truths.Exponential(1), truths.Cauchy(0, 1)} {
		for _, n := range []int{1 << 7, 1 << 12, 1 << 17} {
			s := testenv.Draw(b, truth, n, 1)
			for _, e := range estimators {
				b.Run(fmt.Sprintf("%s/%d/%s", truth.Name(), n, e.Name()), func(b *testing.B) {
					e := given(b, e, truth)
					for b.Loop() {
						if _, err := e.Fit(s); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
