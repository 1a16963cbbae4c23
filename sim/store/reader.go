package store

import (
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
	r := partReader{seed: m.Seed, skip: skip, visit: visit}
	for _, name := range names {
		if err := r.readNamed(filepath.Join(dir, partsName, name)); err != nil {
			return err
		}
	}
	return nil
}

// readNamed is read, with an error that says what to do.
func (r *partReader) readNamed(path string) error {
	if err := r.read(path); err != nil {
		return fmt.Errorf("cannot read %s: %w; move it away, and the next run will compute its fits again", path, err)
	}
	return nil
}

// A partReader reads column by column, which is several times faster than
// parquet-go's reflection on rows.
type partReader struct {
	seed  uint64
	skip  string
	visit func(Build, []Row)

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

func (r *partReader) read(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return err
	}
	part, err := parquet.OpenFile(f, stat.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	var info partInfo
	if text, _ := part.Lookup(infoKey); json.Unmarshal([]byte(text), &info) != nil || info.Format < 1 || info.Format > Format {
		return errors.New("it has no format version that this program knows")
	}
	if info.Seed != r.seed {
		return fmt.Errorf("it was drawn with seed %d, and the run has seed %d", info.Seed, r.seed)
	}
	for _, group := range part.RowGroups() {
		if err := r.readGroup(group, info.Build); err != nil {
			return err
		}
	}
	return nil
}

func (r *partReader) readGroup(group parquet.RowGroup, build Build) error {
	readers := make([]parquet.ColumnChunkValueReader, len(columns))
	for i, c := range columns {
		leaf, ok := group.Schema().Lookup(c.name)
		if !ok || leaf.Node.Type().Kind() != c.kind {
			return fmt.Errorf("it lacks the column %s", c.name)
		}
		readers[i] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[leaf.ColumnIndex])
		defer readers[i].Close()
	}
	for left := int(group.NumRows()); left > 0; left -= len(r.rows) {
		rows := r.rows[:min(left, len(r.rows))]
		for i, c := range columns {
			for rest := rows; len(rest) > 0 && c.name != r.skip; {
				n, err := readers[i].ReadValues(r.values[:len(rest)])
				if err != nil && (err != io.EOF || n < len(rest)) {
					return fmt.Errorf("column %s: %w", c.name, err)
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
		r.visit(build, rows)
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
