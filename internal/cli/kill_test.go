//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
)

// A child is the command in a process of its own.
type child struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	done           chan struct{}
}

// prepare sets up a command line to be run in dir, after some shell commands.
// Each fit of its scenario slow waits for the pause.
func prepare(dir, shell string, pause time.Duration, line string) *child {
	c := &child{done: make(chan struct{})}
	program, _ := os.Executable()
	c.Cmd = exec.Command("/bin/sh", append([]string{"-c", shell + "\n" + `exec "$0" "$@"`, program}, strings.Fields(line)...)...)
	c.Dir, c.Env = dir, append(os.Environ(), commandVariable+"="+pause.String())
	c.Stdout, c.Stderr = &c.stdout, &c.stderr
	return c
}

func (c *child) start(t *testing.T) *child {
	t.Helper()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { c.Wait(); close(c.done) }()
	t.Cleanup(func() { c.Process.Kill(); <-c.done })
	return c
}

// until returns once the condition holds, or the child has ended.
func (c *child) until(holds func() bool) {
	for !holds() {
		select {
		case <-c.done:
			return
		case <-time.After(200 * time.Microsecond):
		}
	}
}

// await returns once a file in the child's directory matches, or the child has ended.
func (c *child) await(pattern string) {
	c.until(func() bool { found, _ := filepath.Glob(filepath.Join(c.Dir, pattern)); return found != nil })
}

func (c *child) result() result {
	<-c.done
	return result{c.ProcessState.ExitCode(), c.stdout.String(), c.stderr.String()}
}

// derivedFiles returns the files of the run in dir, but for its parts and times.
func derivedFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for path, data := range contents(t, dir) {
		if name, _ := filepath.Rel(dir, path); !strings.HasPrefix(filepath.Base(name), "part-") && filepath.Base(name) != "timing.csv" {
			files[name] = data
		}
	}
	return files
}

// Each run starts in a directory that holds one with another seed, and so has
// fits to set aside and files to remove.
func TestKilledRunsResumeToTheSameBytes(t *testing.T) {
	t.Parallel()
	line := "run --workers 2 --out run " + testenv.Pick("--formats csv,md,svg", "")
	earlier, whole := t.TempDir(), t.TempDir()
	for replicates := range testenv.Pick(3, 40) {
		bench(slowScenario(0), "run --seed 2 --formats csv", fmt.Sprint("--replicates=", replicates+1), "--out", filepath.Join(earlier, "run")).want(t, exitOK)
	}
	os.CopyFS(whole, os.DirFS(earlier))
	prepare(whole, "", 0, line).start(t).result().want(t, exitOK)
	want, wantEarlier := derivedFiles(t, whole), slices.Sorted(maps.Values(contents(t, filepath.Join(whole, "run", "earlier"))))

	// A signal comes at random within some time after a file appears.
	moments := []struct {
		name, after   string
		within, pause time.Duration
	}{
		{"once fits are stored", "run/replicates/part-*", 500 * time.Millisecond, 10 * time.Millisecond},
		{"while files are written", "run/.derived", time.Millisecond, 0},
		{"while fits are set aside", "run/earlier", 300 * time.Microsecond, 0},
		{"while the report is made", "run/replicates/part-*", 100 * time.Millisecond, 0},
		{"at any time", "run", 3 * time.Second, 10 * time.Millisecond},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var stopped atomic.Int64
	t.Run("trial", func(t *testing.T) {
		for trial := range testenv.Pick(3, 50) {
			moment := moments[trial%len(moments)]
			signal := []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}[trial%3]
			delay := time.Duration(random.Int64N(int64(moment.within)))
			t.Run(fmt.Sprint(trial, " ", signal, " ", moment.name), func(t *testing.T) {
				t.Parallel()
				// A signal that comes after the end proves nothing, so the long test tries again.
				for attempt := range testenv.Pick(1, 10) {
					dir := t.TempDir()
					os.CopyFS(dir, os.DirFS(earlier))
					c := prepare(dir, "", moment.pause, line).start(t)
					if moment.after != "run" && moment.after != "run/earlier" {
						c.until(func() bool { return strings.Contains(read(t, dir, "run/manifest.json"), `"seed": 1`) })
					}
					c.await(moment.after)
					time.Sleep(delay >> attempt)
					c.Process.Signal(signal)
					killed := c.result()
					if killed.status != exitOK && killed.status != -1 {
						killed.want(t, exitIncomplete, "new fits are saved")
					}

					resumed := prepare(dir, "", 0, line).start(t).result()
					if resumed.want(t, exitOK); strings.Contains(moment.after, "part-") && strings.Contains(resumed.stdout, "600 new fits") {
						t.Error("stored work was done again")
					}
					got := derivedFiles(t, dir)
					for _, name := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
						if data, ok := got[name]; !ok || data != want[name] {
							t.Errorf("%s is not as after an undisturbed run", name)
						}
					}
					if !slices.Equal(wantEarlier, slices.Sorted(maps.Values(contents(t, filepath.Join(dir, "run", "earlier"))))) {
						t.Error("the run that was set aside is not whole")
					}
					if killed.status != exitOK {
						stopped.Add(1)
						return
					}
				}
			})
		}
	})
	if t.Logf("%d runs were stopped before their end", stopped.Load()); stopped.Load() < testenv.Pick[int64](1, 50) {
		t.Error("too few runs were stopped")
	}
}

func TestARunUnderNohupOutlivesItsTerminalAndKeepsOthersOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := prepare(dir, `trap "" HUP`, 10*time.Millisecond, "run --workers 1 --replicates 40 --formats csv --out run").start(t)
	c.await("run/replicates")
	c.Process.Signal(syscall.SIGHUP)
	c.Process.Signal(syscall.SIGSTOP)
	bench(nil, small, "--out", filepath.Join(dir, "run")).want(t, exitUsage, "another process is writing")
	c.Process.Signal(syscall.SIGCONT)
	c.result().want(t, exitOK, "80 new fits")
}
