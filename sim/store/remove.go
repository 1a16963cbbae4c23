package store

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim"
)

// TransientNote ends the message of a failure that may not recur.
const TransientNote = "; the next run tries it again"

// Transient reports whether the row is a failure that may not recur, such as a
// fit that ran out of time.
func (r *Row) Transient() bool { return strings.HasSuffix(r.Failure, TransientNote) }

// Remove deletes the rows that unwanted picks.
func (d *Dir) Remove(unwanted func(*Row) bool) error {
	return d.sift(unwanted, func() (*Dir, error) { return nil, nil })
}

// SetScripts changes the manifest's record of the scripts, and nothing else.
func (d *Dir) SetScripts(scripts map[string]sim.Provenance) error {
	m := *d.Manifest
	m.Scripts = scripts
	if err := d.writeManifest(manifestName, &m); err != nil {
		return err
	}
	d.Manifest = &m
	return nil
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
	// The record goes first: no run trusts fits without one, should this be cut short.
	rest := maps.Clone(d.Manifest.Scripts)
	delete(rest, name)
	if err := d.SetScripts(rest); err != nil {
		return "", err
	}
	err = d.sift(func(r *Row) bool { return r.Estimator == name }, func() (to *Dir, err error) {
		if folder == "" {
			folder, err = d.newEarlier(&theirs)
		}
		return &Dir{Path: folder}, err
	})
	return folder, err
}

// sift replaces each part that has picked rows by one without them. They go to
// the directory that target returns, unless that is nil.
func (d *Dir) sift(picked func(*Row) bool, target func() (*Dir, error)) error {
	names, err := partNames(d.Path)
	if err != nil {
		return err
	}
	for _, name := range names {
		path, found := filepath.Join(d.Path, partsName, name), false
		var build Build
		r := &partReader{seed: d.Manifest.Seed, skip: "parameters", visit: func(b Build, rows []Row) {
			for i := 0; i < len(rows) && !found; i++ {
				build, found = b, picked(&rows[i])
			}
		}}
		if err := r.readNamed(path); err != nil {
			return err
		}
		if !found {
			continue
		}
		to, err := target()
		if err != nil {
			return err
		}
		if err := d.split(path, build, picked, to); err != nil {
			return err
		}
	}
	return nil
}

// split removes the part once its rows are safe elsewhere.
func (d *Dir) split(path string, build Build, picked func(*Row) bool, to *Dir) error {
	m := &Manifest{Seed: d.Manifest.Seed, Build: build}
	writers := map[bool]*Writer{false: (&Dir{Path: d.Path, Manifest: m}).NewWriter()}
	if to != nil {
		writers[true] = (&Dir{Path: to.Path, Manifest: m}).NewWriter()
	}
	var failed error
	var side []Row
	r := &partReader{seed: m.Seed, visit: func(_ Build, rows []Row) {
		for pick, w := range writers {
			side = slices.DeleteFunc(append(side[:0], rows...), func(r Row) bool { return picked(&r) != pick })
			if failed == nil {
				failed = w.Write(side)
			}
		}
	}}
	if err := errors.Join(r.readNamed(path), failed); err != nil {
		return err
	}
	for _, w := range writers {
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return os.Remove(path)
}
