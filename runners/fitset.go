package runners

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// A FitSet marks some replicates of each cell. Index i is replicate i+1.
type FitSet map[store.Cell][]bool

// Missing returns the fits of m's request that none of the directories holds.
// They must hold runs with m's seed.
func Missing(m *store.Manifest, dirs ...string) (FitSet, error) {
	missing := everyFit(m.Request)
	for _, dir := range dirs {
		stored, err := store.Load(dir, m, m.Request)
		if err != nil {
			return nil, err
		}
		missing.remove(stored)
	}
	return missing, nil
}

// Cells returns the cells that have a fit in the set, the largest samples first.
func (s FitSet) Cells() []store.Cell {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(s), compareCells), func(c store.Cell) bool { return !slices.Contains(s[c], true) })
}

func everyFit(request []store.Scenario) FitSet {
	s := FitSet{}
	for cell, replicates := range store.Replicates(request) {
		s[cell] = slices.Repeat([]bool{true}, replicates)
	}
	return s
}

// remove takes out the stored fits, which may be nil.
func (s FitSet) remove(stored *store.Results) {
	if stored == nil {
		return
	}
	for cell, in := range s {
		for i, build := range stored.Cells[cell].Build {
			in[i] = in[i] && build == 0
		}
	}
}

// compareCells puts the largest samples first, and the cells of a sample together.
func compareCells(a, b store.Cell) int {
	return cmp.Or(cmp.Compare(b.N, a.N), cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Truth, b.Truth),
		cmp.Compare(a.Noise, b.Noise), cmp.Compare(store.Source(a.Counts), store.Source(b.Counts)),
		cmp.Compare(a.Estimator, b.Estimator), cmp.Compare(a.Metric, b.Metric))
}
