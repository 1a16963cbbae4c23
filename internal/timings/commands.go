//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A usage is what one command took.
type usage struct {
	cpu, wall time.Duration
	megabytes int64
	capped    bool
	failure   string
}

// command runs bench, and gives up after patience by the clock.
func command(patience time.Duration, args ...string) usage {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, *bench, args...)
	var messages strings.Builder
	cmd.Stderr, cmd.WaitDelay = &messages, time.Second
	start := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil {
		log.Fatal(err)
	}
	u := usage{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(start)}
	if u.megabytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) >> 10; runtime.GOOS == "darwin" {
		u.megabytes >>= 10
	}
	if u.capped = errors.Is(ctx.Err(), context.DeadlineExceeded); err != nil && !u.capped {
		u.failure = fmt.Sprint(err, ": ", strings.Join(strings.Fields(messages.String()), " "))
	}
	return u
}

func scratch() string {
	dir, err := os.MkdirTemp("", "timings")
	check(err)
	return dir
}

// timeCommands puts one sample through bench run and bench fit. What they add to
// a fit is alike for all estimators, so only the default gets every size and a row.
func timeCommands() []tables.Table {
	dir := scratch()
	defer os.RemoveAll(dir)
	t := newTable("A whole command on one sample, in ms: "+strings.Join(classNames, " / "), 1, "Estimator", "n", "bench run", "bench fit")
	var all []cell
	for _, s := range subjects() {
		for _, n := range sizes() {
			if n != goalSize && s.name != "kde" {
				continue
			}
			var runs, fits []string
			for _, truth := range s.classes() {
				if truth == "" {
					continue
				}
				args := []string{"--estimator", s.name, "--truth", truth}
				if s.noisy {
					args = append(args, "--noise", fmt.Sprint("normal:sd=", noiseSD))
				}
				if s.name == "ecdf" {
					args = append(args, "--metric", "ks")
				}
				timed := func(words ...string) string {
					u := command(*limit, append(words, args...)...)
					all = append(all, cell{s.name, truth, "bench " + words[0], n, u.cpu, u.capped, u.failure}.logged())
					return all[len(all)-1].String()
				}
				out := filepath.Join(dir, strconv.Itoa(len(all)))
				runs = append(runs, timed("run", "--sizes", strconv.Itoa(n), "--replicates", "1", "--seed", fmt.Sprint(*seed), "--formats", "csv", "--out", out))
				fits = append(fits, timed("fit", dataFile(dir, truth, n, s.noisy)))
			}
			if s.name == "kde" || s.script || onlyEstimators.String() != "" {
				t.Rows = append(t.Rows, []string{s.name, strconv.Itoa(n), strings.Join(runs, " / "), strings.Join(fits, " / ")})
			}
		}
	}
	all = slices.DeleteFunc(all, func(c cell) bool { return strings.Contains(c.Estimator, "file=") })
	return []tables.Table{t, slowestTen("The slowest commands", all)}
}

// dataFile returns the path of a sample, which it writes if need be.
func dataFile(dir, truth string, n int, noisy bool) string {
	path := filepath.Join(dir, fmt.Sprint(truth, "-", n, "-", noisy, ".txt"))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	t, err := truths.Parse(truth)
	check(err)
	model := sim.Model{Truth: t}
	if noisy {
		model.Noise = truths.Normal(0, noiseSD)
	}
	s, err := model.Draw(*seed, n, 1)
	check(err)
	var text []byte
	check(s.Batches(func(x []float64) {
		for _, v := range x {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), '\n')
		}
	}))
	check(os.WriteFile(path, text, 0o666))
	return path
}

// timeStore times start-up, and the commands that read stored runs, as these
// grow in replicates and in cells.
func timeStore() []tables.Table {
	dir := scratch()
	defer os.RemoveAll(dir)
	must := func(args ...string) usage {
		u := command(5*time.Minute, args...)
		if u.failure != "" || u.capped {
			log.Fatalf("bench %s did not finish: %s", strings.Join(args, " "), u.failure)
		}
		return u
	}
	start := newTable("Start-up, in ms", 1, "Command", "CPU", "By the clock")
	for _, word := range []string{"--help", "list"} {
		var runs []usage
		for range 9 {
			runs = append(runs, must(word))
		}
		slices.SortFunc(runs, func(a, b usage) int { return int(a.wall - b.wall) })
		u := runs[len(runs)/2]
		start.Rows = append(start.Rows, []string{"bench " + word, digits(1e3 * u.cpu.Seconds()), digits(1e3 * u.wall.Seconds())})
	}

	t := newTable("Stored runs, with --formats csv: CPU seconds and peak memory", 0, "Fits", "Cells", "run, one of two shards", "merge", "report", "compare")
	for i, size := range []struct{ fits, cells int }{{1e4, 10}, {1e6, 10}, {1e7, 10}, {1e5, 1000}, {1e6, 10_000}} {
		if !onlySizes.MatchString(strconv.Itoa(size.fits)) {
			continue
		}
		out := filepath.Join(dir, strconv.Itoa(i))
		run := []string{"run", "--estimator", "mle", "--estimator", "moments", "--metric", "param:name=mu", "--sizes", "2..32",
			"--replicates", strconv.Itoa(size.fits / size.cells), "--formats", "csv"}
		for k := range size.cells / 10 {
			run = append(run, "--truth", fmt.Sprint("normal:mu=", k))
		}
		must(append(run, "--shard", "1/2", "--out", out+"a")...)
		row := []string{strconv.Itoa(size.fits), strconv.Itoa(size.cells)}
		for _, args := range [][]string{
			append(run, "--shard", "2/2", "--out", out+"b"),
			{"merge", "--formats", "csv", "--out", out, out + "a", out + "b"},
			{"report", "--formats", "csv", out},
			{"compare", out, out},
		} {
			u := must(args...)
			row = append(row, fmt.Sprintf("%s s, %d MB", digits(u.cpu.Seconds()), u.megabytes))
		}
		t.Rows = append(t.Rows, row)
	}
	return []tables.Table{start, t}
}
