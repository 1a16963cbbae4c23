package penalized

import (
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

const (
	latticeNodes = 64 // at least, to a bandwidth
	latticeReach = 7  // bandwidths, beyond which a value has under 1e-6 of its mass
)

// fitLattice solves with the sample's weights at the nodes of a lattice. Between
// nodes that solution sags by more than a large sample's noise, so the estimate
// is the smooth curve through the nodes.
func fitLattice(s *sim.Sample, b float64) (sim.Estimate, error) {
	step, n := lattice.Ladder(b/latticeNodes), float64(s.Len())
	binned, err := s.Lattice(0, step, int(latticeReach*b/step))
	if err != nil {
		return nil, err
	}
	var x, shares, v []float64
	for _, run := range binned.Runs {
		for i, w := range run.Y {
			x, shares = append(x, float64(run.First+i)), append(shares, w/n)
		}
	}
	if len(x) > 0 {
		if v, _, err = solve(x, shares, b/step); err != nil {
			return nil, err
		}
	}
	mass := float64(len(binned.Remote)) / (2 * n)
	for _, root := range v {
		mass += root * root * step / b
	}
	for _, run := range binned.Runs {
		for i := range run.Y {
			run.Y[i] = v[i] * v[i] / (b * mass)
		}
		v = v[len(run.Y):]
	}
	alone := 1 / (2 * n * mass)
	curve := &lattice.Curve{Values: binned.Grid, Width: b / 4, Spikes: piecewise.Spikes(binned.Remote, alone, 2*b, alone/b)}
	return &lattice.Table{Estimate: curve, Parameters: (&estimate{b: b, mass: mass}).Params()}, nil
}
