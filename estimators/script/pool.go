package script

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ratebench/ratebench/sim"
)

// A pool holds the processes of one source.
//
// A process keeps only its latest estimate, so scripts may use global variables.
// Each caller is known by its sample and gets the same process again. An estimate
// that has lost its process, to a later fit or a crash, is fitted again.
type pool struct {
	source  source
	limits  sim.Limits
	holds   int // by Start; guarded by pools.mu
	loaded  ledger
	printed transcript

	mu     sync.Mutex // guards the rest, and the seats
	seats  []*seat    // the least recently used first
	takes  *signature // nil until a process has loaded the file
	closed bool
}

// A seat is a place for a process. It belongs to whoever made it busy.
type seat struct {
	process *process // nil until started; written under the pool's lock
	busy    bool
	fit     *fit // the latest
}

var pools = struct {
	mu       sync.Mutex
	bySource map[source]*pool
}{bySource: map[source]*pool{}}

// leastLoadTime is allowed for loading a file, however short the limit of a fit.
const leastLoadTime = 30 * time.Second

func newPool(s source, limits sim.Limits) *pool {
	limits.Timeout = cmp.Or(limits.Timeout, sim.DefaultTimeout)
	p := &pool{source: s, limits: limits}
	pools.bySource[s] = p
	return p
}

// poolOf returns the pool that Start made, or else one with the default limits.
func poolOf(s source) *pool {
	pools.mu.Lock()
	defer pools.mu.Unlock()
	if p := pools.bySource[s]; p != nil {
		return p
	}
	return newPool(s, sim.Limits{})
}

// hold returns a pool that lasts until all its holders have released it. The
// first holder gets a new one, which sees the files as they are now.
func hold(s source, limits sim.Limits) (p *pool, release func()) {
	pools.mu.Lock()
	defer pools.mu.Unlock()
	if p = pools.bySource[s]; p == nil || p.holds == 0 {
		if p != nil {
			p.close()
		}
		p = newPool(s, limits)
	}
	p.holds++
	return p, sync.OnceFunc(func() {
		pools.mu.Lock()
		p.holds--
		last := p.holds == 0
		if last {
			delete(pools.bySource, s)
		}
		pools.mu.Unlock()
		if last {
			p.close()
		}
	})
}

// close ends the processes. Idle ones may exit by themselves, and so close their files.
func (p *pool) close() {
	var wg sync.WaitGroup
	p.mu.Lock()
	p.closed = true
	for _, s := range p.seats {
		switch process := s.process; {
		case process == nil:
		case s.busy:
			wg.Go(func() { process.group.kill(); <-process.exited })
		default:
			wg.Go(func() { process.channel.Close(); process.end(grace) })
		}
	}
	loaded := p.takes != nil // or else the error has the output
	p.mu.Unlock()
	wg.Wait()
	if text := p.printed.notice(p.source.file); loaded && text != "" && p.limits.Notice != nil {
		p.limits.Notice(text)
	}
}

var errStopped = transient{errors.New("the script has been stopped")}

// load makes sure that the file loads, and returns what its fit takes.
func (p *pool) load() (signature, error) {
	p.mu.Lock()
	takes := p.takes
	p.mu.Unlock()
	if takes != nil {
		return *takes, nil
	}
	s, _, err := p.take(nil)
	if err != nil {
		return signature{}, err
	}
	p.leave(s)
	return p.load()
}

// take returns a busy seat with a live process for f, and whether that holds
// f's estimate. The caller must leave it.
func (p *pool) take(f *fit) (s *seat, fitted bool, err error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return nil, false, errStopped
	}
	s = p.choose(f)
	fitted, s.fit, s.busy = s.fit == f, f, true
	p.mu.Unlock()
	if s.process != nil && !s.process.gone() {
		return s, fitted, nil
	}
	if err := p.fill(s); err != nil {
		p.leave(s)
		return nil, false, transient{err}
	}
	return s, false, nil
}

// choose returns the seat for f, and makes it the most recently used.
func (p *pool) choose(f *fit) *seat {
	idle := func(ok func(*fit) bool) int {
		return slices.IndexFunc(p.seats, func(s *seat) bool { return !s.busy && ok(s.fit) })
	}
	i := idle(func(latest *fit) bool { return latest == f })
	if i < 0 && f != nil {
		// Outside a run, estimates from one sample may be in use together.
		i = idle(func(latest *fit) bool {
			return latest != nil && latest.sample == f.sample && (p.limits.Workers > 0 || slices.Equal(latest.args, f.args))
		})
	}
	if i < 0 {
		i = idle(func(latest *fit) bool { return latest == nil })
	}
	if i < 0 && len(p.seats) >= cmp.Or(p.limits.Workers, max(runtime.GOMAXPROCS(0), 4)) {
		i = idle(func(*fit) bool { return true })
	}
	s := new(seat)
	if i >= 0 {
		s = p.seats[i]
		p.seats = slices.Delete(p.seats, i, i+1)
	}
	p.seats = append(p.seats, s)
	return s
}

func (p *pool) leave(s *seat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.busy = false; s.process != nil && s.process.gone() {
		s.process, s.fit = nil, nil
	}
}

// fill starts a process in s.
func (p *pool) fill(s *seat) error {
	path, err := p.loaded.begin(p.source)
	if err != nil {
		return err
	}
	process, err := spawn(p.source, path, &p.loaded, &p.printed)
	if err != nil {
		return err
	}
	p.mu.Lock()
	s.process = process
	closed := p.closed
	p.mu.Unlock()
	if closed {
		process.end(0)
		return errStopped
	}
	takes, err := process.greet(max(p.limits.Timeout, leastLoadTime))
	if err != nil {
		process.end(0)
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.takes = &takes
	return nil
}

// call is a call to the process in s on behalf of f, whose time it uses up.
func (p *pool) call(s *seat, f *fit, request message) (reply message, err error) {
	start := time.Now()
	reply, err = s.process.call(request, start.Add(p.limits.Timeout-f.spent), f.sample.Noise())
	f.spent += time.Since(start)
	switch {
	case errors.Is(err, errTimeout):
		err = p.timedOut()
	case errors.As(err, new(crash)):
		p.printed.crashed(&s.process.output)
	}
	return reply, err
}

func (p *pool) timedOut() error {
	return transient{fmt.Errorf("timed out after %v (--timeout sets the limit)", p.limits.Timeout)}
}

// A transient error is a sim.ErrTransient.
type transient struct{ error }

func (transient) Is(target error) bool { return target == sim.ErrTransient }
