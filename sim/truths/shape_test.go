package truths_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/sim"
)

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		truth         string
		kind          sim.Kind
		lo, hi, scale float64
		breaks        []float64
	}{
		{"normal:sd=2", sim.Smooth, -inf, inf, 2, nil},
		{"mw11", sim.Smooth, -inf, inf, 0.01, nil},
		{"0.5*mw10+0.5*(0.5*bd21+0.5*bd11)", sim.Smooth, -inf, inf, 0.1, nil},
		{"0.5*normal+0.5*t", sim.Smooth, -inf, inf, 0, nil},
		{"normal:from=-1", sim.Smooth, -1, inf, 0, []float64{-1}},
		{"0.5*laplace:mu=3+0.5*uniform", sim.Smooth, -inf, inf, 0, []float64{0, 1, 3}},
		{"bd13", sim.Steps, -5, 5, 0, []float64{-5, -0.5, 0.5, 5}},
		{"bd19", sim.Smooth, -inf, inf, 0, []float64{0}},
		{"bd26:from=0.5,to=10", sim.Steps, 0.5, 1, 0, []float64{0.5, 1}},
		{"bd26:from=5", sim.Steps, 20, 20.1, 0, []float64{20, 20.1}},
		{"bd27:from=7.5", sim.Smooth, 7.5, 10, 0, []float64{7.5, 8, 9, 10}},
	} {
		s := parse(t, c.truth).Shape()
		if s.Kind != c.kind || s.Lo != c.lo || s.Hi != c.hi || s.Scale != c.scale || !slices.Equal(s.Breaks, c.breaks) {
			t.Errorf("%s has shape %+v", c.truth, s)
		}
	}
}

func TestMarks(t *testing.T) {
	for text, want := range map[string][]float64{
		"normal:mu=1,sd=2":              {-17, -7, 1, 9, 19},
		"0.5*normal+0.5*normal:mu=0.25": {-9, -4, 0, 4, 9.25},
		"0.5*normal+0.5*normal:sd=0.25": {-9, -4, -2.25, -1, 0, 1, 2.25, 4, 9},
		"normal:from=0,to=5":            {4},
	} {
		if got := parse(t, text).Shape().Marks; !slices.Equal(got, want) {
			t.Errorf("%s has marks %v, want %v", text, got, want)
		}
	}
	// A light, narrow, far part has a mark on its peak and on either flank.
	marks := parse(t, "0.999999*normal+1e-6*cauchy:mu=500,scale=1e-4").Shape().Marks
	if i, _ := slices.BinarySearch(marks, 500-1e-9); marks[i] > 500+1e-9 || marks[i+1]-marks[i-1] > 1e-3 {
		t.Errorf("the marks are %v", marks)
	}
}

func TestParams(t *testing.T) {
	for text, want := range map[string]map[string]float64{
		"normal:mean=1,sd=2":   {"mu": 1, "sigma": 2},
		"mw1":                  {"mu": 0, "sigma": 1},
		"bd11":                 {"mu": 0, "sigma": 1},
		"uniform:to=3":         {"min": 0, "max": 3, "theta": 3},
		"uniform:from=-1":      {"min": -1, "max": 1},
		"bd1":                  {"min": 0, "max": 1, "theta": 1},
		"exponential:lambda=2": {"rate": 2},
		"bd2":                  {"rate": 1},
		"laplace:scale=2":      {"mu": 0, "scale": 2},
		"cauchy:mu=2":          {"mu": 2, "scale": 1},
		"t":                    {"df": 3},
		"gamma:shape=2":        {"shape": 2, "rate": 1},
		"beta:beta=3":          {"a": 2, "b": 3},
		"normal:from=0":        nil,
		"1*normal":             nil,
		"mw2":                  nil,
	} {
		p, ok := parse(t, text).(sim.Parametric)
		if ok != (want != nil) || ok && !maps.Equal(p.Params(), want) {
			t.Errorf("%s: parametric is %t, want %v", text, ok, want)
		}
	}
}
