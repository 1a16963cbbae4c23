package sim

import (
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/counts"
)

// MaxCounts is the greatest size at which counts are drawn. Beyond it, the
// rounding of a CDF would show in the sample's extremes.
const MaxCounts = 1 << 44

// table returns what counts of size key.N are drawn from.
func (m Model) table(key Key) (*counts.Table, error) {
	if key.N > MaxCounts {
		return nil, Unsupported("counts go up to n = 2^44, and n = %d is more", key.N)
	}
	id := modelID{key.Truth, key.Noise, [2]fingerprint{fingerprintOf(m.Truth), fingerprintOf(m.Noise)}, key.N}
	table, err := tables.get(id, func() (*counts.Table, error) {
		// Even with noise, this checks the truth's CDF.
		table, err := counts.NewTable(lawOf(m.Truth), key.N)
		if err != nil || m.Noise == nil {
			return table, err
		}
		id.n = 0
		sum, err := sums.get(id, func() (counts.Law, error) { return counts.Convolve(lawOf(m.Truth), lawOf(m.Noise)) })
		if err != nil {
			return nil, err
		}
		return counts.NewTable(sum, key.N)
	})
	if err != nil {
		return nil, Unsupported("counts cannot be drawn from %s at n = %d: %v", key.Truth, key.N, err)
	}
	return table, nil
}

func lawOf(t Truth) counts.Law {
	shape := t.Shape()
	l := counts.Law{CDF: t.CDF, Density: t.Density, Lo: shape.Lo, Hi: shape.Hi, Points: shape.Breaks, Discrete: shape.Kind == Atoms}
	if !l.Discrete {
		l.Points = slices.Concat(shape.Breaks, shape.Marks)
	}
	return l
}

// A modelID identifies a law and a size. Names are enough within a study, and
// fingerprints tell apart two studies that give one name to different laws.
type modelID struct {
	truth, noise string
	prints       [2]fingerprint
	n            int
}

type fingerprint [6]float64

func fingerprintOf(t Truth) (f fingerprint) {
	if t != nil {
		shape := t.Shape()
		f[0], f[1] = shape.Lo, shape.Hi
		t.CDF(f[2:], []float64{-1.3, 0.01, 0.7, 97})
	}
	return f
}

// Replicates and workers share the tables, and sizes share the laws with noise.
var (
	tables = recent[*counts.Table]{limit: 8}
	sums   = recent[counts.Law]{limit: 256}
)

// recent holds the latest results of a costly function.
type recent[V any] struct {
	limit int

	mu      sync.Mutex
	entries []entry[V]
}

type entry[V any] struct {
	id     modelID
	result func() (V, error)
}

// get returns the result for id. Only one goroutine builds it.
func (r *recent[V]) get(id modelID, build func() (V, error)) (V, error) {
	r.mu.Lock()
	i := slices.IndexFunc(r.entries, func(e entry[V]) bool { return e.id == id })
	if i < 0 {
		r.entries = slices.Delete(r.entries, 0, max(len(r.entries)+1-r.limit, 0))
		i, r.entries = len(r.entries), append(r.entries, entry[V]{id, sync.OnceValues(build)})
	}
	result := r.entries[i].result
	r.mu.Unlock()
	return result()
}
