package store

import (
	"fmt"
	"testing"
)

func emptyRun(t testing.TB) *Dir {
	d, err := Lock(t.TempDir(), nil)
	if err != nil || d.Begin(&Manifest{Format: Format}) != nil {
		t.Fatal("cannot begin a run: ", err)
	}
	t.Cleanup(func() { d.Close() })
	return d
}

func TestAbsorbKeepsOneRowOfEachKeyAndPrefersASettledOne(t *testing.T) {
	run := func(from, to int, failure string) string {
		d := emptyRun(t)
		w := d.NewWriter()
		for r := from; r <= to; r++ {
			w.Write([]Row{{Replicate: int64(r), Parameters: fmt.Sprint(r), Failure: failure}})
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		return d.Path
	}
	// The large part is copied, and the one that overlaps it is filtered.
	const last = copyRows + 2000
	slow, large, overlapping := run(last-1, last+1, "slow"+TransientNote), run(1, copyRows, ""), run(copyRows-1500, last, "")
	for _, steps := range [][][]string{{{slow, large, overlapping}}, {{large, overlapping, slow, slow}}, {{slow}, {large, overlapping}, {slow, large}}} {
		d := emptyRun(t)
		for _, runs := range steps {
			if _, err := d.Absorb(d.Manifest, runs...); err != nil {
				t.Fatal(err)
			}
		}
		rows, seen := 0, map[int64]bool{}
		err := Scan(d.Path, d.Manifest, func(_ Build, batch []Row) {
			for _, r := range batch {
				if rows, seen[r.Replicate] = rows+1, true; r.Parameters != fmt.Sprint(r.Replicate) || r.Transient() != (r.Replicate > last) {
					t.Fatalf("a wrong row: %+v", r)
				}
			}
		})
		if err != nil || rows != last+1 || len(seen) != rows {
			t.Errorf("%d rows with %d keys, want %d; error %v", rows, len(seen), last+1, err)
		}
	}
}

// BenchmarkAbsorb merges 16 shards of one request.
func BenchmarkAbsorb(b *testing.B) {
	for _, rows := range []int{1e6, 1e7} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			var shards []string
			for shard := range 16 {
				d := emptyRun(b)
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
				if added, err := emptyRun(b).Absorb(&Manifest{Format: Format}, shards...); err != nil || added != rows {
					b.Fatal(added, err)
				}
			}
		})
	}
}
