package store

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Absorb makes m the manifest, adds the rows of other runs that d lacks, and
// returns how many that was. The runs, and d's own, must be Mixable with m. They
// are only read, and may be written meanwhile.
func (d *Dir) Absorb(m *Manifest, runs ...string) (added int, err error) {
	// An unreadable part must leave d's request and derived files as they were,
	// so until the end its manifest only learns of the scripts.
	if d.Manifest == nil {
		err = d.Begin(m)
	} else {
		d.Manifest.AddScripts(m)
		err = d.SetScripts(d.Manifest.Scripts)
	}
	if err != nil {
		return 0, err
	}
	a := &absorber{dir: d, reader: partReader{seed: m.Seed}, held: map[Cell]*[]outcome{}, writers: map[Build]*Writer{}}
	err = scan(d.Path, m, "parameters", func(_ Build, rows []Row) {
		for i := range rows {
			a.hold(&rows[i])
		}
	})
	if err != nil {
		return 0, err
	}
	for _, run := range runs {
		names, err := partNames(run)
		if err != nil {
			return 0, err
		}
		for _, name := range names {
			if err := a.take(filepath.Join(run, partsName, name)); err != nil {
				return 0, err
			}
		}
	}
	for _, w := range a.writers {
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
	if a.superseded {
		if err := d.Remove(func(r *Row) bool { return r.Transient() && *a.outcome(r) == settled }); err != nil {
			return 0, err
		}
	}
	return a.added, d.Begin(m)
}

// An outcome is what is known of a key. A row is wanted if it knows more.
type outcome uint8

const (
	unknown outcome = iota
	transient
	settled
)

type absorber struct {
	dir     *Dir
	reader  partReader
	writers map[Build]*Writer // a part names the one build and processor that computed it
	added   int

	held       map[Cell]*[]outcome // by replicate
	superseded bool                // whether a key has both a transient and a settled row

	cell     Cell // the last one looked up
	outcomes *[]outcome
}

// copyRows is the size from which a part that is all new is copied as it is.
// Smaller ones, of which a cluster makes thousands, are gathered into few.
const copyRows = 1 << 14

// take adds the wanted rows of one part.
func (a *absorber) take(path string) error {
	r := &a.reader
	// A running shard replaces a part to try its transient failures again.
	if err := r.open(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var wanted []bool
	count := 0
	err := r.each("parameters", func(rows []Row) error {
		for i := range rows {
			isNew := a.hold(&rows[i])
			if wanted = append(wanted, isNew); isNew {
				count++
			}
		}
		return nil
	})
	if err != nil || count == 0 {
		return err
	}
	a.added += count
	if count == len(wanted) && count >= copyRows {
		return a.dir.write(filepath.Join(partsName, filepath.Base(path)), r.data.Bytes(), true)
	}

	if a.writers[r.info.Build] == nil {
		a.writers[r.info.Build] = &Writer{dir: a.dir, info: r.info}
	}
	return r.each("", func(rows []Row) error {
		kept := rows[:0]
		for i := range rows {
			if wanted[i] {
				kept = append(kept, rows[i])
			}
		}
		wanted = wanted[len(rows):]
		return a.writers[r.info.Build].Write(kept)
	})
}

// hold records the row, and reports whether it is wanted.
func (a *absorber) hold(row *Row) bool {
	before, now := a.outcome(row), settled
	if row.Transient() {
		now = transient
	}
	// A transient row beside a settled one may also be left by a merge that was killed.
	a.superseded = a.superseded || *before != unknown && *before != now
	wanted := now > *before
	*before = max(*before, now)
	return wanted
}

func (a *absorber) outcome(row *Row) *outcome {
	if row.Replicate < 1 || row.Replicate > MaxRows {
		return new(settled) // no request can ask for it
	}
	if cell := row.Cell(); cell != a.cell || a.outcomes == nil {
		if a.cell, a.outcomes = cell, a.held[cell]; a.outcomes == nil {
			a.outcomes = new([]outcome)
			a.held[cell] = a.outcomes
		}
	}
	if short := int(row.Replicate) - len(*a.outcomes); short > 0 {
		*a.outcomes = append(*a.outcomes, make([]outcome, short)...)
	}
	return &(*a.outcomes)[row.Replicate-1]
}
