package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ratebench/ratebench/sim"
)

// runWith returns a run with a part for each replicate, of a script and of kde.
func runWith(t *testing.T, failure string, replicates ...int64) *Dir {
	d := emptyRun(t)
	err := d.SetScripts(map[string]sim.Provenance{"script": {ID: "old"}})
	for _, r := range replicates {
		w := d.NewWriter()
		err = errors.Join(err, w.Write([]Row{{Estimator: "kde", Replicate: r}, {Estimator: "script", Replicate: r, Failure: failure}}), w.Flush())
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// keys lists the distinct rows of a run, with a star on a transient failure.
func keys(t *testing.T, dir string) string {
	set := map[string]bool{}
	m, err := ReadManifest(dir)
	if err == nil {
		err = Scan(dir, m, func(_ Build, rows []Row) {
			for _, r := range rows {
				set[fmt.Sprint(r.Estimator[:1], r.Replicate, map[bool]string{true: "*"}[r.Transient()])] = true
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, recorded := m.Scripts["script"]; !recorded && (set["s1"] || set["s2"] || set["s3"]) {
		t.Errorf("%s has a script's fits, and no record of its code", dir)
	}
	return strings.Join(slices.Sorted(maps.Keys(set)), " ")
}

// state lists the rows of a run, and after a bar those of each earlier one.
func state(t *testing.T, dir string) string {
	text := keys(t, dir)
	earlier, _ := filepath.Glob(filepath.Join(dir, earlierName, "*"))
	for _, run := range earlier {
		text += "|" + keys(t, run)
	}
	return text
}

// atEachStep calls look before each rename and removal, until undo is called.
// An error from look is that of the step, which then does not happen.
func atEachStep(look func() error) (undo func()) {
	rename = func(from, to string) error {
		if err := look(); err != nil {
			return err
		}
		return os.Rename(from, to)
	}
	remove = func(name string) error {
		if err := look(); err != nil {
			return err
		}
		return os.Remove(name)
	}
	return func() { rename, remove = os.Rename, os.Remove }
}

// Each change is killed before each of its steps, and also fails at each. No fit
// may be lost, and doing it again must end as if nothing had happened.
func TestChangesSurviveDeathAndFailureAtEveryStep(t *testing.T) {
	shard := runWith(t, "", 2, 3).Path
	for name, c := range map[string]struct {
		failure string
		change  func(*Dir) error
		want    string
	}{
		"SetAside": {"", func(d *Dir) error {
			if _, err := d.SetAside(); err != nil {
				return err
			}
			return d.Begin(&Manifest{Format: Format, Seed: 2})
		}, "|k1 k2 s1 s2"},
		"SetAsideScript": {"", func(d *Dir) error { _, err := d.SetAsideScript("script"); return err }, "k1 k2|s1 s2"},
		"Remove":         {TransientNote, func(d *Dir) error { return d.Remove((*Row).Transient) }, "k1 k2"},
		"Absorb":         {TransientNote, func(d *Dir) error { _, err := d.Absorb(d.Manifest, shard); return err }, "k1 k2 k3 s1* s2 s3"},
	} {
		finish := func(how, path string) {
			d, err := Lock(path, nil)
			if err != nil {
				t.Fatalf("%s, %s: %v", name, how, err)
			}
			defer d.Close()
			if got := state(t, path); !strings.Contains(got, "k1 k2") || c.failure == "" && !strings.Contains(got, "s1 s2") {
				t.Errorf("%s, %s: fits are lost or parted: %s", name, how, got)
			}
			if d.Manifest.Seed != 2 {
				err = c.change(d)
			}
			if got := state(t, path); err != nil || got != c.want {
				t.Errorf("%s, %s: it ends with %q and error %v, want %q", name, how, got, err, c.want)
			}
		}
		d := runWith(t, c.failure, 1, 2)
		var copies []string
		undo := atEachStep(func() error {
			copies = append(copies, t.TempDir())
			return os.CopyFS(copies[len(copies)-1], os.DirFS(d.Path))
		})
		err := c.change(d)
		if undo(); err != nil || len(copies) < 4 {
			t.Fatalf("%s took %d steps, with error %v", name, len(copies), err)
		}
		for step, path := range copies {
			finish(fmt.Sprint("killed before step ", step), path)

			d, steps, full := runWith(t, c.failure, 1, 2), 0, errors.New("no space")
			undo := atEachStep(func() error { steps++; return map[int]error{step + 1: full}[steps] })
			err := c.change(d)
			if undo(); !errors.Is(err, full) {
				t.Errorf("%s hid the failure of step %d: %v", name, step, err)
			}
			d.Close()
			finish(fmt.Sprint("failing at step ", step), d.Path)
		}
	}
}

func TestEveryWrongByteOfAPartIsSeen(t *testing.T) {
	d := runWith(t, "", 1)
	parts, _ := filepath.Glob(filepath.Join(d.Path, partsName, "*"))
	whole, _ := os.ReadFile(parts[0])
	read := func() (got string, err error) {
		err = Scan(d.Path, d.Manifest, func(b Build, rows []Row) { got += fmt.Sprint(b, rows) })
		return got, err
	}
	want, err := read()
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(parts[0], os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	key := strings.LastIndex(string(whole), checksumKey)
	for i := range whole {
		file.WriteAt([]byte{whole[i] ^ 1<<(i%8)}, int64(i))
		got, err := read()
		file.WriteAt(whole[i:i+1], int64(i))
		harmless := key <= i && i < key+len(checksumKey) && got == want // it only hides the checksum
		if !harmless && (err == nil || !strings.Contains(err.Error(), parts[0])) {
			t.Fatalf("with byte %d of %d wrong, it reads as %s, with error %v", i, len(whole), got, err)
		}
	}
}

func TestExportsToOneDirectoryTakeTurns(t *testing.T) {
	dir := t.TempDir()
	for _, text := range []string{"first", "second"} {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				if err := Export(dir, []File{{fmt.Sprint("table", i), []byte(text)}}); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	}
}
