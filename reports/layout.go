package reports

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A layout arranges stored cells into curves and panels. Scenarios that share a
// name pool their sizes.
type layout struct {
	order  []*Panel
	panels map[store.Cell]*Panel // with no estimator and N = 0
	curves map[store.Cell]*Curve // with N = 0
}

func layOut(request []store.Scenario, results *store.Results) *layout {
	l := &layout{panels: map[store.Cell]*Panel{}, curves: map[store.Cell]*Curve{}}
	allowed := map[*Curve]map[int]float64{} // the share of failures, by size
	for _, s := range request {
		for _, t := range s.Truths {
			for _, m := range s.Metrics {
				for _, e := range s.Estimators {
					c := l.curve(&s, Panel{Truth: t, Metric: m}, e)
					c.Metric.InProfile = c.Metric.InProfile && m.InProfile
					if allowed[c] == nil {
						allowed[c] = map[int]float64{}
					}
					for _, n := range s.Sizes {
						allowed[c][n] = max(allowed[c][n], s.AllowFailures)
					}
				}
			}
		}
	}
	for key, c := range l.curves {
		for _, key.N = range slices.Sorted(maps.Keys(allowed[c])) {
			c.Cells = append(c.Cells, summarizeCell(key.N, results.Cells[key], allowed[c][key.N]))
		}
	}
	for _, s := range request {
		for _, t := range s.Truths {
			for i := range s.Profiles {
				for _, e := range s.Estimators {
					l.addProfile(&s, t, e, &s.Profiles[i])
				}
			}
		}
	}
	return l
}

// curve returns the estimator's curve in s's panel like p, making both if need be.
func (l *layout) curve(s *store.Scenario, p Panel, e store.Named) *Curve {
	p.Scenario, p.Noise, p.Counts = s.Name, s.Noise, s.Counts
	key := s.Cell(p.Truth.Name, "", p.Metric.Name, 0)
	if l.panels[key] == nil {
		l.panels[key], l.order = &p, append(l.order, &p)
	}
	panel := l.panels[key]
	if key.Estimator = e.Name; l.curves[key] == nil {
		l.curves[key] = &Curve{Panel: panel, Estimator: e}
		panel.Curves = append(panel.Curves, l.curves[key])
	}
	return l.curves[key]
}

// find returns a curve by canonical names, or nil. It makes a worst case when
// first asked for it.
func (l *layout) find(s *store.Scenario, truth, estimator, metric string) *Curve {
	c := l.curves[s.Cell(truth, estimator, metric, 0)]
	if c != nil || truth != sim.Worst {
		return c
	}
	var family []*Curve
	for _, p := range l.order {
		if member := l.curves[s.Cell(p.Truth.Name, estimator, metric, 0)]; member != nil && member.Panel == p {
			family = append(family, member)
		}
	}
	if family == nil {
		return nil
	}
	c = l.curve(s, Panel{Truth: store.Named{Name: sim.Worst, Label: sim.Worst}, Metric: family[0].Metric}, family[0].Estimator)
	for _, cells := range across(family) {
		for i := range cells {
			cells[i].Worst = family[i].Truth.Label
		}
		c.Cells = append(c.Cells, pool(cells, slices.MaxFunc(cells, func(a, b Cell) int {
			return cmp.Compare(a.Of(c.usual("")).Value, b.Of(c.usual("")).Value)
		})))
	}
	return c
}

func (l *layout) addProfile(s *store.Scenario, t, e store.Named, profile *store.Profile) {
	c := l.curve(s, Panel{Truth: t, Metric: store.Metric{Name: profile.Name}, Profile: profile}, e)
	points := make([]*Curve, len(profile.Points))
	for i, name := range profile.Points {
		points[i] = l.find(s, t.Name, e.Name, name)
	}
	c.Cells = nil
	for _, cells := range across(append(points, l.find(s, t.Name, e.Name, profile.ISE))) {
		c.Cells = append(c.Cells, integrate(profile, cells[:len(points)], cells[len(points)]))
	}
}

// across returns, for each size that all the curves have, their cells.
func across(curves []*Curve) (sizes [][]Cell) {
	for _, first := range curves[0].Cells {
		var cells []Cell
		for _, c := range curves {
			if cell := c.At(first.N); cell != nil {
				cells = append(cells, *cell)
			}
		}
		if len(cells) == len(curves) {
			sizes = append(sizes, cells)
		}
	}
	return sizes
}

// finish fits the trends, and returns the panels with each scenario's together.
func (l *layout) finish() []*Panel {
	place := map[string]int{}
	for i, p := range slices.Backward(l.order) {
		place[p.Scenario] = i
		for _, c := range p.Curves {
			c.fitTrends()
		}
	}
	slices.SortStableFunc(l.order, func(a, b *Panel) int { return place[a.Scenario] - place[b.Scenario] })
	return l.order
}

func summarizeCell(n int, fits *store.Fits, allowed float64) Cell {
	c := Cell{N: n, Summary: Summarize(fits.Values), Failure: fits.Failure, FirstFailure: fits.FirstFailure, Flags: fits.Flags, values: fits.Values}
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
