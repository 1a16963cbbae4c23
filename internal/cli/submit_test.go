package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
)

const gateVariable = "RATEBENCH_GATE"

// gatedScenario is a user's own. If the file gate exists, task 2 of a split into
// five stalls in its fourth fit, and says so by writing its job's name to gate.stalled.
func gatedScenario(gate string) []sim.Scenario {
	var calls atomic.Int64
	s := slowScenario(0)
	s[0].Replicates = 10
	s[0].Estimators = []sim.Estimator{sim.Func("gated", func(x []float64) (func(float64) float64, error) {
		// The first call is the plan's check.
		if _, err := os.Stat(gate); err == nil && slices.Contains(os.Args, "--shard=2/5") && calls.Add(1) == 5 {
			os.WriteFile(gate+".stalled", []byte(os.Getenv("SLURM_ARRAY_JOB_ID")+"_2"), 0o666)
			time.Sleep(5 * time.Minute)
		}
		return func(at float64) float64 { return max(1-max(at-x[0], x[0]-at), 0) }, nil
	})}
	return s
}

// startSlurm starts a cluster on loopback, and returns the environment to use it with.
func startSlurm(t *testing.T) []string {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: Slurm's daemons need Linux")
	}
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if _, err := exec.LookPath("/usr/sbin/" + program); err != nil {
			testenv.Need(t, program)
		}
	}
	// Sockets need a short path, and munge a public one.
	dir, err := os.MkdirTemp("/tmp", "slurm")
	if err != nil || os.Chmod(dir, 0o755) != nil {
		t.Fatal("cannot make the cluster's folder: ", err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	// No variable of a real cluster may steer the jobs.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SLURM_") || strings.HasPrefix(v, "SBATCH_") })
	env = append(env, "SLURM_CONF="+filepath.Join(dir, "slurm.conf"), fmt.Sprint("SLURM_LOCAL_PORT=", 20000+os.Getpid()%4000*3))
	control := func(verb string) {
		if r := command(env, "", "bash", "../../runners/slurm/testdata/slurm-local", verb, dir); r.status != 0 {
			t.Fatalf("cannot %s Slurm: %s", verb, r.stderr)
		}
	}
	control("start")
	t.Cleanup(func() { control("stop") })
	return env
}

func command(env []string, dir, program string, args ...string) result {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, dir, &stdout, &stderr, time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		return result{-1, "", err.Error()}
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func TestSlurmRunWithAKilledTaskGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	env := startSlurm(t)
	home := filepath.Join(t.TempDir(), "a b'\"%j $HOME\n`c`")
	gate, out := filepath.Join(home, "gate"), filepath.Join(home, "results", "slow")
	self, err := os.Executable()
	if err != nil || os.Mkdir(home, 0o777) != nil || os.WriteFile(gate, nil, 0o666) != nil {
		t.Fatal("cannot prepare: ", err)
	}
	env = append(env, gateVariable+"="+gate)
	submit := func(line string, more ...string) result {
		return command(env, home, self, slices.Concat([]string{"submit", "--formats=csv", "--workers=1"}, strings.Fields(line), more)...)
	}

	submit("--tasks 5 -- --partition nowhere").want(t, exitUsage, "nowhere")
	if _, err := os.Stat(out); err == nil {
		t.Error("an option that Slurm refuses left a run")
	}

	first := make(chan result, 1)
	go func() { first <- submit("--tasks 5 --wait -- --comment", "it's 50% $x\n") }()
	var task []byte
	for deadline := time.Now().Add(2 * time.Minute); len(task) == 0; task, _ = os.ReadFile(gate + ".stalled") {
		if len(first) > 0 {
			t.Fatalf("task 2 never stalled: %+v", <-first)
		} else if time.Now().After(deadline) {
			t.Fatal("task 2 never started")
		}
		time.Sleep(50 * time.Millisecond)
	}
	submit("--tasks 5").want(t, exitUsage) // it is refused for the lock, or for the queue
	command(env, home, self, "run").want(t, exitUsage, "still queued or running")
	command(env, home, "scancel", string(task)).want(t, exitOK)
	(<-first).want(t, exitIncomplete, "tasks 1-5 of 5", "unfinished shards: 2 of 5")

	// The killed task saved three of its four fits.
	os.Remove(gate)
	submit("--tasks 5 --wait").want(t, exitOK, "Submitted tasks 2 of 5")
	logs, _ := os.ReadDir(filepath.Join(out, "slurm", "2", "logs"))
	if len(logs) != 2 || !strings.HasPrefix(read(t, out, "slurm", "2", "logs", logs[1].Name()), "1 new fits") {
		t.Errorf("want one task with one fit, and the merge job; the logs are %v", logs)
	}
	whole := t.TempDir()
	bench(gatedScenario(gate), "run --formats csv --out", whole).want(t, exitOK)
	if read(t, out, "summary.csv") != read(t, whole, "summary.csv") {
		t.Error("the numbers differ from those of one process")
	}
	submit("--tasks 3").want(t, exitOK, "nothing was submitted")

	// One more replicate at each size, another split, and the status of the report.
	submit("--tasks 1 --replicates 11 --claim-rate -1 --strict --wait").want(t, exitFindings, "inconclusive claims")
	if logs, _ = os.ReadDir(filepath.Join(out, "slurm", "3", "logs")); len(logs) != 2 || !strings.HasPrefix(read(t, out, "slurm", "3", "logs", logs[1].Name()), "2 new fits") {
		t.Errorf("want one task with two fits, and the merge job; the logs are %v", logs)
	}
}

func TestSubmitChecksFirstAndADryRunWritesNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	out := filepath.Join(t.TempDir(), "run")
	line := "submit --out " + out + " --truth normal --estimator kde --sizes 50 --replicates 3 "
	for more, text := range map[string]string{
		"":                            "needs --tasks",
		"--tasks 10001":               "from 1 to 10000",
		"--tasks 2 --max-running 0":   "at least 1",
		"--tasks 2 --metric l7":       "l7",
		"--tasks 2 --time 5":          "go after --",
		"--tasks 2 -- --array=1-9":    "use --tasks",
		"--tasks 2 -- --mem=1G shape": "scenarios go before --",
		"--tasks 2":                   "sbatch is not installed",
	} {
		bench(nil, line+more).want(t, exitUsage, text)
	}
	bench(nil, line+"--tasks 5 --max-running 2 --timeout 90 --dry-run -- -p short").want(t, exitOK,
		"--array=1-3%2", "-p short", "--timeout=1m30s", "--dependency=afterany:")
	if _, err := os.Stat(out); err == nil {
		t.Error("the run's directory was made")
	}
}
