package runners

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

func crossing(name string, truths int, estimators []string, sizes []int, replicates int) store.Scenario {
	s := store.Scenario{Name: name, Metrics: []store.Metric{{Name: "l1"}, {Name: "ks"}}, Sizes: sizes, Replicates: replicates}
	for i := range truths {
		s.Truths = append(s.Truths, store.Named{Name: fmt.Sprint("t", i)})
	}
	for _, e := range estimators {
		s.Estimators = append(s.Estimators, store.Named{Name: e})
	}
	return s
}

// owners returns the shard of each fit, and fails unless it has exactly one.
func owners(t interface{ Fatalf(string, ...any) }, request []store.Scenario, shards int) map[store.Cell][]int {
	owner := map[store.Cell][]int{}
	for cell, replicates := range store.Replicates(request) {
		owner[cell] = make([]int, replicates)
	}
	split := NewSplit(request, shards)
	for shard := 1; shard <= shards; shard++ {
		fits := everyFit(request)
		split.Keep(fits, shard)
		for cell, in := range fits {
			for i := range in {
				if in[i] && owner[cell][i] != 0 {
					t.Fatalf("replicate %d of %v is in two shards", i+1, cell)
				} else if in[i] {
					owner[cell][i] = shard
				}
			}
		}
	}
	for cell, list := range owner {
		if slices.Contains(list, 0) {
			t.Fatalf("a replicate of %v is in no shard", cell)
		}
	}
	return owner
}

func TestSplitKeepsSamplesWholeInAnyOrder(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var request []store.Scenario
		for range rapid.IntRange(1, 3).Draw(t, "scenarios") {
			request = append(request, crossing(rapid.SampledFrom([]string{"x", "y"}).Draw(t, "name"), rapid.IntRange(1, 3).Draw(t, "truths"),
				rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3, rapid.ID).Draw(t, "estimators"),
				sim.Doubling(64, rapid.IntRange(64, 256).Draw(t, "n")), rapid.IntRange(1, 20).Draw(t, "replicates")))
		}
		shards := rapid.IntRange(1, 9).Draw(t, "shards")
		owner := owners(t, request, shards)
		longest := map[store.Cell][]int{}
		for cell, list := range owner {
			other := longest[sampleOf(cell)]
			if n := min(len(list), len(other)); !slices.Equal(list[:n], other[:n]) {
				t.Fatalf("the samples of %v are divided", cell)
			} else if len(list) > n {
				longest[sampleOf(cell)] = list
			}
		}
		slices.Reverse(request)
		for _, s := range request {
			slices.Reverse(s.Truths)
			slices.Reverse(s.Estimators)
		}
		if !reflect.DeepEqual(owner, owners(t, request, shards)) {
			t.Fatalf("the order of the lists changed the split")
		}
	})
}

// The split is told none of these costs.
func TestSixteenShardsAreEvenWhateverIsSlow(t *testing.T) {
	const shards = 16
	times := func(slow bool) float64 {
		if slow {
			return 100
		}
		return 1
	}
	sizeCosts := map[string]func(n float64) float64{
		"flat": func(float64) float64 { return 1 }, "log n": math.Log, "n^0.2": func(n float64) float64 { return math.Pow(n, 0.2) }, "√n": math.Sqrt,
		"n": func(n float64) float64 { return n }, "n + 30000": func(n float64) float64 { return n + 3e4 }, "n²": func(n float64) float64 { return n * n },
	}
	factors := map[string]func(store.Cell) float64{
		"nothing": func(store.Cell) float64 { return 1 },
		"a truth": func(c store.Cell) float64 { return times(c.Truth == "t1") },
		"b":       func(c store.Cell) float64 { return times(c.Estimator == "b") },
	}
	counts := crossing("s", 4, []string{"a"}, sim.Doubling(1<<20, 1<<40), 4)
	counts.Counts = true
	for name, request := range map[string][]store.Scenario{
		"many replicates": {crossing("s", 2, []string{"a", "b"}, sim.Doubling(128, 1<<17), 100)},
		"five replicates": {crossing("s", 15, []string{"a", "b"}, sim.Doubling(128, 1<<17), 5)},
		"one replicate":   {crossing("s", 28, []string{"a", "b"}, sim.Doubling(128, 1<<17), 1)},
		"one truth":       {crossing("s", 1, []string{"a"}, sim.Doubling(128, 1<<20), 17)},
		"two rounds":      {crossing("s", 2, []string{"a"}, sim.Doubling(128, 1<<20), 35)},
		"counts":          {counts},
		"two studies":     {crossing("s", 4, []string{"a"}, sim.Doubling(128, 1<<14), 8), crossing("u", 4, []string{"b"}, sim.Doubling(128, 1<<12), 4)},
		"nested":          {crossing("s", 4, []string{"a"}, sim.Doubling(128, 1<<14), 50), crossing("s", 4, []string{"b"}, sim.Doubling(128, 1<<14), 6)},
	} {
		owner := owners(t, request, shards)
		for growth, sizeCost := range sizeCosts {
			if request[0].Counts && growth != "flat" && growth != "log n" && growth != "n^0.2" {
				continue
			}
			for slow, factor := range factors {
				loads, total := make([]float64, shards), 0.0
				type sample struct {
					store.Cell
					replicate int
				}
				samples := map[sample]float64{}
				for cell, list := range owner {
					cost := sizeCost(float64(cell.N)) * factor(cell)
					for i, shard := range list {
						samples[sample{sampleOf(cell), i}] += cost
						loads[shard-1] += cost
						total += cost
					}
				}
				// No split can do better than the mean. And of the k·shards + 1
				// costliest samples, some shard has k + 1.
				least, costs := total/shards, slices.Sorted(maps.Values(samples))
				for k := 0; k*shards < len(costs); k++ {
					least = max(least, float64(k+1)*costs[len(costs)-1-k*shards])
				}
				ratio := slices.Max(loads) / least
				t.Logf("%s, cost %s, %s slow: %.3f", name, growth, slow, ratio)
				if ratio > 1.25 {
					t.Errorf("%s, cost %s, %s slow: the costliest shard takes %.2f times the least possible", name, growth, slow, ratio)
				}
			}
		}
	}
}

func BenchmarkSplit(b *testing.B) {
	request := []store.Scenario{crossing("s", 1000, []string{"a", "b"}, sim.Doubling(128, 1<<16), 400)}
	for b.Loop() {
		NewSplit(request, 1000)
	}
}
