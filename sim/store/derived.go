package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// derivedName lists the derived files, a line each.
const derivedName = ".derived"

// A File is derived from the run. Its name is relative to the run's directory.
type File struct {
	Name string
	Data []byte
}

// WriteDerived writes files that the next Begin will remove. If any would
// replace a file that it did not write, it writes none.
func (d *Dir) WriteDerived(files []File) error {
	names, err := d.derived()
	if err != nil {
		return err
	}
	slices.Sort(names)
	var fresh, foreign []string
	for _, f := range files {
		if _, ours := slices.BinarySearch(names, filepath.ToSlash(f.Name)); ours {
			continue
		}
		fresh = append(fresh, filepath.ToSlash(f.Name))
		// A copy of a run may lack the list, and have the very same files.
		if old, there := present(filepath.Join(d.Path, f.Name)); there && (old == nil || !bytes.Equal(old, f.Data)) {
			foreign = append(foreign, f.Name)
		}
	}
	if len(foreign) > 0 {
		const most = 20
		if len(foreign) > most {
			foreign = append(foreign[:most], fmt.Sprintf("and %d more", len(foreign)-most))
		}
		return fmt.Errorf("the fits are stored, but their report would overwrite files in %s that ratebench has no record of writing: %s; move them away, and run this again",
			d.Path, strings.Join(foreign, ", "))
	}
	names = slices.Compact(slices.Sorted(slices.Values(append(names, fresh...))))
	return d.writeAll(append([]File{{derivedName, []byte(strings.Join(names, "\n") + "\n")}}, files...))
}

// present reports whether anything has this path, and returns its contents if
// it is a plain file that can be read.
func present(path string) (data []byte, there bool) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode().IsRegular() {
		data, _ = os.ReadFile(path)
	}
	return data, err == nil
}

func (d *Dir) writeAll(files []File) error {
	for _, f := range files {
		if err := d.write(f.Name, f.Data, false); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dir) derived() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(d.Path, derivedName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

// clean removes the derived files, and what a killed process left half written.
func (d *Dir) clean() error {
	derived, err := d.derived()
	if err != nil {
		return err
	}
	var stale []string
	for _, name := range derived {
		stale = append(stale, name, tempOf(name))
	}
	for _, pattern := range []string{tempPrefix + "*", partsName + "/" + tempPrefix + "*"} {
		temps, _ := fs.Glob(os.DirFS(d.Path), pattern) // it is well formed
		stale = append(stale, temps...)
	}
	root, err := os.OpenRoot(d.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range append(stale, derivedName) {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cannotWrite(d.Path, err)
		}
	}
	return nil
}
