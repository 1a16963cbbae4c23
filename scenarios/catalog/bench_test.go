package catalog

import (
	"fmt"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// BenchmarkFit shows how each estimator's time grows with n. Each fit gets a
// fresh sample, so sorting counts and drawing does not.
func BenchmarkFit(b *testing.B) {
	for _, text := range []string{
		"kde:h=normal", "kde", "kde:h=lscv", "kde:h=isj", "kde:h=double", "kde:h=heldout", "kde:h=amise", "kde:h=oracle",
		"kde:kernel=laplace", "kde:kernel=uniform", "kde:kernel=epanechnikov", "kde:kernel=flattop,h=0.3", "kde:from=0,boundary=linear",
		"histogram", "histogram:h=cv", "histogram:h=oracle", "mle", "moments", "quantile", "leastsquares", "spacings", "ecdf",
		"good", "grenander", "convex", "logconcave", "monotone", "unimodal",
	} {
		truth := truths.Gamma(4, 1)
		if text == "grenander" || text == "convex" || text == "monotone" {
			truth = truths.Exponential(1)
		}
		labeled, err := Estimator(text)
		if err != nil {
			b.Fatal(err)
		}
		e := labeled.(sim.LabeledEstimator).Estimator
		if oracle, ok := e.(sim.Oracle); ok {
			if e, err = oracle.Given(truth); err != nil {
				b.Fatal(err)
			}
		}
		for _, n := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(text, "/", n), func(b *testing.B) {
				var s sim.Sample
				for replicate := 1; b.Loop(); replicate++ {
					b.StopTimer()
					err := s.Redraw(sim.Model{Truth: truth}, sim.Key{N: n, Replicate: replicate})
					b.StartTimer()
					if _, errFit := e.Fit(&s); err != nil || errFit != nil {
						b.Fatal(err, errFit)
					}
				}
			})
		}
	}
}
