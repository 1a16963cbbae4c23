// Package runners computes a plan's fits on all cores, and stores them.
//
// The runner knows no particular estimator. Every estimator sees the same
// samples, and no number depends on the workers or on the order of the work.
package runners

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// Options say how to run a plan. The zero value uses seed 0 and all cores.
type Options struct {
	Seed    uint64
	Workers int

	// Keep reuses fits that another build computed, provided that a few of
	// each cell come out the same when computed again.
	Keep bool

	// SelfContained promises that the plan's Go code reads no flag, file or
	// variable that its names leave out. Otherwise a resumed run computes a stored
	// fit of each curve again, and sets all aside if one has changed.
	SelfContained bool

	// Timeout is for one fit of a sim.External. Zero means sim.DefaultTimeout.
	Timeout time.Duration

	// Shard, if not zero, limits the run to that part of the plan.
	Shard store.Shard

	// PartOf, if not empty, is the directory that the run will be merged into.
	// It must have the same seed, code and request. Its fits are not computed again.
	PartOf string

	// Command is recorded in the manifest, for reports to show.
	Command []string

	// Progress, if not nil, is told the work done and the work in all, in the
	// same units, several times a second.
	Progress func(done, total int64)

	// Notice, if not nil, is told when stored fits are set aside or reused.
	Notice func(string)
}

// Limits returns what the options mean for external estimators.
func (o Options) Limits() sim.Limits {
	return sim.Limits{Timeout: o.Timeout, Workers: o.Workers, Notice: o.Notice}
}

// ErrIncomplete means that a run stopped early. Running it again resumes it.
var ErrIncomplete = errors.New("the run is incomplete")

// Run computes the fits that dir lacks, and returns how many that was.
// Fits from another seed or another build are first set aside, never mixed in.
func (p *Plan) Run(ctx context.Context, dir *store.Dir, o Options) (fits int, err error) {
	stop, err := p.Start(o.Limits())
	if err != nil {
		return 0, err
	}
	defer stop()
	missing, err := p.begin(ctx, dir, &o)
	if err == nil && o.Shard.Count > 0 {
		err = recordScripts(dir, p.externals()) // for other processes to compare with
	}
	if err != nil {
		return 0, err
	}
	return work(ctx, p.jobs(missing), o.Seed, o.Workers, p.sink(dir), o.Progress)
}

// Begin is Run without the work: it makes the plan dir's request, and returns
// the fits that are left to compute.
func (p *Plan) Begin(ctx context.Context, dir *store.Dir, o Options) (FitSet, error) {
	stop, err := p.Start(o.Limits())
	if err != nil {
		return nil, err
	}
	defer stop()
	missing, err := p.begin(ctx, dir, &o)
	if err != nil {
		return nil, err
	}
	return missing, recordScripts(dir, p.externals())
}

// Manifest returns the manifest that a run with these options writes.
func (p *Plan) Manifest(o Options) (*store.Manifest, error) {
	p.noteCountable()
	build, err := store.ThisBuild()
	return &store.Manifest{Format: store.Format, Seed: o.Seed, Build: build, Request: p.request, Command: o.Command, Shard: o.Shard}, err
}

// begin also fills in the defaults of o.
func (p *Plan) begin(ctx context.Context, dir *store.Dir, o *Options) (FitSet, error) {
	if err := o.Shard.Validate(); err != nil {
		return nil, err
	}
	if err := p.Check(); err != nil {
		return nil, err
	}
	room, err := p.workersInMemory()
	if err != nil {
		return nil, err
	}
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	o.Workers = min(o.Workers, room)
	if o.Notice == nil {
		o.Notice = func(string) {}
	}
	m, err := p.Manifest(*o)
	if err != nil {
		return nil, err
	}
	missing, err := p.share(m, o.PartOf)
	if err != nil {
		return nil, err
	}
	stored, err := p.reusable(ctx, dir, m.Build, *o)
	if err != nil {
		return nil, err
	}
	missing.remove(stored)
	return missing, dir.Begin(m)
}

// share returns the fits of m's shard, less those of the run in whole, if any.
func (p *Plan) share(m *store.Manifest, whole string) (FitSet, error) {
	var done []string
	if whole != "" {
		expected, err := store.ReadManifest(whole)
		if err != nil {
			return nil, err
		}
		ours := *m
		ours.Scripts = map[string]sim.Provenance{}
		for name, e := range p.externals() {
			ours.Scripts[name] = e.Provenance(expected.Scripts[name])
		}
		if err := expected.Same(&ours); err != nil {
			return nil, fmt.Errorf("this task is not what was submitted to %s: %w", whole, err)
		}
		done = append(done, whole)
	}
	fits, err := Missing(m, done...)
	if err == nil && m.Shard.Count > 0 {
		NewSplit(m.Request, m.Shard.Count).Keep(fits, m.Shard.Index)
	}
	return fits, err
}
