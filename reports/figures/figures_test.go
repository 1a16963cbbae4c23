package figures

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim/store"
)

func TestASweepSaysWhatItLeavesOut(t *testing.T) {
	p := &reports.Panel{}
	r := &reports.Report{Panels: []*reports.Panel{p}}
	for i, errors := range [][]float64{{1, 2, 3, 4, 5}, {math.Inf(1), 2, 3, 4, 5}} {
		e := store.Named{Name: fmt.Sprint("mine:h=", i+1)}
		p.Curves = append(p.Curves, &reports.Curve{Panel: p, Estimator: e, Cells: []reports.Cell{{N: 100, Replicates: 5, Summary: reports.Summarize(errors)}}})
		r.Request = append(r.Request, store.Scenario{
			Truths: []store.Named{p.Truth}, Metrics: []store.Metric{p.Metric}, Sizes: []int{100},
			Sweep: &store.Sweep{Parameter: "h", Value: float64(i + 1), Series: map[string]string{e.Name: "mine"}},
		})
	}
	svg, err := Of(r)[0].Draw(plots.Inline)
	for _, want := range []string{"Median", "infinity"} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("the figure lacks %q (%v)", want, err)
		}
	}
}

func TestOneReplicateHasNoBars(t *testing.T) {
	g := gallery{Report: &reports.Report{Seed: 7}}
	if note := g.footnoteOf("Bars", []reports.Cell{{Replicates: 1}}); note != "1 replicate, seed 7." {
		t.Error(note)
	}
}

func TestAFigureCountsOnlyItsOwnFailures(t *testing.T) {
	p := &reports.Panel{}
	sound := &reports.Curve{Panel: p, Cells: []reports.Cell{{Replicates: 9}}}
	p.Curves = []*reports.Curve{sound, {Panel: p, Cells: []reports.Cell{{Replicates: 9, Failures: 4}}}}
	g := gallery{Report: &reports.Report{}}
	_, one := g.familyOf(p.Curves[:1])
	_, both := g.familyOf(curvesOf([]*reports.Panel{p}))
	if strings.Contains(fmt.Sprint(one), "failed") || !strings.Contains(fmt.Sprint(both), "4 failed") {
		t.Error(one, both)
	}
}
