package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ratebench/ratebench/internal/memory"
)

var ownPart = regexp.MustCompile(`^part-\d{8}T\d{6}-[A-Z2-7]{8}\.parquet$`)

// partNames returns the names of the parts in dir, in order. Any other Parquet
// file among them is an error, since other programs would read it as a part.
func partNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, partsName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, e := range entries {
		switch name := e.Name(); {
		case ownPart.MatchString(name):
			names = append(names, name)
		case strings.HasSuffix(name, ".parquet") && !strings.HasPrefix(name, "."):
			return nil, fmt.Errorf("%s is not a part that ratebench wrote; move it out of that folder", filepath.Join(dir, partsName, name))
		}
	}
	return names, nil
}

// Scan passes every stored row to visit, duplicates included, in batches that
// are valid only during the call.
func Scan(dir string, m *Manifest, visit func(Build, []Row)) error {
	return scan(dir, m, "", visit)
}

// scan is Scan, with one column left unread.
func scan(dir string, m *Manifest, skip string, visit func(Build, []Row)) error {
	names, err := partNames(dir)
	if err != nil {
		return err
	}
	r := partReader{seed: m.Seed}
	for _, name := range names {
		if err := r.open(filepath.Join(dir, partsName, name)); err != nil {
			return err
		}
		if err := r.each(skip, func(rows []Row) error { visit(r.info.Build, rows); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// A partReader reads column by column, which is several times faster than
// parquet-go's reflection on rows.
type partReader struct {
	seed uint64

	// The open part.
	path string
	data bytes.Buffer
	file *parquet.File
	info partInfo

	rows    [1024]Row
	values  [1024]parquet.Value
	strings map[string]string // the recent ones, to spare an allocation for each row
}

var columns = []struct {
	name string
	kind parquet.Kind
	text func(*Row) *string
	set  func(*Row, *parquet.Value)
}{
	{name: "scenario", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Scenario }},
	{name: "truth", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Truth }},
	{name: "noise", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Noise }},
	{name: "source", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Source }},
	{name: "estimator", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Estimator }},
	{name: "metric", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Metric }},
	{name: "n", kind: parquet.Int64, set: func(r *Row, v *parquet.Value) { r.N = v.Int64() }},
	{name: "replicate", kind: parquet.Int64, set: func(r *Row, v *parquet.Value) { r.Replicate = v.Int64() }},
	{name: "value", kind: parquet.Double, set: func(r *Row, v *parquet.Value) { r.Value = v.Double() }},
	{name: "parameters", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Parameters }},
	{name: "flags", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Flags }},
	{name: "failure", kind: parquet.ByteArray, text: func(r *Row) *string { return &r.Failure }},
	{name: "seconds", kind: parquet.Float, set: func(r *Row, v *parquet.Value) { r.Seconds = v.Float() }},
	{name: "metric_seconds", kind: parquet.Float, set: func(r *Row, v *parquet.Value) { r.MetricSeconds = v.Float() }},
}

// open reads a part into memory, and checks it.
func (r *partReader) open(path string) (err error) {
	r.path, r.info = path, partInfo{}
	if err := r.load(); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; if another process is changing the run, try again", err)
	} else if err != nil {
		return err
	}
	defer r.recoverDamage(&err)
	data := r.data.Bytes()
	if held, want := checksum(data); !bytes.Equal(held, want) {
		return r.unfit(errors.New("it is damaged, by its checksum"))
	}
	if r.file, err = parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return r.unfit(fmt.Errorf("it is cut short or damaged (%w)", err))
	}
	switch text, _ := r.file.Lookup(infoKey); {
	case json.Unmarshal([]byte(text), &r.info) != nil || r.info.Format < 1:
		return r.unfit(errors.New("ratebench did not write it"))
	case r.info.Format > Format:
		return tooNew(path, r.info.Format)
	case r.info.Seed != r.seed:
		return r.unfit(fmt.Errorf("it was drawn with seed %d, and the run has seed %d", r.info.Seed, r.seed))
	}
	return nil
}

func (r *partReader) load() error {
	f, err := os.Open(r.path)
	if err != nil {
		return err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return err
	}
	if err := memory.Check(float64(stat.Size())); err != nil {
		return fmt.Errorf("%s %w", r.path, err)
	}
	r.data.Reset()
	r.data.Grow(int(stat.Size()) + bytes.MinRead)
	_, err = r.data.ReadFrom(f)
	return err
}

// unfit returns the error for a part that cannot be used, with what to do.
func (r *partReader) unfit(why error) error {
	return fmt.Errorf("cannot read %s: %w; move it away, and the next run will compute its fits again", r.path, why)
}

// recoverDamage catches the decoder's panics on a damaged part without a checksum.
func (r *partReader) recoverDamage(err *error) {
	if p := recover(); p != nil {
		*err = r.unfit(fmt.Errorf("it is damaged (%v)", p))
	}
}

// each passes the rows of the open part to visit, with one column left unread.
func (r *partReader) each(skip string, visit func([]Row) error) error {
	for _, group := range r.file.RowGroups() {
		if err := r.readGroup(group, skip, visit); err != nil {
			return err
		}
	}
	return nil
}

func (r *partReader) readGroup(group parquet.RowGroup, skip string, visit func([]Row) error) error {
	readers := make([]parquet.ColumnChunkValueReader, len(columns))
	for i, c := range columns {
		leaf, ok := group.Schema().Lookup(c.name)
		if !ok || leaf.Node.Type().Kind() != c.kind {
			return r.unfit(fmt.Errorf("it lacks the column %s", c.name))
		}
		readers[i] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[leaf.ColumnIndex])
		defer readers[i].Close()
	}
	for left := int(group.NumRows()); left > 0; left -= len(r.rows) {
		rows := r.rows[:min(left, len(r.rows))]
		if err := r.fill(rows, readers, skip); err != nil {
			return err
		}
		if err := visit(rows); err != nil {
			return err
		}
	}
	return nil
}

func (r *partReader) fill(rows []Row, readers []parquet.ColumnChunkValueReader, skip string) (err error) {
	defer r.recoverDamage(&err)
	for i, c := range columns {
		for rest := rows; len(rest) > 0 && c.name != skip; {
			n, err := readers[i].ReadValues(r.values[:len(rest)])
			if err != nil && (err != io.EOF || n < len(rest)) {
				return r.unfit(fmt.Errorf("it is damaged (column %s: %w)", c.name, err))
			}
			if c.text != nil {
				r.setText(rest[:n], c.text)
			} else {
				for k := range n {
					c.set(&rest[k], &r.values[k])
				}
			}
			rest = rest[n:]
		}
	}
	return nil
}

func (r *partReader) setText(rows []Row, field func(*Row) *string) {
	last := ""
	for i := range rows {
		if b := r.values[i].ByteArray(); string(b) != last {
			var seen bool
			if last, seen = r.strings[string(b)]; !seen {
				if last = string(b); r.strings == nil || len(r.strings) > 4096 {
					r.strings = map[string]string{}
				}
				r.strings[last] = last
			}
		}
		*field(&rows[i]) = last
	}
}
