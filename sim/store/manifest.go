// Package store keeps a run on disk: DIR/manifest.json says what was asked for,
// and DIR/replicates/*.parquet hold a row for each fit and metric.
//
// Parts never change and appear by atomic rename, so a process killed at any
// moment leaves a directory that opens. docs/format.md describes the files.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ratebench/ratebench/internal/memory"
	"github.com/ratebench/ratebench/sim"
)

// Format is the version of the stored format that this package writes.
const Format = 1

const (
	manifestName = "manifest.json"
	partsName    = "replicates"
)

// A Manifest describes a run.
type Manifest struct {
	Format  int        `json:"ratebench_format"`
	Seed    uint64     `json:"seed"`
	Build   Build      `json:"build"`
	Request []Scenario `json:"request"` // the latest

	// Command holds the program's name and the arguments of the latest run.
	Command []string `json:"command,omitempty"`

	// Scripts identifies the code of each external estimator that has stored fits, by its name.
	Scripts map[string]sim.Provenance `json:"scripts,omitempty"`

	// Shard is the part of the request that the directory is for, or zero for all.
	Shard Shard `json:"shard,omitzero"`
}

// A Scenario is a sim.Scenario by name only.
type Scenario struct {
	Name          string    `json:"name"`
	Truths        []Named   `json:"truths"`
	Estimators    []Named   `json:"estimators"`
	Metrics       []Metric  `json:"metrics"`
	Profiles      []Profile `json:"profiles,omitempty"`
	Sizes         []int     `json:"sizes"`
	Replicates    int       `json:"replicates"`
	AllowFailures float64   `json:"allow_failures,omitempty"`
	Claims        []Claim   `json:"claims,omitempty"`
	Noise         Named     `json:"noise,omitzero"`
	Counts        bool      `json:"counts,omitempty"`
	Sweep         *Sweep    `json:"sweep,omitempty"`

	// Countable names the estimators that could work from counts. It is known
	// only for a scenario of values that has an Asymptotic claim.
	Countable []string `json:"countable,omitempty"`
}

// Cell returns one of the scenario's cells.
func (s *Scenario) Cell(truth, estimator, metric string, n int) Cell {
	return Cell{Scenario: s.Name, Truth: truth, Noise: s.Noise.Name, Counts: s.Counts, Estimator: estimator, Metric: metric, N: n}
}

// Named is a truth or an estimator: its canonical name, and what to call it.
type Named struct {
	Name  string `json:"name"`
	Label string `json:"label"`
}

// A Metric is what reports need to know of one.
type Metric struct {
	Name    string `json:"name"`
	Squared bool   `json:"squared,omitempty"`
	Signed  bool   `json:"signed,omitempty"`

	// InProfile says that it is measured only as part of a profile.
	InProfile bool `json:"in_profile,omitempty"`
}

// A Profile is a row of signed errors at equally spaced points.
type Profile struct {
	Name   string    `json:"name"`
	X      []float64 `json:"x"`
	Points []string  `json:"points"` // the metric at each X
	ISE    string    `json:"ise"`    // the metric over the same stretch
}

// ErrNoRun means that a directory holds no manifest.
var ErrNoRun = errors.New("holds no run")

// ReadManifest returns the manifest of the run in dir.
func ReadManifest(dir string) (*Manifest, error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w: it has no %s", dir, ErrNoRun, manifestName)
	}
	if err != nil {
		return nil, err
	}
	m := new(Manifest)
	err = json.Unmarshal(data, m)
	if m.Format > Format {
		return nil, tooNew(path, m.Format)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, or not ratebench's: %w", path, err)
	}
	return m, nil
}

func tooNew(path string, format int) error {
	return fmt.Errorf("%s has format version %d, and this program reads up to %d; use a newer one", path, format, Format)
}

func (m *Manifest) check() error {
	if m.Format < 1 {
		return errors.New("it has no format version")
	}
	if err := m.Shard.Validate(); err != nil {
		return err
	}
	for _, s := range m.Request {
		if s.Replicates < 1 || len(s.Sizes) == 0 {
			return fmt.Errorf("scenario %q has no replicates or no sizes", s.Name)
		}
		for _, p := range s.Profiles {
			if len(p.X) < 2 || len(p.X) != len(p.Points) || slices.ContainsFunc(append([]string{p.ISE}, p.Points...), func(name string) bool {
				return !slices.ContainsFunc(s.Metrics, func(m Metric) bool { return m.Name == name })
			}) {
				return fmt.Errorf("scenario %q lacks the points of %s", s.Name, p.Name)
			}
		}
	}
	return CheckSize(m.Request)
}

// Limits of one request, which keep a run and its report in a few gigabytes.
const (
	MaxRows  = 200_000_000 // fits times metrics
	MaxCells = 1_000_000
)

// CheckSize refuses a request past the limits.
func CheckSize(request []Scenario) error {
	if cells, rows := size(request); cells > MaxCells || rows > MaxRows {
		return fmt.Errorf("the request has %.0f cells and %.0f errors to store; the limits are %d and %d", cells, rows, MaxCells, MaxRows)
	}
	return nil
}

// CheckMemory refuses a request that this process could not load and report.
func CheckMemory(request []Scenario) error {
	const bytesPerCell, bytesPerRow, bytesToSummarise = 6000, 40, 24
	cells, rows := size(request)
	replicates := 0.0
	for _, s := range request {
		replicates = max(replicates, float64(s.Replicates))
	}
	if err := memory.Check(cells*bytesPerCell + rows*bytesPerRow + replicates*bytesToSummarise); err != nil {
		return fmt.Errorf("a report of %.0f errors in %.0f cells %w", rows, cells, err)
	}
	return nil
}

func size(request []Scenario) (cells, rows float64) {
	for _, s := range request {
		n := float64(len(s.Truths)) * float64(len(s.Estimators)) * float64(len(s.Metrics)) * float64(len(s.Sizes))
		cells, rows = cells+n, rows+n*float64(s.Replicates)
	}
	return cells, rows
}

// A Cell is a set of replicates, by canonical names.
type Cell struct {
	Scenario, Truth, Noise string
	Counts                 bool
	Estimator, Metric      string
	N                      int
}

// Replicates returns how many the request asks for in each cell.
func Replicates(request []Scenario) map[Cell]int {
	cells := map[Cell]int{}
	for _, s := range request {
		for _, t := range s.Truths {
			for _, e := range s.Estimators {
				for _, m := range s.Metrics {
					for _, n := range s.Sizes {
						c := s.Cell(t.Name, e.Name, m.Name, n)
						cells[c] = max(cells[c], s.Replicates)
					}
				}
			}
		}
	}
	return cells
}

// A Sweep places a scenario at one value of a parameter.
type Sweep struct {
	Parameter string            `json:"parameter"`
	Value     float64           `json:"value"`
	OfNoise   bool              `json:"of_noise,omitempty"`
	Series    map[string]string `json:"series"` // by estimator
}
