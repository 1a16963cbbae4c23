package memory

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// processLimit returns what `ulimit -v` and `ulimit -d` leave. The Go runtime
// reserves some 700 MB of addresses before it holds any data.
func processLimit() (uint64, error) {
	var space, data syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_AS, &space), syscall.Getrlimit(syscall.RLIMIT_DATA, &data)); err != nil {
		return 0, err
	}
	var mapped, written, other uint64 // in pages; zero without /proc
	statm, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(statm), &mapped, &other, &other, &other, &other, &written)
	left := func(limit, pages uint64) uint64 {
		const least = 16 << 20 // of the heap's first reservation
		return max(limit-min(limit, pages*uint64(os.Getpagesize())), least)
	}
	return min(left(space.Cur, mapped), left(data.Cur, written)), nil
}
