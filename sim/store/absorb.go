package store

import (
	"errors"
	"io/fs"
	"os"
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
	var wanted []bool
	var build Build
	count := 0
	a.reader.skip, a.reader.visit = "parameters", func(b Build, rows []Row) {
		for i := range rows {
			isNew := a.hold(&rows[i])
			if wanted, build = append(wanted, isNew), b; isNew {
				count++
			}
		}
	}
	// A running shard replaces a part to try its transient failures again.
	if err := a.reader.readNamed(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || count == 0 {
		return err
	}
	a.added += count
	if count == len(wanted) && count >= copyRows {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return a.dir.write(filepath.Join(partsName, filepath.Base(path)), data, true)
	}

	if a.writers[build] == nil {
		a.writers[build] = (&Dir{Path: a.dir.Path, Manifest: &Manifest{Seed: a.reader.seed, Build: build}}).NewWriter()
	}
	var writeErr error
	a.reader.skip, a.reader.visit = "", func(_ Build, rows []Row) {
		kept := rows[:0]
		for i := range rows {
			if wanted[i] {
				kept = append(kept, rows[i])
			}
		}
		if wanted = wanted[len(rows):]; writeErr == nil {
			writeErr = a.writers[build].Write(kept)
		}
	}
	err := a.reader.readNamed(path)
	return errors.Join(err, writeErr)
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
