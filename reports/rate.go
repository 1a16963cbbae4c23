package reports

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
)

func judgeRate(claim sim.Rate, c *Curve) (Verdict, string) {
	t := c.trend(claim.Statistic, axes{claim.Log, claim.OfLog})
	switch {
	case len(c.Cells) < leastForRate:
		return Inconclusive, tooFewSizes("verdict", leastForRate, len(c.Cells))
	case math.IsNaN(t.Drift.Value) || t.Unreliable:
		return Inconclusive, t.Note
	case math.IsNaN(t.Drift.Reach):
		return Inconclusive, tooFewReplicates
	}
	margin := c.margin(claim.Margin, t.Statistic)
	reason := fmt.Sprintf("tail slope %.3f ± %.3f, drift %+.3f%s", t.Tail.Value, t.Tail.Reach, t.Drift.Value, marginWords(claim.Margin))
	if claim.OfLog {
		reason = "on log log n, " + reason
	}
	if t.Note != "" {
		reason += "; " + t.Note
	}
	// Slopes converge slowly, so a plain test of "slope = exponent" would reject
	// true theorems. The drift says where the slope is heading.
	verdict := func(shrink float64) Verdict {
		size, gap, reach, drift := math.Abs, t.Tail.Value-claim.Exponent, t.Tail.Reach*shrink, t.Drift.Value
		if claim.AtMost {
			size = func(x float64) float64 { return x }
		}
		switch {
		case size(gap)+reach <= margin && size(gap+drift/2) <= margin && size(drift) <= 2*margin:
			return Supported
		case size(gap)-reach-2*towards(gap, drift, t.Drift.Reach*shrink) > margin:
			return Contradicted
		}
		return Inconclusive
	}
	replicates := c.Cells[len(c.Cells)-1].Replicates
	switch v := verdict(1); {
	case v != Inconclusive:
		return v, reason
	case t.Tail.Reach > margin: // the slopes themselves say little as yet
		return v, reason + "; " + needs(float64(replicates)*math.Pow(2*t.Tail.Reach/margin, 2))
	}
	unclear := math.Abs(t.Drift.Value) < t.Drift.Reach
	return Inconclusive, reason + "; " + advise(verdict, replicates, unclear, "the slope is still moving, so larger sizes would settle it")
}
