package scenarios

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// This file has the metrics that only the studies need.

// transformed is a function of another metric.
type transformed struct {
	name string
	of   sim.Metric
	f    func(float64) float64
}

func (m transformed) Name() string { return m.name }

func (m transformed) For(t sim.Truth) (sim.Score, error) {
	score, err := m.of.For(t)
	return func(e sim.Estimate, s *sim.Sample) (float64, error) {
		v, err := score(e, s)
		return m.f(v), err
	}, err
}

// exceeds is 1 if |m| is above epsilon and otherwise 0, so its mean is a probability.
func exceeds(m sim.Metric, epsilon float64) sim.Metric {
	return transformed{fmt.Sprintf("P(|%s| > %g)", m.Name(), epsilon), m, func(v float64) float64 {
		if math.Abs(v) > epsilon {
			return 1
		}
		return 0
	}}
}

// fromExponential is a distance from the whole of exp(-x), as Wets takes it,
// whatever the samples are drawn from.
type fromExponential struct{ metrics.Distance }

func (m fromExponential) Name() string { return m.Distance.Name() + " from exp(-x)" }

func (m fromExponential) For(sim.Truth) (sim.Score, error) {
	return m.Distance.For(truths.Exponential(1))
}

// perplexity is exp(-mean log g(X)) on the fitted sample: least for the likeliest estimate.
type perplexity struct{}

func (perplexity) Name() string { return "perplexity" }

func (perplexity) For(sim.Truth) (sim.Score, error) {
	return func(e sim.Estimate, s *sim.Sample) (float64, error) {
		x, err := s.Values(nil)
		density, total := make([]float64, len(x)), 0.0
		e.Density(density, x)
		for _, g := range density {
			total += math.Log(g)
		}
		return math.Exp(-total / float64(len(x))), err
	}, nil
}

// rise is an estimate's largest step up across the truth's support. Where it is
// positive for the free fit, the constraint that the law falls would bind.
type rise struct{}

func (rise) Name() string { return "rise" }

func (rise) For(t sim.Truth) (sim.Score, error) {
	shape := t.Shape()
	x := shape.Breaks
	if shape.Kind != sim.Atoms {
		x = floats.Span(make([]float64, 1001), shape.Lo, shape.Hi)
	}
	y := make([]float64, len(x))
	return func(e sim.Estimate, _ *sim.Sample) (largest float64, err error) {
		e.Density(y, x)
		for i := 1; i < len(y); i++ {
			largest = max(largest, y[i]-y[i-1])
		}
		return largest, nil
	}, nil
}
