package junit

import (
	"fmt"

	"github.com/ratebench/ratebench/reports"
)

// Of returns a case for each of a run's claims, and one for the fits of each
// curve. An inconclusive claim is skipped or, if strict is set, fails.
func Of(r *reports.Report, strict bool) []Case {
	var cases []Case
	for _, f := range r.Findings {
		c := Case{Suite: f.Curve.Scenario, Name: f.Words, Lines: []string{fmt.Sprintf("%s, expected %s; %s", f.Verdict, f.Expected, f.Reason)}}
		if f.Surprising() || strict && f.Verdict == reports.Inconclusive {
			c.Outcome = Failed
		} else if f.Verdict == reports.Inconclusive {
			c.Outcome = Skipped
		}
		cases = append(cases, c)
	}
	for _, p := range r.Panels {
		for _, curve := range p.Curves {
			// A profile's points speak only when something is wrong with them.
			if c := fits(curve); p.Profile != nil || !p.Derived() && (!p.Metric.InProfile || c.Outcome != Passed) {
				cases = append(cases, c)
			}
		}
	}
	if r.Totals().Measured == 0 {
		cases = append(cases, Case{"run", "something was measured", Failed, []string{"nothing was measured"}})
	}
	return cases
}

func fits(curve *reports.Curve) Case {
	c := Case{Suite: curve.Scenario, Name: fmt.Sprintf("%s on %s: fits for %s", curve.Estimator.Label, curve.Setting(), curve.Metric.Name)}
	for _, cell := range curve.Cells {
		if cell.Missing > 0 {
			c.Outcome, c.Lines = Broken, append(c.Lines, fmt.Sprintf("n = %d: %d fits are not computed yet", cell.N, cell.Missing))
		}
		if cell.Failures > 0 {
			c.Lines = append(c.Lines, fmt.Sprintf("n = %d: %d of %d fits failed; the first, replicate %d: %s", cell.N, cell.Failures, cell.Replicates, cell.FirstFailure, cell.Failure))
		}
		if cell.TooManyFailures {
			c.Outcome = max(c.Outcome, Failed)
		}
	}
	return c
}
