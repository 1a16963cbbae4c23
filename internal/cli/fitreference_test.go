package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

// These tests take the values of independent solvers, which the estimators'
// packages keep, through the whole command: file, catalogue and JSON.

func readReference[T any](t *testing.T, path string) (cases T) {
	t.Helper()
	if err := json.Unmarshal([]byte(read(t, "../../estimators", path)), &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func fitValues(t *testing.T, estimator string, sample, at []float64) fitOutput {
	t.Helper()
	flags := "--estimator " + estimator
	if len(at) > 0 {
		flags += " --at " + strings.ReplaceAll(strings.Trim(fmt.Sprint(at), "[]"), " ", ",")
	}
	return fitAsJSON[fitOutput](t, dataFile(t, "x.csv", string(csvOf(sample, nil))), flags)
}

func TestFitMeetsSolvers(t *testing.T) {
	type reference struct {
		Estimator                      string
		H, B, Tolerance                float64
		Sample, X, Density, LogDensity []float64
		Solution                       map[string]float64
	}
	var cases []reference
	for _, c := range readReference[[]reference](t, "penalized/testdata/good.json") {
		c.Estimator, c.H, c.Tolerance = "good", c.B, 1e-9
		cases = append(cases, c)
	}
	cases = append(cases, readReference[[]reference](t, "shape/testdata/reference.json")...)
	cases = append(cases, readReference[[]reference](t, "parametric/testdata/reference.json")...)
	for _, c := range cases {
		if c.H > 0 {
			c.Estimator += fmt.Sprint(":h=", c.H)
		}
		t.Run(c.Estimator, func(t *testing.T) {
			out, checks := fitValues(t, c.Estimator, c.Sample, c.X), 0
			check := func(what any, got, want float64) {
				if checks++; !(math.Abs(got-want) <= c.Tolerance) {
					t.Errorf("%v: got %v, want %v within %g", what, got, want, c.Tolerance)
				}
			}
			for i, want := range c.Density {
				check(c.X[i], out.Density[i], want)
			}
			for i, want := range c.LogDensity {
				check(c.X[i], math.Log(out.Density[i]), want)
			}
			for name, want := range c.Solution {
				check(name, out.Parameters[name], want)
			}
			if checks == 0 {
				t.Error("the case has nothing to compare")
			}
		})
	}
}

// The tolerances are relative. R bins the data for sj and wand, and its
// log-concave solver stops at about 1e-3.
func TestFitMeetsR(t *testing.T) {
	r := readReference[struct {
		Buffalo struct {
			Sample, At, KDE, Grenander []float64
			LogConcave                 []float64 `json:"log_concave"`
			Silverman                  float64
			SJ                         float64 `json:"sheather_jones"`
			Wand                       float64 `json:"wand_bin_width"`
			H                          float64 `json:"kde_h"`
		}
	}](t, "testdata/r-values.json").Buffalo
	for _, c := range []struct {
		estimator string
		h         float64
		density   []float64
		tolerance float64
	}{
		{"kde:h=silverman", r.Silverman, nil, 1e-13}, {"kde:h=sj", r.SJ, nil, 1e-3}, {"histogram:h=wand", r.Wand, nil, 1e-4},
		{fmt.Sprint("kde:h=", r.H), 0, r.KDE, 1e-9}, {"grenander", 0, r.Grenander, 1e-9}, {"logconcave", 0, r.LogConcave, 1e-3},
	} {
		out := fitValues(t, c.estimator, r.Sample, r.At)
		got, want := out.Density, c.density
		if want == nil {
			got, want = []float64{out.Parameters["h"]}, []float64{c.h}
		}
		for i := range want {
			if !(math.Abs(got[i]/want[i]-1) <= c.tolerance) {
				t.Errorf("%s: got %v, R gives %v", c.estimator, got[i], want[i])
			}
		}
	}
}
