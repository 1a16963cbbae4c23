package script

import (
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is an interpreter with all that it starts: a job, which Windows kills
// when its handle closes, as it does however this program ends.
type group struct {
	job  windows.Handle
	cmd  *exec.Cmd
	once sync.Once
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// startGroup starts cmd, suspended until it is in the job so that no child escapes.
func startGroup(cmd *exec.Cmd, _ string) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job, cmd: cmd}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
		err = cmd.Start()
	}
	if err == nil {
		if err = g.adopt(cmd.Process.Pid); err != nil {
			cmd.Process.Kill()
			cmd.Wait()
		}
	}
	if err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) adopt(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(g.job, process); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(process)); uint32(status) != 0 {
		return errors.New("the process cannot be resumed")
	}
	return nil
}

// kill has the group end.
func (g *group) kill() { g.once.Do(func() { windows.CloseHandle(g.job) }) }

// wait returns how the interpreter ended, and kills the rest.
func (g *group) wait() exit {
	g.cmd.Wait() // the status is in ProcessState
	g.kill()
	return exit{text: g.cmd.ProcessState.String()}
}
