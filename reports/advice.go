package reports

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// This file has the words in which an inconclusive verdict says what would settle it.

// The fewest sizes that can settle a claim.
const leastForRate, leastForLimit = 6, 3

func tooFewSizes(what string, least, have int) string {
	return fmt.Sprintf("a %s needs at least %d sizes, and there are %d", what, least, have)
}

func noRatioAt(n int) string { return fmt.Sprintf("the errors at n = %d have no ratio", n) }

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

// suggestCounts returns the words to add to the reason of f, if counts could
// settle it.
func suggestCounts(f Finding, s store.Scenario, c, other *Curve) string {
	countable := func(c *Curve) bool { return slices.Contains(s.Countable, c.Estimator.Name) }
	if f.Verdict == Inconclusive && f.Reason != heavyTails && f.Claim.Asymptotic() && countable(c) && countable(other) {
		return "; --counts reaches far larger sizes cheaply"
	}
	return ""
}
