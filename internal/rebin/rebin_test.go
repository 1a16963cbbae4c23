package rebin

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func TestLatticesKeepMoments(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Normal(-3, 1), truths.Cauchy(0, 1)} {
		s := testenv.Draw(t, truth, 20_000, 1)
		mean, sd := s.Moments()
		n, l := float64(s.Len()), Lattices{Sample: s, Origin: 0.3, Unit: 0.7, Ahead: 3}
		for _, level := range []int{0, -2, 3, -7, -5} {
			const pad = 11
			b, spread, err := l.At(level, pad)
			if err != nil || b.Step != math.Ldexp(0.7, level) {
				t.Fatal(b.Step, err)
			}
			var sums [3]float64
			end := math.MinInt
			for _, run := range b.Runs {
				for i, w := range run.Y {
					if w < 0 || run.First < end || w > 0 && (i < pad || i >= len(run.Y)-pad) {
						t.Fatalf("level %d: a run overlaps another, or lacks its padding", level)
					}
					d := b.Node(run.First+i) - mean
					sums[0], sums[1], sums[2] = sums[0]+w/n, sums[1]+w*d/n, sums[2]+w*d*d/n
				}
				end = run.First + len(run.Y)
				clear(run.Y) // no later view may notice
			}
			for k, want := range []float64{1, 0, sd*sd*(n-1)/n + spread*b.Step*b.Step} {
				if math.Abs(sums[k]-want) > 1e-11*max(want, 1) {
					t.Errorf("%s, level %d: moment %d is %v, want %v", truth.Name(), level, k, sums[k], want)
				}
			}
		}
	}
}

func TestBinsAreExact(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		var x []float64
		for _, k := range rapid.SliceOfN(rapid.IntRange(-50_000, 50_000), 1, 50).Draw(r, "hundredths") {
			x = append(x, float64(k)/100)
		}
		b := NewBins(testenv.Sample(t, x...), -0.2, 0.4)
		got, err := b.Near(rapid.Float64Range(0.01, 300).Draw(r, "width"))
		want, _ := b.sample.Bins(b.origin, got.Step)
		if err != nil || !maps.Equal(testenv.Occupied(got), testenv.Occupied(want)) {
			r.Fatalf("width %g: %v, want %v (%v)", got.Step, testenv.Occupied(got), testenv.Occupied(want), err)
		}
	})
}

func TestSquaresOfNarrowBins(t *testing.T) {
	s := testenv.Draw(t, truths.Gamma(0.3, 1), 3000, 1)
	for _, width := range []float64{2e-3, 1e-4, 1e-9} {
		bins, _ := s.Bins(0.1, width)
		if got, step, err := NewBins(s, 0.1, 1).Squares(width); got != Squares(bins) || step != width || err != nil {
			t.Errorf("width %g: %v, want %v (%v)", width, got, Squares(bins), err)
		}
	}
}

func TestSortedValuesGiveTheLatticesPairs(t *testing.T) {
	s := testenv.Draw(t, truths.Gamma(0.5, 1), 5000, 1)
	x, _ := s.Sorted(nil)
	for _, step := range []float64{0.01, 2e-4, 1e-5} { // from crowded blocks to sparse ones
		got, want := pairCounts{lags: make([]float64, 64)}, pairCounts{lags: make([]float64, 64)}
		got.countSorted(x, 0.3, 1/step)
		b, _ := s.Lattice(0.3, step, 32)
		want.count(b, 5000)
		for lag, share := range want.lags {
			if math.Abs(got.lags[lag]/share-1) > 1e-9 {
				t.Fatalf("step %g, lag %d: %v, want %v", step, lag, got.lags[lag], share)
			}
		}
	}
}

// At n = 2^40 the number of pairs overflows 64 bits.
func TestPairCountsAtHugeSizes(t *testing.T) {
	const n = 1 << 40
	p := pairCounts{lags: make([]float64, 4)}
	p.count(sim.Binned{Grid: sim.Grid{Runs: []sim.Run{{Y: []float64{0, 0, n / 4, n / 2, n / 4, 0, 0}}}}}, n)
	if want := []float64{6.0 / 16, 4.0 / 16, 1.0 / 16, 0}; !slices.Equal(p.lags, want) {
		t.Errorf("shares %v, want %v", p.lags, want)
	}
}

func ExampleBins() {
	s, _ := sim.NewSample([]float64{0.2, 0.9, 1.4, 2.5})
	bins := NewBins(s, 0, 1)
	b, _ := bins.Near(1.03)
	fmt.Println(b.Step, b.Runs)
	// Output: 1 [{0 [2 1 1]}]
}
