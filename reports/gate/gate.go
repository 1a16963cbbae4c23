// Package gate compares a run with a baseline, and says whether it regressed.
//
// Errors are subtracted replicate by replicate. That is valid for any two
// seeds, and far more sensitive if the seed is the same. docs/ci.md has the rule.
package gate

import (
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/reports"
)

// Options say what fails the gate, beyond the errors.
type Options struct {
	// MaxSlowdown, if positive, is the largest ratio of new to old fitting
	// time that passes.
	MaxSlowdown float64
}

// A Comparison holds what differs between two runs.
type Comparison struct {
	Differences []Difference
	Notes       []string // what limits the comparison

	Fits    int // that both runs have
	Changed int // those with an error that differs beyond rounding

	// Unfinished counts the errors that either run asks for and lacks.
	Unfinished int

	cells      int // that could be judged
	unmeasured int // cells in which no replicate has a finite error in both runs
	levels     [levelCount][]*node
	fitSets    map[Place]*fitSet
	timed      []*fitSet // the values of fitSets, in order
}

// A Place is what a difference is about. Fields are empty where it covers all.
type Place struct {
	Scenario, Truth, Estimator, Metric string
	N                                  int
}

// A Kind is a way in which runs differ.
type Kind int

const (
	Worse   Kind = iota
	Trouble      // failed fits, infinite errors or wild ones
	Missing      // from the new run
	Blind        // fits changed, and too few replicates could hide a regression
	Verdict
	Slope
	Slower
	Better
	Unsettled // fits changed, by too little to tell the direction
	Added     // to the new run
)

// A Difference is one thing that changed.
type Difference struct {
	Kind Kind
	Place
	Regression bool   // it fails the gate
	Change     Change // of the kinds Worse, Better and Unsettled
	Words      string
}

// A Change is the ratio of the new error to the old, less 1, with its 95% interval.
type Change struct{ Value, Low, High float64 }

// Compare judges the run next against the run base.
func Compare(base, next *reports.Report, o Options) *Comparison {
	c := &Comparison{fitSets: map[Place]*fitSet{}, Unfinished: base.Totals().Missing + next.Totals().Missing}
	curves := c.pairUp(base, next)
	for _, level := range c.levels {
		for _, n := range level {
			n.judge(len(level))
		}
	}
	for _, group := range c.levels[estimatorLevel] {
		c.listChanges(group)
	}
	for _, curve := range c.levels[curveLevel] {
		c.listTrouble(curve)
		c.listSlope(curve)
	}
	c.listVerdicts(base, next, curves)
	c.listTimes(o.MaxSlowdown, sameProcessors(base, next))
	if c.unmeasured > 0 {
		c.note(fmt.Sprintf("Cells whose fits all failed or have infinite errors, in one run or the other: %d. Only the numbers of those are compared.", c.unmeasured))
	}
	if base.Seed != next.Seed {
		c.note(fmt.Sprintf("The seeds differ (%d and %d), so the fits do too. With the baseline's seed, much smaller changes show.", base.Seed, next.Seed))
	}
	slices.SortStableFunc(c.Differences, func(a, b Difference) int { return a.rank() - b.rank() })
	return c
}

// rank orders differences by kind, regressions first.
func (d Difference) rank() int {
	if d.Regression {
		return 2 * int(d.Kind)
	}
	return 2*int(d.Kind) + 1
}

// Regressions counts the differences that fail the gate, but for those of the kind Blind.
func (c *Comparison) Regressions() (count int) {
	for _, d := range c.Differences {
		if d.Regression && d.Kind != Blind {
			count++
		}
	}
	return count
}

func (c *Comparison) blind() bool {
	return slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Kind == Blind })
}

// Passed reports whether both runs are complete and large enough to compare, and
// nothing regressed.
func (c *Comparison) Passed() bool {
	return c.Unfinished == 0 && c.cells > 0 && !c.blind() && c.Regressions() == 0
}

func (c *Comparison) add(kind Kind, place Place, regression bool, format string, args ...any) {
	c.Differences = append(c.Differences, Difference{Kind: kind, Place: place, Regression: regression, Words: fmt.Sprintf(format, args...)})
}

func (c *Comparison) note(text string) { c.Notes = append(c.Notes, text) }
