package constrained

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

func parse(t testing.TB, text string) sim.Estimator {
	t.Helper()
	e, err := spec.Parse("estimator", text, Entries())
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func param(e sim.Estimate, key string) float64 { return e.(sim.Parametric).Params()[key] }

// loglik returns the mean log-likelihood of the density that e gives.
func loglik(e sim.Estimate, x []float64) (mean float64) {
	y := make([]float64, len(x))
	e.Density(y, x)
	for _, v := range y {
		mean += math.Log(v) / float64(len(x))
	}
	return mean
}

// Each case names the independent solver that gave it.
func TestReferenceOptima(t *testing.T) {
	var cases []struct {
		ID, Estimator     string
		Sample, X, Masses []float64
		Infeasible        bool
		Loglik            float64
		Parameters        map[string]float64
		Tolerance         struct{ Objective, Solution float64 }
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err = errors.Join(err, json.Unmarshal(text, &cases)); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			e, s := parse(t, c.Estimator), testenv.Sample(t, c.Sample...)
			direct, errDirect := e.Fit(s)
			general, errGeneral := fitChecked(t, e, s)
			if c.Infeasible {
				if !errors.Is(errDirect, ErrInfeasible) || !errors.Is(errGeneral, ErrInfeasible) {
					t.Errorf("got %v and %v", errDirect, errGeneral)
				}
				return
			}
			if err := errors.Join(errDirect, errGeneral); err != nil {
				t.Fatal(err)
			}
			for _, fit := range []sim.Estimate{direct, general} {
				got := loglik(fit, c.Sample)
				t.Logf("off by %.2g", got-c.Loglik)
				if !(math.Abs(got-c.Loglik) <= c.Tolerance.Objective && math.Abs(got-param(fit, "loglik")) < 1e-8) {
					t.Errorf("the log-likelihood is %.10f, reported as %.10f; want %.10f", got, param(fit, "loglik"), c.Loglik)
				}
			}
			for key, want := range c.Parameters {
				if got := param(direct, key); !(math.Abs(got-want) <= c.Tolerance.Solution) {
					t.Errorf("%s is %g, want %g", key, got, want)
				}
			}
			for i, want := range c.Masses {
				if got := testenv.At(direct.Density, c.X[i]); !(math.Abs(got-want) <= c.Tolerance.Solution) {
					t.Errorf("the mass at %g is %g, want %g", c.X[i], got, want)
				}
			}
		})
	}
}
