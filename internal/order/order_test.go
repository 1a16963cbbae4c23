package order

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var laws = map[string]func(*rand.Rand) float64{
	"normal":   (*rand.Rand).NormFloat64,
	"heavy":    func(r *rand.Rand) float64 { return math.Pow(r.NormFloat64(), -3) },
	"pole":     func(r *rand.Rand) float64 { return math.Copysign(math.Exp(-2/r.Float64()), r.NormFloat64()) },
	"ties":     func(r *rand.Rand) float64 { return float64(r.IntN(3)) },
	"huge":     func(r *rand.Rand) float64 { return (2*r.Float64() - 1) * math.MaxFloat64 },
	"denormal": func(r *rand.Rand) float64 { return float64(r.IntN(99)-50) * 5e-324 },
}

func draw(law string, n int) []float64 {
	r, x := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, n)
	for i := range x {
		x[i] = laws[law](r)
	}
	return x
}

func TestAgainstLibrarySort(t *testing.T) {
	var s Statistics
	for law := range laws {
		for _, n := range []int{1, 2, 24, 25, 64, 100, 1025, 60001} {
			x := draw(law, n)
			want := slices.Sorted(slices.Values(x))
			s.Reset(x, want[0], want[n-1])
			for _, p := range []float64{0, 0.01, 0.25, 0.5, 0.9, 0.97, 1} {
				at := p * float64(n-1)
				below, above := want[int(at)], want[int(math.Ceil(at))]
				if q, w := s.Quantile(p), below+(at-math.Floor(at))*(above-below); q != w {
					t.Errorf("%s, n = %d: quantile %g = %g, want %g", law, n, p, q, w)
				}
			}
			if tr := s.Trimmed(); !slices.Equal(tr.X[:tr.From+1], want[:tr.From+1]) || !slices.Equal(tr.X[tr.To:], want[tr.To:]) ||
				!slices.Equal(slices.Sorted(slices.Values(tr.X)), want) {
				t.Errorf("%s, n = %d: the trimmed values are out of order, or not the same", law, n)
			}
			if !slices.Equal(s.Sorted(), want) || !slices.Equal(x, draw(law, n)) {
				t.Errorf("%s, n = %d: not sorted, or the input changed", law, n)
			}
		}
	}
}

func TestSplitRemote(t *testing.T) {
	near, remote, err := SplitRemote([]float64{-1e15, 0, 1, 1e20, 1e20}, 0, 0.1)
	if err != nil || !slices.Equal(near, []float64{0, 1}) || !slices.Equal(remote, []float64{-1e15, 1e20, 1e20}) {
		t.Errorf("got %v, %v, %v", near, remote, err)
	}
	if _, _, err := SplitRemote([]float64{1e15, 1e15 + 1}, 0, 0.1); err == nil {
		t.Error("remote values that overlap were accepted")
	}
}

func BenchmarkSort(b *testing.B) {
	for _, law := range []string{"normal", "heavy", "pole"} {
		for _, n := range []int{100, 10_000, 1_000_000} {
			x, dst, scratch := draw(law, n), make([]float64, n), make([]float64, n)
			b.Run(fmt.Sprint(law, "/", n), func(b *testing.B) {
				for b.Loop() {
					Sort(dst, x, scratch)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/value")
			})
		}
	}
}
