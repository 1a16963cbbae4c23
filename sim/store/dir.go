package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// A Dir is a run's directory, locked for writing.
type Dir struct {
	Path string

	// Manifest is the stored one, or nil in a new directory.
	Manifest *Manifest

	lock *flock.Flock
}

const (
	lockName    = ".lock"
	derivedName = ".derived" // lists the derived files, a line each
	tempPrefix  = ".ratebench-tmp-"
)

// Lock opens path for writing, and creates it if need be. It fails if another
// process holds it. A directory without a run must not hold any of the reserved
// names, which will be those of derived files: they would be someone else's.
func Lock(path string, reserved []string) (*Dir, error) {
	check := func() (*Manifest, error) {
		m, err := ReadManifest(path)
		if !errors.Is(err, ErrNoRun) {
			return m, err
		}
		for _, name := range append([]string{partsName}, reserved...) {
			if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
				return nil, fmt.Errorf("%s holds no run but has %s, which a run would overwrite; choose another directory", path, name)
			}
		}
		return nil, nil
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", path, err)
	}
	// Once to leave no lock file among another program's, and again under the lock.
	if _, err := check(); err != nil {
		return nil, err
	}
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetPermissions(0o666))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another process is writing to %s; wait for it, or choose another directory", path)
	}
	if d.Manifest, err = check(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close releases the lock.
func (d *Dir) Close() error { return d.lock.Unlock() }

// Begin makes m the manifest. It removes the files derived from the request
// before, and what a killed process left half written. If m has no Scripts, it
// gets those of the stored fits.
func (d *Dir) Begin(m *Manifest) error {
	if m.Scripts == nil && d.Manifest != nil {
		m.Scripts = d.Manifest.Scripts
	}
	stale, err := d.derived()
	if err != nil {
		return err
	}
	for _, folder := range []string{".", partsName} {
		temps, _ := fs.Glob(os.DirFS(d.Path), filepath.ToSlash(filepath.Join(folder, tempPrefix+"*"))) // the pattern is well formed
		stale = append(stale, temps...)
	}
	root, err := os.OpenRoot(d.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range append(stale, derivedName) {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot write to %s: %w", d.Path, err)
		}
	}
	if err := d.writeManifest(manifestName, m); err != nil {
		return err
	}
	d.Manifest = m
	return os.MkdirAll(filepath.Join(d.Path, partsName), 0o777)
}

func (d *Dir) writeManifest(name string, m *Manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return d.write(name, append(data, '\n'), true)
}

// SetAside moves the stored fits to a new folder earlier/N, which is a run of
// its own, and returns that folder. It returns "" if there are no fits.
func (d *Dir) SetAside() (folder string, err error) {
	parts, err := partNames(d.Path)
	if err == nil && len(parts) > 0 {
		folder, err = d.newEarlier(d.Manifest)
	}
	if err != nil {
		return "", err
	}
	for _, name := range parts {
		if err := os.Rename(filepath.Join(d.Path, partsName, name), filepath.Join(folder, partsName, name)); err != nil {
			return "", err
		}
	}
	if d.Manifest != nil {
		d.Manifest.Scripts = nil
	}
	return folder, nil
}

// newEarlier makes a new folder earlier/N with m as its manifest, and returns it.
func (d *Dir) newEarlier(m *Manifest) (folder string, err error) {
	for n := 1; ; n++ {
		folder = filepath.Join("earlier", strconv.Itoa(n))
		if _, err := os.Lstat(filepath.Join(d.Path, folder)); err != nil {
			break
		}
	}
	// The manifest goes first, so that no part is ever without one.
	if err := d.writeManifest(filepath.Join(folder, manifestName), m); err != nil {
		return "", err
	}
	folder = filepath.Join(d.Path, folder)
	return folder, os.Mkdir(filepath.Join(folder, partsName), 0o777)
}

// A File is derived from the run. Its name is relative to the run's directory.
type File struct {
	Name string
	Data []byte
}

// WriteDerived writes files that the next Begin will remove.
func (d *Dir) WriteDerived(files []File) error {
	names, err := d.derived()
	if err != nil {
		return err
	}
	for _, f := range files {
		names = append(names, filepath.ToSlash(f.Name))
	}
	slices.Sort(names)
	if err := d.write(derivedName, []byte(strings.Join(slices.Compact(names), "\n")+"\n"), false); err != nil {
		return err
	}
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
	return strings.Fields(string(data)), err
}

// write makes the named file appear whole or not at all. If durable is set, that
// holds after a power cut too.
func (d *Dir) write(name string, data []byte, durable bool) (err error) {
	path := filepath.Join(d.Path, name)
	temp := filepath.Join(filepath.Dir(path), tempPrefix+filepath.Base(path))
	defer func() {
		if err != nil {
			os.Remove(temp)
			err = fmt.Errorf("cannot write %s: %w", path, err)
		}
	}()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(temp)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
