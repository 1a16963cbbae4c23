// Package slurm submits a run to a Slurm cluster, as an array of shards and a
// job that merges them.
//
// Each submission has a folder, DIR/slurm/N, with a copy of the running program,
// the scripts, the logs and the tasks' shards. Slurm's record of how a task ended
// is not trusted: only the stored fits say what is done.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/internal/self"
	"github.com/ratebench/ratebench/internal/shell"
)

// A Request says what to submit.
type Request struct {
	Dir     string // the run's directory, whose manifest has the request
	Program string // the name of the running program's copy

	Run    []string // arguments of the command run, but for --out and --shard
	Report []string // flags of the command merge

	Tasks      int   // the number of shards in all
	Shards     []int // those to run, ascending from 1
	MaxRunning int   // of an array's tasks at once, or 0 for no limit

	Sbatch []string // further options of sbatch, for every job
}

// reserved holds the options of sbatch that would break a submission, each with
// what to do instead.
var reserved = []struct{ long, short, instead string }{
	{"--array", "-a", "use --tasks and --max-running, before --"},
	{"--wait", "-W", "put --wait before --"},
	{"--test-only", "", "use --dry-run, before --"},
	{"--wrap", "", "submit writes the scripts"},
	{"--quiet", "-Q", "submit needs the job's number"},
	{"--help", "-h", "run sbatch itself"},
	{"--usage", "", "run sbatch itself"},
	{"--version", "-V", "run sbatch itself"},
}

// Validate checks the options for sbatch, as far as it can without a cluster.
func (r Request) Validate() error {
	mayBeValue := false
	for _, word := range r.Sbatch {
		isOption := strings.HasPrefix(word, "-") && strings.Trim(word, "-") != ""
		if !isOption && !mayBeValue {
			return fmt.Errorf("%q is no option of sbatch; scenarios go before --", word)
		}
		name, _, joined := strings.Cut(word, "=")
		for _, o := range reserved {
			if name == o.long || o.short != "" && strings.HasPrefix(word, o.short) {
				return fmt.Errorf("%s cannot be passed to sbatch; %s", o.long, o.instead)
			}
		}
		mayBeValue = isOption && !joined
	}
	return nil
}

// Installed returns an error if this machine has no sbatch.
func Installed() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not installed, or not on the PATH")
	}
	return nil
}

// Rehearse asks Slurm whether it takes the further options, and submits nothing.
func (r Request) Rehearse(ctx context.Context) error {
	if len(r.Sbatch) == 0 {
		return nil
	}
	_, err := call(ctx, "sbatch", append([]string{"--test-only", "--wrap=true"}, r.Sbatch...)...)
	// While the nodes are down or reserved this fails, and yet a job would be queued.
	if err != nil && notNow.MatchString(err.Error()) {
		return nil
	}
	return err
}

var notNow = regexp.MustCompile(`(?i)not available|busy|down|drain`)

// Submit copies the running program into r.Dir and submits the jobs. The caller
// holds the directory's lock. After an error no job is left.
func Submit(ctx context.Context, r Request) (*Submission, error) {
	d, err := newDraft(ctx, r)
	if err != nil {
		return nil, err
	}
	s := &Submission{Tasks: r.Tasks, Folder: d.folder, folder: d.folder}
	if err = d.write(); err == nil {
		err = s.submit(ctx, d)
	}
	if err == nil {
		return s, nil
	}
	if len(s.Jobs) == 0 {
		return nil, errors.Join(err, os.RemoveAll(d.folder))
	}
	if _, cancelErr := call(ctx, "scancel", s.on(s.Jobs...)...); cancelErr != nil {
		return nil, fmt.Errorf("%w\njobs %s were submitted before that, and could not be cancelled: %w", err, s.JobList(), cancelErr)
	}
	return nil, fmt.Errorf("%w\njobs %s were submitted before that, and are cancelled", err, s.JobList())
}

func (s *Submission) submit(ctx context.Context, d *draft) error {
	for _, args := range d.arrays() {
		if err := s.add(ctx, args); err != nil {
			return err
		}
	}
	return s.add(ctx, d.merge(s.Jobs))
}

// jobLine is what sbatch --parsable prints. A site's wrapper may print more.
var jobLine = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)

// add submits one job, and records it.
func (s *Submission) add(ctx context.Context, args []string) error {
	out, err := call(ctx, "sbatch", args...)
	if err != nil {
		return err
	}
	job := jobLine.FindStringSubmatch(out)
	if job == nil {
		return fmt.Errorf("sbatch printed %q, not a job's number; see squeue for the job", out)
	}
	s.Jobs, s.Cluster = append(s.Jobs, job[1]), job[2]
	return s.save()
}

// Print writes the scripts and commands that Submit would use, and changes nothing.
func Print(ctx context.Context, w io.Writer, r Request) error {
	d, err := newDraft(ctx, r)
	if err != nil {
		return err
	}
	var text strings.Builder
	task, merge := d.scripts()
	fmt.Fprintf(&text, "# ---- %s\n%s\n# ---- %s\n%s\n# ---- commands\n", taskScript, task, mergeScript, merge)
	var arrays []string
	for i, args := range d.arrays() {
		arrays = append(arrays, fmt.Sprint("ARRAY", i+1))
		fmt.Fprintf(&text, "sbatch %s\n", shell.Join(args...))
	}
	_, err = fmt.Fprintf(w, "%ssbatch %s\n", text.String(), shell.Join(d.merge(arrays)...))
	return err
}

func newDraft(ctx context.Context, r Request) (d *draft, err error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	d = &draft{Request: r}
	if d.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if d.Dir, err = filepath.Abs(r.Dir); err != nil {
		return nil, err
	}
	d.folder = folderOf(d.Dir, slices.Max(append(numbers(d.Dir), 0))+1)
	config, _ := call(ctx, "scontrol", "show", "config") // without it, Slurm's default holds
	if d.maxIndex = maxIndex(config); d.maxIndex < 1 {
		return nil, errors.New("this cluster allows no job arrays (see MaxArraySize); use run --shard and merge")
	}
	return d, nil
}

var arrayLimits = regexp.MustCompile(`(?m)(^MaxArraySize *= *|\bmax_array_tasks=)(\d+)`)

// maxIndex returns the largest N for which the configuration allows --array=1-N.
func maxIndex(config string) int {
	var limits []int
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(match[2]) // digits; too many give the largest int
		if strings.HasPrefix(match[1], "MaxArraySize") {
			limit--
		}
		limits = append(limits, limit)
	}
	if limits == nil {
		return 1000
	}
	return slices.Min(limits)
}

// write makes the submission's folder. Slurm accepts a job whose log has no
// folder, and then fails it without a word.
func (d *draft) write() error {
	for _, folder := range []string{filepath.Dir(d.program()), filepath.Join(d.folder, logsName)} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	// The original may be rebuilt, or removed by `go run`, before a task starts.
	path, err := self.Path()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	task, merge := d.scripts()
	return errors.Join(
		os.WriteFile(d.program(), program, 0o777),
		os.WriteFile(filepath.Join(d.folder, taskScript), []byte(task), 0o777),
		os.WriteFile(filepath.Join(d.folder, mergeScript), []byte(merge), 0o777))
}

// call runs one of Slurm's commands, and returns what it prints.
func call(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	// These would hide jobs from squeue and scancel, or change what sbatch does.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc([]string{"SQUEUE_", "SCANCEL_", "SBATCH_ARRAY_INX=", "SBATCH_WAIT="}, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
