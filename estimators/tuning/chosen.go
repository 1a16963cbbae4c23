package tuning

import (
	"maps"

	"github.com/ratebench/ratebench/sim"
)

// fitChosen fits t at the h that choose gives. The estimate keeps its abilities,
// and has h among its parameters.
func fitChosen(t Tunable, s *sim.Sample, choose func(*sim.Sample) (float64, error)) (sim.Estimate, error) {
	h, err := choose(s)
	if err != nil {
		return nil, err
	}
	e, err := fitAt(t, s, h)
	if err != nil {
		return nil, err
	}
	params := map[string]float64{"h": h}
	if p, ok := e.(sim.Parametric); ok {
		own := p.Params()
		if _, ok := own["h"]; ok {
			return e, nil
		}
		maps.Copy(params, own)
	}
	return withAbilities(chosen{e, params}), nil
}

// chosen adds parameters to an estimate. It has the abilities that an estimate
// can decline.
type chosen struct {
	sim.Estimate
	params map[string]float64
}

func (c chosen) Params() map[string]float64 { return c.params }

func (c chosen) Approximation(pointwise bool) sim.Estimate { return standIn(c.Estimate, pointwise) }

func (c chosen) Grid() sim.Grid { return gridOf(c.Estimate) }

func standIn(e sim.Estimate, pointwise bool) sim.Estimate {
	if a, ok := e.(sim.Approximator); ok {
		return a.Approximation(pointwise)
	}
	return e
}

func gridOf(e sim.Estimate) sim.Grid {
	if g, ok := e.(sim.Gridded); ok {
		return g.Grid()
	}
	return sim.Grid{}
}

// withAbilities gives c those abilities of its estimate that cannot be declined.
func withAbilities(c chosen) sim.Estimate {
	type (
		shaped struct {
			chosen
			sim.Shaper
		}
		logged struct {
			chosen
			sim.LogDensitier
		}
		both struct {
			shaped
			sim.LogDensitier
		}
	)
	shaper, hasShape := c.Estimate.(sim.Shaper)
	logs, hasLogs := c.Estimate.(sim.LogDensitier)
	cdf, hasCDF := c.Estimate.(sim.CDFer)
	switch {
	case hasShape && hasLogs && hasCDF:
		return struct {
			both
			sim.CDFer
		}{both{shaped{c, shaper}, logs}, cdf}
	case hasShape && hasLogs:
		return both{shaped{c, shaper}, logs}
	case hasShape && hasCDF:
		return struct {
			shaped
			sim.CDFer
		}{shaped{c, shaper}, cdf}
	case hasShape:
		return shaped{c, shaper}
	case hasLogs && hasCDF:
		return struct {
			logged
			sim.CDFer
		}{logged{c, logs}, cdf}
	case hasLogs:
		return logged{c, logs}
	case hasCDF:
		return struct {
			chosen
			sim.CDFer
		}{c, cdf}
	}
	return c
}
