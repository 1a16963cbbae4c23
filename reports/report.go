// Package reports turns a stored run into summaries, rates and verdicts.
//
// It reads only the store, so it can report a run made by any program. It knows
// nothing of files or formats: packages tables, figures, html and junit render
// what it computes, and package gate compares two reports.
package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A Report covers the latest request of a run.
type Report struct {
	Seed     uint64
	Builds   []store.Build // those that computed its fits
	Panels   []*Panel      // in the order of the request
	Findings []Finding
	Contests []*Contest // once Compare has been called

	Request []store.Scenario          // as in the manifest
	Command []string                  // the program and the arguments of the latest run, if known
	Scripts map[string]sim.Provenance // the code of external estimators, by their names
}

// A Panel holds the curves that can be compared: one for each estimator.
type Panel struct {
	Scenario string
	Truth    store.Named
	Noise    store.Named // zero for none
	Counts   bool
	Metric   store.Metric
	Profile  *store.Profile // set if the metric is one
	Curves   []*Curve

	whole *Panel  // the one that it was cut from, if any
	scale float64 // by which its errors are multiplied; 0 for none
}

// Setting describes the samples: the truth's label, with any noise, and whether
// they were drawn as counts.
func (p *Panel) Setting() string { return setting(p.Truth.Label, p.Noise, p.Counts) }

func setting(truth string, noise store.Named, counts bool) string {
	if noise.Name != "" {
		truth += " with noise " + noise.Label
	}
	if counts {
		truth += " (counts)"
	}
	return truth
}

// Key identifies p as a cell with no estimator or size.
func (p *Panel) Key() store.Cell {
	return store.Cell{Scenario: p.Scenario, Truth: p.Truth.Name, Noise: p.Noise.Name, Counts: p.Counts, Metric: p.Metric.Name}
}

// Derived reports whether p is made from other panels: a profile's integrals,
// or a worst case.
func (p *Panel) Derived() bool { return p.Profile != nil || p.Truth.Name == sim.Worst }

// Statistics returns the summaries that suit the panel, the usual one first.
func (p *Panel) Statistics() []sim.Statistic {
	switch {
	case p.Profile != nil:
		return profileStatistics
	case p.Metric.Signed:
		return []sim.Statistic{sim.RMS, sim.Bias, sim.Variance}
	}
	return []sim.Statistic{sim.Mean}
}

// usual returns statistic or, if that is empty, the panel's first.
func (p *Panel) usual(statistic sim.Statistic) sim.Statistic {
	return cmp.Or(statistic, p.Statistics()[0])
}

func (p *Panel) squared(statistic sim.Statistic) bool {
	return p.Metric.Squared || statistic == sim.Variance || statistic == sim.MSE || statistic == sim.SquaredBias
}

// A Curve is one estimator's error as n grows.
type Curve struct {
	*Panel
	Estimator store.Named
	Cells     []Cell  // ascending in N
	Trends    []Trend // one for each of the panel's Statistics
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

// trend fits a statistic of the curve. If that is empty it takes the usual one,
// or the median in place of a mean that has no standard error.
func (c *Curve) trend(asked sim.Statistic, on axes) Trend {
	if c.Metric.Signed { // at a point with few values near, its median has another rate
		asked = c.usual(asked)
	}
	statistic, unfit := footing(asked, c)
	t := fitTrend(c.Cells, statistic, on, c.squared(statistic))
	switch {
	case IsMedian(statistic) && unfit != "":
		t.Note = cmp.Or(t.Note, "the median is used, since "+unfit)
	case unfit == heavyTails:
		t.Note, t.Unreliable = unfit, true
	}
	return t
}

func (c *Curve) fitTrends() {
	c.Trends = []Trend{c.trend("", axes{})}
	for _, statistic := range c.Statistics()[1:] {
		c.Trends = append(c.Trends, c.trend(statistic, axes{}))
	}
}

// A Cell summarises the replicates at one size.
type Cell struct {
	N          int
	Replicates int // stored, failures included
	Missing    int // asked for but not stored
	Summary

	Failures        int
	TooManyFailures bool   // more than the scenario allows
	Failure         string // the first one's message
	FirstFailure    int    // and its replicate
	Flags           map[string]int

	Seconds, MetricSeconds float64 // for one fit

	Along []Cell // in a profile, the cells of its points
	Worst string // in a worst case, the label of the truth that gave it

	values  []float64                // by replicate; NaN if failed or missing
	unsound map[sim.Statistic]string // why an estimate cannot be trusted
}

// Asked returns the number of replicates that the request has in the cell.
func (c Cell) Asked() int { return c.Replicates + c.Missing }

// Errors returns the cell's errors, which must not be changed. Index i is
// replicate i+1, and NaN stands for a fit that failed or is missing. A profile's
// cell has none.
func (c Cell) Errors() []float64 { return c.values }

// Read reports the run in dir.
func Read(dir string) (*Report, error) {
	m, err := store.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	if err := m.Whole(dir); err != nil {
		return nil, err
	}
	results, err := store.Load(dir, m, m.Request)
	if err != nil {
		return nil, err
	}
	r := &Report{Seed: m.Seed, Builds: results.Builds, Request: m.Request, Command: m.Command, Scripts: m.Scripts}
	slices.SortFunc(r.Builds, func(a, b store.Build) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.CPU, b.CPU)) })
	l := layOut(m.Request, results)
	for _, s := range m.Request {
		for _, claim := range s.Claims {
			subject, ok := claim.Subject()
			if !ok {
				return nil, fmt.Errorf("scenario %s in %s has a kind of claim that this program does not know; use a newer one", s.Name, dir)
			}
			c := l.find(&s, *subject.Truth, *subject.Estimator, *subject.Metric)
			other := l.find(&s, *subject.Truth, cmp.Or(*subject.OtherEstimator, *subject.Estimator), cmp.Or(*subject.OtherMetric, *subject.Metric))
			if c == nil || other == nil {
				return nil, fmt.Errorf("the manifest in %s is damaged: a claim of scenario %s is about no curve of it", dir, s.Name)
			}
			r.Findings = append(r.Findings, judge(claim, s, c, other))
		}
	}
	r.Panels = l.finish()
	return r, nil
}

// Totals counts a report's stored errors, and what is wrong with it.
type Totals struct {
	Measured     int // errors with a value
	Missing      int
	Failed       int // in the cells that have more failures than allowed
	Surprises    int // verdicts opposite to the expected ones
	Inconclusive int
}

// Totals adds up the report.
func (r *Report) Totals() (t Totals) {
	// Derived panels repeat the others' fits, unless a selection has left no other.
	repeats := slices.ContainsFunc(r.Panels, func(p *Panel) bool { return !p.Derived() })
	for _, p := range r.Panels {
		for _, c := range p.Curves {
			for _, cell := range c.Cells {
				if p.Derived() && repeats {
					break
				}
				t.Measured += cell.Count
				t.Missing += cell.Missing
				if cell.TooManyFailures {
					t.Failed += cell.Failures
				}
			}
		}
	}
	for _, f := range r.Findings {
		if f.Surprising() {
			t.Surprises++
		} else if f.Verdict == Inconclusive {
			t.Inconclusive++
		}
	}
	return t
}

// Shown returns the panels for tables and plots: all but a profile's points,
// and a worst case over truths that share no size.
func (r *Report) Shown() []*Panel {
	return slices.DeleteFunc(slices.Clone(r.Panels), func(p *Panel) bool {
		return p.Metric.InProfile || !slices.ContainsFunc(p.Curves, func(c *Curve) bool { return len(c.Cells) > 0 })
	})
}
