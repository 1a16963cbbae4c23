package reports

import (
	"cmp"
	"fmt"
	"math"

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

const defaultMargin = 0.03

// judge applies the rules of docs/verdicts.md. other is the claim's second
// curve, or c if it has none.
func judge(claim store.Claim, s store.Scenario, c, other *Curve) Finding {
	subject, _ := claim.Subject()
	f := Finding{Curve: c, Claim: claim, Words: Describe(claim, s), Source: subject.Source, Verdict: Inconclusive, Expected: Supported}
	if subject.ExpectFalse {
		f.Expected = Contradicted
	}
	n := 0
	if claim.Value != nil {
		n = claim.Value.N
	} else if claim.Bound != nil {
		n = claim.Bound.N
	} else if claim.Beats != nil {
		n = claim.Beats.N
	} else if claim.Share != nil {
		n = claim.Share.N
	}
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

// At returns the cell of size n, or nil.
func (c *Curve) At(n int) *Cell {
	for i := range c.Cells {
		if c.Cells[i].N == n {
			return &c.Cells[i]
		}
	}
	return nil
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

const tooFewReplicates = "too few replicates for an interval"

// needs advises a number of replicates, rounded up to two digits.
func needs(replicates float64) string {
	unit := math.Pow(10, max(math.Floor(math.Log10(replicates))-1, 0))
	return fmt.Sprintf("about %.0f replicates may settle it", math.Ceil(replicates/unit)*unit)
}

// advise says what would settle an inconclusive verdict. verdict gives it again
// with every interval times shrink. unclear says that the intervals are too wide
// to tell whether larger sizes would help.
func advise(verdict func(shrink float64) Verdict, replicates int, unclear bool, otherwise string) string {
	for times := 1.5; times < 200; times *= 1.5 {
		if verdict(1/math.Sqrt(times)) != Inconclusive {
			return needs(float64(replicates) * times)
		}
	}
	if unclear {
		return needs(float64(replicates) * 4)
	}
	return otherwise
}
