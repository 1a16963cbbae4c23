package gate

import (
	"math"
	"strings"

	"github.com/ratebench/ratebench/reports"
)

// leastBend is the smallest change of slope that is listed: 1% over four doublings.
const leastBend = 0.0036

// listSlope lists a curve whose slope has surely changed. That is the slope of
// the logarithms of its cells' ratios, which pairing makes far more precise than
// either run's own.
func (c *Comparison) listSlope(curve *node) {
	cells := curve.children
	if len(cells) < 2 || curve.changed == 0 {
		return
	}
	var mean, squares float64
	for _, cell := range cells {
		mean += math.Log(float64(cell.N)) / float64(len(cells))
	}
	var e evidence
	for _, cell := range cells {
		x, stretch := math.Log(float64(cell.N))-mean, 1/(1-cell.difference*cell.difference/4)
		if cell.cells == 0 || math.Abs(cell.difference) >= 2 {
			return
		}
		variance := x * x * stretch * stretch * cell.actual
		e.add(evidence{difference: x * 2 * math.Atanh(cell.difference/2), variance: variance, welch: variance * variance / cell.freedom, freedom: cell.freedom})
		squares += x * x
	}
	bend, se := e.difference/squares, math.Sqrt(e.variance)/squares
	if curve.bent = math.Abs(bend) > leastBend && e.student().CDF(-math.Abs(bend)/se) < curve.level; !curve.bent {
		return
	}
	before, after := curve.base.Trends[0].Overall.Value, curve.next.Trends[0].Overall.Value
	reach := e.student().Quantile(0.975) * se
	// The runs' own slopes may be of other sizes, or of another statistic.
	if math.Abs(after-before-bend) < 0.0005 {
		c.add(Slope, curve.Place, false, "slope %.3f, now %.3f: %+.4f ± %.4f", before, after, bend, reach)
	} else {
		c.add(Slope, curve.Place, false, "slope %+.4f ± %.4f, on the fits that both runs have", bend, reach)
	}
}

// A claim is recognised in another run by its curve in the new one, and by its
// words without the curve's labels.
type claim struct {
	curve *reports.Curve
	words string
}

func statement(f reports.Finding) string {
	return strings.TrimPrefix(f.Words, f.Curve.Estimator.Label+" on "+f.Curve.Setting()+": ")
}

// standing is 1 for the expected verdict, -1 for its opposite, and otherwise 0.
func standing(f reports.Finding) int {
	switch {
	case f.Surprising():
		return -1
	case f.Verdict == reports.Inconclusive:
		return 0
	}
	return 1
}

// listVerdicts lists the verdicts that changed. Chance moves a verdict into and
// out of inconclusive, so such a step is a regression only if the errors have
// surely moved too.
func (c *Comparison) listVerdicts(base, next *reports.Report, pairs map[*reports.Curve]pair) {
	type earlier struct {
		reports.Finding
		moved bool
	}
	olds := map[claim][]earlier{}
	for _, f := range base.Findings {
		if p := pairs[f.Curve]; p.next != nil {
			key := claim{p.next, statement(f)}
			olds[key] = append(olds[key], earlier{f, p.node != nil && p.node.moved()})
		}
	}
	for _, f := range next.Findings {
		key := claim{f.Curve, statement(f)}
		if len(olds[key]) == 0 {
			if f.Surprising() {
				c.add(Verdict, placeOf(f.Curve), false, "%s: a new claim, %s, NOT as expected; %s", key.words, f.Verdict, f.Reason)
			}
			continue
		}
		old := olds[key][0]
		if olds[key] = olds[key][1:]; old.Verdict == f.Verdict {
			continue
		}
		fall, remark := standing(old.Finding)-standing(f), ""
		if fall == 1 && !old.moved {
			remark = ", though its errors have not surely moved"
		}
		c.add(Verdict, placeOf(f.Curve), fall == 2 || fall == 1 && old.moved, "%s: %s, now %s%s; %s", key.words, old.Verdict, f.Verdict, remark, f.Reason)
	}
	for _, f := range base.Findings {
		if key := (claim{pairs[f.Curve].next, statement(f)}); len(olds[key]) > 0 {
			olds[key] = olds[key][1:]
			c.add(Verdict, placeOf(key.curve), false, "%s: %s, and no longer claimed", key.words, f.Verdict)
		}
	}
}

// moved reports whether a curve has surely changed, in either direction.
func (n *node) moved() bool {
	return n.bent || n.direction != Unsettled || n.extreme(Worse) != nil || n.extreme(Better) != nil
}
