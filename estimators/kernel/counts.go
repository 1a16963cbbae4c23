package kernel

import (
	"github.com/ratebench/ratebench/internal/lattice"
	"github.com/ratebench/ratebench/sim"
)

// A sample of counts may be so large that its noise is a millionth of the
// density. This file has what the estimate then needs.

// cellsPerBandwidth makes a smooth kernel's sum over weighted points right to 1e-8.
const cellsPerBandwidth = 16

func weightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// suitCounts refuses what only the values can give, and refines the binning
// where it has to cancel the sample's edge.
func (e *estimate) suitCounts(boundary Boundary) error {
	switch kinked := e.kernel.crowded > 0; {
	case kinked && boundary == Linear:
		return sim.Unsupported("from counts, boundary=linear needs the gaussian kernel")
	case kinked && e.foldedFlat():
		return sim.Unsupported("from counts, an h so wide for the support needs the gaussian kernel")
	case kinked:
		return nil
	}
	finer := *e.kernel
	if !e.bounds.none() {
		finer.nodes, finer.reach = 16, max(finer.reach, 7)
	}
	e.kernel = &finer
	return nil
}

// tabulated returns the binned form as the whole estimate. No weighted points
// can stand for the values under a kernel with kinks.
func (e *estimate) tabulated(remote []float64) sim.Estimate {
	stairs, rough := e.binned.(*lattice.Stairs)
	if rough {
		// Stairs would stray from a sloping density by more than the noise.
		e.binned = &lattice.Curve{Values: stairs.Values, Width: e.h / 256}
	}
	e.binned.(*lattice.Curve).Spikes = e.kernel.spikes(remote, e.h, float64(e.sample.Len()))
	return &lattice.Table{Estimate: e.binnedWithin(), Rough: rough, Parameters: e.Params()}
}
