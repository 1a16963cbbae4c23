//go:build unix

package script

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A group is an interpreter with all that it starts. Its leader is a shell that
// waits on a pipe from this program. However the program ends, the pipe closes
// and the shell kills the group, even if the interpreter is stuck in C code.
type group struct {
	leader   *exec.Cmd
	lifeline io.Closer
}

const watchdog = `trap '' HUP INT TERM; read -r line; rm -rf "$1"; kill -s KILL 0`

// startGroup starts cmd. dir is removed if this program ends without kill.
func startGroup(cmd *exec.Cmd, dir string) (g *group, err error) {
	g = &group{leader: exec.Command("/bin/sh", "-c", watchdog, "ratebench-watchdog", dir)}
	g.leader.Env = []string{"PATH=/bin:/usr/bin:" + os.Getenv("PATH")}
	g.leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.lifeline, err = g.leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.leader.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

// kill ends the group. Until the leader is waited for, no other can have its number.
func (g *group) kill() {
	syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	g.lifeline.Close()
	g.leader.Wait()
}

// wasKilled reports whether a process was ended from outside, as by a batch
// system or for want of memory.
func wasKilled(state *os.ProcessState) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	signal := status.Signal()
	return signal == syscall.SIGKILL || signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP
}
