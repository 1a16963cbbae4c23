// Package memory says how much this process may use, so that a job which is too
// large is refused by name, where the Go runtime would crash.
package memory

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit returns the bytes that the heap may take: the least of the machine's
// memory, its container's, and what the process's own limits leave.
func Limit() float64 { return limit() }

var limit = sync.OnceValue(func() float64 {
	least := uint64(math.MaxInt64 / 2)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, processLimit} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return float64(least)
})

// ErrShort is what the errors of Check wrap.
var ErrShort = errors.New("does not fit in memory")

// Check refuses a need of more bytes than Limit. The error reads on from the
// name of what needs them.
func Check(need float64) error {
	if need > Limit() {
		return fmt.Errorf("%w: it needs about %.3g GB, and there are %.3g GB", ErrShort, need/1e9, Limit()/1e9)
	}
	return nil
}

// Confine has the garbage collector keep well within Limit, unless GOMEMLIMIT
// is set. Left alone, it lets the heap grow to twice what is in use.
func Confine() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(0.75 * Limit()))
	}
}
