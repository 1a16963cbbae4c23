package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

const (
	contest = "run --truth normal --truth mw2 --metric l1 --metric ise --sizes 100,400 --replicates 40 --formats csv,md,tex --baseline kde "
	rivals  = "--estimator kde --estimator histogram --estimator mle "
)

// filesIn returns the contents of the files below dir, by their names.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name] = read(t, dir, name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestComparisonsDependOnNeitherWorkersNorOrder(t *testing.T) {
	one, three, reversed := t.TempDir(), t.TempDir(), t.TempDir()
	bench(nil, contest+rivals+"--workers 1", "--out", one).want(t, exitOK, "over kde (95%)", "time per fit", "average rank", "* 0.0")
	bench(nil, contest+rivals+"--workers 3", "--out", three).want(t, exitOK)
	bench(nil, contest+"--estimator mle --estimator histogram --estimator kde", "--out", reversed).want(t, exitOK)
	for name, data := range filesIn(t, one) {
		if name == "timing.csv" || name == "manifest.json" || strings.HasPrefix(name, "replicates/") {
			continue
		}
		if data != read(t, three, name) || strings.HasSuffix(name, ".csv") && data != read(t, reversed, name) {
			t.Errorf("%s differs", name)
		}
	}
	// Rows go by label: histogram, kde, mle. The first truth is normal, so the MLE wins.
	number := func(name string, row int) float64 {
		x, _ := strconv.ParseFloat(column(t, one, "comparisons.csv", name)[row], 64)
		return x
	}
	if ratio := number("ratio", 0); math.Abs(ratio-number("error", 0)/number("error", 1)) > 1e-12 || !(1 < number("low", 0) && number("low", 0) < ratio && ratio < number("high", 0)) {
		t.Errorf("the ratio is wrong:\n%s", read(t, one, "comparisons.csv"))
	}
	if best := column(t, one, "comparisons.csv", "best")[:3]; !slices.Equal(best, []string{"false", "false", "true"}) || column(t, one, "ranks.csv", "mean_rank")[0] != "3" {
		t.Errorf("best: %v\n%s", best, read(t, one, "ranks.csv"))
	}
	bench(nil, "report --times --print md", one).want(t, exitOK, "time per fit", `**\* 0.0`)
}

func TestSelectionHasItsOwnFiles(t *testing.T) {
	dir, paper := t.TempDir(), t.TempDir()
	bench(nil, contest+rivals+"--claim-rate histogram=-1/3", "--out", dir).want(t, exitOK)
	before := filesIn(t, dir)
	const part = "report --formats csv,tex,svg --metric ise --truth mw2 --estimator mle,histogram --baseline kde --scale 1000 "
	r := bench(nil, part, dir)
	if r.want(t, exitOK, "ise × 1000 on mw2", "over kde", filepath.Join(dir, "selections"), "has rate"); strings.Contains(r.stdout, "l1") || strings.Contains(r.stdout, "normal") {
		t.Errorf("more is shown than was selected:\n%s", r.stdout)
	}
	after := filesIn(t, dir)
	for name, data := range before {
		if after[name] != data && name != ".derived" {
			t.Errorf("the selection changed %s", name)
		}
	}

	bench(nil, part, dir, "--out", paper).want(t, exitOK)
	table := read(t, paper, "tex", "adhoc_ise.tex")
	shown := regexp.MustCompile(`\n100 & .* & \D*(?:0})?([\d.]+) \(([\d.]+)\) \\\\`).FindStringSubmatch(table)
	if shown == nil || !strings.Contains(table, "mle & histogram") {
		t.Fatal(table)
	}
	for i, name := range []string{"mean", "se"} {
		unscaled, _ := strconv.ParseFloat(column(t, paper, "summary.csv", name)[0], 64)
		if _, decimals, _ := strings.Cut(shown[2], "."); shown[i+1] != fmt.Sprintf("%.*f", len(decimals), 1000*unscaled) {
			t.Errorf("the %s is %v, and the table has %s", name, unscaled, shown[i+1])
		}
	}
	if plots, _ := filepath.Glob(filepath.Join(paper, "plots", "*")); len(plots) != 2 || strings.Contains(read(t, paper, "tex", "methods.tex"), "normal") {
		t.Errorf("plots %v, and methods\n%s", plots, read(t, paper, "tex", "methods.tex"))
	}

	bench(nil, part+"--sizes 400", dir, "--out", paper).want(t, exitOK)
	os.WriteFile(filepath.Join(paper, "tex", "methods.tex"), []byte("edited"), 0o666)
	before = filesIn(t, paper)
	bench(nil, part, dir, "--out", paper).want(t, exitUsage, "methods.tex was not written by ratebench")
	if !maps.Equal(before, filesIn(t, paper)) {
		t.Error("a refused report wrote files")
	}
	for line, want := range map[string]string{
		"--truth mw3": `did you mean "mw2"`, "--estimator kde,mlf": `"mlf"`, "--sizes 200": "only [100 400]", "--metric kl": "unknown metric", "--baseline kdf": "unknown baseline",
		"--scale 0": "--scale 0", "--scale NaN": "--scale NaN", "--statistic mode": "mean or median", "--print pdf": "--print", "--out " + dir: "holds a run",
	} {
		bench(nil, "report --formats csv "+line, dir).want(t, exitUsage, want)
	}
	bench(nil, "report --sizes 100 --print tex", dir).want(t, exitOK, `\toprule`, "seed 1")
	if !maps.Equal(after, filesIn(t, dir)) {
		t.Error("printing, or a refused report, wrote files")
	}
}

