package gate

import (
	"cmp"
	"slices"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim/store"
)

const (
	// Times are by the clock, so smaller slowdowns than these are mostly noise.
	listedSlowdown = 1.5
	leastSeconds   = 0.02

	// A busy machine can stall a single fit for about this many seconds.
	longestStall = 1
)

// A fitSet is one estimator's fits at one truth and size, which its metrics share.
type fitSet struct {
	Place
	states        []fitState // by replicate
	before, after float64    // seconds in all
}

type fitState uint8

const (
	unseen fitState = iota
	equal
	different
)

func (c *Comparison) fitSet(place Place, base, next *reports.Cell, count int) *fitSet {
	place.Metric = ""
	s := c.fitSets[place]
	if s == nil {
		s = &fitSet{Place: place}
		if base.Seconds > 0 && next.Seconds > 0 {
			s.before, s.after = base.Seconds*float64(count), next.Seconds*float64(count)
		}
		c.fitSets[place], c.timed = s, append(c.timed, s)
	}
	s.states = append(s.states, make([]fitState, max(count-len(s.states), 0))...)
	return s
}

// countFit counts a fit once, however many of its errors are compared.
func (c *Comparison) countFit(s *fitSet, i int, changed bool) {
	if s.states[i] == unseen {
		s.states[i] = equal
		c.Fits++
	}
	if changed && s.states[i] == equal {
		s.states[i] = different
		c.Changed++
	}
}

// listTimes lists the estimators whose fits take longer in all.
func (c *Comparison) listTimes(maxSlowdown float64, comparable bool) {
	var order []Place
	sets := map[Place][]*fitSet{}
	for _, s := range c.timed {
		place := Place{Scenario: s.Scenario, Estimator: s.Estimator}
		if sets[place] == nil {
			order = append(order, place)
		}
		sets[place] = append(sets[place], s)
	}
	listed := len(c.Differences)
	for _, place := range order {
		var before, after float64
		for _, s := range sets[place] {
			before, after = before+s.before, after+s.after
		}
		// Unless it is too long for a stall, a slowdown must show beyond one cell.
		most := slices.MaxFunc(sets[place], func(a, b *fitSet) int { return cmp.Compare(a.after-a.before, b.after-b.before) })
		exceeds := func(ratio float64) bool {
			return after-before > leastSeconds && after > ratio*before &&
				(len(sets[place]) == 1 || after-before > longestStall || after-most.after > ratio*(before-most.before))
		}
		if regression := maxSlowdown > 0 && exceeds(maxSlowdown); regression || exceeds(listedSlowdown) {
			c.add(Slower, place, regression, "fits take %.2f times as long: %.3g s, now %.3g s", after/before, before, after)
		}
	}
	if !comparable && (len(c.Differences) > listed || maxSlowdown > 0) {
		c.note("The runs were timed on different kinds of processor.")
	}
}

func sameProcessors(base, next *reports.Report) bool {
	builds := slices.Concat(base.Builds, next.Builds)
	return !slices.ContainsFunc(builds, func(b store.Build) bool { return b.CPU != builds[0].CPU })
}
