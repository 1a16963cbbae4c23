package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/figures"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// portraitsName is a derived file that keeps the pictures of typical estimates,
// so that a program which cannot compute them can still show them.
const portraitsName = ".typical.json"

const (
	portraitSize   = 1024 // the largest n that is preferred
	portraitCurves = 5
	portraitPieces = 300
)

// A portrait is a truth, with estimates from one of its samples.
type portrait struct {
	Of      string // what it shows, by canonical names
	Caption string
	Charts  []plots.Chart
}

// portraits returns a picture of each truth in r, and the file that keeps them.
func (a *app) portraits(dir string, r *reports.Report) (pictures []figures.Figure, files []store.File) {
	var kept []portrait
	if data, err := os.ReadFile(filepath.Join(dir, portraitsName)); err == nil && json.Unmarshal(data, &kept) != nil {
		kept = nil
	}
	known, seen := len(kept), map[store.Cell]bool{}
	for _, p := range r.Panels {
		truth := store.Cell{Scenario: p.Scenario, Truth: p.Truth.Name, Noise: p.Noise.Name, Counts: p.Counts}
		if seen[truth] || p.Derived() {
			continue
		}
		seen[truth] = true
		curves, n := sitters(p)
		replicate := reports.Typical(curves, n)
		of := fmt.Sprint(truth, n, replicate)
		for _, c := range curves {
			of += " " + c.Estimator.Name
		}
		i := slices.IndexFunc(kept, func(k portrait) bool { return k.Of == of })
		if i < 0 {
			drawn, complete := a.portray(r.Seed, p, curves, n, replicate)
			if !complete {
				pictures = append(pictures, drawn.figure())
				continue
			}
			drawn.Of = of
			i, kept = len(kept), append(kept, drawn)
		}
		pictures = append(pictures, kept[i].figure())
	}
	if data, err := json.Marshal(kept); err == nil && len(kept) > known {
		files = []store.File{{Name: portraitsName, Data: data}}
	}
	return pictures, files
}

func (p portrait) figure() figures.Figure {
	f := figures.Figure{Caption: p.Caption}
	if p.Charts != nil {
		f.Draw = func(format string) ([]byte, error) { return plots.Curves(format, p.Charts...) }
	}
	return f
}

// sitters returns the size to show and the curves that have it: of many, those
// with the least errors.
func sitters(p *reports.Panel) (curves []*reports.Curve, n int) {
	for _, c := range p.Curves {
		for _, cell := range c.Cells {
			if cell.Count > 0 && (n == 0 || n > portraitSize && cell.N < n || n < cell.N && cell.N <= portraitSize) {
				n = cell.N
			}
		}
	}
	curves = slices.DeleteFunc(slices.Clone(p.Curves), func(c *reports.Curve) bool { return c.At(n) == nil || c.At(n).Count == 0 })
	if len(curves) > portraitCurves {
		slices.SortStableFunc(curves, func(a, b *reports.Curve) int {
			return cmp.Compare(math.Abs(a.At(n).Median.Value), math.Abs(b.At(n).Median.Value))
		})
		curves = curves[:portraitCurves]
	}
	return curves, n
}

// portray fits one stored replicate again, and draws the estimates whose errors
// come out as they were stored.
func (a *app) portray(seed uint64, p *reports.Panel, curves []*reports.Curve, n, replicate int) (drawn portrait, complete bool) {
	name := p.Scenario + ": " + p.Setting()
	drawn.Caption = name + ": no fit succeeded."
	defer recoverAs(new(error))
	var trial *runners.Trial
	var truth sim.Truth
	var fits []*fitted
	var lacking []string
	var held []sim.Estimator
	for _, c := range curves {
		model, e, metrics, err := a.resolve(&storedFit{
			scenario: p.Scenario, truth: p.Truth, noise: p.Noise, counts: p.Counts, estimator: c.Estimator, rows: []store.Row{{Metric: p.Metric.Name}},
		})
		var fit *fitted
		if err == nil && (a.ran || !isExternal(e)) {
			if held = append(held, e); !p.Counts && runners.CheckTrial(n, held...) != nil {
				return portrait{Caption: name + ": there is too little memory to draw so large a sample."}, false
			}
			if trial == nil {
				trial, truth = runners.Replay(model, seed, n, replicate), model.Truth
			}
			outcome := trial.Fit(e, metrics)
			if stored := c.At(n).Errors()[replicate-1]; agree(outcome.Scores[0].Value, stored) {
				fit, _ = newFitted(c.Estimator.Label, slices.Index(p.Curves, c), e, outcome)
			}
		}
		if fit == nil {
			lacking = append(lacking, c.Estimator.Label)
		} else {
			fits = append(fits, fit)
		}
	}
	if lacking != nil {
		drawn.Caption = name + ": this program cannot fit it again; the one that made the run can, with --formats html."
	}
	if fits == nil {
		return drawn, false
	}
	sample, _ := trial.Sample()     // it was fitted
	values, _ := sample.Values(nil) // counts have none
	truth, _ = sim.UnlabelTruth(truth)
	s := newScene(sample, values, fits, truth, p.Truth.Label)
	s.pieces = portraitPieces
	charts, err := s.charts(p.Setting(), "")
	if err != nil {
		drawn.Caption = fmt.Sprintf("%s: %v", name, err)
		return drawn, false
	}
	drawn = portrait{Caption: fmt.Sprintf("%s, replicate %d.", name, replicate), Charts: storable(charts)}
	if len(p.Curves) > portraitCurves {
		drawn.Caption += " The estimators are those with the least errors."
	}
	if lacking != nil {
		drawn.Caption += " Not fitted again: " + strings.Join(lacking, "; ") + "."
	}
	return drawn, lacking == nil
}

// isExternal reports whether e would run a script, which reading a report must not.
func isExternal(e sim.Estimator) bool {
	e, _ = sim.UnlabelEstimator(e)
	_, ok := e.(sim.External)
	return ok
}

// agree allows for another processor's rounding.
func agree(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-6*math.Abs(b) }

// storable leaves the charts with finite numbers only, which JSON needs, and
// with a rug only if its marks can be told apart.
func storable(charts []plots.Chart) []plots.Chart {
	for i := range charts {
		c := &charts[i]
		if len(c.Rug) > portraitSize {
			c.Rug = nil
		}
		for k := range c.Lines {
			line := &c.Lines[k]
			var x, y []float64
			for j, v := range line.Y {
				if !math.IsNaN(v) {
					x, y = append(x, line.X[j]), append(y, max(-1e300, min(v, 1e300)))
				}
			}
			line.X, line.Y = x, y
		}
	}
	return charts
}
