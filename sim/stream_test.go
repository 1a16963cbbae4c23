package sim

import (
	"crypto/sha256"
	"math"
	"math/big"
	"os"
	"slices"
	"sort"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/vec"
)

// Stored runs depend on how a key becomes a stream. This derives it afresh from
// docs/format.md, with PCG XSL RR 128/64 in big integers.
func TestStreamFollowsItsDefinition(t *testing.T) {
	sum := sha256.Sum256([]byte("ratebench stream 1" +
		"\x00\x00\x00\x00\x00\x00\x00\x07" + "\x00\x00\x00\x00\x00\x00\x01\x00" + "\x00\x00\x00\x00\x00\x00\x00\x03" +
		"\x00\x00\x00\x00\x00\x00\x00\x03mw6" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00"))
	state := new(big.Int).SetBytes(sum[:16])
	multiplier, _ := new(big.Int).SetString("2360ed051fc65da44385df649fccf645", 16)
	increment, _ := new(big.Int).SetString("5851f42d4c957f2d14057b7ef767814f", 16)
	next := func() uint64 {
		state.Mod(state.Add(state.Mul(state, multiplier), increment), new(big.Int).Lsh(big.NewInt(1), 128))
		high := new(big.Int).Rsh(state, 64).Uint64()
		folded, turn := high^state.Uint64(), high>>58
		return folded>>turn | folded<<(64-turn)
	}
	var lanes vec.Xoshiro
	for i := range 16 {
		lanes[i/4][i%4] = next()
	}
	s := NewStream(Key{Seed: 7, Truth: "mw6", N: 256, Replicate: 3})
	if s.lanes != lanes || s.Uint64() != next() {
		t.Error("the stream differs from its definition")
	}
}

func TestNeighbouringKeysAreUncorrelated(t *testing.T) {
	const count = 20000
	for name, key := range map[string]func(int) Key{
		"seed":      func(i int) Key { return Key{Seed: uint64(i)} },
		"n":         func(i int) Key { return Key{N: i} },
		"replicate": func(i int) Key { return Key{Replicate: i} },
	} {
		first := make([]float64, count+1)
		for i := range first {
			NewStream(key(i)).Normal(first[i : i+1])
		}
		if z := stat.Correlation(first[1:], first[:count], nil) * math.Sqrt(count); math.Abs(z) > 4 {
			t.Errorf("first draws of consecutive %s: correlation of %.1f standard errors", name, z)
		}
	}
}

func TestZigguratLayersHaveEqualAreas(t *testing.T) {
	for _, z := range []*ziggurat{normalZiggurat(), exponentialZiggurat()} {
		want := z.widths[0] * z.heights[1]
		for i := 1; i < vec.Layers; i++ {
			for u := 0.1; u < 1; u += 0.1 {
				x := z.widths[i] - u*(z.widths[i]-z.widths[i+1])
				if stray := (z.curve(x)-z.heights[i])/(z.heights[i+1]-z.heights[i]) - u; math.Abs(stray) > z.bulges[i] {
					t.Fatalf("layer %d strays by %v from its chord, beyond %v", i, stray, z.bulges[i])
				}
			}
			if area := z.widths[i] * (z.curve(z.widths[i+1]) - z.curve(z.widths[i])); math.Abs(area/want-1) > 1e-9 {
				t.Fatalf("layer %d has %v of the base's area", i, area/want)
			}
		}
	}
}

// Each sampler is counted in 2000 equally likely cells, and in cells that halve
// in probability into both tails, well past the ziggurats' last layers.
func TestSamplers(t *testing.T) {
	draws := 1 << 25
	if os.Getenv("RATEBENCH_LONG") != "" {
		draws = 1 << 30
	}
	var levels []float64
	for k := 1.0; k < 2000; k++ {
		levels = append(levels, k/2000)
	}
	tails := 0
	for p := 1.0 / 4000; p*float64(draws) > 10; p /= 2 {
		levels, tails = append(levels, p, 1-p), tails+1
	}
	slices.Sort(levels)
	for name, c := range map[string]struct {
		fill     func(*Stream, []float64)
		quantile func(float64) float64
	}{
		"uniform":     {(*Stream).Uniform, func(p float64) float64 { return p }},
		"normal":      {(*Stream).Normal, distuv.UnitNormal.Quantile},
		"exponential": {(*Stream).Exponential, func(p float64) float64 { return -math.Log1p(-p) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			edges, counts := make([]float64, len(levels)), make([]float64, len(levels)+1)
			for i, p := range levels {
				edges[i] = c.quantile(p)
			}
			// A guide to the cells saves a search for each draw.
			guide, perCell := make([]int, 1<<16), (1<<16-1)/(edges[len(edges)-1]-edges[0])
			for i := range guide {
				guide[i] = sort.SearchFloat64s(edges, edges[0]+(float64(i)-0.5)/perCell)
			}
			s, x := NewStream(Key{Truth: name}), make([]float64, 1<<15)
			for range draws / len(x) {
				c.fill(s, x)
				for _, v := range x {
					cell := guide[min(max(int((v-edges[0])*perCell), 0), len(guide)-1)]
					for cell < len(edges) && edges[cell] < v {
						cell++
					}
					counts[cell]++
				}
			}
			all, far, bounds := 0.0, 0.0, slices.Concat([]float64{0}, levels, []float64{1})
			for i, count := range counts {
				want := (bounds[i+1] - bounds[i]) * float64(draws)
				term := (count - want) * (count - want) / want
				if all += term; i < tails || i >= len(counts)-tails {
					far += term
				}
			}
			for _, test := range [][2]float64{{all, float64(len(counts) - 1)}, {far, float64(2 * tails)}} {
				p := distuv.ChiSquared{K: test[1]}.Survival(test[0])
				if t.Logf("χ² = %.1f on %g degrees of freedom, p = %.3g", test[0], test[1], p); p < 1e-4 {
					t.Fail()
				}
			}
			sorted := slices.Sorted(slices.Values(x))
			if len(slices.Compact(sorted)) < len(x) {
				t.Error("there are ties")
			}
			for lag := 1; lag <= 8; lag++ {
				if z := stat.Correlation(x[lag:], x[:len(x)-lag], nil) * math.Sqrt(float64(len(x))); math.Abs(z) > 4.5 {
					t.Errorf("correlation of %.1f standard errors at lag %d", z, lag)
				}
			}
		})
	}
}

func BenchmarkSamplers(b *testing.B) {
	s, x := NewStream(Key{}), make([]float64, 1<<14)
	for name, fill := range map[string]func([]float64){"uniform": s.Uniform, "normal": s.Normal, "exponential": s.Exponential} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fill(x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/value")
		})
	}
}
