package reports

import (
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
)

const leastSizes = 6

func judgeRate(claim sim.Rate, c *Curve) (Verdict, string) {
	t := c.trend(claim.Statistic, axes{claim.Log, claim.OfLog})
	switch {
	case len(c.Cells) < leastSizes:
		return Inconclusive, fmt.Sprintf("a verdict needs at least %d sizes, and there are %d", leastSizes, len(c.Cells))
	case math.IsNaN(t.Drift.Value) || t.unsound:
		return Inconclusive, t.Note
	case math.IsNaN(t.Drift.Reach):
		return Inconclusive, tooFewReplicates
	}
	margin, printed := c.margin(claim.Margin, t.Statistic)
	reason := fmt.Sprintf("tail slope %.3f ± %.3f, drift %+.3f%s", t.Tail.Value, t.Tail.Reach, t.Drift.Value, printed)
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

// towards returns how far the interval drift ± reach goes in the direction that
// closes gap, or 0.
func towards(gap, drift, reach float64) float64 { return max(reach-math.Copysign(1, gap)*drift, 0) }

// margin returns a claim's margin, and the words that a report must print if
// that is not the default.
func (c *Curve) margin(own float64, statistic sim.Statistic) (margin float64, printed string) {
	switch {
	case own != 0:
		return own, fmt.Sprintf(", margin %g", own)
	case c.squared(statistic):
		return 2 * defaultMargin, ""
	}
	return defaultMargin, ""
}
