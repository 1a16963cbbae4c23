package cli

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

type result struct {
	status         int
	stdout, stderr string
}

// bench runs a command line, split at spaces, followed by more arguments.
func bench(own []sim.Scenario, line string, more ...string) result {
	var stdout, stderr bytes.Buffer
	status := Main(slices.Concat([]string{"bench"}, strings.Fields(line), more), &stdout, &stderr, own)
	return result{status, stdout.String(), stderr.String()}
}

func (r result) want(t *testing.T, status int, texts ...string) {
	t.Helper()
	all := r.stdout + r.stderr
	if r.status != status || slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(all, s) }) {
		t.Errorf("want status %d and %q, got status %d and\n%s", status, texts, r.status, all)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// column returns one column of a CSV file.
func column(t *testing.T, dir, file, name string) (cells []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, file))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

const small = "run --truth normal --estimator kde --sizes 50,100 --replicates 5 --formats csv "

func TestHeadline(t *testing.T) {
	for seed := 1; seed <= testenv.Pick(1, 20); seed++ {
		dir := t.TempDir()
		bench(nil, fmt.Sprint("run --strict --seed ", seed), "--out", dir).want(t, exitOK, "n^-2/5", "49500 new fits")
		if got := column(t, dir, "claims.csv", "verdict"); !slices.Equal(got, []string{"supported", "supported", "supported", "contradicted"}) {
			t.Errorf("seed %d: %v", seed, got)
		}
		for file, start := range map[string]string{
			"summary.csv":                         "scenario,truth,estimator,metric,n,replicates,failures,mean,se,median,",
			"rates.csv":                           "scenario,truth,estimator,metric,slope,low,high,tail_slope,tail_low,tail_high,",
			"claims.csv":                          "scenario,claim,verdict,expected,reason,",
			"report.md":                           "# ratebench report",
			"plots/headline_normal_l1.png":        "\x89PNG",
			"plots/headline_normal_l1.svg":        "<?xml",
			"plots/headline_normal_l1_slopes.pdf": "%PDF",
		} {
			if !strings.HasPrefix(read(t, dir, file), start) {
				t.Errorf("%s does not start with %q", file, start)
			}
		}
	}
}

func TestBadUsageExitsAtOnceAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	bench(nil, small, "--out", dir).want(t, exitOK)
	before := read(t, dir, "manifest.json") + read(t, dir, "summary.csv")
	for line, want := range map[string]string{
		"run headlin":                                   `did you mean "headline"`,
		"run headline --truth normal":                   "cannot be combined",
		"run --truth normal":                            "one --estimator",
		"run --sizs 10":                                 "unknown flag",
		small + "--truth nromal":                        `did you mean "normal"`,
		small + "--truth normal:sd=0":                   "must be positive",
		small + "--estimator kde:hh=1":                  `did you mean "h"`,
		small + "--estimator kde:h=0":                   "h must be positive",
		small + "--estimator histogram:h=-1*n^-0.2":     "h must be positive",
		small + "--estimator kde:h=scott":               "unknown rule",
		small + "--estimator kde:kernel=flattop":        "needs h as a number",
		small + "--estimator kde:from=1,to=0":           "not below",
		small + "--estimator kde:h=sj":                  "listed twice",
		small + "--estimator ecdf":                      "only ks applies",
		small + "--metric l3":                           "unknown metric",
		small + "--metric param:name=mu":                "has no parameter",
		small + "--sizes 0":                             "at least 1",
		small + "--sizes 800..100":                      "reversed",
		small + "--sizes 100,50":                        "must increase",
		small + "--sizes 1.5":                           "not a whole number",
		small + "--sizes 2^45":                          "does not fit in memory",
		small + "--replicates 0":                        "at least 1",
		small + "--replicates 999999999999":             "limits",
		small + "--workers 0":                           "--workers must be",
		small + "--seed -1":                             "--seed",
		small + "--formats jpg":                         "unknown format",
		small + "--allow-failures 1":                    "such as 1%",
		small + "--claim-rate fast":                     "not a finite number",
		small + "--claim-rate histogram=-1/3 --seed 99": "unknown estimator",
	} {
		r := bench(nil, line, "--out", dir)
		if r.want(t, exitUsage, want); r.stdout != "" || read(t, dir, "manifest.json")+read(t, dir, "summary.csv") != before {
			t.Errorf("%s changed the run or printed results", line)
		}
	}
	bench(nil, small, "--out", filepath.Join(dir, "summary.csv", "run")).want(t, exitUsage, "cannot write")
	bench(nil, "").want(t, exitUsage, "name a command")
	bench(nil, "rnu").want(t, exitUsage, "Did you mean")
	bench(nil, "list truth").want(t, exitUsage, `did you mean "truths"`)
	bench(nil, "report", t.TempDir()).want(t, exitUsage, "holds no run")
}

