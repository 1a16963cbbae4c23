package catalog

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// Left alone, the rules put a spike on each rounded value, for an error above 1.
func TestRoundingDoesNotMisleadTheRules(t *testing.T) {
	truth := truths.MarronWand(6)
	noises := []sim.Truth{nil, truths.Normal(0, 0.2)}
	for k, texts := range [][]string{
		{"logspline", "rootsieve", "convsieve", "convsieve:kernel=laplace", "histsieve", "nems", "gooddeconv", "fourier"},
		{"em", "ems", "fourier:kernel=tikhonov", "histsieve"},
	} {
		exact, _ := sim.Model{Truth: truth, Noise: noises[k]}.Draw(1, 200, 1)
		x, _ := exact.Values(nil)
		for i := range x {
			x[i] = math.Round(2*x[i]) / 2
		}
		rounded, _ := sim.NewNoisySample(x, noises[k])
		for _, text := range texts {
			e, _ := Estimator(text)
			want := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, exact), exact)
			got := testenv.Measure(t, metrics.L1, truth, testenv.Fit(t, e, rounded), rounded)
			if got > 2*want {
				t.Errorf("%s: rounding raises the error from %.3f to %.3f", text, want, got)
			}
			if slices.Contains(exact.TakeFlags(), observed.FlagRounded) || !slices.Contains(rounded.TakeFlags(), observed.FlagRounded) {
				t.Errorf("%s: the flag is not on the rounded sample alone", text)
			}
		}
	}
}

func TestAnAtomIsNotRounding(t *testing.T) {
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 100, 1).Values(nil)
	s := testenv.Sample(t, append(x, make([]float64, 100)...)...)
	_, _ = observed.Unrounded(s, func(given *sim.Sample) (sim.Estimate, error) {
		if given != s {
			t.Error("the sample was changed")
		}
		return nil, nil
	})
}

func TestDiscreteNoiseDoesNotApply(t *testing.T) {
	s, _ := sim.Model{Truth: truths.Normal(0, 1), Noise: truths.Poisson(1)}.Draw(1, 50, 1)
	for _, text := range []string{"rootsieve", "histsieve", "histsieve:h=1", "nems", "fourier"} {
		e, _ := Estimator(text)
		if _, err := e.Fit(s); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestNoiseOfExtremeWidth(t *testing.T) {
	draw := func(sd float64) *sim.Sample {
		s, _ := sim.Model{Truth: truths.Normal(0, 1), Noise: truths.Normal(0, sd)}.Draw(1, 200, 1)
		return s
	}
	for _, text := range []string{"em", "fourier", "rootsieve:max=3", "histsieve"} {
		e, _ := Estimator(text)
		for sd, want := range map[float64]bool{1: false, 1e4: true} {
			s := draw(sd)
			if testenv.Fit(t, e, s); slices.Contains(s.TakeFlags(), observed.FlagSwamped) != want {
				t.Errorf("%s with noise of sd %g: the flag is not %t", text, sd, want)
			}
		}
	}
	em, _ := Estimator("em")
	if _, err := em.Fit(draw(1e-4)); err == nil || !strings.Contains(err.Error(), "too narrow for em") {
		t.Errorf("em with next to no noise gives %v", err)
	}
}
