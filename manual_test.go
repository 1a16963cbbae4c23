package ratebench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/cli"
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
		texts[filepath.ToSlash(name)] = string(text)
	}
	return texts
}

// blocks returns the text of a page's code blocks in one language.
func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

// squeezed drops the differences in spacing that indentation and alignment make.
func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

const catalogueHead = "# The catalogue\n\n" +
	"These are the names that the command line knows, each with its keys and their defaults. Write them as\n" +
	"`name:key=value,key=value`. Equation numbers are those of [Eggermont and LaRiccia](claims.md#eggermont-and-lariccia).\n" +
	"This page is generated from `bench list`, which also lists the built-in studies.\n"

func TestCatalogueIsCurrent(t *testing.T) {
	var page, complaints strings.Builder
	page.WriteString(catalogueHead)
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
	if pages(t)["docs/catalogue.md"] != page.String() {
		t.Error("docs/catalogue.md is out of date; run go test . -run Catalogue -update")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`(?:\]\(|src=")([^)"#:]*)(#[^)]*)?[)"]`), regexp.MustCompile(`(?m)^#+ (.*)`)
	texts := pages(t)
	for name, text := range texts {
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := name, m[2]
			if m[1] != "" {
				target = path.Join(path.Dir(name), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			named := func(h []string) bool { return anchor == "#"+strings.ReplaceAll(strings.ToLower(h[1]), " ", "-") }
			if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(texts[target], -1), named) {
				t.Errorf("%s: %s has no heading %s", name, target, anchor)
			}
		}
		if name != "README.md" && !strings.Contains(texts["README.md"], "]("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestManualsGoIsCompiled(t *testing.T) {
	compiled := ""
	for _, name := range []string{"example_test.go", "examples/own-estimator/main.go"} {
		code, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		compiled += squeezed(string(code))
	}
	for name, text := range pages(t) {
		for _, code := range blocks(text, "go") {
			if !strings.Contains(compiled, squeezed(code)) {
				t.Errorf("%s shows code that no example has:\n%s", name, code)
			}
		}
	}
}

// prelude makes a page's commands fit to run in an empty folder. bench submit only
// prints, and the commands that test or install the checkout are left to .ci/run.
const prelude = `set -e; trap 'echo "failed: $BASH_COMMAND" >&2' ERR
mkdir tools; ln -s "$CHECKOUT" tools/ratebench; ln -s "$CHECKOUT/examples" .
git() { :; }
go() { case $LONG$1 in
	true@(test|install) | false*) ;;
	truerun) command go build -C "$CHECKOUT" -o "$PWD/program" "$2" && ./program "${@:3}";;
	*) command go "$@";;
esac; }
real() { ` + asBench + `=1 "$SELF" "$@"; }
bench() { case $LONG$1 in
	*submit) real submit --dry-run "${@:2}";;
	falserun) real "$@" --replicates 2 --formats csv,tex,pdf || test $? = 1;;
	*) real "$@";;
esac; }
`

// TestManualsCommands runs each page's sh blocks in a folder of its own. They must
// succeed, or exit 1 where a comment says so, and print the page's console blocks.
// Unless the test is long, as in .ci/run, it takes only the README's bench
// commands, with two replicates.
func TestManualsCommands(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	checkout, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	exits1 := regexp.MustCompile(`(?m)^(.*?) +# exits 1.*`)
	for name, text := range pages(t) {
		script := strings.Join(blocks(text, "sh"), "")
		if script == "" || !testenv.Long() && name != "README.md" {
			continue
		}
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			for word, program := range map[string]string{"r:file": "Rscript", "pdflatex": "pdflatex"} {
				if strings.Contains(script, word) {
					testenv.Need(t, program)
				}
			}
			if strings.Contains(script, "python:file") {
				testenv.NeedPython(t, "scipy")
			}
			script = strings.ReplaceAll(script, "/path/to/ratebench", `"$CHECKOUT"`)
			script = exits1.ReplaceAllString(script, "status=0; $1 || status=$$?; test $$status = 1")
			run := exec.CommandContext(t.Context(), testenv.Need(t, "bash"), "-O", "extglob", "-c", prelude+script)
			run.Dir = t.TempDir()
			run.Env = append(run.Environ(), "SELF="+self, "CHECKOUT="+checkout, fmt.Sprint("LONG=", testenv.Long()))
			var printed, complaints strings.Builder
			run.Stdout, run.Stderr = &printed, &complaints
			if err := run.Run(); err != nil {
				t.Fatalf("%v\n%s", err, &complaints)
			}
			for _, shown := range blocks(text, "console") {
				if !strings.Contains(printed.String(), shown) {
					t.Errorf("the commands did not print\n%s\nbut\n%s", shown, &printed)
				}
			}
		})
	}
}
