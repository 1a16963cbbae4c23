package cli

import (
	"math"
	"testing"
)

func TestFitMeetsConstrainedOptima(t *testing.T) {
	for _, c := range readReference[[]struct {
		ID, Estimator string
		Sample        []float64
		Infeasible    bool
		Loglik        float64
		Tolerance     struct{ Objective float64 }
	}](t, "constrained/testdata/reference.json") {
		t.Run(c.ID, func(t *testing.T) {
			if c.Infeasible {
				bench(nil, "fit --estimator "+c.Estimator, dataFile(t, "x.csv", string(csvOf(c.Sample, nil)))).want(t, 1, "infeasible", "meets mean=")
				return
			}
			out, loglik := fitValues(t, c.Estimator, c.Sample, c.Sample), 0.0
			for _, density := range out.Density {
				loglik += math.Log(density) / float64(len(c.Sample))
			}
			for _, got := range []float64{loglik, out.Parameters["loglik"]} {
				if !(math.Abs(got-c.Loglik) <= c.Tolerance.Objective) {
					t.Errorf("the log-likelihood is %.10f, want %.10f", got, c.Loglik)
				}
			}
		})
	}
}

func TestInfeasibleFitsAreCounted(t *testing.T) {
	bench(nil, "run --truth exponential:to=4.1 --estimator cosine:upper=4.1,shape=decreasing,mean=2.2..,cdf=1@0.1.. --sizes 20 --replicates 7 --formats csv --out", t.TempDir()).
		want(t, 1, "7 of 7", "infeasible:")
}
