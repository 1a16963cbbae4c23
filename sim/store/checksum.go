package store

import (
	"bytes"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// Parquet's own checks leave out the footer, where one wrong bit can drop rows
// or misread them. So a part's metadata holds a hash of all its other bytes.
const (
	checksumKey   = `"ratebench_xxh64":"`
	blankChecksum = "0000000000000000"
)

// checksum returns the place in the part that holds its checksum, and what
// belongs there. Both are nil for a part that has none.
func checksum(part []byte) (held, want []byte) {
	at := bytes.LastIndex(part, []byte(checksumKey))
	from := at + len(checksumKey)
	to := from + len(blankChecksum)
	if at < 0 || to > len(part) {
		return nil, nil
	}
	digest := xxhash.New()
	digest.Write(part[:from])
	digest.Write(part[to:])
	return part[from:to], fmt.Appendf(nil, "%016x", digest.Sum64())
}
