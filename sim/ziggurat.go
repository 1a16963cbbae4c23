package sim

import (
	"math"
	"sync"

	"github.com/ratebench/ratebench/internal/vec"
)

// A ziggurat (Marsaglia and Tsang, 2000) samples a decreasing curve on [0, ∞)
// that is covered by layers of equal area. Layer i spans the heights
// heights[i] to heights[i+1] and is widths[i] wide. The part of layer 0 beyond
// widths[1] stands for the tail.
type ziggurat struct {
	widths, heights [vec.Layers + 1]float64
	bulges          [vec.Layers]float64 // bounds on how far the curve strays from its chord, in layer heights
	sign            uint64
	curve           func(x float64) float64
	tail            func(start float64, s *Stream) float64
}

// Each start of the tail is the one at which the top layer has the same area
// as the rest.
var (
	normalZiggurat = sync.OnceValue(func() *ziggurat {
		const start = 4.038849846109505
		z := &ziggurat{sign: vec.SignBit, tail: normalTail, curve: func(x float64) float64 { return math.Exp(-x * x / 2) }}
		z.stack(start, math.Sqrt(math.Pi/2)*math.Erfc(start/math.Sqrt2), func(y float64) float64 { return math.Sqrt(-2 * math.Log(y)) })
		return z
	})
	exponentialZiggurat = sync.OnceValue(func() *ziggurat {
		const start = 9.256164544265545
		z := &ziggurat{tail: exponentialTail, curve: func(x float64) float64 { return math.Exp(-x) }}
		z.stack(start, math.Exp(-start), func(y float64) float64 { return -math.Log(y) })
		return z
	})
)

func normalTail(start float64, s *Stream) float64 {
	for {
		x := -math.Log(s.Float64()) / start
		if x*x < -2*math.Log(s.Float64()) {
			return start + x
		}
	}
}

func exponentialTail(start float64, s *Stream) float64 { return start - math.Log(s.Float64()) }

// stack builds the layers, from the tail upwards.
func (z *ziggurat) stack(start, tailArea float64, inverse func(float64) float64) {
	z.widths[1], z.heights[1] = start, z.curve(start)
	area := start*z.heights[1] + tailArea
	z.widths[0] = area / z.heights[1]
	for i := 2; i < vec.Layers; i++ {
		z.heights[i] = z.heights[i-1] + area/z.widths[i-1]
		z.widths[i] = inverse(z.heights[i])
	}
	z.heights[vec.Layers] = 1
	for i := 1; i < vec.Layers; i++ {
		// Both curves have |f''| ≤ (1 + x²)·f, and a chord errs by at most that times width²/8.
		width := z.widths[i] - z.widths[i+1]
		z.bulges[i] = (1 + z.widths[i]*z.widths[i]) * z.heights[i+1] * width * width / 8 / (z.heights[i+1] - z.heights[i])
	}
}

func (z *ziggurat) fill(dst []float64, s *Stream) {
	for len(dst) > 0 {
		words := s.nextWords(len(dst))
		for _, i := range vec.Ziggurat(dst, words, &z.widths, z.sign, s.slow[:]) {
			dst[i] = math.Copysign(z.settle(words[i], s), dst[i])
		}
		dst = dst[len(words):]
	}
}

// settle returns the magnitude of a draw that begins with word. About one draw
// in 200 needs it.
func (z *ziggurat) settle(word uint64, s *Stream) float64 {
	for ; ; word = s.Uint64() {
		layer := word % vec.Layers
		x := vec.Unit(word) * z.widths[layer]
		if x < z.widths[layer+1] {
			return x
		}
		if layer == 0 {
			return z.tail(z.widths[1], s)
		}
		low, high := z.heights[layer], z.heights[layer+1]
		// The curve is close to its chord, which mostly settles the matter.
		u := s.Float64()
		above := u - (z.widths[layer]-x)/(z.widths[layer]-z.widths[layer+1])
		if above < -z.bulges[layer] || above <= z.bulges[layer] && low+u*(high-low) < z.curve(x) {
			return x
		}
	}
}
