// Package reports turns a stored run into summaries, rates and verdicts.
//
// It reads only the store, so it can report a run made by any program.
// Packages tables and plots render what it computes.
package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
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
}

// A Panel holds the curves that can be compared: one for each estimator.
type Panel struct {
	Scenario string
	Truth    store.Named
	Metric   store.Metric
	Curves   []*Curve
}

// A Curve is one estimator's error as n grows.
type Curve struct {
	*Panel
	Estimator store.Named
	Cells     []Cell // ascending in N

	// Trends has one entry for a distance. For a signed error it has the root
	// mean square, the bias and the variance.
	Trends []Trend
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
}

// Read reports the run in dir.
func Read(dir string) (*Report, error) {
	m, err := store.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	results, err := store.Load(dir, m, m.Request)
	if err != nil {
		return nil, err
	}
	r := &Report{Seed: m.Seed, Builds: results.Builds}
	slices.SortFunc(r.Builds, func(a, b store.Build) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.CPU, b.CPU)) })
	curves := r.layOut(m.Request)
	for key, c := range curves {
		for _, n := range slices.Sorted(maps.Keys(c.allowed)) {
			key.N = n
			c.Cells = append(c.Cells, summarizeCell(n, results.Cells[key], c.allowed[n]))
		}
		statistics := []sim.Statistic{""}
		if c.Metric.Signed {
			statistics = []sim.Statistic{sim.RMS, sim.Bias, sim.Variance}
		}
		for _, s := range statistics {
			c.Trends = append(c.Trends, c.trend(s, 0))
		}
	}
	for _, s := range m.Request {
		for _, claim := range s.Claims {
			if claim.Rate == nil {
				return nil, fmt.Errorf("scenario %s in %s has a kind of claim that this program does not know; use a newer one", s.Name, dir)
			}
			c, ok := curves[store.Cell{Scenario: s.Name, Truth: claim.Rate.Truth, Estimator: claim.Rate.Estimator, Metric: claim.Rate.Metric}]
			if !ok {
				return nil, fmt.Errorf("the manifest in %s is damaged: a claim of scenario %s is about no curve of it", dir, s.Name)
			}
			r.Findings = append(r.Findings, judge(*claim.Rate, s, c.Curve))
		}
	}
	return r, nil
}

// A draft is a curve with the fraction of failures allowed at each of its sizes.
type draft struct {
	*Curve
	allowed map[int]float64
}

// layOut makes the panels, and returns their curves by their cell with N = 0.
// Scenarios that share a name pool their sizes.
func (r *Report) layOut(request []store.Scenario) map[store.Cell]draft {
	panels, curves := map[store.Cell]*Panel{}, map[store.Cell]draft{}
	for _, s := range request {
		for _, t := range s.Truths {
			for _, m := range s.Metrics {
				key := store.Cell{Scenario: s.Name, Truth: t.Name, Metric: m.Name}
				panel := panels[key]
				if panel == nil {
					panel = &Panel{Scenario: s.Name, Truth: t, Metric: m}
					panels[key], r.Panels = panel, append(r.Panels, panel)
				}
				for _, e := range s.Estimators {
					key.Estimator = e.Name
					if _, ok := curves[key]; !ok {
						curves[key] = draft{&Curve{Panel: panel, Estimator: e}, map[int]float64{}}
						panel.Curves = append(panel.Curves, curves[key].Curve)
					}
					for _, n := range s.Sizes {
						curves[key].allowed[n] = max(curves[key].allowed[n], s.AllowFailures)
					}
				}
			}
		}
	}
	return curves
}

func summarizeCell(n int, fits *store.Fits, allowed float64) Cell {
	c := Cell{N: n, Summary: Summarize(fits.Values), Failure: fits.Failure, FirstFailure: fits.FirstFailure, Flags: fits.Flags}
	for _, build := range fits.Build {
		if build != 0 {
			c.Replicates++
		}
	}
	c.Missing, c.Failures = len(fits.Values)-c.Replicates, c.Replicates-c.Count
	c.TooManyFailures = c.Failures > int(math.Floor(allowed*float64(len(fits.Values))+1e-9))
	c.Seconds, c.MetricSeconds = fits.Seconds/float64(c.Replicates), fits.MetricSeconds/float64(c.Replicates)
	return c
}

// trend fits a statistic of the curve; if that is empty, the one that suits it.
func (c *Curve) trend(statistic sim.Statistic, logPower float64) Trend {
	unfit := ""
	if statistic == "" {
		if statistic = sim.Mean; c.Metric.Signed {
			statistic = sim.RMS
		} else if unfit = meanIsUnfit(c.Cells); unfit != "" {
			statistic = sim.Median
		}
	}
	t := fitTrend(c.Cells, statistic, logPower, c.squared(statistic))
	if unfit != "" && t.Note == "" {
		t.Note = "the median is used, since " + unfit
	}
	return t
}

func (c *Curve) squared(statistic sim.Statistic) bool {
	return c.Metric.Squared || statistic == sim.Variance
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
	for _, p := range r.Panels {
		for _, c := range p.Curves {
			for _, cell := range c.Cells {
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
