package gate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// markerName is the file that tells a baseline, which may be replaced, from a run.
const markerName = "BASELINE"

const markerText = "A baseline for `bench compare`, written by `bench baseline`: errors and mean times alone.\n"

// ErrUnfinished means that a run lacks some of the fits that it asks for.
var ErrUnfinished = errors.New("a baseline needs every fit")

// SaveBaseline writes to the directory to what Compare needs of the run in from,
// at 8 bytes an error. It leaves out the command line, the parameters, the flags
// and the failures' messages, any of which may name things on this machine.
// An earlier baseline in to is replaced, but a run never is.
func SaveBaseline(from, to string) error {
	m, err := store.ReadManifest(from)
	if err != nil {
		return err
	}
	if err := m.Whole(from); err != nil {
		return err
	}
	results, err := store.Load(from, m, m.Request)
	if err != nil {
		return err
	}
	measured := false
	for _, fits := range results.Cells {
		if slices.Contains(fits.Build, 0) {
			return fmt.Errorf("%w, and %s lacks some", ErrUnfinished, from)
		}
		measured = measured || slices.ContainsFunc(fits.Values, func(v float64) bool { return !math.IsNaN(v) })
	}
	if !measured {
		return fmt.Errorf("%s measured nothing, so it cannot be a baseline", from)
	}

	dir, err := store.Lock(to, []string{markerName})
	if err != nil {
		return err
	}
	defer dir.Close()
	var earlier string
	if dir.Manifest != nil {
		if _, err := os.Stat(filepath.Join(to, markerName)); err != nil || dir.Manifest.Command != nil {
			return fmt.Errorf("%s holds a run, which a baseline would replace; choose another directory", to)
		}
		// The old baseline stays whole until the new one is.
		if earlier, err = dir.SetAside(); err != nil {
			return err
		}
	}
	if err := dir.Begin(&store.Manifest{Format: store.Format, Seed: m.Seed, Build: m.Build, Request: m.Request}); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(to, markerName), []byte(markerText), 0o666); err != nil {
		return err
	}
	if err := writeErrors(dir.NewWriter(), m.Request, results.Cells); err != nil || earlier == "" {
		return err
	}
	err = os.RemoveAll(earlier)
	_ = os.Remove(filepath.Dir(earlier)) // only if it is empty
	return err
}

// writeErrors writes each cell once, in the order of the request. It empties cells.
func writeErrors(w *store.Writer, request []store.Scenario, cells map[store.Cell]*store.Fits) error {
	for _, s := range request {
		for _, t := range s.Truths {
			for _, e := range s.Estimators {
				for _, m := range s.Metrics {
					for _, n := range s.Sizes {
						cell := s.Cell(t.Name, e.Name, m.Name, n)
						if err := writeCell(w, cell, cells[cell]); err != nil {
							return err
						}
						delete(cells, cell)
					}
				}
			}
		}
	}
	return w.Flush()
}

func writeCell(w *store.Writer, c store.Cell, fits *store.Fits) error {
	if fits == nil {
		return nil
	}
	// Every row has the cell's mean times, which then take no room.
	count := float64(len(fits.Values))
	row := store.Row{
		Scenario: c.Scenario, Truth: c.Truth, Noise: c.Noise, Source: store.Source(c.Counts), Estimator: c.Estimator, Metric: c.Metric, N: int64(c.N),
		Seconds: float32(fits.Seconds / count), MetricSeconds: float32(fits.MetricSeconds / count),
	}
	var rows []store.Row
	for values := range slices.Chunk(fits.Values, 1024) {
		rows = rows[:0]
		for _, row.Value = range values {
			if row.Replicate, row.Failure = row.Replicate+1, ""; math.IsNaN(row.Value) {
				row.Failure = "a baseline keeps no message"
			}
			rows = append(rows, row)
		}
		if err := w.Write(rows); err != nil {
			return err
		}
	}
	return nil
}
