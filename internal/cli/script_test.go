package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim/store"
	"github.com/ratebench/ratebench/sim/truths"
)

// A scriptDir holds scripts, and a run of them.
type scriptDir struct {
	t        *testing.T
	path     string
	language string
}

func newScriptDir(t *testing.T, language string) scriptDir {
	if language == "r" {
		testenv.Need(t, cmp.Or(os.Getenv("RATEBENCH_R"), "Rscript"))
	} else {
		testenv.NeedPython(t, "numpy")
	}
	return scriptDir{t, t.TempDir(), language}
}

// write keeps the file's time, as an edit within one second does.
func (d scriptDir) write(name, text string) {
	path, moment := filepath.Join(d.path, name), time.Unix(1e9, 0)
	text = strings.ReplaceAll(text, "DIR", filepath.ToSlash(d.path))
	if err := cmp.Or(os.WriteFile(path, []byte(text+"\n"), 0o666), os.Chtimes(path, moment, moment)); err != nil {
		d.t.Fatal(err)
	}
}

func (d scriptDir) estimator() string { return d.language + ":file=" + filepath.Join(d.path, "est") }
func (d scriptDir) out() string       { return filepath.Join(d.path, "out") }

func (d scriptDir) args(more string) []string {
	line := "run --truth normal --estimator kde --sizes 50 --replicates 8 --workers 1 --formats csv " + more
	return append(strings.Fields(line), "--estimator", d.estimator(), "--out", d.out())
}

func (d scriptDir) run(more string) result { return bench(nil, "", d.args(more)...) }

// rows returns the stored rows of the script and of the other estimator.
func (d scriptDir) rows(dir string) (script, other []store.Row) {
	m, err := store.ReadManifest(dir)
	if err == nil {
		err = store.Scan(dir, m, func(_ store.Build, rows []store.Row) {
			for _, r := range rows {
				if r.Estimator == "kde" {
					other = append(other, r)
				} else {
					script = append(script, r)
				}
			}
		})
	}
	if err != nil {
		d.t.Fatal(err)
	}
	return script, other
}

// firstValue returns the first value of a replicate, by which a script can know it.
func firstValue(t *testing.T, replicate int) string {
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 50, replicate).Values(nil)
	return fmt.Sprint(x[0])
}

// The helper is loaded by the third replicate alone, which no spot check tries.
func TestChangedHelperSetsAsideOnlyTheScript(t *testing.T) {
	t.Parallel()
	rare := firstValue(t, 3)
	for language, files := range map[string][2]string{
		"r":      {"helper.R", "fit <- function(x) { w <- 1; if (abs(x[1] - " + rare + ") < 1e-9) source('helper.R', local = TRUE); list(x = c(0, w), y = c(1, 1) / w) }"},
		"python": {"helper.py", "def fit(x):\n  w = 1\n  if x[0] == " + rare + ":\n    from helper import w\n  return (0, w), (1 / w, 1 / w)"},
	} {
		t.Run(language, func(t *testing.T) {
			d := newScriptDir(t, language)
			d.write("est", files[1])
			d.write(files[0], "w = 2")
			if language == "python" {
				if err := exec.Command(cmp.Or(os.Getenv("RATEBENCH_PYTHON"), "python3"), "-m", "py_compile", filepath.Join(d.path, files[0])).Run(); err != nil {
					t.Fatal(err)
				}
			}
			d.run("").want(t, exitOK, "16 new fits")
			before, kde := d.rows(d.out())
			if manifest := read(t, d.out(), "manifest.json"); !strings.Contains(manifest, `"interpreter": "`) || !strings.Contains(manifest, `"stats": "`) && !strings.Contains(manifest, `"numpy": "`) {
				t.Errorf("the manifest lacks versions:\n%s", manifest)
			}

			d.write(files[0], "w = 3")
			d.run("").want(t, exitOK, "8 new fits", files[0]+" has changed")
			after, kept := d.rows(d.out())
			if len(after) != 8 || after[2].Value == before[2].Value || after[1].Value != before[1].Value || !slices.Equal(kde, kept) {
				t.Errorf("before:\n%v\nafter:\n%v", before, after)
			}
			if earlier, other := d.rows(filepath.Join(d.out(), "earlier", "1")); !slices.Equal(earlier, before) || other != nil {
				t.Errorf("set aside were %v and %v", earlier, other)
			}
		})
	}
}

