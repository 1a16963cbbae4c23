package runners

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ratebench/ratebench/sim/store"
)

// A sink takes finished rows. The pool calls it from one goroutine at a time.
type sink interface {
	Write([]store.Row) error
	Flush() error
}

const (
	flushEvery    = 2 * time.Second
	progressEvery = 100 * time.Millisecond
	handOverRows  = 1024 // a worker passes its rows to the sink at this many
)

// A pool works through jobs on several cores.
type pool struct {
	jobs    []*job
	workers []*worker
	stopped atomic.Bool

	mu   sync.Mutex // guards the rest, and is taken before a worker's
	sink sink       // nil once closed
	err  error
}

type worker struct {
	fitter
	fresh []store.Row

	mu      sync.Mutex  // guards the rest
	rows    []store.Row // finished, and not yet in the sink
	running running
	fits    int
	cost    int64
}

// running identifies a fit in progress. job is nil if there is none.
type running struct {
	job       *job
	fit       *fit
	replicate int
}

// work does the jobs and returns how many fits it finished. When ctx ends it
// saves those and returns at once, without waiting for the fits in progress.
func work(ctx context.Context, jobs []*job, seed uint64, workers int, to sink, progress func(done, total int64)) (int, error) {
	p := &pool{jobs: jobs, sink: to}
	for range workers {
		p.workers = append(p.workers, &worker{fitter: fitter{seed: seed}})
	}
	var wg sync.WaitGroup
	for _, w := range p.workers {
		wg.Go(func() { p.serve(w) })
	}
	finished := make(chan struct{})
	go func() { wg.Wait(); close(finished) }()

	flush, tick := time.NewTicker(flushEvery), time.NewTicker(progressEvery)
	defer flush.Stop()
	defer tick.Stop()
	total := totalCost(jobs)
	for !p.stopped.Load() {
		select {
		case <-flush.C:
			p.save(false)
		case <-tick.C:
			if _, done, _ := p.status(); progress != nil {
				progress(done, total)
			}
		case <-ctx.Done():
			p.stopped.Store(true)
		case <-finished:
			p.stopped.Store(true)
		}
	}
	fits, done, busy := p.status()
	if err := p.save(true); err != nil {
		return fits, fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	if done == total {
		return fits, nil
	}
	err := fmt.Errorf("%w: it was interrupted, and %d new fits are saved", ErrIncomplete, fits)
	if len(busy) > 0 {
		err = fmt.Errorf("%w; still running were:\n  %s", err, strings.Join(busy, "\n  "))
	}
	return fits, err
}

func (p *pool) serve(w *worker) {
	for _, j := range p.jobs {
		// Small fits go out a few at a time, so that workers seldom meet at the counter.
		batch := max(min(int(32768/j.cost()), j.replicates/(16*len(p.workers))), 1)
		for {
			last := int(j.claimed.Add(int64(batch)))
			if last-batch >= j.replicates {
				break
			}
			for replicate := last - batch + 1; replicate <= min(last, j.replicates); replicate++ {
				if !p.replicate(w, j, replicate) {
					return
				}
			}
		}
	}
}

// replicate does the wanted fits to one sample. It reports whether to go on.
func (p *pool) replicate(w *worker, j *job, replicate int) bool {
	drawn := false
	for i := range j.fits {
		f := &j.fits[i]
		if !f.wants(replicate) {
			continue
		}
		if p.stopped.Load() {
			return false
		}
		w.mu.Lock()
		w.running = running{j, f, replicate}
		w.mu.Unlock()
		if !drawn {
			w.draw(j, replicate)
			drawn = true
		}
		w.fresh = w.fit(w.fresh[:0], f)

		w.mu.Lock()
		w.rows, w.running = append(w.rows, w.fresh...), running{}
		w.fits++
		w.cost += j.cost()
		waiting := len(w.rows)
		w.mu.Unlock()
		// Wait for the sink only if it has fallen far behind.
		if waiting >= 64*handOverRows {
			p.mu.Lock()
		} else if waiting < handOverRows || !p.mu.TryLock() {
			continue
		}
		p.handOver(w)
		p.mu.Unlock()
	}
	return true
}

// handOver passes w's rows to the sink. The caller holds p.mu.
func (p *pool) handOver(w *worker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p.sink != nil && p.err == nil {
		p.fail(p.sink.Write(w.rows))
	}
	w.rows = w.rows[:0]
}

func (p *pool) fail(err error) {
	if p.err = err; err != nil {
		p.stopped.Store(true)
	}
}

// save stores every finished row, and returns the first error of the run.
func (p *pool) save(last bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		p.handOver(w)
	}
	if p.err == nil {
		p.fail(p.sink.Flush())
	}
	if last {
		p.sink = nil
	}
	return p.err
}

// status returns the number and the cost of the finished fits, and describes
// those in progress.
func (p *pool) status() (fits int, cost int64, busy []string) {
	for _, w := range p.workers {
		w.mu.Lock()
		fits, cost = fits+w.fits, cost+w.cost
		if r := w.running; r.job != nil {
			busy = append(busy, fmt.Sprintf("%s on %s, n = %d, replicate %d", r.fit.name, r.job.truthName, r.job.n, r.replicate))
		}
		w.mu.Unlock()
	}
	return fits, cost, busy
}
