package runners

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// memoryLimit returns the bytes that this process may use: the least of the
// machine's memory, its container's, and its own limit.
func memoryLimit() uint64 {
	least := uint64(math.MaxUint64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, processLimit} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return least
}
