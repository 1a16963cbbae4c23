// Package runners computes a plan's fits on all cores, and stores them.
//
// The runner knows no particular estimator. Every estimator sees the same
// samples, and no number depends on the workers or on the order of the work.
package runners

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/ratebench/ratebench/sim/store"
)

// Options say how to run a plan. The zero value uses seed 0 and all cores.
type Options struct {
	Seed    uint64
	Workers int

	// Keep reuses fits that another build computed, provided that a few of
	// each cell come out the same when computed again.
	Keep bool

	// Command is recorded in the manifest, for reports to show.
	Command []string

	// Progress, if not nil, is told the work done and the work in all, in the
	// same units, several times a second.
	Progress func(done, total int64)

	// Notice, if not nil, is told when stored fits are set aside or reused.
	Notice func(string)
}

// ErrIncomplete means that a run stopped early. Running it again resumes it.
var ErrIncomplete = errors.New("the run is incomplete")

// Run computes the fits that dir lacks, and returns how many that was.
// Fits from another seed or another build are first set aside, never mixed in.
func (p *Plan) Run(ctx context.Context, dir *store.Dir, o Options) (fits int, err error) {
	if err := p.Check(); err != nil {
		return 0, err
	}
	room, err := p.workersInMemory()
	if err != nil {
		return 0, err
	}
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	o.Workers = min(o.Workers, room)
	if o.Notice == nil {
		o.Notice = func(string) {}
	}
	build, err := store.ThisBuild()
	if err != nil {
		return 0, err
	}
	stored, err := p.reusable(ctx, dir, build, o)
	if err != nil {
		return 0, err
	}
	if err := dir.Begin(&store.Manifest{Format: store.Format, Seed: o.Seed, Build: build, Request: p.request, Command: o.Command}); err != nil {
		return 0, err
	}
	missing := map[store.Cell][]bool{}
	for cell, replicates := range store.Replicates(p.request) {
		wanted := slices.Repeat([]bool{true}, replicates)
		if stored != nil {
			for i, build := range stored.Cells[cell].Build {
				wanted[i] = build == 0
			}
		}
		missing[cell] = wanted
	}
	return work(ctx, p.jobs(missing), o.Seed, o.Workers, dir.NewWriter(), o.Progress)
}
