package store

import (
	"math"
	"slices"
	"strings"
)

// Results holds the stored fits that a request asks for.
type Results struct {
	Cells  map[Cell]*Fits // one for each cell of the request
	Builds []Build        // those that computed them
}

// Fits holds one cell's replicates. Index i is replicate i+1.
type Fits struct {
	Values []float64 // NaN if failed or missing
	Build  []uint16  // 1 + the index in Results.Builds, or 0 if missing

	Failure      string // the message of the first replicate that failed
	FirstFailure int    // and its number
	Transient    int    // how many of the failures may not recur
	Flags        map[string]int

	Seconds, MetricSeconds float64 // in all
}

// Load reads the fits of the run in dir that request asks for. Of rows with
// the same key it keeps the first.
func Load(dir string, m *Manifest, request []Scenario) (*Results, error) {
	if err := CheckMemory(request); err != nil {
		return nil, err
	}
	results := &Results{Cells: map[Cell]*Fits{}}
	for cell, replicates := range Replicates(request) {
		results.Cells[cell] = &Fits{Values: slices.Repeat([]float64{math.NaN()}, replicates), Build: make([]uint16, replicates)}
	}
	var cell Cell
	var fits *Fits
	err := scan(dir, m, "parameters", func(build Build, rows []Row) {
		from := 0
		for i := range rows {
			row := &rows[i]
			if c := row.Cell(); c != cell {
				cell, fits = c, results.Cells[c]
			}
			if fits == nil || row.Replicate < 1 || row.Replicate > int64(len(fits.Values)) || fits.Build[row.Replicate-1] != 0 {
				continue
			}
			if from == 0 {
				from = results.number(build)
			}
			fits.Build[row.Replicate-1] = uint16(from)
			fits.add(row)
		}
	})
	return results, err
}

// number returns 1 + the index of b in r.Builds, to which it is added if need be.
func (r *Results) number(b Build) int {
	if !slices.Contains(r.Builds, b) {
		r.Builds = append(r.Builds, b)
	}
	return slices.Index(r.Builds, b) + 1
}

func (f *Fits) add(row *Row) {
	f.Seconds += float64(row.Seconds)
	f.MetricSeconds += float64(row.MetricSeconds)
	if replicate := int(row.Replicate); row.Failure == "" {
		f.Values[replicate-1] = row.Value
	} else if f.FirstFailure == 0 || replicate < f.FirstFailure {
		f.Failure, f.FirstFailure = row.Failure, replicate
	}
	if row.Transient() {
		f.Transient++
	}
	if row.Flags == "" {
		return
	}
	if f.Flags == nil {
		f.Flags = map[string]int{}
	}
	for flag := range strings.SplitSeq(row.Flags, FlagSeparator) {
		f.Flags[flag]++
	}
}
