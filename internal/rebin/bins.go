package rebin

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
)

// Bins gives a sample's exact counts in bins of many widths.
type Bins struct {
	sample       *sim.Sample
	origin, unit float64

	tried      bool
	cumulative []sim.Run // at the width unit, each run summed from its start; nil if values are remote
	sorted     []float64 // nil until a width is narrow
}

// NewBins returns bins with an edge at origin. Widths from least upwards are
// rounded to multiples of an eighth of it. If least is 0, none is.
func NewBins(s *sim.Sample, origin, least float64) *Bins {
	return &Bins{sample: s, origin: origin, unit: least / fewestUnits}
}

// fewestUnits is the least multiple of the unit that a width is rounded to.
const fewestUnits = 8

// Near is like Sample.Bins for the multiple of the unit nearest to width, which is
// the result's Step. A width of only a few units is not rounded, and takes a
// pass over the sample.
func (b *Bins) Near(width float64) (sim.Binned, error) {
	units := math.Round(width / b.unit)
	if !(units >= fewestUnits && units < 1<<30) {
		return b.sample.Bins(b.origin, width)
	}
	if !b.tried {
		b.accumulate()
	}
	if b.cumulative == nil {
		return b.sample.Bins(b.origin, units*b.unit)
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
	return sim.Binned{Grid: sim.Grid{Origin: b.origin, Step: units * b.unit, Runs: runs}}, nil
}

// Squares returns the sum of the squared counts that Near gives, and their width.
func (b *Bins) Squares(width float64) (sum, step float64, err error) {
	lo, hi := b.sample.Range()
	if math.Round(width/b.unit) >= fewestUnits || (hi-lo)/width < float64(b.sample.Len()/32) || b.sample.Counted() ||
		order.IsRemote(lo, b.origin, width) || order.IsRemote(hi, b.origin, width) {
		near, err := b.Near(width)
		return Squares(near), near.Step, err
	}
	// Most bins would be empty, so count the pairs of sorted values that share one.
	if b.sorted == nil {
		b.sorted, err = b.sample.Sorted(nil)
	}
	bins := vec.Bins{Origin: b.origin, PerWidth: 1 / width, Fuzz: sim.EdgeFuzz(1, 0)}
	last, earlier, pairs := math.MinInt, 0, 0 // the last value's bin, and how many came before it there
	for part := range slices.Chunk(b.sorted, 16) {
		if int(bins.Of(part[len(part)-1])) == last {
			pairs += len(part) * (2*earlier + len(part) + 1) / 2
			earlier += len(part)
			continue
		}
		for _, x := range part {
			bin := int(bins.Of(x))
			if earlier++; bin != last {
				earlier = 0
			}
			last, pairs = bin, pairs+earlier
		}
	}
	return float64(2*pairs + len(b.sorted)), width, err
}

// Squares returns the sum of the squared counts.
func Squares(b sim.Binned) (sum float64) {
	for _, run := range b.Runs {
		for _, count := range run.Y {
			sum += count * count
		}
	}
	for _, spike := range piecewise.Spikes(b.Remote, 1, 0, 0) {
		sum += spike.Mass * spike.Mass
	}
	return sum
}

func (b *Bins) accumulate() {
	b.tried = true
	fine, err := b.sample.Bins(b.origin, b.unit)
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
