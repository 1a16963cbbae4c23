package shape

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
)

func read(t *testing.T, path string, into any) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Each case in the file says how it was computed.
func TestAgainstOtherSolvers(t *testing.T) {
	var cases []struct {
		Estimator                                     string
		Sample, X, Density, LogDensity                []float64
		H, Tolerance, Likelihood, LikelihoodTolerance float64
	}
	read(t, "testdata/reference.json", &cases)
	for _, c := range cases {
		e := testenv.Fit(t, map[string]sim.Estimator{
			"grenander": Grenander{}, "convex": Convex{}, "logconcave": LogConcave{},
			"monotone": Monotone{}.With(c.H), "unimodal": Unimodal{}.With(c.H),
		}[c.Estimator], testenv.Sample(t, c.Sample...))
		f, want := e.Density, c.Density
		if want == nil {
			f, want = e.(sim.LogDensitier).LogDensity, c.LogDensity
		}
		off := 0.0
		for i, x := range c.X {
			off = max(off, math.Abs(testenv.At(f, x)-want[i]))
		}
		if t.Logf("%s, n = %d: off by %.2g", c.Estimator, len(c.Sample), off); !(off <= c.Tolerance) {
			t.Errorf("that is over %g", c.Tolerance)
		}
		likelihood := 0.0
		for _, x := range c.Sample {
			likelihood += math.Log(testenv.At(e.Density, x)) / float64(len(c.Sample))
		}
		if c.LikelihoodTolerance > 0 && !(math.Abs(likelihood-c.Likelihood) <= c.LikelihoodTolerance) {
			t.Errorf("the mean log-likelihood is %v, want %v", likelihood, c.Likelihood)
		}
	}
}

func TestAgainstR(t *testing.T) {
	var r struct {
		Buffalo struct {
			Sample, At, Grenander []float64
			LogConcave            []float64 `json:"log_concave"`
		}
	}
	read(t, "../testdata/r-values.json", &r)
	b := r.Buffalo
	// logcondens stops at about three digits.
	for _, c := range []struct {
		estimator sim.Estimator
		want      []float64
		tolerance float64
	}{{Grenander{}, b.Grenander, 1e-12}, {LogConcave{}, b.LogConcave, 1e-3}} {
		e := testenv.Fit(t, c.estimator, testenv.Sample(t, b.Sample...))
		for i, x := range b.At {
			if got := testenv.At(e.Density, x); !(math.Abs(got/c.want[i]-1) <= c.tolerance) {
				t.Errorf("%s at %g = %v, R gives %v", c.estimator.Name(), x, got, c.want[i])
			}
		}
	}
}
