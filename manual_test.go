package ratebench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/cli"
	"github.com/ratebench/ratebench/internal/shell"
	"github.com/ratebench/ratebench/internal/testenv"
)

var update = flag.Bool("update", false, "write docs/catalogue.md")

// asBench makes the test binary the command, so that the manual's can be run.
const asBench = "RATEBENCH_TEST_AS_BENCH"

func TestMain(m *testing.M) {
	if os.Getenv(asBench) != "" {
		Main()
	}
	os.Exit(m.Run())
}

func pages(t *testing.T) map[string]string {
	names, _ := filepath.Glob("docs/*.md") // the pattern is well formed
	texts := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

func TestCatalogueIsCurrent(t *testing.T) {
	var page, complaints strings.Builder
	page.WriteString("# The catalogue\n\nThis is what `bench list` prints: each name, with its keys and their defaults. `bench list scenarios` adds the\nbuilt-in studies. `go test . -run Catalogue -update` writes this page.\n")
	for _, kind := range []string{"Estimators", "Metrics", "Truths"} {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n", kind)
		if cli.Main([]string{"bench", "list", strings.ToLower(kind)}, &page, &complaints, nil) != 0 {
			t.Fatal(complaints.String())
		}
		page.WriteString("```\n")
	}
	if *update {
		if err := os.WriteFile("docs/catalogue.md", []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if pages(t)[filepath.Join("docs", "catalogue.md")] != page.String() {
		t.Error("docs/catalogue.md is out of date; run go test . -run Catalogue -update")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	for name, text := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			target := []byte(text)
			if m[1] != "" {
				var err error
				if target, err = os.ReadFile(filepath.Join(filepath.Dir(name), m[1])); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
			found := m[2] == ""
			for _, h := range heading.FindAllSubmatch(target, -1) {
				found = found || m[2] == "#"+strings.ReplaceAll(strings.ToLower(string(h[1])), " ", "-")
			}
			if !found {
				t.Errorf("%s: no heading for %s%s", name, m[1], m[2])
			}
		}
	}
}

// TestManualsCommands runs each page's sh blocks in a folder of its own. Commands
// of go and git are left to .ci/install, and submit only prints. Unless the test
// is long, as in .ci/run, it takes only the README, with two replicates.
func TestManualsCommands(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Abs("examples")
	if err != nil {
		t.Fatal(err)
	}
	prelude := `set -e; trap 'echo "failed: $BASH_COMMAND"' ERR
go() { :; }; git() { :; }
real() { ` + asBench + `=1 ` + shell.Join(self) + ` "$@" >/dev/null; }
bench() { case $1 in
	submit) real submit --dry-run "${@:2}";;
	run) real "$@" ` + testenv.Pick("--replicates 2 --formats csv,tex,pdf || test $? = 1", "") + `;;
	*) real "$@";;
esac; }
ln -s ` + shell.Join(examples) + " examples\n"
	block := regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	for name, text := range pages(t) {
		script := ""
		for _, m := range block.FindAllStringSubmatch(text, -1) {
			script += strings.ReplaceAll(m[1], "./bench ", "bench ")
		}
		if !strings.Contains(script, "bench ") || !testenv.Long() && name != "README.md" {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			for word, program := range map[string]string{"r:file": "Rscript", "pdflatex": "pdflatex"} {
				if strings.Contains(script, word) {
					testenv.Need(t, program)
				}
			}
			if strings.Contains(script, "python:file") {
				testenv.NeedPython(t, "scipy")
			}
			script = regexp.MustCompile(`(?m)^(.*?) +# exits 1.*`).ReplaceAllString(script, "status=0; $1 || status=$$?; test $$status = 1")
			run := exec.CommandContext(t.Context(), testenv.Need(t, "bash"), "-c", prelude+script)
			run.Dir = t.TempDir()
			if out, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