func TestParseSizes(t *testing.T) {
	for text, want := range map[string][]int{
		"100,400": {100, 400}, "50..800": {50, 100, 200, 400, 800}, "2^4..2^9x4": {16, 64, 256}, "1e3..1e5x10, 2e5": {1e3, 1e4, 1e5, 2e5}, "1..4x1.5": {1, 2, 3},
	} {
		if got, err := parseSizes(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestRangesOfTruths(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	bench(nil, "run --truth mw9..mw11 --truth bd2..1:from=0.5 --estimator kde --sizes 20 --replicates 2 --formats csv", "--out", dir).want(t, exitOK)
	bench(nil, "report --truth mw10..mw11 --formats csv", dir, "--out", out).want(t, exitOK)
	if got := fmt.Sprint(column(t, dir, "summary.csv", "truth"), column(t, out, "summary.csv", "truth")); got != "[mw9 mw10 mw11 bd2:from=0.5 bd1:from=0.5] [mw10 mw11]" {
		t.Errorf("the truths are %s", got)
	}
	bench(nil, small+"--truth mw14..mw16", "--out", dir).want(t, exitUsage, `unknown truth "mw16"`)
	bench(nil, small+"--truth mw1..bd2", "--out", dir).want(t, exitUsage, `unknown truth "mw1..bd2"`)
}

func TestHelpVersionAndList(t *testing.T) {
	bench(nil, "--help").want(t, exitOK, "Examples:", "Exit status")
	bench(nil, "run --help").want(t, exitOK, "Examples:", "--claim-rate")
	bench(nil, "--version").want(t, exitOK, "ratebench ")
	bench(nil, "list").want(t, exitOK, "headline", "Eggermont", "bd28", "h=sj", "epanechnikov", "first=truth")
}

func TestVerdictsSetTheStatus(t *testing.T) {
	const line = "run --truth normal --estimator mle:family=normal --sizes 32..4096 --formats none "
	dir := t.TempDir()
	bench(nil, line+"--replicates 3000 --claim-rate mle:family=normal=-1/2", "--out", dir).want(t, exitOK, "supported")
	bench(nil, line+"--replicates 3000 --claim-rate -0.4", "--out", dir).want(t, exitFindings, "NOT as expected", "\n0 new fits")
	bench(nil, "report", dir).want(t, exitFindings, "NOT as expected")
	bench(nil, line+"--replicates 5 --claim-rate mle=-0.5", "--out", dir).want(t, exitOK, "inconclusive")
	bench(nil, "report --strict --formats none", dir).want(t, exitFindings, "inconclusive claims: 1")
}

func TestReportCoversExactlyTheLatestRequest(t *testing.T) {
	dir, fresh := t.TempDir(), t.TempDir()
	bench(nil, small+"--sizes 50 --truth mw2 --formats svg", "--out", dir).want(t, exitOK, "10 new fits")
	bench(nil, small+"--sizes 50 --replicates 8", "--out", dir).want(t, exitOK, "3 new fits")
	bench(nil, small+"--sizes 50 --replicates 3", "--out", dir).want(t, exitOK, "\n0 new fits")
	bench(nil, small+"--sizes 50 --replicates 3", "--out", fresh).want(t, exitOK)
	if plots, _ := os.ReadDir(filepath.Join(dir, "plots")); len(plots) > 0 || read(t, dir, "summary.csv") != read(t, fresh, "summary.csv") {
		t.Errorf("an earlier request shows: %v\n%s", plots, read(t, dir, "summary.csv"))
	}
	bench(nil, small+"--seed 2", "--out", dir).want(t, exitOK, "drawn with seed 1", "10 new fits")
	bench(nil, "report --formats csv", filepath.Join(dir, "earlier", "1")).want(t, exitOK)
	if read(t, dir, "earlier", "1", "summary.csv") != read(t, fresh, "summary.csv") {
		t.Error("the earlier run reports otherwise")
	}
}

func TestFailures(t *testing.T) {
	failing := func(replicates int, fails func(call int64) bool) []sim.Scenario {
		var calls atomic.Int64
		return []sim.Scenario{{
			Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1)}, Sizes: []int{10}, Replicates: replicates,
			Estimators: []sim.Estimator{sim.Func("flaky", func([]float64) (func(float64) float64, error) {
				if fails(calls.Add(1)) {
					panic(errors.New("no luck"))
				}
				return func(x float64) float64 { return math.Exp(-math.Abs(x)) / 2 }, nil
			})},
		}}
	}
	always, dir := failing(256, func(int64) bool { return true }), t.TempDir()
	bench(always, "run", "--out", dir).want(t, exitFindings, "panic: no luck", "0 of 256", "256 new fits")
	bench(always, "run", "--out", dir).want(t, exitFindings, "panic: no luck", "\n0 new fits")
	bench(always, "run --allow-failures 100%", "--out", dir).want(t, exitFindings, "nothing was measured")

	once, dir := failing(5, func(call int64) bool { return call == 3 }), t.TempDir()
	bench(once, "run --formats csv --allow-failures 19%", "--out", dir).want(t, exitFindings, "4 of 5")
	bench(once, "run --formats csv --allow-failures 20%", "--out", dir).want(t, exitOK, "4 of 5")
	if got := column(t, dir, "summary.csv", "failures"); !slices.Equal(got, []string{"1"}) {
		t.Errorf("failures: %v", got)
	}
}

func TestInfiniteAndSignedErrorsAreReported(t *testing.T) {
	dir := t.TempDir()
	bench(nil, "run --truth normal --estimator histogram --metric kl --metric point:x=1 --sizes 100..400 --replicates 40 --formats csv,md,svg", "--out", dir).
		want(t, exitOK, "Inf", "the error is infinite", "bias ± se", "variance ± se", "rms ± se")
	if got := column(t, dir, "rates.csv", "statistic"); !slices.Equal(got, []string{"median", "rms", "bias", "variance"}) {
		t.Errorf("statistics: %v", got)
	}
	if got := column(t, dir, "summary.csv", "mean"); got[0] != "Inf" || column(t, dir, "summary.csv", "failures")[0] != "0" {
		t.Errorf("means: %v", got)
	}
}

func TestLabelsStayText(t *testing.T) {
	const label = "=a_b & <i>50%</i> | ../c\x1b[2J"
	dir := filepath.Join(t.TempDir(), "run")
	r := bench(nil, "run --sizes 50,100 --replicates 3 --formats csv,md,svg --claim-rate -0.4", "--truth", "normal:label="+label, "--estimator", "kde:label="+label, "--out", dir)
	r.want(t, exitOK, `=a_b & <i>50%</i> | ../c\x1b[2J`)
	if strings.Contains(r.stdout, "\x1b") || !strings.Contains(read(t, dir, "report.md"), `=a\_b \& \<i\>50%\</i\> \| ../c`) {
		t.Errorf("the label is not escaped:\n%s", read(t, dir, "report.md"))
	}
	if got := column(t, dir, "summary.csv", "estimator")[0]; got != "'"+label || column(t, dir, "claims.csv", "claim")[0][0] != '\'' {
		t.Errorf("a spreadsheet would run %q", got)
	}
	read(t, dir, "plots", "adhoc_a-b-i-50-i-c-2j_l1.svg")
}

func TestOtherPeoplesFilesAreSafe(t *testing.T) {
	for name, want := range map[string]string{"summary.csv": "would overwrite", "manifest.json": "not ratebench's", "replicates": "would overwrite"} {
		dir := t.TempDir()
		os.WriteFile(filepath.Join(dir, name), []byte(`{"name": "mine"}`), 0o666)
		bench(nil, small, "--out", dir).want(t, exitUsage, want)
		if files, _ := os.ReadDir(dir); len(files) != 1 || read(t, dir, name) != `{"name": "mine"}` {
			t.Errorf("%s: the directory now holds %v", name, files)
		}
	}
}

func TestProfileAndWorstCase(t *testing.T) {
	own, dir := []sim.Scenario{{
		Name:       "mine",
		Truths:     []sim.Truth{truths.Normal(0, 1), truths.Normal(0, 0.5)},
		Estimators: []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(0.4)}},
		Metrics:    []sim.Metric{metrics.ISE, metrics.Profile{From: -5, To: 5, Points: 40}},
		Sizes:      []int{100}, Replicates: 3000,
		Claims: []sim.Claim{
			// The two parts of the exact MISE, and the narrower truth's whole.
			sim.Value{Truth: "normal", Metric: "profile", Statistic: sim.Variance, Want: (1/0.4 - 1/math.Sqrt(1.16)) / (200 * math.SqrtPi)},
			sim.Value{Truth: "normal", Metric: "profile", Margin: 0.2, Want: (1 + 1/math.Sqrt(1.16) - 2/math.Sqrt(1.08)) / (2 * math.SqrtPi)},
			sim.Value{Truth: sim.Worst, Metric: "ise", Want: (0.025 + 0.99/math.Sqrt(0.41) - 2/math.Sqrt(0.33) + 2) / (2 * math.SqrtPi)},
		},
	}}, t.TempDir()
	r := bench(own, "run --strict --formats csv,svg", "--out", dir)
	if r.want(t, exitOK, "∫bias² ± se", "ise on worst case", "worst truth"); strings.Contains(r.stdout, "point:") {
		t.Error("the profile's points are shown one by one")
	}
	if got := column(t, dir, "profiles.csv", "statistic"); len(got) != 8 {
		t.Errorf("profiles.csv has %v", got)
	}
	read(t, dir, "plots", "mine_normal_kde-h-0-4_profile.svg")
}

