//go:build unix && !linux

package script

import (
	"os"
	"syscall"
)

func executable() (string, error) { return os.Executable() }

func supervised() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Here a descendant that leaves the process group cannot be found again.
func adoptOrphans() {}
func killOrphans()  {}
