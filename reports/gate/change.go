package gate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/reports"
)

const (
	// falseAlarms is the chance that unchanged code is called worse somewhere.
	// The levels share it equally, and so do the tests of a level.
	falseAlarms = 0.01

	// leastChange is the smallest mean difference that counts.
	leastChange = 0.01

	// A change is detectable if it is this many standard errors past the
	// threshold, and so is caught nine times in ten.
	powerMargin = 1.2816

	// mostUnseen is the growth of an estimator's errors that must be detectable, or
	// else ruled out by their interval, if they are to pass.
	mostUnseen = 1.0

	// With fewer replicates than this, skewed errors too often miss their interval.
	fewestForInterval = 10
)

// Changes are tested at three levels. Metrics are never pooled, nor are
// scenarios: they share their samples.
const (
	estimatorLevel = iota // one estimator and metric, over a scenario's truths and sizes
	curveLevel
	cellLevel
	levelCount
)

// evidence adds up over cells. A cell's difference is that of its two mean
// errors, over their average: it lies in [-2, 2] even if one of them is zero.
type evidence struct {
	cells      int // with two finite pairs or more
	difference float64
	variance   float64 // of difference, if the two means are equal
	actual     float64 // of difference, at the means that were seen
	scatter    float64 // what variance gains if every error grows by a share x, over x²
	welch      float64 // the sum of variance² over degrees of freedom
	freedom    float64 // the most of any cell

	fits, changed int
	mishaps       [mishapCount]mishap
	geometric     bool // some cell was compared by logarithms
	independent   bool // some cell's samples differ between the runs
}

func (e *evidence) add(o evidence) {
	e.cells += o.cells
	e.difference += o.difference
	e.variance += o.variance
	e.actual += o.actual
	e.scatter += o.scatter
	e.welch += o.welch
	e.freedom = max(e.freedom, o.freedom)
	e.fits += o.fits
	e.changed += o.changed
	e.geometric = e.geometric || o.geometric
	e.independent = e.independent || o.independent
	for k := range e.mishaps {
		e.mishaps[k].add(o.mishaps[k])
	}
}

// A node is one test: of an estimator, a curve or a cell.
type node struct {
	Place
	evidence
	parent   *node
	children []*node

	base, next *reports.Curve // of a curve
	cell       *reports.Cell  // of a cell, in the new run

	level     float64 // of its one-sided tests
	direction Kind    // Worse, Better or Unsettled
	bent      bool    // a curve's slope has changed
}

func (c *Comparison) newNode(level int, place Place, parent *node) *node {
	n := &node{Place: place, parent: parent}
	if c.levels[level] = append(c.levels[level], n); parent != nil {
		parent.children = append(parent.children, n)
	}
	return n
}

// student returns the law of the t statistic. A cell with few pairs lowers its
// degrees of freedom only as far as it weighs in the variance.
func (e evidence) student() distuv.StudentsT {
	t := distuv.StudentsT{Sigma: 1, Nu: e.freedom}
	if e.welch > 0 {
		t.Nu = min(t.Nu, e.variance*e.variance/e.welch)
	}
	return t
}

// judge tests the node, which is one of so many at its level.
func (n *node) judge(tests int) {
	n.level, n.direction = falseAlarms/levelCount/float64(tests), Unsettled
	if !(math.Abs(n.difference) > leastChange*float64(n.cells)) {
		return
	}
	p := n.student().CDF(-math.Abs(n.difference) / math.Sqrt(n.variance))
	if n.independent && n.variance < 1e-20 {
		// A few discrete errors can all move by the same step, by chance.
		p = math.Ldexp(1, -n.changed)
	}
	if p < n.level {
		if n.direction = Better; n.difference > 0 {
			n.direction = Worse
		}
	}
}

// ratio turns a difference into the ratio of the means, less 1.
func ratio(difference float64) float64 {
	d := max(-2, min(difference, 2))
	return 2 * d / (2 - d)
}

func (e evidence) change() Change {
	cells := float64(e.cells)
	d, reach := e.difference/cells, e.student().Quantile(0.975)*math.Sqrt(e.actual)/cells
	return Change{ratio(d), ratio(d - reach), ratio(d + reach)}
}

// detectable returns the least share by which all the node's errors would have
// to grow for its own test to catch that nine times in ten. It is +Inf if there
// are too few replicates for any.
func (n *node) detectable(critical func(distuv.StudentsT, float64) float64) float64 {
	if n.cells == 0 {
		return math.Inf(1)
	}
	cells, t := float64(n.cells), critical(n.student(), n.level)
	room := cells*cells - t*t*n.scatter
	if room <= 0 {
		return math.Inf(1)
	}
	se := math.Sqrt(n.variance / room)
	return ratio(max((t+powerMargin)*se, leastChange+powerMargin*se))
}

// listChanges lists an estimator's change, and those of its curves and cells
// that say more.
func (c *Comparison) listChanges(group *node) {
	listed := len(c.Differences)
	c.listNode(group, Unsettled)
	switch {
	case group.changed == 0 || group.cells == 0:
	case group.blind():
		c.add(Blind, group.Place, true, "its errors seem to have changed by %v, but with so few replicates the test could miss even a doubling", group.change())
	case len(c.Differences) == listed:
		c.list(group)
	}
}

// blind reports whether a regression could have gone unseen: the test is too weak
// to catch a doubling, and the errors' interval either reaches that far or lies
// wholly among changes that count. On the same samples they must also seem worse.
func (n *node) blind() bool {
	seen := n.change()
	reassuring := n.freedom+1 >= fewestForInterval && seen.High < mostUnseen && seen.Low <= leastChange
	suspect := !reassuring && (n.independent || n.difference > leastChange*float64(n.cells))
	return suspect && n.direction == Unsettled && n.detectable(upperQuantile) > mostUnseen
}

// listNode lists n, and what lies below it. above is the direction listed for
// its parent.
func (c *Comparison) listNode(n *node, above Kind) {
	switch {
	case n.direction == Unsettled:
	case n.direction == above && (n.cell != nil || len(n.parent.children) == 1):
	default:
		c.list(n)
	}
	for _, child := range n.children {
		c.listNode(child, n.direction)
	}
}

func (c *Comparison) list(n *node) {
	place, kind := n.Place, n.direction
	for only := n; len(only.children) == 1; only = only.children[0] {
		place = only.children[0].Place
	}
	words := fmt.Sprintf("%d of %d fits changed", n.changed, n.fits)
	if n.geometric {
		words += "; by geometric means, where tails are heavy"
	}
	if kind == Unsettled {
		if share := n.detectable(upperQuantile); math.IsInf(share, 0) {
			words += "; too few replicates to see any change"
		} else {
			words += "; could have seen " + detectableWords(share)
		}
	} else if most := n.extreme(kind); most != nil && place.N == 0 {
		words += fmt.Sprintf("; most at n = %d", most.N)
		if place.Truth == "" {
			words += " on " + most.Truth
		}
		words += ", " + percent(ratio(most.difference))
	}
	c.Differences = append(c.Differences, Difference{kind, place, kind == Worse, n.change(), words})
}

func upperQuantile(t distuv.StudentsT, level float64) float64 { return -t.Quantile(level) }

// extreme returns the cell that has surely moved furthest in a direction, or nil.
func (n *node) extreme(direction Kind) (most *node) {
	if n.cell != nil && n.direction == direction {
		return n
	}
	for _, child := range n.children {
		if cell := child.extreme(direction); cell != nil && (most == nil || math.Abs(cell.difference) > math.Abs(most.difference)) {
			most = cell
		}
	}
	return most
}
