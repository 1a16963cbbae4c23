package store

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ratebench/ratebench/sim"
)

const earlierName = "earlier"

// stage returns the run in which fits gather while they are being set aside.
// One rename makes it earlier/N. Until then, putBack undoes the move.
func (d *Dir) stage() *Dir {
	return &Dir{Path: filepath.Join(d.Path, earlierName, tempPrefix+"run")}
}

// SetAside moves the stored fits to a new folder earlier/N, which is a run of
// its own, and returns that folder. It returns "" if there are no fits. If it
// fails or is cut short, the directory is as before once it is locked again.
func (d *Dir) SetAside() (folder string, err error) {
	if d.Manifest == nil {
		return "", nil
	}
	if folder, err = d.moveAside(d.Manifest, func() error { return moveParts(d.Path, d.stage().Path) }); err == nil {
		d.Manifest.Scripts = nil
	}
	return folder, err
}

// SetAsideScript is SetAside for the fits of one external estimator.
func (d *Dir) SetAsideScript(name string) (folder string, err error) {
	theirs := *d.Manifest
	theirs.Request, theirs.Command, theirs.Scripts = nil, nil, nil
	if p, ok := d.Manifest.Scripts[name]; ok {
		theirs.Scripts = map[string]sim.Provenance{name: p}
	}
	for _, s := range d.Manifest.Request {
		if i := slices.IndexFunc(s.Estimators, func(e Named) bool { return e.Name == name }); i >= 0 {
			s.Estimators, s.Claims, s.Sweep = s.Estimators[i:i+1], nil, nil
			theirs.Request = append(theirs.Request, s)
		}
	}
	folder, err = d.moveAside(&theirs, func() error {
		return d.sift(func(r *Row) bool { return r.Estimator == name }, d.stage())
	})
	if err != nil {
		return "", err
	}
	// The record goes last: it is what keeps other code's fits from joining these.
	rest := maps.Clone(d.Manifest.Scripts)
	delete(rest, name)
	return folder, d.SetScripts(rest)
}

// moveAside makes earlier/N of m and the parts that fill puts in the stage, if any.
func (d *Dir) moveAside(m *Manifest, fill func() error) (folder string, err error) {
	stage := d.stage()
	defer func() {
		if err != nil {
			folder, err = "", errors.Join(err, d.putBack())
		}
	}()
	if err := fill(); err != nil {
		return "", err
	}
	if parts, err := partNames(stage.Path); err != nil || len(parts) == 0 {
		return "", err
	}
	if err := stage.writeManifest(m); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		folder = filepath.Join(d.Path, earlierName, strconv.Itoa(n))
		if _, err := os.Lstat(folder); err != nil {
			return folder, rename(stage.Path, folder)
		}
	}
}

// putBack returns to the run the fits that were on their way to earlier/N.
func (d *Dir) putBack() error {
	stage := d.stage().Path
	if _, err := os.Lstat(stage); err != nil {
		return nil
	}
	if err := moveParts(stage, d.Path); err != nil {
		return err
	}
	return os.RemoveAll(stage)
}

func moveParts(from, to string) error {
	names, err := partNames(from)
	if err != nil || len(names) == 0 {
		return err
	}
	err = os.MkdirAll(filepath.Join(to, partsName), 0o777)
	for i := 0; err == nil && i < len(names); i++ {
		err = rename(filepath.Join(from, partsName, names[i]), filepath.Join(to, partsName, names[i]))
	}
	if err != nil {
		return cannotWrite(to, err)
	}
	return nil
}
