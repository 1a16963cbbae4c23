package rebin

import (
	"math"

	"github.com/ratebench/ratebench/sim"
)

// Bins gives a sample's exact counts in bins whose widths are multiples of Unit.
type Bins struct {
	Sample       *sim.Sample
	Origin, Unit float64

	tried      bool
	cumulative []sim.Run // at the width Unit, each run summed from its start; nil if values are remote
}

// fewestUnits is the least multiple of Unit that a width is rounded to.
const fewestUnits = 8

// Near is like Sample.Bins for the multiple of Unit nearest to width, which is
// the result's Step. A width of only a few units is not rounded, and takes a
// pass over the sample.
func (b *Bins) Near(width float64) (sim.Binned, error) {
	units := math.Round(width / b.Unit)
	if !(units >= fewestUnits && units < 1<<30) {
		return b.Sample.Bins(b.Origin, width)
	}
	if !b.tried {
		b.accumulate()
	}
	if b.cumulative == nil {
		return b.Sample.Bins(b.Origin, units*b.Unit)
	}
	m := int(units)
	bin := func(k int) int { return (k - (k%m+m)%m) / m }
	cover := func(run sim.Run) (first, last int) { return bin(run.First), bin(run.First + len(run.Y) - 1) }
	runs := gather(b.cumulative, cover, func(dst []float64, run sim.Run) {
		end, before := bin(run.First)*m-run.First, 0.0
		for k := range dst {
			end += m
			upTo := run.Y[min(end, len(run.Y))-1]
			dst[k] += upTo - before
			before = upTo
		}
	})
	return sim.Binned{Grid: sim.Grid{Origin: b.Origin, Step: units * b.Unit, Runs: runs}}, nil
}

func (b *Bins) accumulate() {
	b.tried = true
	fine, err := b.Sample.Bins(b.Origin, b.Unit)
	if err != nil || len(fine.Remote) > 0 {
		return
	}
	for _, run := range fine.Runs {
		for i := 1; i < len(run.Y); i++ {
			run.Y[i] += run.Y[i-1]
		}
	}
	b.cumulative = fine.Runs
}