func TestUnsoundProfilesSaySo(t *testing.T) {
	for line, want := range map[string]string{
		"--truth normal --estimator histogram:h=0.25 --metric profile:from=-4,to=4,points=32 --sizes 200000": "too few points",
		"--truth gamma:shape=0.4 --estimator kde:h=0.4 --metric profile:from=-2,to=6 --sizes 100":            "pole",
	} {
		dir := t.TempDir()
		bench(nil, "run --replicates 20 --formats csv "+line, "--out", dir).want(t, exitOK, "(?)", want)
		if note := column(t, dir, "profiles.csv", "note")[0]; !strings.Contains(note, want) {
			t.Errorf("%s: the note is %q", line, note)
		}
	}
	bench(nil, "run --truth poisson --estimator ecdf --metric profile:from=0,to=16", "--out", t.TempDir()).want(t, exitUsage, "discrete")
}

// A worst case over truths that share no size has no cells to show.
func TestWorstCaseWithNoCommonSize(t *testing.T) {
	of := func(truth sim.Truth, n int) sim.Scenario {
		return sim.Scenario{
			Name: "mine", Truths: []sim.Truth{truth}, Estimators: []sim.Estimator{kernel.KDE{}},
			Metrics: []sim.Metric{metrics.L1, metrics.ISE}, Sizes: []int{n}, Replicates: 3,
			Claims: []sim.Claim{sim.Bound{Truth: sim.Worst, By: 2}},
		}
	}
	dir := t.TempDir()
	bench([]sim.Scenario{of(truths.Normal(0, 1), 20), of(truths.Laplace(0, 1), 30)}, "run --formats md,svg", "--out", dir).want(t, exitOK, "no size in common")
	if page := read(t, dir, "report.md"); strings.Index(page, "## Claims") > strings.Index(page, "## mine") {
		t.Errorf("the verdicts do not lead:\n%s", page)
	}
}

func TestReplicatesAreWrittenAsSizesAre(t *testing.T) {
	t.Parallel()
	const run = "run --truth normal --estimator mle --sizes 5 --formats none --replicates"
	bench(nil, run, "1e1", "--out", t.TempDir()).want(t, exitOK, "10 new fits")
	bench(nil, run, "2.5").want(t, exitUsage, "not a whole number")
	bench(nil, run, "1e30").want(t, exitUsage, "too large")
}
