package slurm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/internal/shell"
)

const (
	taskScript  = "task.sh"
	mergeScript = "merge.sh"
)

// A draft is a submission before it is made. Its paths are absolute.
type draft struct {
	Request
	folder   string
	workDir  string
	maxIndex int // the largest index of an array
}

func (d *draft) program() string { return filepath.Join(d.folder, "bin", d.Program) }

// scripts returns the text of the two scripts. They exec the program, so that
// Slurm's signals reach it and it can save its work. They hold no #SBATCH line,
// for those cannot quote every path.
func (d *draft) scripts() (task, merge string) {
	start := func(log string) string {
		text := "cd " + shell.Join(d.workDir) + " || exit 2\n"
		if !d.slurmCanLog() {
			text = fmt.Sprintf("exec >>%s/%s.log 2>&1\n", shell.Join(filepath.Join(d.folder, logsName)), log) + text
		}
		return text + "exec " + shell.Join(d.program())
	}
	// The user's own --workers comes later, and wins.
	task = fmt.Sprintf(`#!/bin/sh
# One shard of the run. The argument is added to the array's index.
shard=$((SLURM_ARRAY_TASK_ID + ${1:-0}))
%s run --shard="$shard/%d" --workers="${SLURM_CPUS_ON_NODE:-1}" \
	--out=%s/"$shard" \
	--part-of=%s \
	%s
`, start("task-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"), d.Tasks, shell.Join(filepath.Join(d.folder, shardsName)), shell.Join(d.Dir), shell.Join(d.Run...))
	merge = fmt.Sprintf(`#!/bin/sh
# Joins what the tasks saved, however they ended, and reports the run.
%s merge --submission=%s %s
`, start("merge-$SLURM_JOB_ID"), filepath.Base(d.folder), shell.Join(append([]string{"--out=" + d.Dir}, d.Report...)...))
	return task, merge
}

// slurmCanLog reports whether --output can name the logs. A backslash in it
// turns off the patterns and is dropped.
func (d *draft) slurmCanLog() bool { return !strings.Contains(d.folder, `\`) }

// sbatch returns the arguments that submit a script: our defaults, the user's
// options, which may override them, and then what must not change.
func (d *draft) sbatch(name, log string, rest ...string) []string {
	output := "/dev/null"
	if d.slurmCanLog() {
		output = filepath.Join(strings.ReplaceAll(d.folder, "%", "%%"), logsName, log+".log")
	}
	// A requeued task would otherwise truncate its log.
	defaults := []string{"--job-name=" + name, "--output=" + output, "--open-mode=append"}
	return slices.Concat(defaults, d.Sbatch, []string{"--parsable"}, rest)
}

// arrays returns the arguments of sbatch for each job array. There are several
// only if a shard's number is past the cluster's largest index.
func (d *draft) arrays() (commands [][]string) {
	for shards := d.Shards; len(shards) > 0; {
		offset := (shards[0] - 1) / d.maxIndex * d.maxIndex
		var indices []int
		for ; len(shards) > 0 && shards[0]-offset <= d.maxIndex; shards = shards[1:] {
			indices = append(indices, shards[0]-offset)
		}
		array := "--array=" + Ranges(indices)
		if d.MaxRunning > 0 {
			array += "%" + strconv.Itoa(d.MaxRunning)
		}
		commands = append(commands, d.sbatch(d.Program, "task-%A_%a", array, filepath.Join(d.folder, taskScript), strconv.Itoa(offset)))
	}
	return commands
}

// merge returns the arguments of sbatch for the job that follows the arrays.
// With afterok it would wait for ever on a cancelled task.
func (d *draft) merge(arrays []string) []string {
	return d.sbatch(d.Program+"-merge", "merge-%j", "--dependency=afterany:"+strings.Join(arrays, ":"), filepath.Join(d.folder, mergeScript))
}

// Ranges writes ascending numbers as Slurm does, such as 1-3,7.
func Ranges(numbers []int) string {
	var ranges []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		text := strconv.Itoa(numbers[0])
		if n > 1 {
			text += "-" + strconv.Itoa(numbers[n-1])
		}
		ranges, numbers = append(ranges, text), numbers[n:]
	}
	return strings.Join(ranges, ",")
}
