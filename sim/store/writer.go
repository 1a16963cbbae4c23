package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

// A Row is one fit, measured by one metric. Names are canonical.
type Row struct {
	Scenario  string `parquet:"scenario,dict"`
	Truth     string `parquet:"truth,dict"`
	Noise     string `parquet:"noise,dict"`  // empty for none
	Source    string `parquet:"source,dict"` // Values or Counts
	Estimator string `parquet:"estimator,dict"`
	Metric    string `parquet:"metric,dict"`
	N         int64  `parquet:"n,dict"`
	Replicate int64  `parquet:"replicate,delta"` // from 1

	Value      float64 `parquet:"value"`        // NaN if the fit failed
	Parameters string  `parquet:"parameters"`   // a JSON object
	Flags      string  `parquet:"flags,dict"`   // joined by FlagSeparator
	Failure    string  `parquet:"failure,dict"` // empty unless the fit failed

	Seconds       float32 `parquet:"seconds"`        // to fit
	MetricSeconds float32 `parquet:"metric_seconds"` // to measure
}

// Cell returns the cell that the row belongs to.
func (r *Row) Cell() Cell {
	return Cell{r.Scenario, r.Truth, r.Noise, r.Source == Counts, r.Estimator, r.Metric, int(r.N)}
}

// Source returns Counts or Values.
func Source(counts bool) string {
	if counts {
		return Counts
	}
	return Values
}

const (
	// A fit's Source is drawn values, or drawn bin counts.
	Values = "values"
	Counts = "counts"

	FlagSeparator = "; "
)

// partInfo is kept in each part, under the metadata key infoKey.
type partInfo struct {
	Format int    `json:"format"`
	Seed   uint64 `json:"seed"`
	Build  Build  `json:"build"`

	Checksum string `json:"ratebench_xxh64,omitempty"`
}

const infoKey = "ratebench"

// These bound the memory that a part takes, to write and to read.
const (
	maxPartRows       = 1 << 19
	maxPartParameters = 1 << 25 // bytes
)

// A Writer gathers rows into parts. One goroutine uses it at a time.
type Writer struct {
	dir              *Dir
	info             partInfo // of the part that the rows come from, or zero for new rows
	encoder          *parquet.GenericWriter[Row]
	part             bytes.Buffer
	rows, parameters int
}

// NewWriter returns a writer of parts for the manifest given to Begin.
func (d *Dir) NewWriter() *Writer { return &Writer{dir: d} }

// Write adds rows to the open part. They are safe only after Flush.
func (w *Writer) Write(rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	if w.encoder == nil {
		if w.info.Format == 0 {
			w.info = partInfo{Seed: w.dir.Manifest.Seed, Build: w.dir.Manifest.Build}
		}
		info, err := json.Marshal(partInfo{Format, w.info.Seed, w.info.Build, blankChecksum})
		if err != nil {
			return err
		}
		w.encoder = parquet.NewGenericWriter[Row](&w.part, parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}), parquet.KeyValueMetadata(infoKey, string(info)))
	}
	if _, err := w.encoder.Write(rows); err != nil {
		return err
	}
	for i := range rows {
		w.parameters += len(rows[i].Parameters)
	}
	if w.rows += len(rows); w.rows >= maxPartRows || w.parameters >= maxPartParameters {
		return w.Flush()
	}
	return nil
}

// Flush stores the open part, if it has rows.
func (w *Writer) Flush() error {
	if w.rows == 0 {
		return nil
	}
	if err := w.encoder.Close(); err != nil {
		return err
	}
	copy(checksum(w.part.Bytes()))
	name := fmt.Sprintf("part-%s-%s.parquet", time.Now().UTC().Format("20060102T150405"), rand.Text()[:8])
	err := w.dir.write(filepath.Join(partsName, name), w.part.Bytes(), true)
	w.part.Reset()
	w.encoder.Reset(&w.part)
	w.rows, w.parameters = 0, 0
	return err
}
