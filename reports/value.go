package reports

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
)

// enoughAlike is how many equal errors are taken to show that there is no other.
const enoughAlike = 1000

// levels returns n^power times the statistic of c, over that of other if paired
// is set. It also says why they cannot be judged, if so.
func levels(c, other *Curve, paired bool, statistic sim.Statistic, power float64) (all []level, unfit string) {
	if _, unfit = footing(statistic, c, other); unfit == infiniteMean && !paired && statistic != sim.Variance {
		unfit = "" // the level is then infinite too
	}
	for i, cell := range c.Cells {
		scale := math.Pow(float64(cell.N), power)
		l := newLevel(cell.N, len(c.Cells), func(tail float64) (value, low, high float64) {
			if paired {
				r := pairedRatio(cell.values, other.Cells[i].values, statistic, tail)
				return r.Value * scale, r.Low * scale, r.High * scale
			}
			value, reach := cell.Of(statistic).Value*scale, cell.reach(statistic, tail)*scale
			return value, value - reach, value + reach
		})
		reach := l.alone.reach()
		switch l.words = fmt.Sprintf("%.4g ± %.2g", l.value, reach); {
		case math.IsInf(l.value, 0):
			l.words = fmt.Sprint(l.value)
		case paired && math.IsNaN(l.value):
			unfit = cmp.Or(unfit, noRatioAt(cell.N))
		case math.IsNaN(reach):
			unfit = cmp.Or(unfit, tooFewReplicates)
		case cell.Count < enoughAlike && reach <= 1e-11*math.Abs(l.value): // a rare outcome may be unseen
			unfit = cmp.Or(unfit, fmt.Sprintf("the errors at n = %d are all equal; %s", cell.N, needs(enoughAlike)))
		case paired:
			l.words = fmt.Sprintf("%.4g (%.4g to %.4g)", l.value, l.alone.low, l.alone.high)
		}
		all, unfit = append(all, l), cmp.Or(unfit, cell.Caveat(statistic))
	}
	return all, unfit
}

func judgeValue(claim sim.Value, c, other *Curve) (Verdict, string) {
	statistic := c.usual(claim.Statistic)
	all, unfit := levels(c, other, claim.Over != "", statistic, claim.Power)
	if unfit != "" {
		return Inconclusive, unfit
	}
	margin := c.margin(claim.Margin, statistic)
	if claim.Want != 0 {
		margin *= math.Abs(claim.Want)
	}
	allowed := interval{claim.Want - margin, claim.Want + margin}
	if !claim.Limit {
		return within(all, allowed, marginWords(claim.Margin), c)
	}
	if len(all) < leastForLimit {
		return Inconclusive, tooFewSizes("limit", leastForLimit, len(all))
	}
	last, middle := all[len(all)-1], all[(len(all)-1)/2]
	if math.IsInf(last.value, 0) {
		return Contradicted, fmt.Sprint("the error is infinite at n = ", last.n)
	}
	// As for a rate, the change over the upper half of the sizes says where the
	// error is heading.
	gap, drift, driftReach := last.value-claim.Want, last.value-middle.value, math.Hypot(last.alone.reach(), middle.alone.reach())
	settled := math.Abs(all[len(all)-2].value-claim.Want) <= margin
	verdict := func(shrink float64) Verdict {
		switch seen := last.alone.shrunk(last.value, shrink); {
		case allowed.overhang(seen) <= 0 && (settled || math.Abs(gap+drift/2)-driftReach*shrink/2 <= margin):
			return Supported
		case allowed.gap(seen) > 2*towards(gap, drift, driftReach*shrink):
			return Contradicted
		}
		return Inconclusive
	}
	v, reason := verdict(1), fmt.Sprintf("%v, drift %+.2g%s", last, drift, marginWords(claim.Margin))
	if v == Inconclusive {
		reason += "; " + advise(verdict, c.Cells[len(all)-1].Replicates, math.Abs(drift) < driftReach, "the error is still moving, so larger sizes would settle it")
	}
	return v, reason
}

func judgeBound(claim sim.Bound, c, other *Curve) (Verdict, string) {
	all, unfit := levels(c, other, claim.Over != "", c.usual(claim.Statistic), claim.Power)
	if unfit != "" {
		return Inconclusive, unfit
	}
	margin := claim.Margin * math.Abs(claim.By)
	allowed := interval{math.Inf(-1), claim.By + margin}
	if claim.AtLeast {
		allowed = interval{claim.By - margin, math.Inf(1)}
	}
	return within(all, allowed, marginWords(claim.Margin), c)
}
