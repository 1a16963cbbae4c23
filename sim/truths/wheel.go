package truths

import (
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// A wheel picks a part of a mixture. Ten random bits choose one of its equal
// slots. Most slots belong to one part; in the rest a further draw decides, so
// the weights are exact.
type wheel struct {
	ends  []float64         // where each part ends, in slots
	first [vec.Layers]int32 // the part in which each slot begins
	owner [vec.Layers]int32 // the same, or shared
}

const shared = -1

func newWheel(parts []component) *wheel {
	w := &wheel{ends: make([]float64, len(parts))}
	var sum float64
	for i, p := range parts {
		sum += p.weight
		w.ends[i] = sum
	}
	for i := range w.ends {
		w.ends[i] = w.ends[i] / sum * vec.Layers
	}
	var i int32
	for slot := range w.owner {
		for w.ends[i] <= float64(slot) {
			i++
		}
		w.first[slot], w.owner[slot] = i, i
		if w.ends[i] < float64(slot+1) {
			w.owner[slot] = shared
		}
	}
	return w
}

// settle picks among the parts that share a slot.
func (w *wheel) settle(slot int, src *sim.Stream) int32 {
	i, u := w.first[slot], src.Float64()
	for u >= w.ends[i]-float64(slot) {
		i++
	}
	return i
}
