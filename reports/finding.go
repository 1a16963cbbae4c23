package reports

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A Verdict is what a run says of a claim.
type Verdict string

const (
	Supported    Verdict = "supported"
	Contradicted Verdict = "contradicted"
	Inconclusive Verdict = "inconclusive"
)

// A Finding is a claim with its verdict.
type Finding struct {
	Curve    *Curve
	Claim    store.Claim
	Words    string // the claim
	Source   string
	Verdict  Verdict
	Expected Verdict
	Reason   string // always names the range of n
}

// Surprising reports whether the verdict is the opposite of the expected one.
func (f Finding) Surprising() bool { return f.Verdict != Inconclusive && f.Verdict != f.Expected }

// Outcome returns the verdict, and how it stands to the expected one unless that
// goes without saying.
func (f Finding) Outcome() string {
	switch {
	case f.Surprising():
		return string(f.Verdict) + ", NOT as expected"
	case f.Verdict == Contradicted:
		return string(f.Verdict) + ", as expected"
	}
	return string(f.Verdict)
}

// judge applies the rules of docs/statistics.md. other is the claim's second
// curve, or c if it has none.
func judge(claim store.Claim, s store.Scenario, c, other *Curve) Finding {
	subject, _ := claim.Subject()
	f := Finding{Curve: c, Claim: claim, Words: Describe(claim, s), Source: subject.Source, Verdict: Inconclusive, Expected: Supported}
	if subject.ExpectFalse {
		f.Expected = Contradicted
	}
	n := sizeOf(claim)
	c, other = c.sharing(other, n), other.sharing(c, n)
	if len(c.Cells) == 0 {
		f.Reason = "its curves have no size in common"
		if n != 0 {
			f.Reason = fmt.Sprint("the run lacks the size that the claim is about, n = ", n)
		}
		return f
	}
	if f.Reason = cmp.Or(c.unfinished(), other.unfinished()); f.Reason == "" {
		switch {
		case claim.Rate != nil:
			f.Verdict, f.Reason = judgeRate(*claim.Rate, c)
		case claim.Value != nil:
			f.Verdict, f.Reason = judgeValue(*claim.Value, c, other)
		case claim.Bound != nil:
			f.Verdict, f.Reason = judgeBound(*claim.Bound, c, other)
		case claim.Law != nil:
			f.Verdict, f.Reason = judgeLaw(*claim.Law, c)
		case claim.Beats != nil:
			f.Verdict, f.Reason = judgeBeats(*claim.Beats, claim.Family, c, other)
		case claim.Share != nil:
			f.Verdict, f.Reason = judgeShare(*claim.Share, c, other)
		default:
			f.Verdict, f.Reason = judgeOrder(*claim.Order, c, other)
		}
		f.Reason += suggestCounts(f, s, c, other)
	}
	sizes := fmt.Sprint(c.Cells[0].N)
	if len(c.Cells) > 1 {
		sizes += fmt.Sprint("..", c.Cells[len(c.Cells)-1].N)
	}
	f.Reason = "n = " + sizes + ": " + f.Reason
	return f
}

// sizeOf returns the one size that a claim is about, or 0.
func sizeOf(claim store.Claim) int {
	switch {
	case claim.Value != nil:
		return claim.Value.N
	case claim.Bound != nil:
		return claim.Bound.N
	case claim.Beats != nil:
		return claim.Beats.N
	case claim.Share != nil:
		return claim.Share.N
	}
	return 0
}

// sharing returns c with only the sizes that other has too; and of those only
// n, unless that is 0.
func (c *Curve) sharing(other *Curve, n int) *Curve {
	part := &Curve{Panel: c.Panel, Estimator: c.Estimator}
	for _, cell := range c.Cells {
		if other.At(cell.N) != nil && (n == 0 || n == cell.N) {
			part.Cells = append(part.Cells, cell)
		}
	}
	return part
}

// unfinished says why no claim about c can be judged, or returns "".
func (c *Curve) unfinished() string {
	missing, failed, empty := 0, 0, false
	for _, cell := range c.Cells {
		missing, empty = missing+cell.Missing, empty || cell.Count == 0
		if cell.TooManyFailures {
			failed += cell.Failures
		}
	}
	switch {
	case missing > 0:
		return fmt.Sprintf("%d fits are missing; run again to finish", missing)
	case failed > 0:
		return fmt.Sprintf("%d fits failed, more than the scenario allows", failed)
	case empty:
		return "a size has no successful fit"
	}
	return ""
}

const defaultMargin = 0.03

// margin returns a claim's own margin, or else the default for the statistic.
func (c *Curve) margin(own float64, statistic sim.Statistic) float64 {
	if c.squared(statistic) {
		return cmp.Or(own, 2*defaultMargin)
	}
	return cmp.Or(own, defaultMargin)
}

// marginWords returns what a reason must say of a claim's own margin.
func marginWords(own float64) string {
	if own == 0 {
		return ""
	}
	return fmt.Sprintf(", margin %g", own)
}

// towards returns how far the interval drift ± reach goes in the direction that
// closes gap, or 0.
func towards(gap, drift, reach float64) float64 { return max(reach-math.Copysign(1, gap)*drift, 0) }
