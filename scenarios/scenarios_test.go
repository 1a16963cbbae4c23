package scenarios

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

func report(t *testing.T, seed uint64, list []sim.Scenario) *reports.Report {
	t.Helper()
	plan, err := runners.NewPlan(list...)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := store.Lock(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	if _, err := plan.Run(t.Context(), dir, runners.Options{Seed: seed}); err != nil {
		t.Fatal(err)
	}
	r, err := reports.Read(dir.Path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryStudyRunsAndIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/claims.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, study := range Studies() {
		list := study.Scenarios()
		for i := range list {
			list[i].Sizes, list[i].Replicates = list[i].Sizes[:1], 2
		}
		r := report(t, 1, list)
		if totals := r.Totals(); totals.Failed > 0 || len(r.Findings) == 0 && !study.Nightly {
			t.Errorf("%s: %+v, and %d claims", study.Name, totals, len(r.Findings))
		}
		for _, f := range r.Findings {
			if f.Source == "" {
				t.Errorf("%s: %s cites nothing", study.Name, f.Words)
			}
		}
		if len(r.Findings) > 0 && !strings.Contains(string(page), "`"+study.Name+"`") {
			t.Errorf("docs/claims.md lacks %s", study.Name)
		}
	}
}

func TestClaimsComeOutAsExpected(t *testing.T) {
	for seed := uint64(1); seed <= testenv.Pick[uint64](1, 5); seed++ {
		var list []sim.Scenario
		for _, study := range Studies() {
			if testenv.Long() || study.Name == "smoothing" || study.Name == "distances" {
				list = append(list, study.Scenarios()...)
			}
		}
		r := report(t, seed, list)
		for _, f := range r.Findings {
			if f.Verdict != f.Expected {
				t.Logf("seed %d, %s: %s is %s (%s)", seed, f.Curve.Scenario, f.Words, f.Verdict, f.Reason)
			}
		}
		totals := r.Totals()
		t.Logf("seed %d: %d claims, %+v", seed, len(r.Findings), totals)
		if totals.Surprises+totals.Failed > 0 || 20*totals.Inconclusive > len(r.Findings) {
			t.Fail()
		}
	}
}

func ExampleStudies() {
	headline := Studies()[0].Scenarios()[0]
	fmt.Println(headline.Name, len(headline.Estimators), headline.Sizes[0])
	// Output: headline 3 128
}
