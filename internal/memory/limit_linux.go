package memory

import (
	"errors"
	"fmt"
	"os"
	"reflect"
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
		const stacks = 32 << 20 // of threads yet to start
		return min(limit, 1<<62) - min(limit, pages*uint64(os.Getpagesize())+stacks)
	}
	// The heap takes addresses a whole arena at a time, and starts at a random
	// place in its first. A new block shows how far it has come.
	const arena = 64 << 20
	spare := arena - uint64(reflect.ValueOf(make([]byte, 1<<17)).Pointer())%arena
	addresses := left(space.Cur, mapped)/arena*arena + spare
	// The holes between large blocks count against both limits.
	return max(min(addresses, left(data.Cur, written))/5*4, 16<<20), nil
}
