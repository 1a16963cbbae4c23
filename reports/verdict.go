package reports

import (
	"fmt"
	"math"
	"strconv"
	"strings"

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
	Rate     sim.Rate
	Claim    string // in words
	Verdict  Verdict
	Expected Verdict
	Reason   string // always names the range of n
}

// Surprising reports whether the verdict is the opposite of the expected one.
func (f Finding) Surprising() bool { return f.Verdict != Inconclusive && f.Verdict != f.Expected }

const (
	defaultMargin = 0.03
	leastSizes    = 6
)

// judge applies the verdict rule of docs/verdicts.md.
func judge(claim sim.Rate, s store.Scenario, c *Curve) Finding {
	f := Finding{Curve: c, Rate: claim, Claim: Describe(claim, s), Verdict: Inconclusive, Expected: Supported}
	if claim.ExpectFalse {
		f.Expected = Contradicted
	}
	trend := c.trend(claim.Statistic, claim.Log)
	first, last := c.Cells[0], c.Cells[len(c.Cells)-1]
	f.Reason = fmt.Sprintf("n = %d..%d: ", first.N, last.N)
	if why := c.unjudgeable(trend); why != "" {
		f.Reason += why
		return f
	}
	rule := rule{claim.Exponent, claim.Margin, claim.AtMost}
	if rule.margin == 0 {
		if rule.margin = defaultMargin; c.squared(trend.Statistic) {
			rule.margin *= 2
		}
	}
	f.Reason += fmt.Sprintf("tail slope %.3f ± %.3f, drift %+.3f", trend.Tail.Value, trend.Tail.Reach, trend.Drift.Value)
	if claim.Margin != 0 {
		f.Reason += fmt.Sprintf(", margin %g", claim.Margin)
	}
	if trend.Note != "" {
		f.Reason += "; " + trend.Note
	}
	if f.Verdict = rule.verdict(trend.Tail, trend.Drift); f.Verdict == Inconclusive {
		f.Reason += "; " + rule.advice(trend.Tail, trend.Drift, last.Replicates)
	}
	return f
}

// unjudgeable says why no claim about the trend can be judged, or returns "".
func (c *Curve) unjudgeable(t Trend) string {
	missing, failed := 0, 0
	for _, cell := range c.Cells {
		missing += cell.Missing
		if cell.TooManyFailures {
			failed += cell.Failures
		}
	}
	switch {
	case missing > 0:
		return fmt.Sprintf("%d fits are missing; run again to finish", missing)
	case failed > 0:
		return fmt.Sprintf("%d fits failed, more than the scenario allows", failed)
	case len(c.Cells) < leastSizes:
		return fmt.Sprintf("a verdict needs at least %d sizes, and there are %d", leastSizes, len(c.Cells))
	case math.IsNaN(t.Drift.Value) || t.noisy:
		return t.Note
	case math.IsNaN(t.Drift.Reach):
		return "too few replicates for an interval"
	}
	return ""
}

// A rule judges a claimed exponent by the tail slope and its drift. Slopes
// converge slowly, so a plain test of "slope = exponent" rejects true theorems.
type rule struct {
	exponent, margin float64
	atMost           bool
}

func (r rule) verdict(tail, drift Slope) Verdict {
	size, gap := math.Abs, tail.Value-r.exponent
	if r.atMost {
		size = func(x float64) float64 { return x }
	}
	// How far the drift may carry the slope towards the claim.
	towards := max(drift.Reach-math.Copysign(1, gap)*drift.Value, 0)
	switch {
	case size(gap)+tail.Reach <= r.margin && size(gap+drift.Value/2) <= r.margin && size(drift.Value) <= 2*r.margin:
		return Supported
	case size(gap)-tail.Reach-2*towards > r.margin:
		return Contradicted
	}
	return Inconclusive
}

// advice says what would settle an inconclusive verdict.
func (r rule) advice(tail, drift Slope, replicates int) string {
	// While the intervals are wider than the margin the slopes themselves say
	// little, and the first need is to make them narrower.
	if tail.Reach > r.margin {
		return needs(float64(replicates) * math.Pow(2*tail.Reach/r.margin, 2))
	}
	for times := 1.5; times < 200; times *= 1.5 {
		shrink := math.Sqrt(times)
		if r.verdict(Slope{tail.Value, tail.Reach / shrink}, Slope{drift.Value, drift.Reach / shrink}) != Inconclusive {
			return needs(float64(replicates) * times)
		}
	}
	if math.Abs(drift.Value) < drift.Reach {
		return needs(float64(replicates) * 4)
	}
	return "the slope is still moving, so larger sizes would settle it"
}

func needs(replicates float64) string {
	unit := math.Pow(10, max(math.Floor(math.Log10(replicates))-1, 0))
	return fmt.Sprintf("about %.0f replicates may settle it", math.Ceil(replicates/unit)*unit)
}

// Describe puts a claim of the scenario s in words.
func Describe(claim sim.Rate, s store.Scenario) string {
	rate := "n^" + Fraction(claim.Exponent)
	if claim.Log != 0 {
		rate += " (log n)^" + Fraction(claim.Log)
	}
	if claim.AtMost {
		rate = "O(" + rate + ")"
	}
	of := claim.Metric
	if claim.Statistic != "" {
		of = string(claim.Statistic) + " of " + of
	}
	return fmt.Sprintf("%s on %s: %s has rate %s", label(s.Estimators, claim.Estimator), label(s.Truths, claim.Truth), of, rate)
}

func label(list []store.Named, name string) string {
	for _, n := range list {
		if n.Name == name {
			return n.Label
		}
	}
	return name
}

// Fraction writes an exponent as a simple fraction, such as -2/5, if it is one.
func Fraction(x float64) string {
	for bottom := 1.0; bottom <= 15; bottom++ {
		if top := math.Round(x * bottom); math.Abs(x*bottom-top) < 1e-9 {
			return strings.TrimSuffix(fmt.Sprintf("%.0f/%.0f", top+0, bottom), "/1")
		}
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}
