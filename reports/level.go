package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// An interval is closed. Either end may be infinite.
type interval struct{ low, high float64 }

func (i interval) reach() float64 { return (i.high - i.low) / 2 }

// shrunk returns i scaled about a point, as more replicates would leave it.
func (i interval) shrunk(about, by float64) interval {
	if i.low == i.high {
		return i
	}
	return interval{about + (i.low-about)*by, about + (i.high-about)*by}
}

// gap returns how far all of o lies outside i. It is not positive if they meet.
func (i interval) gap(o interval) float64 {
	gap := math.Inf(-1)
	if !math.IsInf(i.high, 1) {
		gap = o.low - i.high
	}
	if !math.IsInf(i.low, -1) {
		gap = max(gap, i.low-o.high)
	}
	return gap
}

// overhang returns how far some of o lies outside i. It is not positive if i holds o.
func (i interval) overhang(o interval) float64 { return i.gap(interval{o.high, o.low}) }

// A level is the quantity that a value, a bound or a share is about, at one size.
type level struct {
	n            int
	value        float64
	alone, joint interval // at 95%: for this size, and for all sizes at once (Bonferroni)
	words        string   // for the value and its interval
}

// newLevel returns the level at one of so many sizes. estimate gives an interval
// that misses on each side with the chance tail.
func newLevel(n, sizes int, estimate func(tail float64) (value, low, high float64)) level {
	l := level{n: n}
	l.value, l.alone.low, l.alone.high = estimate(usualTail)
	_, l.joint.low, l.joint.high = estimate(usualTail / float64(sizes))
	if math.IsInf(l.value, 0) { // an infinite error is a value, and needs no interval
		l.alone, l.joint = interval{l.value, l.value}, interval{l.value, l.value}
	}
	return l
}

func (l level) String() string { return fmt.Sprintf("%s at n = %d", l.words, l.n) }

// within judges the claim that the level is in the allowed interval at every size.
// Support needs each size's own interval inside. One size outside contradicts it,
// so that takes intervals that hold jointly.
func within(all []level, allowed interval, margin string, c *Curve) (Verdict, string) {
	verdict := func(shrink float64) Verdict {
		switch {
		case slices.ContainsFunc(all, func(l level) bool { return allowed.gap(l.joint.shrunk(l.value, shrink)) > 0 }):
			return Contradicted
		case slices.ContainsFunc(all, func(l level) bool { return allowed.overhang(l.alone.shrunk(l.value, shrink)) > 0 }):
			return Inconclusive
		}
		return Supported
	}
	v := verdict(1)
	worst := slices.MaxFunc(all, func(a, b level) int {
		if v == Contradicted {
			return cmp.Compare(allowed.gap(a.joint), allowed.gap(b.joint))
		}
		return cmp.Compare(allowed.overhang(a.alone), allowed.overhang(b.alone))
	})
	reason := worst.String() + margin
	if len(all) > 1 {
		reason = "at worst " + reason
	}
	if v == Inconclusive {
		reason += "; " + advise(verdict, c.At(worst.n).Replicates, math.IsInf(worst.alone.reach(), 0), "it lies too close to the edge for any affordable run")
	}
	return v, reason
}
