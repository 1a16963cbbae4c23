package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Shard is part Index, from 1, of a request that is split into Count parts.
// The zero value is the whole request.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// MaxShards is the most parts that a request can be split into.
const MaxShards = 10_000

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Validate checks that s is a part, or the whole.
func (s Shard) Validate() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > MaxShards) {
		return fmt.Errorf("there is no shard %s: I/N needs 1 ≤ I ≤ N ≤ %d", s, MaxShards)
	}
	return nil
}

// ErrShard means that a directory holds one shard, where a whole run is needed.
var ErrShard = errors.New("a shard has no tables or verdicts; join the shards with `merge --out DIR SHARD...`")

// Whole returns an error that wraps ErrShard if m, read from dir, is a shard's.
func (m *Manifest) Whole(dir string) error {
	if m.Shard.Count == 0 {
		return nil
	}
	return fmt.Errorf("%s is shard %s of a run with seed %d: %w", dir, m.Shard, m.Seed, ErrShard)
}

// Unbegun reports whether dir is a folder that holds nothing yet, as a shard's
// does until it has written its manifest.
func Unbegun(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() != lockName && !strings.HasPrefix(e.Name(), tempPrefix)
	})
}
