//go:build unix

package script

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"github.com/ratebench/ratebench/internal/self"
)

// A group is an interpreter with all that it starts. Its parent is a supervisor:
// this executable again, waiting on a pipe from this process. However this
// process ends, the pipe closes and the supervisor kills the rest, even if the
// interpreter is stuck in C code.
type group struct {
	supervisor *exec.Cmd
	lifeline   io.Closer
}

// supervisorName, as a process's argument 0, makes it a supervisor.
const supervisorName = "script-supervisor"

func init() {
	if len(os.Args) > 3 && os.Args[0] == supervisorName {
		extra, _ := strconv.Atoi(os.Args[2])
		status := supervise(os.Args[3:], extra)
		os.RemoveAll(os.Args[1])
		syscall.Exit(status)
	}
}

// startGroup starts cmd. dir is removed when the group has ended.
func startGroup(cmd *exec.Cmd, dir string) (g *group, err error) {
	cmd.Args = append([]string{supervisorName, dir, strconv.Itoa(len(cmd.ExtraFiles))}, cmd.Args...)
	if cmd.Path, err = self.Path(); err != nil {
		return nil, err
	}
	// No signal from the terminal, or to this process's group, may reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	g = &group{supervisor: cmd}
	if g.lifeline, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return g, cmd.Start()
}

// kill has the group end.
func (g *group) kill() { g.lifeline.Close() }

// signalled, plus the number of a signal, is a supervisor's exit status if that
// signal ended the interpreter.
const signalled = 128

// wait returns how the interpreter ended, once the whole group has.
func (g *group) wait() exit {
	g.supervisor.Wait() // the status is in ProcessState
	status := g.supervisor.ProcessState.ExitCode()
	if status < 0 {
		status = signalled + int(syscall.SIGKILL)
	}
	if s := syscall.Signal(status - signalled); 0 < s && s < 32 {
		return exit{"signal: " + s.String(), s == syscall.SIGKILL || s == syscall.SIGTERM || s == syscall.SIGINT || s == syscall.SIGHUP}
	}
	return exit{text: fmt.Sprint("exit status ", status)}
}

// supervise runs a command, with so many files beyond the standard three, until
// it exits or standard input ends. It then kills all that is left.
func supervise(command []string, extra int) (status int) {
	adoptOrphans()
	null, err := os.Open(os.DevNull)
	files := []uintptr{null.Fd(), 1, 2, 3, 4}[:3+extra]
	signals, pid := make(chan os.Signal, 1), 0
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err == nil {
		pid, err = syscall.ForkExec(command[0], command, &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: supervised()})
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", command[0], err)
		return 127
	}
	null.Close()
	for _, fd := range files[3:] {
		syscall.Close(int(fd))
	}
	kill := sync.OnceFunc(func() { syscall.Kill(-pid, syscall.SIGKILL) })
	go func() { io.Copy(io.Discard, os.Stdin); kill() }()
	go func() { <-signals; kill() }()

	var ended syscall.WaitStatus
	for {
		if child, err := syscall.Wait4(-1, &ended, 0, nil); child == pid || err != nil && err != syscall.EINTR {
			break
		}
	}
	kill()
	killOrphans()
	if ended.Signaled() {
		return signalled + int(ended.Signal())
	}
	return ended.ExitStatus()
}
