package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func seeded(r *rand.Rand) (g Xoshiro) {
	for i := range 16 {
		g[i/4][i%4] = r.Uint64()
	}
	return g
}

func normals(r *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = r.NormFloat64()
	}
	return x
}

func randomWords(r *rand.Rand, n int) []uint64 {
	words := make([]uint64, (n+3)&^3)
	g := seeded(r)
	g.Fill(words)
	return words[:n]
}

// The authors' reference program gives these words from the state 1, 2, 3, 4.
func TestXoshiroReference(t *testing.T) {
	var g Xoshiro
	for i := range 16 {
		g[i/4][i%4] = uint64(i/4 + 1)
	}
	got := make([]uint64, 16)
	g.Fill(got)
	want := []uint64{41943041, 58720359, 3588806011781223, 3591011842654386}
	for i, w := range got {
		if w != want[i/4] {
			t.Errorf("word %d = %d, want %d", i, w, want[i/4])
		}
	}
}

func TestUnitIsOpen(t *testing.T) {
	if lo, hi := Unit(0), Unit(math.MaxUint64); lo != 0x1p-53 || hi != 1-0x1p-53 {
		t.Errorf("Unit spans %v to %v", lo, hi)
	}
}

func TestAddNormal(t *testing.T) {
	x := make([]float64, 100_003)
	for i := range x {
		x[i] = 37.6 * float64(i) / float64(len(x))
	}
	got := make([]float64, len(x))
	AddNormal(got, x, 0, 1, 1)
	for i, z := range x {
		if want := math.Exp(-z * z / 2); math.Abs(got[i]/want-1) > 1e-15 {
			t.Fatalf("%v at %v, want %v", got[i], z, want)
		}
	}
}

// awkward holds the values at which Exp and Log leave their main path.
var awkward = []float64{0, 1, -1, 5e-324, 0x1p-1022, 0x1p1023, math.MaxFloat64, -708, 709, 709.5, 710, math.Sqrt2, math.Sqrt2 / 2, math.Inf(1), math.Inf(-1), math.NaN()}

func TestExpAndLog(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	powers, positives := slices.Clone(awkward), slices.Clone(awkward)
	for _, z := range normals(r, 50_001) {
		powers = append(powers, z, 1400*r.Float64()-700)
		positives = append(positives, 1+z*1e-9, 2*r.Float64(), math.Exp(1400*r.Float64()-700))
	}
	check := func(name string, x []float64, batch func(dst, x []float64), scalar func(float64) float64) {
		got := slices.Clone(x)
		batch(got, got)
		for i, v := range x {
			if want := scalar(v); !(math.Abs(got[i]/want-1) <= 1e-15) && fmt.Sprint(got[i]) != fmt.Sprint(want) {
				t.Fatalf("%s(%v) = %v, want %v", name, v, got[i], want)
			}
		}
	}
	check("Exp", powers, Exp, math.Exp)
	check("Log", positives, Log, math.Log)
}

