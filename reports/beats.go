package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
)

// judgeBeats tests each size at 5% over the number of comparisons (Bonferroni).
// family is how many pairs of curves the claim was made of.
func judgeBeats(claim sim.Beats, family int, c, other *Curve) (Verdict, string) {
	statistic, unfit := footing(claim.Statistic, c, other)
	if !IsMedian(statistic) && unfit == heavyTails {
		return Inconclusive, unfit
	}
	comparisons := max(family, 1) * len(c.Cells)
	ratios, verdicts := make([]Ratio, len(c.Cells)), make([]Verdict, len(c.Cells))
	worst := 0
	for i, cell := range c.Cells {
		r := pairedRatio(cell.values, other.Cells[i].values, statistic, usualTail)
		switch sure := r.chance() <= usualTail/float64(comparisons); {
		case sure && r.t < 0:
			verdicts[i] = Supported
		case sure, r.equal && r.Pairs >= enoughAlike:
			verdicts[i] = Contradicted
		default:
			verdicts[i] = Inconclusive
		}
		ratios[i] = r
		gravity := []Verdict{Supported, Inconclusive, Contradicted}
		if cmp.Or(slices.Index(gravity, verdicts[i])-slices.Index(gravity, verdicts[worst]), cmp.Compare(r.Value, ratios[worst].Value)) > 0 {
			worst = i
		}
	}
	r, v, n := ratios[worst], verdicts[worst], c.Cells[worst].N
	if r.equal && r.Pairs > 0 {
		alike := "equal"
		if cell := c.Cells[worst]; cell.Infinite == cell.Count {
			alike = "both infinite"
		}
		reason := fmt.Sprintf("the errors at n = %d are %s on all %d samples", n, alike, r.Pairs)
		if v == Inconclusive {
			reason += "; " + needs(enoughAlike)
		}
		return v, reason
	}
	if math.IsNaN(r.Value) {
		return v, noRatioAt(n)
	}
	reason := fmt.Sprintf("%s ratio %.4g", strings.Replace(string(statistic), "_abs", " absolute", 1), r.Value)
	if !math.IsNaN(r.Low) {
		reason += fmt.Sprintf(" (%.4g to %.4g)", r.Low, r.High)
	}
	if len(c.Cells) > 1 {
		reason = fmt.Sprintf("at worst %s at n = %d", reason, n)
	}
	if comparisons > 1 {
		reason += fmt.Sprintf(", tested as one of %d comparisons", comparisons)
	}
	if IsMedian(statistic) && unfit != "" {
		reason += "; the median is used, since " + unfit
	}
	if v != Inconclusive {
		return v, reason
	}
	// Enough for an 80% chance, if the difference is as it seems.
	switch times := math.Pow((distuv.UnitNormal.Quantile(1-usualTail/float64(comparisons))+0.84)/r.t, 2); {
	case r.slight():
		return v, reason + "; the difference is within the metrics' accuracy"
	case math.IsNaN(times) || times == 0:
		return v, reason + "; " + tooFewReplicates
	default:
		return v, reason + "; " + needs(float64(r.Pairs)*min(max(times, 2), 200))
	}
}
