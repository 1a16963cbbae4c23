package reports

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkCompare summarises and compares a million errors.
func BenchmarkCompare(b *testing.B) {
	errors := correlated(rand.New(rand.NewPCG(1, 2)), 4, 250_000, 0.8, errorLaws[2].of)
	for b.Loop() {
		contestOf(Rules{}, panelOf("t", true, errors...))
	}
}
