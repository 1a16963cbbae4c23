//go:build unix

package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/ratebench/ratebench/sim/store"
)

// stored returns the contents of the parts of the run in dir, set aside or not.
func stored(t *testing.T, dir string) map[string]string {
	parts := map[string]string{}
	for path, data := range contents(t, dir) {
		if name := filepath.Base(path); strings.HasPrefix(name, "part-") {
			parts[name] = data
		}
	}
	return parts
}

func TestDamageIsNamedByEveryCommandAndChangesNothing(t *testing.T) {
	t.Parallel()
	good, other := t.TempDir(), t.TempDir()
	bench(nil, small, "--out", good).want(t, exitOK)
	bench(nil, small+"--seed 2", "--out", other).want(t, exitOK)
	var name, part string
	for name, part = range stored(t, good) {
	}
	flipped := func(i int) string { return part[:i] + string([]byte{part[i] ^ 4}) + part[i+1:] }
	const added = "replicates/part-20000101T000000-AAAAAAAA.parquet"
	cases := []struct{ file, data, want string }{
		{"replicates/" + name, part[:len(part)/2], "cut short"},
		{"replicates/" + name, "", "cut short"},
		{"replicates/" + name, flipped(100), "damaged"},
		{"replicates/" + name, flipped(len(part) - 600), "damaged"},
		{added, "a,b\n1,2\n", "move it away"},
		{"replicates/mine.parquet", part, "is not a part"},
		{"manifest.json", strings.Replace(read(t, good, "manifest.json"), `"ratebench_format": 1`, `"ratebench_format": 99`, 1), "use a newer one"},
		{"manifest.json", read(t, good, "manifest.json")[:100], "damaged"},
	}
	for _, theirs := range stored(t, other) {
		cases = append(cases, struct{ file, data, want string }{added, theirs, "drawn with seed 2"})
	}
	for _, c := range cases {
		dir, target := t.TempDir(), t.TempDir()
		os.CopyFS(dir, os.DirFS(good))
		os.CopyFS(target, os.DirFS(good))
		os.WriteFile(filepath.Join(dir, c.file), []byte(c.data), 0o666)
		before := contents(t, dir, target)
		for _, r := range []result{
			bench(nil, small+"--replicates 6", "--out", dir), bench(nil, "report", dir),
			bench(nil, "compare", good, dir), bench(nil, "compare", dir, good), merge(dir, good), merge(target, dir),
		} {
			r.want(t, exitUsage, filepath.Join(dir, c.file), c.want)
		}
		if !maps.Equal(before, contents(t, dir, target)) {
			t.Errorf("%s: files changed", c.want)
		}
		// The advice works.
		if c.file != "manifest.json" {
			if os.Remove(filepath.Join(dir, c.file)); strings.HasSuffix(c.file, name) {
				bench(nil, "report --formats none", dir).want(t, exitIncomplete, "10 errors are not computed")
			}
			if bench(nil, small, "--out", dir).want(t, exitOK); read(t, dir, "summary.csv") != read(t, good, "summary.csv") {
				t.Errorf("%s: the run was not mended", c.want)
			}
		}
	}
}

func TestOneProcessWritesAndOthersMayRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bench(nil, small, "--out", dir).want(t, exitOK)
	held, err := store.Lock(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	before := contents(t, dir)
	for _, r := range []result{bench(nil, small+"--seed 2", "--out", dir), bench(nil, "report", dir), merge(dir, shard(t, small, 1, 2))} {
		r.want(t, exitUsage, "another process is writing")
	}
	for _, r := range []result{bench(nil, "report --formats none", dir), bench(nil, "compare", dir, dir), merge(t.TempDir(), dir)} {
		r.want(t, exitOK)
	}
	if !maps.Equal(before, contents(t, dir)) {
		t.Error("files changed")
	}
}

// A limit on the size of files stands for a disk that is full, or nearly so.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	dir, more := t.TempDir(), small+"--replicates 500 "
	run := filepath.Join(dir, "run")
	bench(nil, small, "--out", run).want(t, exitOK)
	bench(nil, more, "--out", filepath.Join(dir, "whole")).want(t, exitOK)
	before := stored(t, run)
	for _, c := range []struct {
		blocks, status int // of 512 or 1024 bytes, by the shell
		line           string
	}{
		{0, exitUsage, small + "--out run --seed 2"},
		{0, exitUsage, more + "--out run"},
		{6, exitIncomplete, more + "--out run"},
		{6, exitUsage, "merge --out run whole"},
		{6, exitUsage, "report run --formats csv,svg"},
		{0, exitUsage, "compare whole whole --markdown compare.md"},
	} {
		prepare(dir, fmt.Sprint("ulimit -f ", c.blocks), 0, c.line).start(t).result().want(t, c.status, "file too large")
		if temps, _ := filepath.Glob(filepath.Join(run, "*", ".ratebench-tmp-*")); temps != nil || !maps.Equal(before, stored(t, run)) {
			t.Errorf("%s changed the parts, or left %v", c.line, temps)
		}
	}
	if bench(nil, more, "--out", run).want(t, exitOK, "990 new fits"); read(t, run, "summary.csv") != read(t, dir, "whole", "summary.csv") {
		t.Error("the numbers differ from those of an undisturbed run")
	}
}

func TestAReadOnlyRunCanBeReadAndIsLeftAlone(t *testing.T) {
	if os.Getuid() == 0 && runtime.GOOS != "linux" {
		t.Skip("skipped: root may write anywhere")
	}
	t.Parallel()
	dir := t.TempDir()
	run := filepath.Join(dir, "run")
	bench(nil, small, "--out", run).want(t, exitOK)
	allow := func(write fs.FileMode) {
		filepath.WalkDir(run, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o555|write) })
	}
	allow(0)
	defer allow(0o200)
	os.Chmod(dir, 0o777)
	os.Chmod(filepath.Dir(dir), 0o755)
	before := contents(t, run)
	for line, status := range map[string]int{
		small + "--out run": exitUsage, small + "--out run --seed 2": exitUsage, small + "--out run/new": exitUsage,
		"report run --formats csv": exitUsage, "merge --out run run": exitUsage,
		"report run --formats none": exitOK, "report run --formats csv --out paper": exitOK,
		"compare run run": exitOK, "merge --formats csv --out copy run": exitOK,
	} {
		c := prepare(dir, "", 0, line)
		if os.Getuid() == 0 {
			const nobody = 65534
			c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			c.Path, c.Args = "/proc/self/exe", c.Args[3:] // its own folder is closed to that user
		}
		if r := c.start(t).result(); status == exitOK {
			r.want(t, status)
		} else {
			r.want(t, status, "cannot write to run", "permission denied")
		}
	}
	if !maps.Equal(before, contents(t, run)) {
		t.Error("files changed")
	}
}

func TestAReportOverwritesNoFileOfTheUsers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bench(nil, small, "--out", dir).want(t, exitOK)
	os.WriteFile(filepath.Join(dir, "report.md"), []byte("mine"), 0o666)
	bench(nil, "report --formats csv,md", dir).want(t, exitUsage, "no record of writing: report.md;")
	bench(nil, small+"--replicates 6 --formats md", "--out", dir).want(t, exitUsage, "the fits are stored", "2 new fits")
	if bench(nil, "report --formats csv", dir).want(t, exitOK); read(t, dir, "report.md") != "mine" {
		t.Error("the file was overwritten")
	}
	// A copy without the hidden files still knows its own.
	os.Remove(filepath.Join(dir, ".derived"))
	bench(nil, "report --formats csv", dir).want(t, exitOK)
}
