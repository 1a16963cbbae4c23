package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ratebench/ratebench/sim"
)

// A process is an interpreter that runs a worker. One goroutine at a time calls
// it, and any may end it.
type process struct {
	title  string // of the language
	dir    string // for its temporary files
	group  *group
	dialer dialer
	exited chan struct{} // closed once it is gone, with its children
	exit   exit          // set by then
	output tail
	loaded *ledger

	channel channel
	replies decoder
	request []byte
	values  []float64 // scratch
}

// grace is how long a process that has closed its channel gets to exit.
const grace = 2 * time.Second

// spawn starts a worker for the file at path. What it prints goes to printed too.
func spawn(s source, path string, loaded *ledger, printed io.Writer) (_ *process, err error) {
	interpreter, err := s.language.find(s.interpreter)
	if err != nil {
		return nil, err
	}
	p := &process{title: s.language.title, exited: make(chan struct{}), loaded: loaded}
	if p.dir, err = os.MkdirTemp("", "ratebench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(p.dir)
			err = fmt.Errorf("cannot start %s: %w", interpreter, err)
		}
	}()
	worker := filepath.Join(p.dir, "worker"+s.language.extension)
	if err := os.WriteFile(worker, []byte(s.language.worker), 0o600); err != nil {
		return nil, err
	}
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirOutput.Close()
	cmd := exec.Command(interpreter, append(slices.Clone(s.language.options), worker)...)
	cmd.Env = append(environment(p.dir), "RATEBENCH_SCRIPT="+path)
	cmd.Stdout, cmd.Stderr = theirOutput, theirOutput
	if p.dialer, err = prepare(cmd); err != nil {
		output.Close()
		return nil, err
	}
	if p.group, err = startGroup(cmd, p.dir); err != nil {
		closeAll(output, p.dialer)
		return nil, err
	}
	go p.watch(output, printed)
	return p, nil
}

// watch collects the output, and clears up once the interpreter has exited.
func (p *process) watch(output *os.File, printed io.Writer) {
	drained := make(chan struct{})
	go func() {
		io.Copy(io.MultiWriter(&p.output, printed), output)
		output.Close()
		close(drained)
	}()
	p.exit = p.group.wait()
	select {
	case <-drained:
	case <-time.After(grace): // a child has left the group, and holds the pipe
	}
	p.dialer.Close()
	os.RemoveAll(p.dir)
	close(p.exited)
}

// greet waits for the worker to load the file, and returns what its fit takes.
func (p *process) greet(limit time.Duration) (takes signature, err error) {
	deadline := time.Now().Add(limit)
	var reply message
	if p.channel, err = p.dialer.connect(deadline); err != nil {
		err = p.broken(err)
	} else {
		p.replies.from = bufio.NewReaderSize(p.channel, 1<<16)
		reply, err = p.call(message{}, deadline, nil)
	}
	switch {
	case errors.Is(err, errTimeout):
		return takes, fmt.Errorf("%s did not load the file within %v", p.title, limit)
	case errors.As(err, new(crash)):
		return takes, fmt.Errorf("%w before the file was loaded\n%s", err, p.output.String())
	case err != nil:
		return takes, err
	case reply.kind != kindReady || len(reply.fields)%2 != 0:
		return takes, p.broken(errGarbled)
	}
	for pair := range slices.Chunk(reply.fields, 2) {
		switch role, name := pair[0], pair[1]; role {
		case "sample":
			takes.sample = name
		case "open":
			takes.open = true
		case "required":
			takes.required = append(takes.required, name)
			fallthrough
		default:
			takes.named = append(takes.named, name)
		}
	}
	return takes, nil
}

// call sends the request, if it has a kind, and returns the reply, which is
// valid until the next call. After any error but the script's own, p is gone.
func (p *process) call(request message, deadline time.Time, noise sim.Truth) (message, error) {
	if err := p.channel.SetDeadline(deadline); err != nil {
		return message{}, p.broken(err)
	}
	for {
		if request.kind != 0 {
			p.request = request.append(p.request[:0])
			if _, err := p.channel.Write(p.request); err != nil {
				return message{}, p.broken(err)
			}
		}
		reply, err := p.replies.next()
		if err != nil {
			return message{}, p.broken(err)
		}
		switch request = (message{}); {
		case reply.kind == kindError:
			return message{}, errors.New(strings.TrimSpace(strings.Join(reply.fields, " ")))
		case reply.kind == kindLoaded:
			if err := p.loaded.note(reply.fields, p.dir); err != nil {
				p.end(0)
				return message{}, err
			}
		case reply.kind == kindNoise && noise != nil:
			request = message{kind: kindValues, numbers: make([]float64, len(reply.numbers))}
			noise.Density(request.numbers, reply.numbers)
		default:
			return reply, nil
		}
	}
}

var errTimeout = errors.New("timed out")

// An exit is how an interpreter ended.
type exit struct {
	text   string
	killed bool // from outside, as by a batch system or for want of memory
}

// A crash is the end of a process in the middle of a call.
type crash struct {
	title string
	exit
}

func (c crash) Error() string { return fmt.Sprintf("%s crashed or quit (%s)", c.title, c.text) }

func (c crash) Is(target error) bool { return target == sim.ErrTransient && c.killed }

// broken ends p, whose exchange has failed with err, and returns the cause.
func (p *process) broken(err error) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		p.end(0)
		return errTimeout
	case errors.Is(err, errGarbled), errors.Is(err, errTooLarge):
		p.end(0)
		return fmt.Errorf("%s was stopped: %w", p.title, err)
	}
	p.end(grace)
	return crash{p.title, p.exit}
}

// end gives p some time to exit, kills it otherwise, and returns once it is gone.
func (p *process) end(patience time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.group.kill()
		<-p.exited
	}
	if p.channel != nil {
		p.channel.Close()
	}
}

func (p *process) gone() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