func TestBeatsIsAboutEachRivalAndItsOwnNoise(t *testing.T) {
	s := sim.Scenario{
		Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1), truths.Normal(0, 2)}, Sizes: []int{200, 400}, Replicates: 40,
		Estimators: []sim.Estimator{kernel.KDE{}, histogram.Histogram{}, kernel.KDE{H: bandwidth.Fixed(0.02)}},
		Claims:     []sim.Claim{sim.Beats{Estimator: "kde"}, sim.Beats{Estimator: "histogram", Than: "kde", N: 200, ExpectFalse: true}, sim.Bound{Truth: sim.Worst, Estimator: "kde", By: 0.3}},
	}
	dir := t.TempDir()
	bench([]sim.Scenario{s}, "run --strict --formats csv", "--out", dir).want(t, exitOK)
	if got := read(t, dir, "claims.csv"); strings.Count(got, "one of 8 comparisons") != 4 || strings.Count(got, "contradicted,contradicted") != 2 {
		t.Error(got)
	}
	for want, claim := range map[string]sim.Claim{
		"must name":          sim.Beats{},
		"with itself":        sim.Beats{Estimator: "kde", Than: "kde"},
		"has no statistic":   sim.Beats{Estimator: "kde", Statistic: sim.Variance},
		"a worst case":       sim.Beats{Estimator: "kde", Truth: sim.Worst},
		"from 0 to 1":        sim.Share{Want: 90},
		"not both":           sim.Share{Than: "kde", Below: 1},
		"a logarithmic rate": sim.Rate{OfLog: true, Log: 1},
	} {
		s.Claims = []sim.Claim{claim}
		bench([]sim.Scenario{s}, "run", "--out", dir).want(t, exitUsage, want)
	}
}

// The worst case with noise must not stand in for that without.
func TestNoiseIsKeptApart(t *testing.T) {
	clean := sim.Scenario{
		Name: "mine", Truths: []sim.Truth{truths.Normal(0, 1), truths.Normal(0, 2)}, Estimators: []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(0.4)}}, Sizes: []int{200}, Replicates: 40,
		Claims: []sim.Claim{sim.Bound{Truth: sim.Worst, By: 0.3}},
	}
	noisy := clean
	noisy.Noise, noisy.Claims = truths.Normal(0, 3), []sim.Claim{sim.Bound{Truth: sim.Worst, By: 0.5, AtLeast: true}}
	dir := t.TempDir()
	bench([]sim.Scenario{clean, noisy}, "run --strict --formats tex", "--out", dir).want(t, exitOK, "worst case with noise normal:sigma=3", "│ kde:h=0.4 │ 200 │")
	bench(nil, "report --formats none", dir, "--truth", sim.Worst).want(t, exitOK, "worst truth")
	if text := read(t, dir, "tex", "methods.tex"); strings.Count(text, "noise was added") != 1 || !strings.Contains(read(t, dir, "tex", "mine_l1.tex"), "noise") {
		t.Error(text)
	}
}

