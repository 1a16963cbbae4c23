package rebin

import (
	"fmt"
	"maps"
	"math"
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

func occupied(b sim.Binned) map[int]float64 {
	counts := map[int]float64{}
	for _, run := range b.Runs {
		for i, count := range run.Y {
			if count != 0 {
				counts[run.First+i] = count
			}
		}
	}
	return counts
}

func TestBinsAreExact(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		var x []float64
		for _, k := range rapid.SliceOfN(rapid.IntRange(-50_000, 50_000), 1, 50).Draw(r, "hundredths") {
			x = append(x, float64(k)/100)
		}
		b := Bins{Sample: testenv.Sample(t, x...), Origin: -0.2, Unit: 0.05}
		got, err := b.Near(rapid.Float64Range(0.01, 300).Draw(r, "width"))
		want, _ := b.Sample.Bins(b.Origin, got.Step)
		if err != nil || !maps.Equal(occupied(got), occupied(want)) {
			r.Fatalf("width %g: %v, want %v (%v)", got.Step, occupied(got), occupied(want), err)
		}
	})
}

func ExampleBins() {
	s, _ := sim.NewSample([]float64{0.2, 0.9, 1.4, 2.5})
	bins := Bins{Sample: s, Unit: 0.125}
	b, _ := bins.Near(1.03)
	fmt.Println(b.Step, b.Runs)
	// Output: 1 [{0 [2 1 1]}]
}
