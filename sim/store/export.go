package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

// exportedName lists the files that Export wrote, a hash and a name to a line.
const exportedName = ".ratebench-files"

// Export writes derived files to a directory that holds no run, such as that of
// a paper. It replaces only files that it wrote and that have not changed since.
// If another is in the way, it writes nothing.
func Export(path string, files []File) error {
	if _, err := ReadManifest(path); err == nil {
		return fmt.Errorf("%s holds a run, whose own files would be overwritten; choose another directory", path)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return cannotWrite(path, err)
	}
	// Exports take turns, as under `make -j`, where the directory itself can be
	// locked. A lock file would be litter among the user's own.
	if lock := flock.New(path, flock.SetFlag(os.O_RDONLY)); lock.Lock() == nil {
		defer lock.Unlock()
	}
	data, err := os.ReadFile(filepath.Join(path, exportedName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cannotWrite(path, err)
	}
	entry := func(name string, data []byte) string { return fmt.Sprintf("%016x %s\n", xxhash.Sum64(data), name) }
	ours := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		ours[line] = true
	}
	var replaced []string
	for _, f := range files {
		ours[entry(f.Name, f.Data)] = true
		name := filepath.Join(path, f.Name)
		old, there := present(name)
		if !there {
			continue
		}
		if old == nil || !ours[entry(f.Name, old)] {
			return fmt.Errorf("%s was not written by ratebench, or has been edited since; move it away, or choose another directory", name)
		}
		if !slices.Equal(old, f.Data) {
			replaced = append(replaced, entry(f.Name, old))
		}
	}
	d := &Dir{Path: path}
	record := func() error {
		return d.write(exportedName, []byte(strings.Join(slices.Sorted(maps.Keys(ours)), "")), false)
	}
	// The list names both versions of a file while either may be on disk.
	if err := record(); err != nil {
		return err
	}
	if err := d.writeAll(files); err != nil {
		return err
	}
	for _, line := range replaced {
		delete(ours, line)
	}
	return record()
}
