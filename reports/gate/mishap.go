package gate

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/reports"
)

// Mishaps are what a difference of means leaves out, or cannot see.
const (
	failure = iota
	infinity
	wild // an error far above all of the other run's; k of them give t of √k at most
	mishapCount
)

const (
	wildFactor = 10
	wildPairs  = 30 // with fewer, the largest error says too little of the tail
)

var mishapNames = [mishapCount]string{"failed fits", "infinite errors", fmt.Sprintf("errors over %d times the other run's largest", wildFactor)}

// A mishap counts the replicates that had one in both runs, or in one alone.
type mishap struct {
	both, broke, mended int
	sure                bool // it is a regression without a test
}

func (m *mishap) count(before, after bool) {
	switch {
	case before && after:
		m.both++
	case after:
		m.broke++
	case before:
		m.mended++
	}
}

func (m *mishap) add(o mishap) {
	*m = mishap{m.both + o.both, m.broke + o.broke, m.mended + o.mended, m.sure || o.sure}
}

// countWild counts a cell's wild errors, from its finite ones.
func (n *node) countWild(a, b []float64, signed bool) {
	m, before, after := &n.mishaps[wild], wildFactor*largest(a), wildFactor*largest(b)
	for i, x := range a {
		m.count(max(x, -x) > after, max(b[i], -b[i]) > before)
	}
	m.sure = m.broke > 0 && !n.independent && len(a) >= wildPairs && !heavy(a, a, signed)
}

// settleMishaps marks what chance cannot explain in a cell: samples that were
// fitted well and no longer are, or failures that the scenario does not allow.
func (n *node) settleMishaps(base, next *reports.Cell) {
	for _, k := range []int{failure, infinity} {
		m := &n.mishaps[k]
		m.sure = !n.independent && m.broke > 0 && m.mended == 0
	}
	if m := &n.mishaps[failure]; next.TooManyFailures && (!base.TooManyFailures || !n.independent && m.broke > m.mended) {
		m.sure = true
	}
}

// rose reports whether a kind of mishap has become more common, by the exact
// sign test on the replicates that differ.
func (n *node) rose(kind int) bool {
	m := n.mishaps[kind]
	return m.broke > m.mended && mathext.RegIncBeta(float64(m.broke), float64(m.mended+1), 0.5) < n.level/(2*mishapCount)
}

func (c *Comparison) listTrouble(curve *node) {
	for kind, m := range curve.mishaps {
		regression := m.sure || curve.rose(kind) || m.broke > m.mended && curve.parent.rose(kind) ||
			slices.ContainsFunc(curve.children, func(cell *node) bool { return cell.rose(kind) })
		if !regression && (m.broke == m.mended || kind == wild) || kind == wild && curve.extreme(Worse) != nil {
			continue
		}
		words := fmt.Sprintf("%s: %d, now %d of %d", mishapNames[kind], m.both+m.mended, m.both+m.broke, curve.fits)
		if !regression && m.broke > m.mended {
			words += ", which may be chance"
		}
		if i := slices.IndexFunc(curve.children, func(cell *node) bool {
			return cell.mishaps[kind].sure || cell.mishaps[kind].broke > cell.mishaps[kind].mended
		}); i >= 0 && kind == failure {
			words += firstFailure(curve.children[i].cell)
		} else if i >= 0 {
			words += fmt.Sprint("; first at n = ", curve.children[i].N)
		}
		c.add(Trouble, curve.Place, regression, "%s", words)
	}
}

func firstFailure(c *reports.Cell) string {
	return fmt.Sprintf("; replicate %d at n = %d: %s", c.FirstFailure, c.N, c.Failure)
}
