package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TransientNote ends the message of a failure that may not recur.
const TransientNote = "; the next run tries it again"

// Transient reports whether the row is a failure that may not recur, such as a
// fit that ran out of time.
func (r *Row) Transient() bool { return strings.HasSuffix(r.Failure, TransientNote) }

// Remove deletes the rows that unwanted picks.
func (d *Dir) Remove(unwanted func(*Row) bool) error {
	return d.sift(unwanted, nil)
}

// sift replaces each part that has picked rows by one without them. They go to
// the directory to, unless that is nil.
func (d *Dir) sift(picked func(*Row) bool, to *Dir) error {
	names, err := partNames(d.Path)
	if err != nil {
		return err
	}
	r := &partReader{seed: d.Manifest.Seed}
	for _, name := range names {
		found := false
		err := r.open(filepath.Join(d.Path, partsName, name))
		if err == nil {
			err = r.each("parameters", func(rows []Row) error {
				for i := 0; i < len(rows) && !found; i++ {
					found = picked(&rows[i])
				}
				return nil
			})
		}
		if err == nil && found {
			err = d.split(r, picked, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// split removes the open part once its rows are safe elsewhere.
func (d *Dir) split(r *partReader, picked func(*Row) bool, to *Dir) error {
	writers := map[bool]*Writer{false: {dir: d, info: r.info}}
	if to != nil {
		writers[true] = &Writer{dir: to, info: r.info}
	}
	var side []Row
	err := r.each("", func(rows []Row) (err error) {
		for pick, w := range writers {
			side = slices.DeleteFunc(append(side[:0], rows...), func(r Row) bool { return picked(&r) != pick })
			err = errors.Join(err, w.Write(side))
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, w := range writers {
		if err := w.Flush(); err != nil {
			return err
		}
		// A power cut must not undo the new part's rename and keep the removal.
		if folder, err := os.Open(filepath.Join(w.dir.Path, partsName)); err == nil {
			folder.Sync() // not every system can
			folder.Close()
		}
	}
	return remove(r.path)
}
