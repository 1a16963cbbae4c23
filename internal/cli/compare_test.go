package cli

import (
	"encoding/xml"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

const gateRun = "run --truth normal --sizes 50,200 --replicates 50 --formats none "

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Failure *string   `xml:"failure"`
	Skipped *struct{} `xml:"skipped"`
}

func junitCases(t *testing.T, path ...string) []junitCase {
	t.Helper()
	var file struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(read(t, path...)), &file); err != nil {
		t.Fatal(err)
	}
	return file.Cases
}

func TestCompareCommand(t *testing.T) {
	const label = "=a_b & <i>50%</i> | ../c"
	base, wide, fewer, other, out := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	bench(nil, gateRun+"--estimator mle --out", base, "--estimator", "kde:h=0.5,label="+label).want(t, exitOK)
	bench(nil, gateRun+"--estimator mle --out", wide, "--estimator", "kde:h=1,label="+label).want(t, exitOK)
	bench(nil, gateRun+"--estimator mle:family=normal --out", fewer).want(t, exitOK)
	bench(nil, gateRun+"--estimator histogram --out", other).want(t, exitOK)

	bench(nil, "compare", base, base).want(t, exitOK, "0 of 200 fits changed", "no regression")
	bench(nil, "compare", wide, base).want(t, exitOK, "Better")
	bench(nil, "compare", base, fewer).want(t, exitFindings, "0 of 100 fits changed", "missing from the new run", label)
	bench(nil, "compare", fewer, base).want(t, exitOK, "not in the baseline")
	bench(nil, "compare", base, other).want(t, exitFindings, "nothing in common")

	page, cases := filepath.Join(out, "new", "gate.md"), filepath.Join(out, "gate.xml")
	bench(nil, "compare", base, wide, "--markdown", page, "--junit", cases).want(t, exitFindings, "Worse", label)
	if text := read(t, page); !strings.Contains(text, `=a\_b \& \<i\>50%\</i\> \| ../c`) || strings.Contains(text, "<i>") {
		t.Errorf("the label is not text in\n%s", text)
	}
	for _, c := range junitCases(t, cases) {
		if (c.Failure != nil) != (c.Name == label+": l1") {
			t.Errorf("%+v", c)
		}
	}

	bench(nil, "compare", base).want(t, exitUsage, "two arguments")
	bench(nil, "compare", base, out).want(t, exitUsage, "holds no run")
	bench(nil, "compare --max-slowdown 0.5", base, base).want(t, exitUsage, "above 1")
	bench(nil, "compare --junit", out, base, base).want(t, exitUsage, out)

	if err := os.RemoveAll(filepath.Join(wide, "replicates")); err != nil {
		t.Fatal(err)
	}
	bench(nil, "compare", base, wide).want(t, exitIncomplete, wide)
	bench(nil, "compare", wide, base).want(t, exitIncomplete, wide)
	bench(nil, "baseline", wide, t.TempDir()).want(t, exitIncomplete, wide)
}

// choosy has an estimator that fails on half its samples, with a path in its message.
func choosy(path string) []sim.Scenario {
	return []sim.Scenario{{
		Name: "choosy", Truths: []sim.Truth{truths.Normal(0, 1)}, Sizes: []int{20, 40}, Replicates: 30,
		Claims: []sim.Claim{sim.Rate{Estimator: "kde", Exponent: -0.4}},
		Estimators: []sim.Estimator{kernel.KDE{}, sim.Func("choosy", func(x []float64) (func(float64) float64, error) {
			if x[0] > 0 {
				return nil, errors.New("cannot open " + path)
			}
			return func(at float64) float64 { return max(1-max(at, -at), 0) }, nil
		})},
	}}
}

func TestBaseline(t *testing.T) {
	run, baseline := t.TempDir(), filepath.Join(t.TempDir(), "baseline")
	for _, seed := range []string{"1", "2"} {
		bench(choosy(run), "run --formats none --allow-failures 100% --out", run, "--seed", seed).want(t, exitOK)
		bench(nil, "baseline", run, baseline).want(t, exitOK)
		bench(nil, "compare", baseline, run).want(t, exitOK, "0 of 120 fits changed")
	}
	var files []string
	err := fs.WalkDir(os.DirFS(baseline), ".", func(name string, entry fs.DirEntry, err error) error {
		if files = append(files, name); err == nil && !entry.IsDir() && strings.Contains(read(t, baseline, name), run) {
			t.Errorf("%s names the run's directory", name)
		}
		return err
	})
	if err != nil || len(files) != 6 { // itself, the lock, the marker, the manifest, and one part in its folder
		t.Errorf("the baseline holds %v (%v)", files, err)
	}
	bench(nil, "report --formats none", baseline).want(t, exitOK, "baseline keeps")

	bench(nil, "baseline", baseline, run).want(t, exitUsage, "holds a run")
	bench(nil, "baseline", run, run).want(t, exitUsage, "holds a run")
	bench(nil, "report --formats none", run).want(t, exitOK, "cannot open")
}

func TestJUnitOfARun(t *testing.T) {
	dir := t.TempDir()
	outcomes := func() (list []string) {
		for _, c := range junitCases(t, dir, junitName) {
			switch {
			case c.Failure != nil && strings.Contains(*c.Failure, "cannot open <&>"):
				list = append(list, "failed fits")
			case c.Failure != nil:
				list = append(list, "failed")
			case c.Skipped != nil:
				list = append(list, "skipped")
			default:
				list = append(list, "passed")
			}
		}
		return list
	}
	for flags, want := range map[string][]string{
		"":                               {"skipped", "passed", "failed fits"},
		"--strict --allow-failures 100%": {"failed", "passed", "passed"},
	} {
		bench(choosy("<&>"), "run --formats junit "+flags, "--out", dir).want(t, exitFindings)
		if got := outcomes(); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", flags, got, want)
		}
	}
}
