package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
)

func ExampleRanges() {
	fmt.Println(Ranges([]int{1, 2, 3, 7, 9, 10}))
	// Output: 1-3,7,9-10
}

func TestTheShellPassesUsersTextOnUnchanged(t *testing.T) {
	sh := testenv.Need(t, "sh")
	texts := []string{"--truth=normal:label==a_b & <i>50%</i> | ../c", "", "it's \"$HOME\" `id` $(id) \\ ~ * ;", "a\n#SBATCH --wrap=b\n", "é"}
	dir := filepath.Join(t.TempDir(), "a b'$x\\\n")
	d := &draft{Request: Request{Dir: dir, Program: "my bench", Run: texts, Tasks: 9}, folder: folderOf(dir, 1), workDir: dir}
	for _, folder := range []string{"bin", logsName} {
		os.MkdirAll(filepath.Join(d.folder, folder), 0o777)
	}
	os.WriteFile(d.program(), []byte("#!/bin/sh\nprintf '%s\\0' \"$@\""), 0o777)
	task, _ := d.scripts()
	cmd := exec.Command(sh, "-c", task, "task.sh", "3")
	cmd.Env = []string{"SLURM_ARRAY_JOB_ID=8", "SLURM_ARRAY_TASK_ID=2", "SLURM_CPUS_ON_NODE=4"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// With a backslash in the path, the script opens its own log.
	log, _ := os.ReadFile(filepath.Join(d.folder, logsName, "task-8_2.log"))
	want := slices.Concat([]string{"run", "--shard=5/9", "--workers=4", "--out=" + filepath.Join(d.folder, shardsName, "5"), "--part-of=" + dir}, texts, []string{""})
	if got := strings.Split(string(log), "\x00"); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestArraysKeepWithinTheClustersLimits(t *testing.T) {
	for config, want := range map[string]int{
		"": 1000, "MaxArraySize            = 4\n": 3, "MaxArraySize = 0\n": -1,
		"MaxArraySize = 50001\nSchedulerParameters = a=1,max_array_tasks=200\n": 200,
	} {
		if got := maxIndex(config); got != want {
			t.Errorf("%q allows %d, not %d", config, want, got)
		}
	}
	d := &draft{Request: Request{Shards: []int{1, 2, 1000, 1001, 3500}}, maxIndex: 1000}
	var got []string
	for _, args := range d.arrays() {
		got = append(got, args[len(args)-3], args[len(args)-1])
	}
	if want := []string{"--array=1-2,1000", "0", "--array=1", "1000", "--array=500", "3000"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
