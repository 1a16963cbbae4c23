package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/runners/slurm"
	"github.com/ratebench/ratebench/sim/store"
)

// This file brings what Slurm's tasks have saved into their run.

// mixable returns the runs whose fits may join m's, and tells refused of the
// others. It adds their scripts to m.
func mixable(m *store.Manifest, runs []string, refused func(error)) []string {
	return slices.DeleteFunc(runs, func(run string) bool {
		held, err := store.ReadManifest(run)
		if err == nil {
			if err = m.Mixable(held); err == nil {
				m.AddScripts(held)
			}
		}
		if err != nil && !errors.Is(err, store.ErrNoRun) {
			refused(fmt.Errorf("not merging %s: %w", run, err))
		}
		return err != nil
	})
}

// lockSettled locks a run's directory, unless Slurm jobs are at work on it. If
// a submission has ended without its merge job, it takes in what the tasks saved.
func (a *app) lockSettled(ctx context.Context, path string) (*store.Dir, error) {
	dir, err := store.Lock(path, derivedNames())
	if err != nil {
		return nil, err
	}
	if err := a.settle(ctx, dir); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

func (a *app) settle(ctx context.Context, dir *store.Dir) error {
	s, err := slurm.Latest(dir.Path)
	if err != nil || s == nil || s.Merged() {
		return err
	}
	// Where there is no Slurm, the directory is a copy, and no job writes to it.
	if slurm.Installed() == nil {
		if active, err := s.Active(ctx); err != nil {
			return fmt.Errorf("cannot tell whether jobs %s are still at work on %s: %w", s.JobList(), dir.Path, err)
		} else if active {
			return fmt.Errorf("an earlier submission to %s is still queued or running; wait for it, or end it with: scancel %s", dir.Path, s.JobList())
		}
	}
	_, err = a.absorbTasks(dir, s)
	return err
}

// absorbTasks adds to dir the fits that the tasks of s saved.
func (a *app) absorbTasks(dir *store.Dir, s *slurm.Submission) (added int, err error) {
	if dir.Manifest == nil {
		return 0, nil
	}
	m := *dir.Manifest
	shards := mixable(&m, s.Shards(), func(err error) { a.say(err.Error()) })
	if added, err = dir.Absorb(&m, shards...); err != nil {
		return 0, err
	}
	return added, s.MarkMerged()
}

// mergeSubmission is the job that follows the array.
func (a *app) mergeSubmission(ctx context.Context, path string, number int, o output) error {
	if _, err := store.ReadManifest(path); err != nil {
		return err
	}
	// Someone may be looking at the run with the command report.
	patience, cancel := context.WithTimeout(ctx, 10*time.Minute)
	store.AwaitUnlock(patience, path)
	cancel()
	dir, err := store.Lock(path, nil)
	if err != nil {
		return err
	}
	defer dir.Close()
	s, err := slurm.Latest(path)
	if err != nil {
		return err
	} else if s == nil || s.Number() != number {
		return fmt.Errorf("submission %d is not the latest of %s", number, path)
	}
	added, err := a.absorbTasks(dir, s)
	if err != nil {
		return err
	}
	a.ran = true
	err = a.explainGaps(dir, s, o, merged(added))
	if err == nil || errors.Is(err, runners.ErrIncomplete) || errors.As(err, new(findings)) {
		return errors.Join(err, s.MarkReported())
	}
	return err
}

// explainGaps reports dir, and names the tasks of s that did not finish.
func (a *app) explainGaps(dir *store.Dir, s *slurm.Submission, o output, done string) error {
	return a.reportMerged(dir, o, done, []int{s.Tasks}, fmt.Sprintf("see their logs in %s, and submit again", s.Logs()))
}
