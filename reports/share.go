package reports

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
)

func judgeShare(claim sim.Share, c, other *Curve) (Verdict, string) {
	var all []level
	for i, cell := range c.Cells {
		a, b, release := pairUp(cell.values, other.Cells[i].values)
		below, pairs := 0, len(a)
		for k := range a {
			if claim.Than == "" && a[k] < claim.Below || claim.Than != "" && math.Abs(a[k]) < math.Abs(b[k]) {
				below++
			}
		}
		if release(); pairs == 0 {
			return Inconclusive, "no sample has both errors"
		}
		l := newLevel(cell.N, len(c.Cells), func(tail float64) (value, low, high float64) {
			low, high = shareInterval(below, pairs, tail)
			return float64(below) / float64(pairs), low, high
		})
		l.words = fmt.Sprintf("%d of %d samples (%.1f%% to %.1f%%)", below, pairs, 100*l.alone.low, 100*l.alone.high)
		all = append(all, l)
	}
	margin := cmp.Or(claim.Margin, defaultMargin)
	return within(all, interval{claim.Want - margin, claim.Want + margin}, marginWords(claim.Margin), c)
}

// shareInterval returns the interval of Clopper and Pearson for a proportion,
// which misses on each side with a chance of at most tail.
func shareInterval(hits, trials int, tail float64) (low, high float64) {
	lower := func(k int) float64 {
		if k == 0 {
			return 0
		}
		return distuv.Beta{Alpha: float64(k), Beta: float64(trials - k + 1)}.Quantile(tail)
	}
	return lower(hits), 1 - lower(trials-hits)
}
