package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The contents of a submission's folder, besides the program and the scripts.
const (
	recordName   = "jobs.json"
	logsName     = "logs"
	shardsName   = "shards"
	mergedName   = "merged"
	reportedName = "reported"
)

// A Submission is the jobs of one call of Submit.
type Submission struct {
	Tasks   int      `json:"tasks"`             // the number of shards in all
	Jobs    []string `json:"jobs"`              // the arrays, and then the merge job
	Cluster string   `json:"cluster,omitempty"` // if sbatch named one
	Folder  string   `json:"folder"`            // as Slurm knows it

	folder string // where it is now
}

func folderOf(dir string, n int) string { return filepath.Join(dir, "slurm", strconv.Itoa(n)) }

// numbers returns the numbers of the submissions' folders in dir, ascending.
func numbers(dir string) (list []int) {
	entries, _ := os.ReadDir(filepath.Dir(folderOf(dir, 1))) // most runs have none
	for _, e := range entries {
		if n, err := strconv.Atoi(e.Name()); err == nil && n > 0 {
			list = append(list, n)
		}
	}
	slices.Sort(list)
	return list
}

// Latest returns the last submission of the run in dir, or nil if it has none.
func Latest(dir string) (*Submission, error) {
	for _, n := range slices.Backward(numbers(dir)) {
		s := &Submission{folder: folderOf(dir, n)}
		path := filepath.Join(s.folder, recordName)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if json.Unmarshal(data, s) != nil || s.Tasks < 1 || len(s.Jobs) == 0 {
			return nil, fmt.Errorf("%s is damaged; remove it once the run's jobs have ended", path)
		}
		return s, nil
	}
	return nil, nil
}

func (s *Submission) save() error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(s.folder, recordName)
	if err := os.WriteFile(path+".new", append(data, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Number returns the place of s among the submissions of its run, from 1.
func (s *Submission) Number() int {
	n, _ := strconv.Atoi(filepath.Base(s.folder)) // folderOf named it
	return n
}

// JobList returns the jobs' numbers, as scancel takes them.
func (s *Submission) JobList() string { return strings.Join(s.Jobs, " ") }

// Logs returns the folder of the jobs' logs.
func (s *Submission) Logs() string { return filepath.Join(s.folder, logsName) }

// Shards returns the directories of the tasks that have started.
func (s *Submission) Shards() (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(s.folder, shardsName)) // the first task makes it
	for _, e := range entries {
		dirs = append(dirs, filepath.Join(s.folder, shardsName, e.Name()))
	}
	return dirs
}

// MarkMerged records that the tasks have ended, and that the run holds their fits.
func (s *Submission) MarkMerged() error { return s.mark(mergedName) }

// Merged reports whether MarkMerged was called, by any process.
func (s *Submission) Merged() bool { return s.marked(mergedName) }

// MarkReported records that the merged run's files are written.
func (s *Submission) MarkReported() error { return s.mark(reportedName) }

// Reported reports whether MarkReported was called, by any process.
func (s *Submission) Reported() bool { return s.marked(reportedName) }

func (s *Submission) mark(name string) error {
	return os.WriteFile(filepath.Join(s.folder, name), nil, 0o666)
}

func (s *Submission) marked(name string) bool {
	_, err := os.Stat(filepath.Join(s.folder, name))
	return err == nil
}

// on returns args, for the submission's cluster.
func (s *Submission) on(args ...string) []string {
	if s.Cluster == "" {
		return args
	}
	return append([]string{"--clusters=" + s.Cluster}, args...)
}

// Active reports whether any of the jobs is queued or running.
func (s *Submission) Active(ctx context.Context) (bool, error) {
	scripts, err := call(ctx, "squeue", s.on("--noheader", "--all", "--jobs="+strings.Join(s.Jobs, ","), "--format=%o")...)
	if err != nil && strings.Contains(err.Error(), "Invalid job id") {
		return false, nil // Slurm has forgotten it
	}
	// By now, or on another cluster, the numbers may be those of other jobs.
	return strings.Contains(scripts, s.Folder), err
}

// Wait returns when all the jobs have ended. It bears with a controller that
// does not answer for some minutes.
func (s *Submission) Wait(ctx context.Context) error {
	const longestPause, patience = 15 * time.Second, 10 * time.Minute
	start := time.Now()
	for answered := start; ; {
		switch active, err := s.Active(ctx); {
		case err == nil && !active:
			return nil
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > patience:
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(250*time.Millisecond+time.Since(start)/10, longestPause)):
		}
	}
}
