package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// A level is the quantity that a value or a bound is about, at one size.
type level struct {
	n            int
	value        float64
	reach, joint float64 // of its 95% interval, alone and jointly with all sizes
	words        string  // if set, printed in place of value ± reach
}

func (l level) String() string {
	return fmt.Sprintf("%s at n = %d", cmp.Or(l.words, fmt.Sprintf("%.4g ± %.2g", l.value, l.reach)), l.n)
}

// enoughAlike is how many equal errors are taken to show that there is no other.
const enoughAlike = 1000

// levels returns n^power times the statistic of c, over that of other if paired
// is set. It also says why they cannot be judged, if so.
func levels(c, other *Curve, paired bool, statistic sim.Statistic, power float64) (all []level, unfit string) {
	if statistic == sim.Mean {
		if unfit = cmp.Or(meanIsUnfit(c.Cells), meanIsUnfit(other.Cells)); unfit == infiniteMean && !paired {
			unfit = "" // an infinite error is a value, and needs no interval
		}
	}
	for i, cell := range c.Cells {
		e := cell.Of(statistic)
		if paired {
			e = ratio(cell.values, other.Cells[i].values, statistic == sim.MSE)
		}
		if math.IsInf(e.Value, 0) {
			e.SE = 0
		}
		if math.IsNaN(e.Value+e.SE) || math.IsInf(e.SE, 0) {
			unfit = cmp.Or(unfit, tooFewReplicates)
		}
		// Equal errors give an interval of no width, though a rare outcome may be unseen.
		if !paired && cell.Count < enoughAlike && e.SE <= 1e-12*math.Abs(e.Value) && !math.IsInf(e.Value, 0) {
			unfit = cmp.Or(unfit, fmt.Sprintf("the errors at n = %d are all equal; %s", cell.N, needs(enoughAlike)))
		}
		unfit = cmp.Or(unfit, cell.Caveat(statistic))
		scale, freedom := math.Pow(float64(cell.N), power), float64(max(cell.Count-1, 1))
		all = append(all, level{n: cell.N, value: e.Value * scale, reach: e.SE * scale * critical(freedom), joint: e.SE * scale * jointCritical(freedom, len(c.Cells))})
	}
	return all, unfit
}

// ratio returns the ratio of two means, or mean squares, over the replicates
// that both have.
func ratio(top, bottom []float64, squares bool) Estimate {
	a, b, release := pairUp(top, bottom)
	defer release()
	for i := range a {
		if squares {
			a[i], b[i] = a[i]*a[i], b[i]*b[i]
		}
	}
	below := meanOf(b).Value
	r := meanOf(a).Value / below
	for i := range a {
		a[i] = (a[i] - r*b[i]) / below
	}
	return Estimate{r, meanOf(a).SE}
}

func judgeValue(claim sim.Value, c, other *Curve) (Verdict, string) {
	statistic := c.usual(claim.Statistic)
	all, unfit := levels(c, other, claim.Over != "", statistic, claim.Power)
	if unfit != "" {
		return Inconclusive, unfit
	}
	margin, printed := c.margin(claim.Margin, statistic)
	if claim.Want != 0 {
		margin *= math.Abs(claim.Want)
	}
	if !claim.Limit {
		return within(all, func(v float64) float64 { return math.Abs(v-claim.Want) - margin }, printed, c)
	}
	if len(all) < 3 {
		return Inconclusive, fmt.Sprintf("a limit needs at least 3 sizes, and there are %d", len(all))
	}
	if last := all[len(all)-1]; math.IsInf(last.value, 0) {
		return Contradicted, fmt.Sprint("the error is infinite at n = ", last.n)
	}
	// As for a rate, the change over the upper half of the sizes says where the
	// error is heading.
	last, middle := all[len(all)-1], all[(len(all)-1)/2]
	gap, drift, driftReach := last.value-claim.Want, last.value-middle.value, math.Hypot(last.reach, middle.reach)
	settled := math.Abs(all[len(all)-2].value-claim.Want) <= margin
	verdict := func(shrink float64) Verdict {
		switch {
		case math.Abs(gap)+last.reach*shrink <= margin && (settled || math.Abs(gap+drift/2)-driftReach*shrink/2 <= margin):
			return Supported
		case math.Abs(gap)-last.reach*shrink-2*towards(gap, drift, driftReach*shrink) > margin:
			return Contradicted
		}
		return Inconclusive
	}
	v, reason := verdict(1), fmt.Sprintf("%v, drift %+.2g%s", last, drift, printed)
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
	sign, printed := 1.0, ""
	if claim.AtLeast {
		sign = -1
	}
	if claim.Margin != 0 {
		_, printed = c.margin(claim.Margin, "")
	}
	return within(all, func(v float64) float64 { return sign*(v-claim.By) - claim.Margin*math.Abs(claim.By) }, printed, c)
}

// within judges the claim that excess is at most 0 at every size. Support needs
// each size's own interval inside. One size outside contradicts it, so that
// takes intervals that hold jointly.
func within(all []level, excess func(float64) float64, printed string, c *Curve) (Verdict, string) {
	verdict := func(shrink float64) Verdict {
		switch {
		case slices.ContainsFunc(all, func(l level) bool { return excess(l.value)-l.joint*shrink > 0 }):
			return Contradicted
		case slices.ContainsFunc(all, func(l level) bool { return excess(l.value)+l.reach*shrink > 0 }):
			return Inconclusive
		}
		return Supported
	}
	v := verdict(1)
	worst := slices.MaxFunc(all, func(a, b level) int {
		if v == Contradicted {
			return cmp.Compare(excess(a.value)-a.joint, excess(b.value)-b.joint)
		}
		return cmp.Compare(excess(a.value)+a.reach, excess(b.value)+b.reach)
	})
	reason := worst.String() + printed
	if len(all) > 1 {
		reason = "at worst " + reason
	}
	if v == Inconclusive {
		reason += "; " + advise(verdict, c.At(worst.n).Replicates, false, "it lies too close to the edge for any affordable run")
	}
	return v, reason
}

// accuracy is the relative error that the metrics promise not to exceed.
const accuracy = 0.003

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
