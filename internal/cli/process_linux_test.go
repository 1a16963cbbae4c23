package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim/store"
)

// It is not parallel: a process started meanwhile would hold the copy open for writing.
func TestARebuildDuringARunDoesNotClaimItsFits(t *testing.T) {
	dir := t.TempDir()
	// The trial fit's pause comes before the program identifies itself.
	c := prepare(dir, "", 200*time.Millisecond, "run --sizes 20 --replicates 1 --formats none --out run")
	program := filepath.Join(dir, "bench")
	if err := os.WriteFile(program, []byte(read(t, c.Args[3])), 0o777); err != nil {
		t.Fatal(err)
	}
	c.Path, c.Args = program, c.Args[3:]
	c.start(t)
	os.Remove(program)
	os.WriteFile(program, []byte("other code"), 0o777)
	c.result().want(t, exitOK)
	this, _ := store.ThisBuild()
	if m, err := store.ReadManifest(filepath.Join(dir, "run")); err != nil || m.Build.ID != this.ID {
		t.Errorf("the manifest is %+v (%v), and the build that ran is %s", m, err, this.ID)
	}
}

func TestUnderAMemoryCapWhatDoesNotFitIsRefused(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("skipped: the race detector needs terabytes of addresses")
	}
	t.Parallel()
	// The Go runtime takes 1.2 GB of these 2 GB.
	const short, one = "does not fit in memory", "run --replicates 1 --formats none --truth cauchy "
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		small:                                {exitOK, ""},
		small + "--sizes 5e7":                {exitUsage, short},
		small + "--replicates 20000000":      {exitUsage, short},
		one + "--sizes 1e7 --estimator good": {exitUsage, "the estimator good " + short},
		one + "--sizes 5e6 --estimator kde --estimator histogram:h=heldout": {exitUsage, "the estimator histogram:h=heldout " + short},
		one + "--sizes 2e7 --estimator kde --metric kl":                     {exitUsage, "the metric kl " + short},
		one + "--sizes 3e5 --estimator kde:h=1e-8":                          {exitFindings, "a view of"},
	} {
		c := prepare(t.TempDir(), "ulimit -v 2000000", 0, line)
		c.Env = append(c.Env, "GOMAXPROCS=2")
		c.start(t).result().want(t, want.status, want.text)
	}
}

func TestUnderAMemoryCapWhatIsAdmittedRuns(t *testing.T) {
	if !testenv.Long() {
		t.Skip("skipped: it fills half a gigabyte for each estimator")
	}
	for _, what := range []string{
		"kde:h=double", "kde --metric kl", "kde:kernel=epanechnikov --metric sup", "kde:h=heldout", "histogram", "histogram:h=heldout",
		"good --metric ks", "unimodal", "logconcave", "ecdf --metric ks", "convsieve:h=0.1",
	} {
		run := func(n float64) result {
			c := prepare(t.TempDir(), "ulimit -v 2000000", 0, fmt.Sprintf("run --truth cauchy --replicates 2 --formats csv --sizes %.0f --estimator %s", n, what))
			c.Env = append(c.Env, "GOMAXPROCS=2")
			return c.start(t).result()
		}
		var need, have float64
		_, figures, _ := strings.Cut(run(1e9).stderr, "it needs about")
		if _, err := fmt.Sscanf(figures, "%g GB, and there are %g", &need, &have); err != nil {
			t.Fatalf("%s: %q: %v", what, figures, err)
		}
		// What there is varies by an arena from one start to the next.
		run(1e9*(have-0.06)/need).want(t, exitOK)
	}
}
