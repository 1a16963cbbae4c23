package lattice

import "github.com/ratebench/ratebench/sim"

// A Table is an estimate of which only a binned form is known, as when its
// sample was drawn as counts. Metrics that need more refuse it.
type Table struct {
	sim.Estimate // a sim.Shaper
	Rough        bool
	Parameters   map[string]float64
}

// Shape is that of the binned form, declared as such.
func (t *Table) Shape() sim.Shape {
	shape := t.Estimate.(sim.Shaper).Shape()
	shape.Tabulated, shape.Rough = true, t.Rough
	return shape
}

// Grid is that of the binned form, if it has one.
func (t *Table) Grid() sim.Grid {
	if g, ok := t.Estimate.(sim.Gridded); ok {
		return g.Grid()
	}
	return sim.Grid{}
}

// Params returns the Parameters.
func (t *Table) Params() map[string]float64 { return t.Parameters }
