package reports

import (
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// suggestCounts returns the words to add to the reason of f, if counts could
// settle it.
func suggestCounts(f Finding, s store.Scenario, c, other *Curve) string {
	countable := func(c *Curve) bool { return slices.Contains(s.Countable, c.Estimator.Name) }
	if f.Verdict == Inconclusive && f.Claim.Asymptotic() && countable(c) && countable(other) {
		return "; --counts reaches far larger sizes cheaply"
	}
	return ""
}
