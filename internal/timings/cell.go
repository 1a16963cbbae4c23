//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// measure times a fit, or else the named metrics of it, through the Go API. That takes
// a process of its own, since nothing else can stop a fit that passes the cap.
// It returns no cells for metrics whose fit failed or passed the cap.
func measure(estimator, truth string, n int, names ...string) (cells []cell) {
	self, err := os.Executable()
	check(err)
	for {
		words := append([]string{estimator, truth, strconv.Itoa(n)}, names[len(cells):]...)
		cmd := exec.Command(self, "-seed", fmt.Sprint(*seed), "-cap", limit.String(), "-cell", strings.Join(words, " "))
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		check(err)
		for line := range bytes.Lines(out) {
			var c cell
			check(json.Unmarshal(line, &c))
			if c.logged(); c.Metric == "" && len(names) > 0 {
				return cells
			}
			cells = append(cells, c)
		}
		if len(cells) >= len(names) {
			return cells
		}
	}
}

// cpu returns this process's CPU time, which other work barely changes.
func cpu() time.Duration {
	var u syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// A stopwatch times cells, and ends the process if one passes the cap.
type stopwatch struct {
	running atomic.Pointer[cell] // whose Time is that of its start
}

func (w *stopwatch) watch() {
	for range time.Tick(100 * time.Millisecond) {
		if c := w.running.Load(); c != nil && cpu()-c.Time > *limit {
			c.Time, c.Capped = *limit, true
			emit(*c)
			os.Exit(0)
		}
	}
}

func (w *stopwatch) time(c cell, work func() error) cell {
	started := c
	started.Time = cpu()
	w.running.Store(&started)
	err := work()
	w.running.Store(nil)
	if c.Time = cpu() - started.Time; err != nil {
		c.Failure = err.Error()
	}
	return c
}

func emit(c cell) { check(json.NewEncoder(os.Stdout).Encode(c)) }

// typical returns the median of up to seven replicates, or fewer if they are
// slow. One that takes less than enough needs no second look.
func typical(enough time.Duration, replicate func(int) cell) cell {
	const budget = 25 * time.Millisecond
	start, cells := cpu(), []cell{replicate(1)}
	for *cpuProfile != "" && cpu()-start < time.Second || len(cells) < 7 && cpu()-start < budget && cells[len(cells)-1].Time > enough {
		cells = append(cells, replicate(len(cells)+1))
	}
	slices.SortFunc(cells, slowerFirst)
	return cells[len(cells)/2]
}

// serve prints the cells that measure asks for.
func serve(words []string) {
	if len(words) < 3 {
		log.Fatal("-cell needs an estimator, a truth and a size")
	}
	runtime.GOMAXPROCS(1)
	n, err := strconv.Atoi(words[2])
	check(err)
	estimator, model := parse(words[0], words[1])
	var (
		w        stopwatch
		s        sim.Sample
		estimate sim.Estimate
	)
	go w.watch()
	// A fresh sample makes each fit pay for its sorting. Drawing is not timed.
	fit := func(replicate int) cell {
		check(s.Redraw(model, model.Key(*seed, n, replicate)))
		return w.time(cell{Estimator: words[0], Truth: words[1], N: n}, func() (err error) {
			estimate, err = estimator.Fit(&s)
			return err
		})
	}
	if len(words) == 3 {
		emit(typical(0, fit))
		return
	}
	var fitted cell
	for _, name := range words[3:] {
		score, refusal := prepare(name, model.Truth)
		c := typical(2*time.Millisecond, func(replicate int) cell {
			// A fresh estimate makes each metric pay for what is prepared on demand.
			// A slow fit is kept for the next metric, if that proves quick.
			if fitted.Time < 5*time.Millisecond || replicate > 1 {
				if fitted = fit(replicate); fitted.Failure != "" {
					return fitted
				}
			}
			return w.time(cell{Estimator: words[0], Truth: words[1], N: n, Metric: name}, func() (err error) {
				if refusal == nil {
					_, err = score(estimate, &s)
					return err
				}
				return refusal
			})
		})
		if emit(c); fitted.Failure != "" {
			emit(fitted)
			return
		}
	}
}

func parse(estimator, truth string) (sim.Estimator, sim.Model) {
	var model sim.Model
	labeled, err := catalog.Estimator(estimator)
	check(err)
	model.Truth, err = truths.Parse(truth)
	check(err)
	if isNoisy(estimator) {
		model.Noise = truths.Normal(0, noiseSD)
	}
	e := labeled.(sim.LabeledEstimator).Estimator
	if oracle, ok := e.(sim.Oracle); ok {
		e, err = oracle.Given(model.Truth)
		check(err)
	}
	return e, model
}

// prepare returns the score of a metric. That of a profile takes all its points.
func prepare(name string, t sim.Truth) (sim.Score, error) {
	metric, err := catalog.Metric(name)
	check(err)
	profile, ok := metric.(metrics.Profile)
	if !ok {
		return metric.For(t)
	}
	var scores []sim.Score
	for _, point := range profile.Parts() {
		score, err := point.For(t)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	return func(e sim.Estimate, s *sim.Sample) (value float64, err error) {
		for i := 0; i < len(scores) && err == nil; i++ {
			value, err = scores[i](e, s)
		}
		return value, err
	}, nil
}
