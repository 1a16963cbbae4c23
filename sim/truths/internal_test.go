package truths

import (
	"math"
	"testing"

	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

func TestExp(t *testing.T) {
	// Each of the two functions may be off by two units in the last place.
	for x := -750.0; x < 715; x += 0.00377 {
		if got, want := exp(x), math.Exp(x); got != want && !(math.Abs(got/want-1) < 4*0x1p-52) {
			t.Fatalf("exp(%g) = %g, want %g", x, got, want)
		}
	}
	if exp(0) != 1 || exp(-inf) != 0 || exp(inf) != inf || !math.IsNaN(exp(math.NaN())) {
		t.Error("a special value is wrong")
	}
}

// The parts that share slots get exactly their weights, however light.
func TestWheel(t *testing.T) {
	weights := []float64{0.25, 1e-4, 3e-4, 0.3, 0.45 - 5e-4, 1e-4}
	var parts []component
	for _, weight := range weights {
		parts = append(parts, component{weight: weight})
	}
	const tries = 200_000
	w, src := newWheel(parts), sim.NewStream(sim.Key{Seed: 1})
	slots := make([]float64, len(weights))
	for slot, owner := range w.owner {
		if owner != shared {
			slots[owner]++
			continue
		}
		for range tries {
			slots[w.settle(slot, src)] += 1.0 / tries
		}
	}
	// A part shares at most two slots, each with variance at most 1/(4·tries).
	for i, weight := range weights {
		if want := weight * vec.Layers; math.Abs(slots[i]-want) > 5*math.Sqrt(0.5/tries) {
			t.Errorf("part %d has %.4f slots, want %.4f", i, slots[i], want)
		}
	}
}

// Inversion is right to far more digits than a sample could show.
func TestInversion(t *testing.T) {
	for _, text := range []string{"normal:from=8", "cauchy:to=-1e9", "gamma:shape=0.1,to=1e-40", "bd25:from=-0.101,to=0.102"} {
		truth, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		u, x := make([]float64, 5000), make([]float64, 5000)
		sim.NewStream(sim.Key{Seed: 1}).Uniform(u)
		truth.Draw(x, sim.NewStream(sim.Key{Seed: 1}))
		for i, want := range u {
			if got := asLaw(truth).below(x[i]); math.Abs(got-want) > 1e-12 {
				t.Fatalf("%s: %g is drawn for %.15g but has CDF %.15g", text, x[i], want, got)
			}
		}
	}
}