func TestTwinsGiveTheSameBits(t *testing.T) {
	if !useAVX2 {
		t.Skip("no AVX2 kernels on this machine or in this build")
	}
	defer func() { useAVX2 = true }()
	// Each kernel prints its output in hexadecimal, which shows every bit.
	kernels := map[string]func(r *rand.Rand, n int) string{
		"Fill": func(r *rand.Rand, n int) string {
			g, words := seeded(r), make([]uint64, n&^3)
			g.Fill(words)
			return fmt.Sprintf("%x %x", words, g)
		},
		"Ziggurat": func(r *rand.Rand, n int) string {
			var widths [Layers + 1]float64
			for i := range widths {
				widths[i] = r.Float64()
			}
			x := make([]float64, n)
			slow := Ziggurat(x, randomWords(r, n), &widths, uint64(n%2)*SignBit, make([]uint32, n))
			return fmt.Sprintf("%x %x", x, slow)
		},
		"Rescale": func(r *rand.Rand, n int) string {
			var slots [Layers]Affine
			for i := range slots {
				slots[i] = Affine{r.NormFloat64(), 1 + r.NormFloat64()}
			}
			x := normals(r, n)
			slow := Rescale(x, randomWords(r, n), &slots, make([]uint32, n))
			return fmt.Sprintf("%x %x", x, slow)
		},
		"Summarize": func(r *rand.Rand, n int) string {
			return fmt.Sprintf("%x", Summarize(normals(r, n), r.Float64(), r.Float64()))
		},
		"Bin": func(r *rand.Rand, n int) string {
			cells := make([]Cell, 64)
			Bin(cells, append(normals(r, n), 0.125, 0.375, -8, 7.75), -8, 4)
			Bin(cells, normals(r, n), -7.3, 3.7)
			return fmt.Sprintf("%x", cells)
		},
		"Count": func(r *rand.Rand, n int) string {
			counts, b := make([]float64, 200), Bins{0.3, 10, 0x1p-50, -100}
			b.Count(counts, append([]float64{1.1, -1.7, 0.3, 0.9}, normals(r, n)...))
			return fmt.Sprint(counts)
		},
		"LogBins.Count": func(r *rand.Rand, n int) string {
			counts := make([]uint8, 512)
			LogBins{12, math.Float64bits(4), uint64(45 + r.IntN(10))}.Count(counts, normals(r, n))
			return fmt.Sprint(counts)
		},
		"Filter": func(r *rand.Rand, n int) string {
			x, wanted := normals(r, n), make([]uint32, 16)
			for i := range wanted {
				wanted[i] = r.Uint32()
			}
			return fmt.Sprintf("%x", x[:LogBins{12, math.Float64bits(4), 45}.Filter(x, x, wanted)])
		},
		"Select": func(r *rand.Rand, n int) string {
			return fmt.Sprintf("%x", Select(make([]float64, r.IntN(100)), append([]float64{0, 1}, normals(r, n)...), 0, 1))
		},
		"AddNormal": func(r *rand.Rand, n int) string {
			x := append([]float64{math.Inf(1), 1e200, math.NaN()}, normals(r, n)...)
			dst := make([]float64, len(x))
			AddNormal(dst, x, r.NormFloat64(), 30*r.Float64(), r.Float64())
			AddNormal(dst, x, 1, 30, 1e-9)
			return fmt.Sprintf("%x", dst)
		},
		"Exp and Log": func(r *rand.Rand, n int) string {
			x := append(normals(r, n), awkward...)
			for i := range n {
				x[i] *= 400
			}
			r.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
			logs := make([]float64, len(x))
			Exp(x, x)
			Log(logs, x)
			return fmt.Sprintf("%x %x", x, logs)
		},
		"Correlate": func(r *rand.Rand, n int) string {
			dst, taps := make([]float64, n), normals(r, 1+r.IntN(50))
			Correlate(dst, normals(r, n+len(taps)-1), taps)
			return fmt.Sprintf("%x", dst)
		},
	}
	for name, kernel := range kernels {
		for n := range 300 {
			useAVX2 = true
			vector := kernel(rand.New(rand.NewPCG(1, uint64(n))), n)
			useAVX2 = false
			if kernel(rand.New(rand.NewPCG(1, uint64(n))), n) != vector {
				t.Fatalf("%s differs from its twin at length %d", name, n)
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const n = 1 << 16
	r := rand.New(rand.NewPCG(1, 2))
	x, words, g := normals(r, n), make([]uint64, n), seeded(r)
	cells, y, bins := make([]Cell, 400), make([]float64, n), Bins{PerWidth: 10, First: -100}
	positives := make([]float64, n)
	Exp(positives, x)
	for name, kernel := range map[string]func(){
		"Fill":      func() { g.Fill(words) },
		"Summarize": func() { Summarize(x, 0, 1) },
		"Count":     func() { bins.Count(y[:200], x) },
		"Select":    func() { Select(y, x, 0, 0.01) },
		"AddNormal": func() { AddNormal(y, x, 0, 1, 1) },
		"Exp":       func() { Exp(y, x) },
		"Log":       func() { Log(y, positives) },
		"Bin":       func() { Bin(cells, x, -8, 25) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/value")
		})
	}
}
