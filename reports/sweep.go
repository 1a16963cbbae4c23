package reports

import (
	"cmp"
	"math"
	"slices"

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

// Sweeps returns the report's sweeps, in the order of the request.
func (r *Report) Sweeps() (sweeps []*Sweep) {
	type key struct {
		parameter string
		store.Cell
	}
	panels, found := map[store.Cell]*Panel{}, map[key]*Sweep{}
	for _, p := range r.Shown() {
		panels[p.key()] = p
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

// key identifies p as a cell with no estimator or size.
func (p *Panel) key() store.Cell {
	return store.Cell{Scenario: p.Scenario, Truth: p.Truth.Name, Noise: p.Noise.Name, Counts: p.Counts, Metric: p.Metric.Name}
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

// plotsAgainstSize reports whether some curve of p has several sizes, and few enough
// belong to a sweep that a plot against n can still be read.
func (r *Report) plotsAgainstSize(p *Panel) bool {
	return slices.ContainsFunc(p.Curves, func(c *Curve) bool { return len(c.Cells) > 1 }) && !(r.swept(p) && len(p.Curves) > 8)
}

// swept reports whether p is part of a sweep.
func (r *Report) swept(p *Panel) bool {
	return slices.ContainsFunc(r.Request, func(s store.Scenario) bool {
		return s.Sweep != nil && s.Cell(p.Truth.Name, "", p.Metric.Name, 0) == p.key() && slices.Contains(s.Truths, p.Truth)
	})
}

// Typical returns the replicate of size n that is nearest to the median error of
// all the curves, by its ranks. It is 0 if none has a successful fit.
func Typical(curves []*Curve, n int) (replicate int) {
	var cells []*Cell
	shared := math.MaxInt
	for _, c := range curves {
		if cell := c.At(n); cell != nil && cell.Count > 0 {
			cells, shared = append(cells, cell), min(shared, len(cell.values), 200) // a few are enough to choose among
		}
	}
	if cells == nil {
		return 0
	}
	distance := make([]float64, shared)
	for _, cell := range cells {
		values := cell.values[:shared]
		for i, v := range values {
			rank := 0.0
			for _, other := range values {
				rank += float64(cmp.Compare(math.Abs(v), math.Abs(other)))
			}
			if distance[i] += rank * rank; math.IsNaN(v) {
				distance[i] += float64(len(cells) * shared * shared)
			}
		}
	}
	return slices.Index(distance, slices.Min(distance)) + 1
}
