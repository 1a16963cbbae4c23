package sim_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestBadSamplesAreRefused(t *testing.T) {
	for _, x := range [][]float64{nil, {1, math.NaN()}, {math.Inf(1)}, {0, 1, 2, 3, 4, 5, 6, math.Inf(-1), 8}, {-1e308, 1e308}} {
		if _, err := sim.NewSample(x); err == nil {
			t.Errorf("%v was accepted", x)
		}
	}
}

func TestMoments(t *testing.T) {
	outlierFirst := append([]float64{1e9}, slices.Repeat([]float64{0}, 9999)...)
	for _, c := range []struct {
		x        []float64
		mean, sd float64
	}{
		{[]float64{5}, 5, 0},
		{[]float64{1e15 + 1, 1e15 + 2, 1e15 + 3}, 1e15 + 2, 1},
		{[]float64{1e-200, 2e-200, 3e-200}, 2e-200, 1e-200},
		{[]float64{1e200, 2e200, 3e200}, 2e200, 1e200},
		{outlierFirst, 1e5, 1e7},
	} {
		if mean, sd := testenv.Sample(t, c.x...).Moments(); math.Abs(mean-c.mean) > 1e-13*c.mean || math.Abs(sd-c.sd) > 1e-13*c.sd {
			t.Errorf("got %v, %v; want %v, %v", mean, sd, c.mean, c.sd)
		}
	}
}

func TestSampleNeverLendsItsMemory(t *testing.T) {
	x := []float64{3, 1, 2}
	s := testenv.Sample(t, x...)
	clear(x)
	for range 2 {
		values, _ := s.Values(nil)
		sorted, _ := s.Sorted(nil)
		if !slices.Equal(values, []float64{3, 1, 2}) || !slices.Equal(sorted, []float64{1, 2, 3}) {
			t.Fatalf("got %v and %v", values, sorted)
		}
		clear(values)
		clear(sorted)
	}
}

func TestViews(t *testing.T) {
	laws := []sim.Truth{truths.Normal(0, 1), truths.Cauchy(0, 1), truths.BerlinetDevroye(14)}
	testenv.Property(t, func(r *rapid.T) {
		truth, n := rapid.SampledFrom(laws).Draw(r, "truth"), rapid.IntRange(1, 3000).Draw(r, "n")
		origin, step := rapid.Float64Range(-3, 3).Draw(r, "origin"), math.Pow(10, rapid.Float64Range(-3, 2).Draw(r, "step"))
		fresh, used := testenv.Draw(t, truth, n, 1), testenv.Draw(t, truth, n, 1)
		x, _ := used.Sorted(nil)
		used.Lattice(0, 3*step, 1)
		lattice, _ := fresh.Lattice(origin, step, 5)
		if again, _ := used.Lattice(origin, step, 5); !reflect.DeepEqual(lattice, again) || fresh.Quantile(0.3) != used.Quantile(0.3) {
			r.Fatal("a view depends on what was asked before")
		}

		// The lattice keeps count and mean, and adds exactly step²/4 of variance.
		var got, want [3]float64
		end := math.MinInt
		for _, run := range lattice.Runs {
			if run.First < end || slices.Max(run.Y[:5]) != 0 || slices.Max(run.Y[len(run.Y)-5:]) != 0 {
				r.Fatal("runs overlap or lack their padding")
			}
			end = run.First + len(run.Y)
			for i, w := range run.Y {
				k := float64(run.First + i)
				got = [3]float64{got[0] + w, got[1] + w*k, got[2] + w*k*k}
			}
		}
		for _, v := range x {
			k := (v - origin) / step
			want = [3]float64{want[0] + 1, want[1] + k, want[2] + k*k + 0.25}
		}
		for i := range got {
			if math.Abs(got[i]-want[i]) > 1e-11*(want[0]+want[2]) {
				r.Fatalf("moments %v, want %v", got, want)
			}
		}

		bins, _ := fresh.Bins(origin, step)
		below := 0
		for _, run := range bins.Runs {
			for i, count := range run.Y {
				edge := bins.Node(run.First + i + 1)
				edge += sim.EdgeFuzz(edge, origin)
				rounding := 0x1p-51 * (math.Abs(origin) + math.Abs(edge) + 0x1p-1000*step) // of x - origin, and of its quotient, which may underflow
				if below += int(count); below > 0 && x[below-1] > edge+rounding || below < n && x[below] < edge-rounding {
					r.Fatalf("%d values are counted up to %g", below, edge)
				}
			}
		}
		if below != n {
			r.Fatalf("%d of %d values are counted", below, n)
		}
	})
}

func TestEachFitHasItsOwnStream(t *testing.T) {
	first := func(replicate int, fits ...string) (word uint64) {
		s := testenv.Draw(t, truths.Normal(0, 1), 10, replicate)
		for _, name := range fits {
			s.BeginFit(name)
			word = s.Rand().Uint64()
		}
		return word
	}
	if first(1, "a") != first(1, "b", "a") || first(1, "a") == first(1, "b") || first(1, "a") == first(2, "a") {
		t.Error("a fit's stream must depend on its sample and its name, and nothing else")
	}
}

func ExampleDraw() {
	s, err := sim.Draw(truths.Uniform(0, 1), 1, 100_000, 1)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d values with median %.1f\n", s.Len(), s.Quantile(0.5))
	// Output: 100000 values with median 0.5
}
