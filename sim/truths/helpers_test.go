package truths_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

var inf = math.Inf(1)

func parse(t testing.TB, text string) sim.Truth {
	t.Helper()
	truth, err := truths.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func at(batch func(dst, x []float64), x float64) float64 {
	var y [1]float64
	batch(y[:], []float64{x})
	return y[0]
}

func density(t sim.Truth, x float64) float64    { return at(t.Density, x) }
func logDensity(t sim.Truth, x float64) float64 { return at(t.(sim.LogDensitier).LogDensity, x) }
func cdf(t sim.Truth, x float64) float64        { return at(t.CDF, x) }

func quantile(t sim.Truth, p float64) float64 {
	return numeric.Threshold(-inf, inf, func(x float64) bool { return cdf(t, x) >= p })
}

func draw(t sim.Truth, n int) []float64 {
	x := make([]float64, n)
	t.Draw(x, sim.NewStream(sim.Key{Seed: 1, Truth: t.Name(), N: n, Replicate: 1}))
	return x
}

// near reports whether got is within a relative tolerance of want.
func near(got, want, tol float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tol*math.Abs(want)
}

// integrate applies a 20-point Gauss-Legendre rule to a power of the density.
func integrate(t sim.Truth, power, a, b float64) float64 {
	var x, f [len(nodes)]float64
	for i, u := range nodes {
		x[i] = a + u*(b-a)
	}
	t.Density(f[:], x[:])
	var sum float64
	for i, w := range weights {
		sum += w * (b - a) * math.Pow(f[i], power)
	}
	return sum
}

var nodes, weights = func() (x, w [20]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()
