package script

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func supervised() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans makes this process the parent of any descendant that loses its
// own, so that leaving the process group is no escape.
func adoptOrphans() { unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// killOrphans kills this process's children, generation by generation. It gives
// up on any that it may not kill.
func killOrphans() {
	self := []byte(strconv.Itoa(os.Getpid()))
	for round := 0; round < 100; {
		switch pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); {
		case err == syscall.ECHILD:
			return
		case pid > 0:
			continue
		}
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			// After the name in brackets come the state and the parent.
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && bytes.Equal(fields[1], self) {
				syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		round++
		time.Sleep(time.Duration(round) * time.Millisecond)
	}
}
