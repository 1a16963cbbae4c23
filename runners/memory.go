package runners

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/memory"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// exactBytes, for each value, lets a binned estimate be evaluated exactly.
const exactBytes = 2 * sim.LeanBytes

// workersInMemory returns how many of the plan's largest fits fit in memory at
// once, or an error if one alone does not.
func (p *Plan) workersInMemory() (int, error) {
	most := 0.0
	for _, s := range p.request {
		// A small bandwidth can give each value a stretch of nodes to itself.
		const nodesPerValue = 32
		n := slices.Max(s.Sizes)
		if most = max(most, sim.NodeBytes*min(nodesPerValue*float64(n), sim.MaxNodes)); s.Counts {
			continue
		}
		need, of := p.studies[s.Name].footprint(s, n)
		if err := memory.Check(need); err != nil {
			return 0, fmt.Errorf("n = %d with %s %w; --counts draws bin counts in place of values, and reaches n = 2^44", n, of, err)
		}
		most = max(most, need)
	}
	return int(min(max(memory.Limit()/most, 1), math.MaxInt32)), nil
}

// footprint returns the greatest need of the scenario's estimators and metrics
// at n values, and whose it is.
func (st *study) footprint(s store.Scenario, n int) (most float64, of string) {
	for _, e := range s.Estimators {
		if need := sim.Footprint(st.estimators.byName[e.Name], n); need > most {
			most, of = need, "the estimator "+e.Label
		}
	}
	for _, m := range s.Metrics {
		need := exactBytes * float64(n)
		if f, ok := st.metrics.byName[m.Name].(sim.Footprinter); ok {
			need = f.Footprint(n)
		}
		if need > most {
			most, of = need, "the metric "+m.Name
		}
	}
	return most, of
}

// CheckTrial refuses a Trial of n values whose estimates cannot be held together,
// and drawn, beside the caller's own copy of the values.
func CheckTrial(n int, estimators ...sim.Estimator) error {
	values := float64(n)
	need := sim.LeanBytes * values // the sample, which they share
	for _, e := range estimators {
		need += max(sim.Footprint(e, n)-sim.LeanBytes*values, 0)
	}
	return memory.Check(max(need, exactBytes*values) + 8*values)
}
