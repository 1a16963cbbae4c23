package cli

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

const sharded = "run --truth mw6 --truth exponential --estimator kde --estimator histogram --metric l1 --metric ks --sizes 30,90 --replicates 10 --formats csv "

// shard runs one, and returns its directory.
func shard(t *testing.T, line string, index, count int) string {
	t.Helper()
	dir := t.TempDir()
	bench(nil, line, fmt.Sprintf("--shard=%d/%d", index, count), "--out", dir).want(t, exitOK, fmt.Sprintf("Shard %d/%d is complete", index, count))
	return dir
}

func merge(out string, shards ...string) result {
	return bench(nil, "merge --formats csv --out", append([]string{out}, shards...)...)
}

// contents returns every file under the directories.
func contents(t *testing.T, dirs ...string) map[string]string {
	files := map[string]string{}
	for _, dir := range dirs {
		filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() {
				files[path] = read(t, path)
			}
			return nil
		})
	}
	return files
}

func editManifest(t *testing.T, dir string, edit func(*store.Manifest)) {
	t.Helper()
	m, err := store.ReadManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	edit(m)
	data, _ := json.Marshal(m)
	if err := os.WriteFile(filepath.Join(dir, "manifest.json"), data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestSevenMergedShardsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	whole, out := t.TempDir(), t.TempDir()
	bench(nil, sharded, "--out", whole).want(t, exitOK)
	var shards []string
	for i := range 7 {
		shards = append(shards, shard(t, sharded, i+1, 7))
	}
	bench(nil, "report", shards[2]).want(t, exitIncomplete, "is shard 3/7")
	before := contents(t, shards...)

	// One shard is being written, and one has only just begun.
	writing, err := store.Lock(shards[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	defer writing.Close()
	merge(out, shards[0], shards[4], shards[5], t.TempDir()).want(t, exitIncomplete, "shards: 2-4,7 of 7", "l1 of kde on mw6, n = 90, lacks")
	// Late ones, a duplicate, and an overlapping shard of another split.
	merge(out, shards[1], shards[2], shards[2], shard(t, sharded, 1, 2), shards[3], shards[6]).want(t, exitOK)
	merge(out, shards...).want(t, exitOK, "\n0 new rows")
	for _, file := range []string{"summary.csv", "rates.csv"} {
		if read(t, out, file) != read(t, whole, file) {
			t.Errorf("%s differs from that of one process", file)
		}
	}
	if !maps.Equal(before, contents(t, shards...)) {
		t.Error("merging changed a shard")
	}
	m, _ := store.ReadManifest(out)
	rows := 0
	if err := store.Scan(out, m, func(_ store.Build, batch []store.Row) { rows += len(batch) }); err != nil || rows != 2*2*2*2*10 {
		t.Errorf("the merged run has %d rows, and error %v", rows, err)
	}
	if want := slices.Concat([]string{"bench"}, strings.Fields(sharded), []string{"--out", out}); !slices.Equal(m.Command, want) {
		t.Errorf("the merged run's command is %q", m.Command)
	}

	bench(nil, sharded+"--replicates 11 --out", out).want(t, exitOK, "\n8 new fits")
	merge(out, shards...).want(t, exitOK, "\n0 new rows")
	bench(nil, sharded+"--replicates 11 --out", out).want(t, exitOK, "\n0 new fits")
}

func TestMergeRefusesBeforeItWrites(t *testing.T) {
	t.Parallel()
	good, held := shard(t, small, 1, 2), t.TempDir()
	merge(held, good).want(t, exitIncomplete)
	edited := func(edit func(*store.Manifest)) string {
		dir := shard(t, small, 2, 2)
		editManifest(t, dir, edit)
		return dir
	}
	script := func(hash string) func(*store.Manifest) {
		return func(m *store.Manifest) {
			m.Scripts = map[string]sim.Provenance{"r:file=est.R": {ID: hash, Files: map[string]string{"est.R": hash}}}
		}
	}
	damaged := shard(t, small, 2, 2)
	parts, _ := filepath.Glob(filepath.Join(damaged, "replicates", "*"))
	os.Truncate(parts[0], 100)
	before := contents(t, held, good)

	for text, bad := range map[string][]string{
		"seed 2":            {shard(t, small+"--seed 2", 2, 2)},
		"other code":        {edited(func(m *store.Manifest) { m.Build.ID = "another" })},
		"another request":   {shard(t, small+"--sizes 70", 2, 2)},
		"est.R has changed": {edited(script("a")), edited(script("b"))},
	} {
		fresh := filepath.Join(t.TempDir(), "new")
		merge(fresh, append([]string{good}, bad...)...).want(t, exitUsage, text)
		if _, err := os.Stat(fresh); err == nil {
			t.Errorf("%s: the directory was made", text)
		}
		merge(held, bad...).want(t, exitUsage)
	}
	merge(held, damaged).want(t, exitUsage, "cannot read")
	merge(held, filepath.Join(held, "absent")).want(t, exitUsage, "holds no run")
	merge(good, good, shard(t, small, 2, 2)).want(t, exitUsage, "it is shard 1/2")
	if !maps.Equal(before, contents(t, held, good)) {
		t.Error("a refused merge changed files")
	}
}

// The directory is as --keep leaves it: with another build's fits, some of them unchecked.
func TestMergeRefusesUncheckedFitsOfAnotherBuild(t *testing.T) {
	t.Parallel()
	both, source, kept := small+"--estimator histogram ", t.TempDir(), t.TempDir()
	bench(nil, both, "--out", source).want(t, exitOK)
	m, _ := store.ReadManifest(source)
	m.Build.ID = "another"
	dir, err := store.Lock(kept, nil)
	if err != nil || dir.Begin(m) != nil {
		t.Fatal("cannot begin a run: ", err)
	}
	w := dir.NewWriter()
	store.Scan(source, m, func(_ store.Build, rows []store.Row) { w.Write(rows) })
	w.Flush()
	dir.Close()
	bench(nil, small+"--keep", "--out", kept).want(t, exitOK, "reusing")
	merge(kept, source).want(t, exitUsage, "only `run` can check them")
	bench(nil, both, "--out", kept).want(t, exitOK, "reusing")
	merge(kept, source).want(t, exitOK)
}

func TestShardsMayBeEmptyAndHaveTheirOwnDirectories(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = "run --truth normal --estimator kde --sizes 50 --replicates 2 --shard"
	for i, fits := range []string{"1 new fits", "1 new fits", "0 new fits"} {
		bench(nil, line, fmt.Sprint(i+1, "/3")).want(t, exitOK, fits)
	}
	merge("empty", "results/adhoc.shard-3-of-3").want(t, exitIncomplete, "shards: 1-2 of 3")
	merge("all", "results/adhoc.shard-1-of-3", "results/adhoc.shard-2-of-3").want(t, exitOK)
	for _, bad := range []string{"0/3", "4/3", "0/0", "1", "a/b", "", "1/10001", "1/2/3"} {
		bench(nil, line, bad).want(t, exitUsage, "expected I/N")
	}
}