func TestClaimBeats(t *testing.T) {
	const line = "run --truth normal --sizes 100 --replicates 40 --formats none " + rivals
	dir := t.TempDir()
	bench(nil, line+"--strict --claim-beats mle", "--out", dir).want(t, exitOK, "beats kde in l1", "beats histogram in l1")
	bench(nil, line+"--claim-beats histogram,kde", "--out", dir).want(t, exitFindings, "NOT as expected")
	unused := filepath.Join(dir, "unused")
	bench(nil, line+"--baseline kdf", "--out", unused).want(t, exitUsage, "unknown baseline")
	if _, err := os.Stat(unused); err == nil {
		t.Error("a run with an unknown baseline was begun")
	}
	bench(nil, line+"--claim-beats mle,kdf", "--out", dir).want(t, exitUsage, `did you mean "kde"`)

	label := func(text string) sim.Estimator { return sim.LabeledEstimator{Label: text, Estimator: kernel.KDE{}} }
	for text, want := range map[string]sim.Beats{
		"a,b": {Estimator: "a,b"}, "a,c": {Estimator: "a", Than: "c"}, "a,b,c": {Estimator: "a,b", Than: "c"}, "c,a,b": {Estimator: "c", Than: "a,b"}, "a,x": {Estimator: "a", Than: "x"},
	} {
		s := sim.Scenario{Estimators: []sim.Estimator{label("a"), label("a,b"), label("c")}}
		if err := addBeats(&s, []string{text}); err != nil || s.Claims[0] != want {
			t.Errorf("%s: %+v, %v", text, s.Claims, err)
		}
	}
}

// One document holds awkward labels, every mark, tall and wide tables, and tiny numbers.
func TestLaTeXCompilesAndFits(t *testing.T) {
	pdflatex := testenv.Need(t, "pdflatex")
	labels := []string{
		`=a_b & <i>50%</i> | ../c`, `[x] \input{none} $#~^{ "q" --`, "*Scott’s ĥ, Müller, Łoś, β≤½", "核密度 Ядро 🙂", "(a) !`?`" + strings.Repeat("W", 150),
	}
	hostile := sim.Scenario{Name: "a_b", Sizes: []int{20, 40}, Replicates: 10, AllowFailures: 1, Metrics: []sim.Metric{metrics.L1, metrics.KL, metrics.Point{}}}
	for i, label := range labels {
		hostile.Truths = append(hostile.Truths, sim.LabeledTruth{Label: label, Truth: truths.Normal(0, math.Pow(1e4, float64(i-2)))})
		hostile.Estimators = append(hostile.Estimators, sim.LabeledEstimator{Label: label, Estimator: kernel.KDE{H: bandwidth.Fixed(float64(i + 1))}})
	}
	hostile.Estimators[3] = sim.LabeledEstimator{Label: labels[3], Estimator: histogram.Histogram{}}
	hostile.Estimators[4] = sim.LabeledEstimator{Label: labels[4], Estimator: sim.Func("flaky", func(x []float64) (func(float64) float64, error) {
		if x[0] > 0 {
			return nil, errors.New("no luck")
		}
		return func(x float64) float64 { return math.Exp(-math.Abs(x)) / 2 }, nil
	})}
	tall := sim.Scenario{Name: "tall", Sizes: []int{20, 40, 80}, Replicates: 5, Estimators: hostile.Estimators[:2]}
	for k := range 15 {
		tall.Truths = append(tall.Truths, truths.MarronWand(k+1))
	}
	wide := sim.Scenario{Name: "wide", Truths: tall.Truths[:2], Sizes: []int{20, 40}, Replicates: 5, Sweep: &sim.Sweep{
		Parameter: "h", Estimators: func(h float64) []sim.Estimator { return []sim.Estimator{kernel.KDE{H: bandwidth.Fixed(h)}} },
	}}
	for k := range 30 {
		wide.Sweep.Values = append(wide.Sweep.Values, float64(k+1)/20)
	}
	dir := t.TempDir()
	bench([]sim.Scenario{hostile, tall, wide}, "run --formats tex --times", "--baseline", labels[0], "--out", dir).want(t, exitOK)
	c := exec.Command(pdflatex, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report.tex")
	c.Dir = filepath.Join(dir, "tex")
	if output, err := c.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	log := read(t, c.Dir, "report.log")
	if bad := regexp.MustCompile(`(?m)^.*(Overfull|too large|Missing character|multiply defined).*\n.*`).FindAllString(log, -1); bad != nil {
		t.Errorf("%s", strings.Join(bad, "\n"))
	}
	if table := read(t, c.Dir, "tall_l1_n40.tex"); strings.Count(table, "\nmw") != 15 || !strings.Contains(table, `=a\_b \&`) {
		t.Error(table)
	}
}
