package runners

import "syscall"

// processLimit returns what `ulimit -v` and `ulimit -d` allow.
func processLimit() (uint64, error) {
	var space, data syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &space); err != nil {
		return 0, err
	}
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &data)
	return min(space.Cur, data.Cur), err
}
