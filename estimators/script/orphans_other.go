//go:build unix && !linux

package script

import "syscall"

func supervised() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Here a descendant that leaves the process group cannot be found again.
func adoptOrphans() {}
func killOrphans()  {}
