package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/ratebench/ratebench/sim"
)

// A Dir is a run's directory, locked for writing.
type Dir struct {
	Path string

	// Manifest is the stored one, or nil in a new directory.
	Manifest *Manifest

	lock *flock.Flock
}

const (
	lockName   = ".lock"
	tempPrefix = ".ratebench-tmp-"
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
		return nil, cannotWrite(path, err)
	}
	// Once to leave no lock file among another program's, and again under the lock.
	if _, err := check(); err != nil {
		return nil, err
	}
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetPermissions(0o666))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another process is writing to %s; wait for it, or choose another directory", path)
	}
	if d.Manifest, err = check(); err == nil {
		err = d.putBack()
	}
	if err != nil {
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
	if err := d.clean(); err != nil {
		return err
	}
	if err := d.writeManifest(m); err != nil {
		return err
	}
	d.Manifest = m
	return os.MkdirAll(filepath.Join(d.Path, partsName), 0o777)
}

// SetScripts changes the manifest's record of the scripts, and nothing else.
func (d *Dir) SetScripts(scripts map[string]sim.Provenance) error {
	m := *d.Manifest
	m.Scripts = scripts
	if err := d.writeManifest(&m); err != nil {
		return err
	}
	d.Manifest = &m
	return nil
}

func (d *Dir) writeManifest(m *Manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return d.write(manifestName, append(data, '\n'), true)
}

// rename and remove are the steps by which stored fits change. Tests look at
// the directory between any two, as a killed process would leave it.
var rename, remove = os.Rename, os.Remove

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write to %s: %w", path, err)
}

// tempOf returns the path that a file has until it is whole.
func tempOf(path string) string {
	return filepath.Join(filepath.Dir(path), tempPrefix+filepath.Base(path))
}

// write makes the named file appear whole or not at all. If durable is set, that
// holds after a power cut too.
func (d *Dir) write(name string, data []byte, durable bool) (err error) {
	path := filepath.Join(d.Path, name)
	temp := tempOf(path)
	defer func() {
		if err != nil {
			os.Remove(temp)
			if named := new(fs.PathError); errors.As(err, &named) && named.Path == temp {
				err = named.Err
			}
			err = cannotWrite(path, err)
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
	return rename(temp, path)
}
