package kernel

import (
	"cmp"

	"github.com/ratebench/ratebench/sim"
)

// Footprint is small for the Gaussian kernel. The others, and the linear
// correction, may keep running sums over the values.
func (k KDE) Footprint(n int) float64 {
	if cmp.Or(k.Kernel, Gaussian) == Gaussian && k.Boundary != Linear {
		return k.Choice().Footprint(n, sim.LeanBytes)
	}
	return k.Choice().Footprint(n, sim.DefaultBytes)
}
