package store

import (
	"fmt"
	"testing"
)

// BenchmarkAbsorb merges 16 shards of one request.
func BenchmarkAbsorb(b *testing.B) {
	for _, rows := range []int{1e6, 1e7} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			m := &Manifest{Format: Format}
			open := func() *Dir {
				d, err := Lock(b.TempDir(), nil)
				if err != nil || d.Begin(m) != nil {
					b.Fatal("cannot begin a run: ", err)
				}
				b.Cleanup(func() { d.Close() })
				return d
			}
			var shards []string
			for shard := range 16 {
				d := open()
				w := d.NewWriter()
				for i := shard; i < rows; i += 16 {
					w.Write([]Row{{
						Scenario: "s", Truth: "normal", Source: Values, Estimator: "kde", Metric: "l1", N: int64(i / 1e5), Replicate: int64(i%1e5 + 1),
						Value: 1 / float64(i+1), Parameters: fmt.Sprintf(`{"h":%g}`, 1/float64(i+2)),
					}})
				}
				if err := w.Flush(); err != nil {
					b.Fatal(err)
				}
				shards = append(shards, d.Path)
			}
			for b.Loop() {
				if added, err := open().Absorb(m, shards...); err != nil || added != rows {
					b.Fatal(added, err)
				}
			}
		})
	}
}
