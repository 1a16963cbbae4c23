//go:build cgo

package arenas

import (
	"os"
	"syscall"
)

func init() {
	const variable = "MALLOC_ARENA_MAX"
	var space syscall.Rlimit
	if _, set := os.LookupEnv(variable); set || syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur >= 1<<40 {
		return
	}
	if path, err := os.Executable(); err == nil {
		syscall.Exec(path, os.Args, append(os.Environ(), variable+"=1")) // if that fails, carry on
	}
}
