package reports

import (
	"math"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// sweptReport has a scenario "plain" with the estimator A, and a scenario "swept"
// whose series "mine" is A:h=1 and A:h=2. One error of the latter is infinite.
func sweptReport() *Report {
	x := []float64{1, 2, 3, 4, 5}
	plain, swept := panelOf("t", false, x), panelOf("t", false, x, append([]float64{math.Inf(1)}, x[1:]...))
	plain.Scenario, swept.Scenario = "plain", "swept"
	r := &Report{Panels: []*Panel{plain, swept}}
	for i, name := range []string{"A:h=1", "A:h=2"} {
		e := store.Named{Name: name, Label: "mine, " + name[2:]}
		swept.Curves[i].Estimator = e
		r.Request = append(r.Request, store.Scenario{
			Name: "swept", Truths: []store.Named{swept.Truth}, Estimators: []store.Named{e}, Metrics: []store.Metric{swept.Metric}, Sizes: []int{100},
			Sweep: &store.Sweep{Parameter: "h", Value: float64(i + 1), Series: map[string]string{name: "mine"}},
		})
	}
	return r
}

func TestSelectingInASweep(t *testing.T) {
	for _, c := range []struct {
		Selection
		want []string
	}{
		{Selection{Estimators: []string{"A"}}, []string{"A"}},
		{Selection{Estimators: []string{"A"}, Scenarios: []string{"swept"}}, []string{"A:h=1", "A:h=2"}},
		{Selection{Estimators: []string{"mine"}}, []string{"A:h=1", "A:h=2"}},
		{Selection{Estimators: []string{"mine, h=2"}}, []string{"A:h=2"}},
	} {
		part, err := sweptReport().Select(c.Selection)
		if err != nil {
			t.Errorf("%+v: %v", c.Selection, err)
			continue
		}
		var got []string
		for _, p := range part.Panels {
			for _, curve := range p.Curves {
				got = append(got, curve.Estimator.Name)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: %v, want %v", c.Selection, got, c.want)
		}
	}
}

func TestAWorstCaseKeepsTheTruthsBehindIt(t *testing.T) {
	r := sweptReport()
	worst := panelOf(sim.Worst, false, []float64{1, 2})
	worst.Scenario, r.Panels = "swept", append(r.Panels, worst)
	part, err := r.Select(Selection{Truths: []string{sim.Worst}})
	if err != nil || len(part.Panels) != 1 || len(part.Request) == 0 || part.Request[0].Truths[0].Name != "t" {
		t.Errorf("%+v, %v", part, err)
	}
}
