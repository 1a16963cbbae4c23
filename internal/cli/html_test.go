package cli

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ratebench/ratebench/internal/shell"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

const markup = `=a_b & <i>50%</i> | ../c </svg><script>"'`

// awkwardPage makes a page with a pole, a heavy tail, failures and markup in its labels.
func awkwardPage(t *testing.T) (dir string) {
	dir = t.TempDir()
	bench(nil, "run --truth gamma:shape=0.5 --truth cauchy --estimator grenander --sizes 20..80 --replicates 9 --claim-rate -1/3 --formats html",
		"--truth", "normal:label="+markup, "--estimator", "kde:label="+markup, "--out", dir).want(t, exitFindings, "failed fits")
	return dir
}

func TestPageHasItsPartsInOrder(t *testing.T) {
	dir, part := awkwardPage(t), t.TempDir()
	bench(nil, "report --truth cauchy --estimator kde --formats html", dir, "--out", part).want(t, 0)
	if !regexp.MustCompile(`<pre>bench run .*\nbench report --truth cauchy `).MatchString(read(t, part, htmlName)) {
		t.Error("the page of a selection lacks the commands that make it")
	}
	page, at := read(t, dir, htmlName), 0
	for _, part := range []string{
		`id="verdicts"`, "inconclusive", `id="plots"`, "<svg", `id="tables"`, "<table", `id="truths"`, "<svg", "cauchy, replicate",
		`id="failures"`, "the first, replicate", `id="reproduce"`, "bench run --truth gamma:shape=0.5",
	} {
		next := strings.Index(page[at:], part)
		if next < 0 {
			t.Fatalf("the page lacks %q after byte %d", part, at)
		}
		at += next
	}
	if strings.Contains(page, "<i>") || strings.Contains(page, "<script") {
		t.Error("a label became markup")
	}
}

func TestCommandOnThePageReadsBack(t *testing.T) {
	words := []string{"bench", markup, "", "a b", "$(x) `y` \\ *", "kde:h=0.9*n^-0.2", "line\nbreak", "~", "--seed=2"}
	out, err := exec.Command(testenv.Need(t, "sh"), "-c", `printf '%s\0' `+shell.Join(words...)).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestTypicalEstimatesOutliveTheirProgramButNotTheirRun(t *testing.T) {
	var mu atomic.Int64
	own := []sim.Scenario{{
		Name: "own", Truths: []sim.Truth{truths.Normal(0, 1)}, Sizes: []int{10}, Replicates: 3,
		Estimators: []sim.Estimator{sim.Func("fixed", func([]float64) (func(float64) float64, error) {
			law := truths.Normal(float64(mu.Load()), 2)
			return func(x float64) float64 { return testenv.At(law.Density, x) }, nil
		})},
	}}
	dir := t.TempDir()
	shows := func(want bool) {
		t.Helper()
		if page := read(t, dir, htmlName); strings.Contains(page, "own: normal, replicate") != want || strings.Contains(page, "cannot fit it again") == want {
			t.Errorf("want a typical estimate: %v", want)
		}
	}
	bench(own, "run --formats html --out", dir).want(t, exitOK)
	bench(nil, "report --formats html", dir).want(t, exitOK)
	shows(true)
	bench(own, "run --formats csv --seed 2 --out", dir).want(t, exitOK)
	bench(nil, "report --formats html", dir).want(t, exitOK)
	shows(false)
	mu.Store(1) // other code, under the same name
	bench(own, "report --formats html", dir).want(t, exitOK)
	shows(false)
	mu.Store(0)
	bench(own, "report --formats html", dir).want(t, exitOK)
	shows(true)
}

func chromium(t *testing.T, args ...string) []byte {
	t.Helper()
	args = append(strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"), args...)
	if args = append(args, "--user-data-dir="+t.TempDir()); os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "chromium"), args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestPageInABrowser(t *testing.T) {
	testenv.Need(t, "chromium")
	t.Parallel()
	dir := awkwardPage(t)
	frame := filepath.Join(t.TempDir(), "phone.html")
	err := os.WriteFile(frame, fmt.Appendf(nil, `<!doctype html><meta charset=utf-8><script>function look(w) {
		const d = w.document, widths = [...d.querySelectorAll("svg")].map(s => s.getBoundingClientRect().width)
		document.title = JSON.stringify({
			Overflow: d.documentElement.scrollWidth - d.documentElement.clientWidth, Pictures: widths.length, Narrowest: Math.min(...widths),
			Foreign: d.querySelectorAll("i, script, img, link, [src], [href]:not([href^='#'])").length + w.performance.getEntriesByType("resource").length,
			Cells: [...d.querySelectorAll("td")].map(c => c.textContent.trim())})
	}</script><iframe width=360 height=640 onload="look(this.contentWindow)" srcdoc="%s"></iframe>`, html.EscapeString(read(t, dir, htmlName))), 0o666)
	if err != nil {
		t.Fatal(err)
	}
	var seen struct {
		Overflow, Pictures, Foreign int
		Narrowest                   float64
		Cells                       []string
	}
	title := regexp.MustCompile(`<title>(\{.*?\})</title>`).FindSubmatch(chromium(t, "--dump-dom", "file://"+frame))
	if title == nil || json.Unmarshal([]byte(html.UnescapeString(string(title[1]))), &seen) != nil {
		t.Fatalf("the page did not load: %q", title)
	}
	if seen.Overflow != 0 || seen.Foreign != 0 || seen.Pictures < 6 || seen.Narrowest < 300 || !slices.Contains(seen.Cells, markup) {
		t.Errorf("at a phone's width: %+v", seen)
	}

	chromium(t, "--print-to-pdf="+filepath.Join(dir, "print.pdf"), "file://"+filepath.Join(dir, htmlName))
	if pages := strings.Count(read(t, dir, "print.pdf"), "/Type /Page\n"); pages < 2 || pages > 12 {
		t.Errorf("it prints on %d pages", pages)
	}
}
