package parametric

import (
	"math"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
)

func TestMLE(t *testing.T) {
	s := testenv.Sample(t, 1, 2, 6)
	for family, want := range map[Family]map[string]float64{
		Normal: {"mu": 3, "sigma": math.Sqrt(14.0 / 3)}, Exponential: {"rate": 1.0 / 3}, Uniform: {"theta": 6},
	} {
		got := testenv.Fit(t, MLE{Family: family}, s).(sim.Parametric).Params()
		for key := range want {
			if math.Abs(got[key]-want[key]) > 1e-14 {
				t.Errorf("%s: %v, want %v", family, got, want)
			}
		}
	}
}

func TestMLEWithoutAMaximumFails(t *testing.T) {
	for _, c := range []struct {
		family Family
		x      []float64
	}{{Normal, []float64{2, 2}}, {Exponential, []float64{0}}, {Exponential, []float64{-1, 5}}, {Uniform, []float64{-1, 5}}, {"poison", []float64{1, 2}}} {
		if _, err := (MLE{Family: c.family}).Fit(testenv.Sample(t, c.x...)); err == nil {
			t.Errorf("%s fitted %v", c.family, c.x)
		}
	}
}

func TestECDF(t *testing.T) {
	e, got := testenv.Fit(t, ECDF{}, testenv.Sample(t, 3, 1, 3, 2)), make([]float64, 4)
	if e.(sim.CDFer).CDF(got, []float64{0, 1, 2.5, 3}); !slices.Equal(got, []float64{0, 0.25, 0.5, 1}) {
		t.Errorf("CDF = %v", got)
	}
}
