package estimators

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
)

// The sample is the Buffalo snowfall data of Scott (1985); the file says how R
// computed the rest.
func TestAgainstR(t *testing.T) {
	data, err := os.ReadFile("testdata/r-values.json")
	if err != nil {
		t.Fatal(err)
	}
	var r struct {
		Buffalo struct {
			Sample, At, KDE []float64
			Silverman       float64
			SJ              float64 `json:"sheather_jones"`
			Wand            float64 `json:"wand_bin_width"`
			H               float64 `json:"kde_h"`
		}
	}
	if err := json.Unmarshal(data, &r); err != nil {
		t.Fatal(err)
	}
	b := r.Buffalo
	s := testenv.Sample(t, b.Sample...)
	// R bins the data for the last two, as we do.
	for _, c := range []struct {
		rule            bandwidth.Rule
		want, tolerance float64
	}{{bandwidth.Silverman, b.Silverman, 1e-13}, {bandwidth.SJ, b.SJ, 1e-3}, {bandwidth.Wand, b.Wand, 1e-4}} {
		got, err := c.rule.Select(s)
		t.Logf("%s: %v, R gives %v", c.rule, got, c.want)
		if err != nil || math.Abs(got/c.want-1) > c.tolerance {
			t.Errorf("%s is off (%v)", c.rule, err)
		}
	}
	got := make([]float64, len(b.At))
	testenv.Fit(t, kernel.KDE{H: bandwidth.Fixed(b.H)}, s).Density(got, b.At)
	for i, want := range b.KDE {
		if math.Abs(got[i]/want-1) > 1e-9 {
			t.Errorf("density at %g = %v, R gives %v", b.At[i], got[i], want)
		}
	}
}