func TestScriptsAreCheckedAndTimeoutsTriedAgain(t *testing.T) {
	t.Parallel()
	d := newScriptDir(t, "python")
	d.write("width", "1")
	d.write("slow", "")
	d.write("est", fmt.Sprintf(`import os, time
def fit(x):
  w = float(open("DIR/width").read())
  if x[0] == %s and os.path.exists("DIR/slow"): time.sleep(1000)
  if x[0] == %s: return lambda t: t if len(t) < 4 else {}["my message"]
  return (0, w), (1 / w, 1 / w)`, firstValue(t, 2), firstValue(t, 6)))
	d.run("--timeout 1").want(t, exitFindings, "timed out after 1s")

	os.Remove(filepath.Join(d.path, "slow"))
	d.run("").want(t, exitFindings, "1 new fit")
	if rows, _ := d.rows(d.out()); len(rows) != 8 || slices.ContainsFunc(rows, func(r store.Row) bool {
		return r.Failure != map[int64]string{6: "KeyError: 'my message' (est, line 5)"}[r.Replicate]
	}) {
		t.Errorf("the rows are %v", rows)
	}

	d.write("width", "2") // data, which only the spot check can see
	d.run("--allow-failures 20%").want(t, exitOK, "8 new fits", "it now gives other numbers")
	bench(nil, "replay --replicate 4", d.out(), "--estimator", d.estimator()).want(t, exitOK, "bit for bit")

	d.write("data", "1\n2\n3\n4")
	d.write("est", "def fit(x): return lambda t: t if t.min() > 0 else {}['my message']")
	bench(nil, "fit --at -1", filepath.Join(d.path, "data"), "--estimator", d.estimator()).want(t, exitFindings, "my message")
}

func TestUnusableScriptsAreRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ language, text, keys, want string }{
		{"r", "fit <- function(x) {", "", "unexpected end of input"},
		{"r", "", ",interpreter=no-such-program", "cannot find the program no-such-program"},
		{"r", "", ",noise=1", "--noise"},
		{"python", "def fit(x:", "", "SyntaxError"},
		{"python", "def fit(x, bins=3): pass", ",bin=4", `did you mean "bins"?`},
		{"python", "", ".missing", "there is no file"},
	} {
		t.Run(c.want, func(t *testing.T) {
			d := newScriptDir(t, c.language)
			d.write("est", c.text)
			bench(nil, "run --truth normal", "--estimator", d.estimator()+c.keys, "--out", d.out()).want(t, exitUsage, c.want)
			if _, err := os.Stat(d.out()); err == nil {
				t.Error("the directory was made")
			}
		})
	}
	bench(nil, "run --timeout 0").want(t, exitUsage, "positive time")
}

func TestNoDescendantOutlivesAKilledRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	t.Parallel()
	d := newScriptDir(t, "python")
	d.write("est", `import ctypes, os, subprocess, tempfile
def fit(x):
  child = subprocess.Popen(["sleep", "100"])
  daemon = subprocess.check_output("sleep 100 >/dev/null & echo $!", shell=True, start_new_session=True, text=True)
  with open("DIR/new", "w") as f: print(tempfile.gettempdir(), *("/proc/%d" % int(p) for p in (os.getpid(), child.pid, daemon)), file=f)
  os.rename("DIR/new", "DIR/alive")
  ctypes.PyDLL(None).sleep(100)`)
	cmd := exec.Command(os.Args[0], d.args("")...)
	cmd.Env = append(os.Environ(), commandVariable+"=0s")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	await := func(path string, exists bool) bool {
		for range 3000 {
			if _, err := os.Stat(path); (err == nil) == exists {
				return true
			}
			time.Sleep(10 * time.Millisecond)
		}
		return false
	}
	await(filepath.Join(d.path, "alive"), true)
	cmd.Process.Kill()
	cmd.Wait()
	for path := range strings.FieldsSeq(read(t, d.path, "alive")) {
		if !await(path, false) {
			t.Errorf("%s is still there", path)
		}
	}
}
