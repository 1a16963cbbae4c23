package sim

import (
	"crypto/sha256"
	"encoding/binary"

	//lint:ignore SA1019 Its PCG is the project's keyed generator; the version is pinned.
	"golang.org/x/exp/rand"

	"github.com/ratebench/ratebench/internal/vec"
)

// A Key identifies one sample. Nothing else affects its values.
type Key struct {
	Seed         uint64
	Truth, Noise string // canonical names; Noise is empty for none
	N, Replicate int
}

// A Stream is a source of random numbers derived from a Key. It is a
// math/rand/v2 Source, so gonum's distributions take it. Its batch methods are
// several times faster than single draws. One goroutine uses it at a time.
type Stream struct {
	pcg   rand.PCGSource // single draws, and the seed of lanes
	lanes vec.Xoshiro    // batches

	words [batch]uint64
	slow  [batch]uint32
}

// batch is how many values are drawn at a time: few enough to stay in the
// first-level cache. Changing it changes every sample.
const batch = 512

// NewStream returns the stream from which the sample with this key is drawn.
func NewStream(key Key) *Stream {
	s := new(Stream)
	s.reset(key, "")
	return s
}

// reset starts the stream of key's sample or, given a name, of that estimator's
// fit to it. The state is a hash, because PCG streams from plain seeds are
// correlated.
func (s *Stream) reset(key Key, estimator string) {
	msg := append(make([]byte, 0, 256), "ratebench stream 1"...)
	for _, number := range [...]uint64{key.Seed, uint64(key.N), uint64(key.Replicate)} {
		msg = binary.BigEndian.AppendUint64(msg, number)
	}
	for _, name := range [...]string{key.Truth, key.Noise, estimator} {
		msg = append(binary.BigEndian.AppendUint64(msg, uint64(len(name))), name...)
	}
	sum := sha256.Sum256(msg)
	_ = s.pcg.UnmarshalBinary(sum[:16]) // fails only on fewer than 16 bytes
	for word := range s.lanes {
		for lane := range s.lanes[word] {
			s.lanes[word][lane] = s.pcg.Uint64()
		}
	}
}

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 { return s.pcg.Uint64() }

// Float64 returns a uniform value strictly between 0 and 1.
func (s *Stream) Float64() float64 { return vec.Unit(s.pcg.Uint64()) }

// Words fills dst with random bits.
func (s *Stream) Words(dst []uint64) {
	whole := len(dst) &^ 3
	s.lanes.Fill(dst[:whole])
	copy(dst[whole:], s.nextWords(len(dst)-whole))
}

// nextWords returns up to a batch of n random words, valid until the next call.
func (s *Stream) nextWords(n int) []uint64 {
	n = min(n, batch)
	s.lanes.Fill(s.words[:(n+3)&^3])
	return s.words[:n]
}

// Uniform fills dst with uniform values strictly between 0 and 1.
func (s *Stream) Uniform(dst []float64) {
	for len(dst) > 0 {
		words := s.nextWords(len(dst))
		for i, w := range words {
			dst[i] = vec.Unit(w)
		}
		dst = dst[len(words):]
	}
}

// Normal fills dst with standard normal values.
func (s *Stream) Normal(dst []float64) { normalZiggurat().fill(dst, s) }

// Exponential fills dst with exponential values of mean 1.
func (s *Stream) Exponential(dst []float64) { exponentialZiggurat().fill(dst, s) }
