package runners

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim/store"
)

// A Split deals the samples of a request to shards of about equal cost. It
// depends on the request and the number of shards alone, and not on the order
// of the request's lists. All the fits to one sample go to one shard.
//
// Samples that differ only in their replicate cost the same on average, whatever
// the estimators do, so they are dealt in whole rounds, one to each shard. Only
// those left over need a guess at their cost; see balance. The last whole round
// counts as left over, so that a shard with an extra large sample can be spared
// some smaller ones.
type Split struct {
	shards  int
	batches map[store.Cell][]*batch // by sampleOf, in order of replicate
}

// A batch is the replicates after from, up to to, of one truth and size: those
// to which the same estimators are fitted.
type batch struct {
	samples    store.Cell
	estimators []string
	from, to   int
	leftOver   []int // the shard, from 0, of each replicate that is left over
}

// sampleOf returns what the cells that share c's samples have in common.
func sampleOf(c store.Cell) store.Cell {
	c.Estimator, c.Metric = "", ""
	return c
}

// NewSplit splits a request into the given number of shards, at least 1.
func NewSplit(request []store.Scenario, shards int) *Split {
	asked := map[store.Cell]map[string]int{} // replicates, by sample and estimator
	for cell, replicates := range store.Replicates(request) {
		samples := sampleOf(cell)
		if asked[samples] == nil {
			asked[samples] = map[string]int{}
		}
		asked[samples][cell.Estimator] = max(asked[samples][cell.Estimator], replicates)
	}
	s := &Split{shards: shards, batches: map[store.Cell][]*batch{}}
	var all []*batch
	for _, samples := range slices.SortedFunc(maps.Keys(asked), compareCells) {
		replicates, from := asked[samples], 0
		for _, to := range slices.Compact(slices.Sorted(maps.Values(replicates))) {
			estimators := slices.DeleteFunc(slices.Sorted(maps.Keys(replicates)), func(e string) bool { return replicates[e] < to })
			s.batches[samples] = append(s.batches[samples], &batch{samples: samples, estimators: estimators, from: from, to: to})
			from = to
		}
		all = append(all, s.batches[samples]...)
	}
	balance(all, shards)
	return s
}

// each calls visit with the shard, from 1, and the mark of every fit in the set.
func (s *Split) each(fits FitSet, visit func(shard int, in *bool)) {
	for cell, in := range fits {
		for _, b := range s.batches[sampleOf(cell)] {
			dealt := b.to - len(b.leftOver)
			for i := b.from; i < min(b.to, len(in)); i++ {
				switch {
				case !in[i]:
				case i < dealt:
					visit(i%s.shards+1, &in[i])
				default:
					visit(b.leftOver[i-dealt]+1, &in[i])
				}
			}
		}
	}
}

// Keep removes from fits those of every other shard. Shards count from 1.
func (s *Split) Keep(fits FitSet, shard int) {
	s.each(fits, func(owner int, in *bool) { *in = owner == shard })
}

// Shards returns, in order, the shards that have any of the fits.
func (s *Split) Shards(fits FitSet) (shards []int) {
	has := make([]bool, s.shards+1)
	s.each(fits, func(shard int, _ *bool) { has[shard] = true })
	for shard := range has {
		if has[shard] {
			shards = append(shards, shard)
		}
	}
	return shards
}

// A guess at where a run's time goes: into the samples of one truth, of one set
// of estimators, of both, or of any; and in proportion to n, or regardless of it.
type guess struct {
	truth      store.Cell
	estimators string
	linear     bool
}

// A ledger holds the work that a guess sees.
type ledger struct {
	total  float64         // in the whole request
	shards map[int]float64 // in the left-over samples dealt so far
}

// guesses calls visit with each guess that covers b, and the cost of one of its
// samples by that guess.
func (b *batch) guesses(visit func(g guess, cost float64)) {
	truth, fits := b.samples, float64(len(b.estimators))
	truth.Scenario, truth.N = "", 0
	estimators := strings.Join(b.estimators, "\n")
	for _, g := range []guess{{}, {truth: truth}, {estimators: estimators}, {truth: truth, estimators: estimators}} {
		visit(g, fits)
		g.linear = true
		visit(g, fits*b.draws())
	}
}

func (b *batch) draws() float64 { return draws(b.samples.N, b.samples.Counts) }

// balance gives each left-over sample a shard. A request does not say which
// truths and estimators are slow, so it evens the shards under every guess at
// once: it takes the costliest samples first, and puts each where it adds least
// to the sum of the shards' squared loads over all guesses.
//
// The arithmetic must round alike on every machine: no product is left for the
// compiler to fuse with a sum.
func balance(batches []*batch, shards int) {
	slices.SortStableFunc(batches, func(a, b *batch) int {
		return cmp.Compare(float64(len(b.estimators))*b.draws(), float64(len(a.estimators))*a.draws())
	})
	ledgers := map[guess]*ledger{}
	for _, b := range batches {
		b.guesses(func(g guess, cost float64) {
			if ledgers[g] == nil {
				ledgers[g] = &ledger{shards: map[int]float64{}}
			}
			ledgers[g].total += float64(cost * float64(b.to-b.from))
		})
	}
	// Looking at only so many spare shards, in rotation, keeps the time linear.
	const spare = 256
	const most = 3 // of a batch's left-over samples, for one shard
	type candidate struct {
		shard int
		harm  float64
		turn  int // settles ties
	}
	var candidates []candidate
	next := 0
	for _, b := range batches {
		left := min(b.to-b.from, (b.to-b.from)%shards+shards)
		candidates = candidates[:0]
		for i := range min(left+spare, shards) {
			candidates = append(candidates, candidate{shard: (next + i) % shards, turn: i})
		}
		next = (next + left) % shards
		again := 0.0 // the further harm of each sample that a shard already has from b
		b.guesses(func(g guess, cost float64) {
			// A guess counts for its share of the work, and its loads are shares of its own total.
			l := ledgers[g]
			weight := cost / l.total / ledgers[guess{linear: g.linear}].total
			again += float64(weight * cost)
			for i, c := range candidates {
				candidates[i].harm += float64(weight * l.shards[c.shard])
			}
		})
		for i := range (most - 1) * len(candidates) {
			candidates = append(candidates, candidate{candidates[i].shard, candidates[i].harm + again, len(candidates)})
		}
		slices.SortFunc(candidates, func(a, b candidate) int {
			if a.harm != b.harm {
				return cmp.Compare(a.harm, b.harm)
			}
			return a.turn - b.turn
		})
		for _, c := range candidates[:left] {
			b.leftOver = append(b.leftOver, c.shard)
		}
		b.guesses(func(g guess, cost float64) {
			l := ledgers[g]
			for _, shard := range b.leftOver {
				l.shards[shard] += cost
			}
		})
	}
}
