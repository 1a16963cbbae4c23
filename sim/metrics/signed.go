package metrics

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Point is the signed error g(X) - f(X). At an end of the truth's support it
// takes both limits from inside, and at a jump from the left. At a pole it is -Inf.
type Point struct {
	X float64 `key:"x" help:"where the error is taken (0 unless given)"`
}

// Name returns the metric's name on the command line.
func (p Point) Name() string { return spec.Name("point", p) }

// Signed reports true.
func (Point) Signed() bool { return true }

// For prepares to measure against t.
func (p Point) For(t sim.Truth) (sim.Score, error) {
	if math.IsNaN(p.X) || math.IsInf(p.X, 0) {
		return nil, fmt.Errorf("x must be finite, not %v", p.X)
	}
	if _, ok := discreteShape(t); ok {
		return p.forDiscrete(t)
	}
	truth, err := survey(t)
	if err != nil {
		return nil, err
	}
	x, side := p.X, -1.0
	if x == truth.shape.Lo {
		side = 1
	}
	if x == truth.shape.Lo || x == truth.shape.Hi || slices.Contains(truth.shape.Breaks, x) {
		x += side * floorWidth(truth.iqr, x) / 4
	}
	f := valueAt(t.Density, x)
	for _, s := range truth.singular {
		if s.at == p.X && s.side == side {
			f = s.limit
		}
	}
	return func(e sim.Estimate, _ *sim.Sample) (float64, error) {
		// An estimate with a stand-in has a density, and its shape may be costly.
		if _, isDensity := e.(sim.Approximator); !isDensity {
			if _, ok := discreteShape(e); ok {
				return 0, errNoDensity
			}
		}
		g := valueAt(e.Density, x)
		return g - f, checkFinite(x, g)
	}, nil
}

// Param is the fitted value of the parameter Key minus its true value.
type Param struct {
	Key string `key:"name" help:"the parameter, such as mu, sigma, rate or theta"`
}

// Name returns the metric's name on the command line.
func (p Param) Name() string { return spec.Name("param", p) }

// Signed reports true.
func (Param) Signed() bool { return true }

// Validate checks that a parameter is named.
func (p Param) Validate() error {
	if p.Key == "" {
		return errors.New("name the parameter, as in param:name=mu")
	}
	return nil
}

// For prepares to measure against t.
func (p Param) For(t sim.Truth) (sim.Score, error) {
	want, err := p.of("truth", t)
	if err != nil {
		return nil, err
	}
	return func(e sim.Estimate, _ *sim.Sample) (float64, error) {
		got, err := p.of("estimate", e)
		return got - want, err
	}, nil
}

func (p Param) of(what string, e sim.Estimate) (float64, error) {
	var params map[string]float64
	if parametric, ok := e.(sim.Parametric); ok {
		params = parametric.Params()
	}
	if value, ok := params[p.Key]; ok {
		return value, nil
	}
	if len(params) == 0 {
		return 0, sim.Unsupported("the %s has no parameters", what)
	}
	return 0, sim.Unsupported("the %s has no parameter %q, only %v", what, p.Key, slices.Sorted(maps.Keys(params)))
}
