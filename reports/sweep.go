package reports

import (
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A Sweep is the error against a parameter, for one truth, metric and size.
type Sweep struct {
	*Panel    // at the first value
	Parameter string
	OfNoise   bool // the parameter is the noise's, so the panel's own is only the first
	N         int
	Series    []*Series
}

// A Series is one estimator in a sweep.
type Series struct {
	Label  string
	Values []float64 // of the parameter, ascending
	Cells  []*Cell
	Curves []*Curve // those of the cells
}

// Setting describes the samples, as a panel's does.
func (s *Sweep) Setting() string {
	if s.OfNoise {
		return setting(s.Truth.Label, store.Named{}, s.Counts)
	}
	return s.Panel.Setting()
}

// Statistic returns what its series are compared by.
func (s *Sweep) Statistic() sim.Statistic {
	var curves []*Curve
	for _, series := range s.Series {
		curves = append(curves, series.Curves...)
	}
	statistic, _ := footing("", curves...)
	return statistic
}

// Sweeps returns the report's sweeps, in the order of the request.
func (r *Report) Sweeps() (sweeps []*Sweep) {
	type key struct {
		parameter string
		store.Cell
	}
	panels, found := map[store.Cell]*Panel{}, map[key]*Sweep{}
	for _, p := range r.Shown() {
		panels[p.Key()] = p
	}
	for _, s := range r.Request {
		if s.Sweep == nil {
			continue
		}
		for _, t := range s.Truths {
			for _, m := range s.Metrics {
				p := panels[s.Cell(t.Name, "", m.Name, 0)]
				for k := 0; p != nil && k < len(s.Sizes); k++ {
					at := key{s.Sweep.Parameter, s.Cell(t.Name, "", m.Name, s.Sizes[k])}
					if s.Sweep.OfNoise {
						at.Noise = ""
					}
					if found[at] == nil {
						found[at] = &Sweep{Panel: p, Parameter: at.parameter, OfNoise: s.Sweep.OfNoise, N: at.N}
						sweeps = append(sweeps, found[at])
					}
					found[at].add(p, &s)
				}
			}
		}
	}
	return slices.DeleteFunc(sweeps, func(s *Sweep) bool { return s.Series == nil })
}

// add puts the cells that p has for a scenario into their series.
func (s *Sweep) add(p *Panel, at *store.Scenario) {
	for _, c := range p.Curves {
		label, cell := at.Sweep.Series[c.Estimator.Name], c.At(s.N)
		if label == "" || cell == nil {
			continue
		}
		i := slices.IndexFunc(s.Series, func(o *Series) bool { return o.Label == label })
		if i < 0 {
			i, s.Series = len(s.Series), append(s.Series, &Series{Label: label})
		}
		series := s.Series[i]
		if k, there := slices.BinarySearch(series.Values, at.Sweep.Value); !there {
			series.Values, series.Cells = slices.Insert(series.Values, k, at.Sweep.Value), slices.Insert(series.Cells, k, cell)
			series.Curves = slices.Insert(series.Curves, k, c)
		}
	}
}
