package vec

import (
	"math"
	"math/bits"
)

// Xoshiro is four xoshiro256++ generators (Blackman and Vigna) side by side,
// indexed by state word and then by lane. No lane may be all zero.
type Xoshiro [4][4]uint64

// Fill sets dst to random words, lane after lane. len(dst) must be a multiple of 4.
func (g *Xoshiro) Fill(dst []uint64) {
	if len(dst)%4 != 0 {
		panic("vec: length is not a multiple of 4")
	}
	if useAVX2 {
		fillAVX2(g, dst)
		return
	}
	for lane := range 4 {
		a, b, c, d := g[0][lane], g[1][lane], g[2][lane], g[3][lane]
		for i := lane; i < len(dst); i += 4 {
			dst[i] = bits.RotateLeft64(a+d, 23) + a
			t := b << 17
			c ^= a
			d ^= b
			b ^= c
			a ^= d
			c ^= t
			d = bits.RotateLeft64(d, 45)
		}
		g[0][lane], g[1][lane], g[2][lane], g[3][lane] = a, b, c, d
	}
}

// Unit maps the top 52 bits of word to the midpoints of a grid on (0, 1).
func Unit(word uint64) float64 {
	return math.Float64frombits(word>>12|0x3ff<<52) - (1 - 0x1p-53)
}

// Layers is the number of layers of a ziggurat, and of slots for [Rescale].
const Layers = 1024

// SignBit is the bit of a random word that gives a ziggurat draw its sign.
const SignBit = 1 << 11

// Ziggurat takes the quick step of a ziggurat sampler. The low 10 bits of
// words[i] pick a layer, and dst[i] becomes Unit(words[i]) times its width,
// negated if words[i]&sign is set; sign is SignBit or 0. Where that is not
// inside the next layer's width too, i is listed in slow, which is returned
// cut to length. dst and slow must be as long as words.
func Ziggurat(dst []float64, words []uint64, widths *[Layers + 1]float64, sign uint64, slow []uint32) []uint32 {
	dst, slow = dst[:len(words)], slow[:len(words)]
	done, count := vectorPart(len(words), 4), 0
	if done > 0 {
		count = zigguratAVX2(dst, words[:done], widths, sign, slow)
	}
	for i := done; i < len(words); i++ {
		w := words[i]
		x := Unit(w) * widths[w%Layers]
		dst[i] = math.Float64frombits(math.Float64bits(x) | (w&sign)<<52)
		if x >= widths[w%Layers+1] {
			slow[count] = uint32(i)
			count++
		}
	}
	return slow[:count]
}

// An Affine is the map x → Shift + Scale·x.
type Affine struct{ Shift, Scale float64 }

// Slot returns the i-th slot number in words, which hold four each.
func Slot(words []uint64, i int) int {
	return int(words[i>>2] >> (16 * (i & 3)) % Layers)
}

// Rescale maps each x[i] by slots[Slot(words, i)]. It lists in slow each i
// whose slot has a negative Scale, and returns slow cut to length. slow must
// be as long as x.
func Rescale(x []float64, words []uint64, slots *[Layers]Affine, slow []uint32) []uint32 {
	words, slow = words[:(len(x)+3)/4], slow[:len(x)]
	done, count := vectorPart(len(x), 4), 0
	if done > 0 {
		count = rescaleAVX2(x[:done], words, slots, slow)
	}
	for i := done; i < len(x); i++ {
		a := &slots[Slot(words, i)]
		x[i] = a.Shift + float64(a.Scale*x[i])
		if math.Signbit(a.Scale) {
			slow[count] = uint32(i)
			count++
		}
	}
	return slow[:count]
}

// vectorPart returns how many of n values go to a kernel that takes width at a time.
func vectorPart(n, width int) int {
	if !useAVX2 {
		return 0
	}
	return n - n%width
}
