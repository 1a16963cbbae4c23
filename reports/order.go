package reports

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
)

func judgeOrder(claim sim.Order, c, other *Curve) (Verdict, string) {
	factor, power := cmp.Or(claim.Factor, 1), cmp.Or(claim.Power, 1)
	pairs, broken, first := 0, 0, ""
	for i, cell := range c.Cells {
		than := other.Cells[i].values
		for r := range min(len(cell.values), len(than)) {
			left, right := factor*math.Pow(cell.values[r], power), than[r]
			if math.IsNaN(left) || math.IsNaN(right) {
				continue
			}
			pairs++
			if left > right && (math.IsInf(left-right, 0) || left-right > accuracy*(math.Abs(power*left)+math.Abs(right))) {
				broken++
				first = cmp.Or(first, fmt.Sprintf("replicate %d at n = %d has %.4g > %.4g", r+1, cell.N, left, right))
			}
		}
	}
	switch {
	case pairs == 0:
		return Inconclusive, "no sample has both errors"
	case broken > 0 && 2*broken <= pairs && c.Panel.Counts:
		return Inconclusive, fmt.Sprintf("it fails on %d of %d samples, but counts keep their accuracy only in the mean; use values", broken, pairs)
	case broken > 0:
		return Contradicted, fmt.Sprintf("it fails on %d of %d samples; %s", broken, pairs, first)
	}
	return Supported, fmt.Sprintf("it holds on all %d samples", pairs)
}
