package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// keys are the ways to recognise a curve in another run, the best first. An
// estimator keeps its label when its options change, and its canonical name
// when it is only spelt otherwise.
var keys = []func(*reports.Curve) store.Cell{
	func(c *reports.Curve) store.Cell { return key(c, c.Truth.Name, c.Estimator.Label) },
	func(c *reports.Curve) store.Cell { return key(c, c.Truth.Name, c.Estimator.Name) },
	func(c *reports.Curve) store.Cell { return key(c, c.Truth.Label, c.Estimator.Label) },
}

func key(c *reports.Curve, truth, estimator string) store.Cell {
	key := c.Key()
	key.Truth, key.Estimator = truth, estimator
	return key
}

func placeOf(c *reports.Curve) Place {
	return Place{Scenario: c.Scenario, Truth: c.Setting(), Estimator: c.Estimator.Label, Metric: c.Metric.Name}
}

func curvesOf(r *reports.Report) (curves []*reports.Curve) {
	for _, p := range r.Panels {
		curves = append(curves, p.Curves...)
	}
	return curves
}

// ownErrors reports whether a curve is compared. A profile stands for its
// points, and a worst case only repeats the errors of other curves.
func ownErrors(c *reports.Curve) bool {
	return c.Truth.Name != sim.Worst && !(c.Metric.InProfile && c.Metric.Signed)
}

// A pair is a curve of the baseline with its match in the new run.
type pair struct {
	next *reports.Curve
	node *node // nil unless their errors were compared
}

// pairUp matches the curves, and gathers the evidence of their cells. It
// returns the pairs by the baseline's curve.
func (c *Comparison) pairUp(base, next *reports.Report) map[*reports.Curve]pair {
	olds, news := curvesOf(base), curvesOf(next)
	pairs := map[*reports.Curve]pair{}
	for _, key := range keys {
		free := map[store.Cell]int{}
		for i, curve := range news {
			free[key(curve)] = i
		}
		for _, old := range olds {
			if i, ok := free[key(old)]; ok && pairs[old].next == nil && news[i] != nil {
				pairs[old], news[i] = pair{next: news[i]}, nil
			}
		}
		news = slices.DeleteFunc(news, func(curve *reports.Curve) bool { return curve == nil })
	}

	groups, renamed, unequal := map[Place]*node{}, map[string]bool{}, false
	for _, old := range olds {
		curve := pairs[old].next
		if !ownErrors(old) {
			continue
		}
		if curve == nil {
			c.listUnmatched(old, old.Cells, nil, nil)
			continue
		}
		for _, names := range [][2]store.Named{{old.Truth, curve.Truth}, {old.Estimator, curve.Estimator}} {
			if text := fmt.Sprintf("%s was %s, and is now %s.", names[1].Label, names[0].Name, names[1].Name); names[0].Name != names[1].Name && !renamed[text] {
				renamed[text] = true
				c.note(text)
			}
		}
		shared, lost, gained := alignSizes(old.Cells, curve.Cells)
		c.listUnmatched(old, lost, curve, gained)
		if len(shared) == 0 {
			continue
		}
		place := placeOf(curve)
		whole := Place{Scenario: place.Scenario, Estimator: place.Estimator, Metric: place.Metric}
		if groups[whole] == nil {
			groups[whole] = c.newNode(estimatorLevel, whole, nil)
		}
		n := c.newNode(curveLevel, place, groups[whole])
		n.base, n.next = old, curve
		pairs[old] = pair{curve, n}
		for _, cells := range shared {
			unequal = unequal || cells[0].Asked() != cells[1].Asked()
			c.addCell(n, cells[0], cells[1], base.Seed == next.Seed && old.Truth.Name == curve.Truth.Name)
		}
	}
	for _, curve := range news {
		if ownErrors(curve) {
			c.listUnmatched(nil, nil, curve, curve.Cells)
		}
	}
	if unequal {
		c.note("The numbers of replicates differ, and only those that both runs have are subtracted.")
	}
	return pairs
}

// alignSizes returns the cells of the sizes that both curves have, and the others of each.
func alignSizes(base, next []reports.Cell) (shared [][2]*reports.Cell, lost, gained []reports.Cell) {
	for len(base) > 0 && len(next) > 0 {
		switch cmp.Compare(base[0].N, next[0].N) {
		case -1:
			lost, base = append(lost, base[0]), base[1:]
		case 1:
			gained, next = append(gained, next[0]), next[1:]
		default:
			shared, base, next = append(shared, [2]*reports.Cell{&base[0], &next[0]}), base[1:], next[1:]
		}
	}
	return shared, append(lost, base...), append(gained, next...)
}

// listUnmatched lists the cells of each curve that the other run lacks.
func (c *Comparison) listUnmatched(base *reports.Curve, lost []reports.Cell, next *reports.Curve, gained []reports.Cell) {
	if len(lost) > 0 {
		c.add(Missing, placeOf(base), true, "missing from the new run: n = %s", sizes(lost))
	}
	if len(gained) > 0 {
		c.add(Added, placeOf(next), false, "not in the baseline: n = %s", sizes(gained))
	}
	if i := slices.IndexFunc(gained, func(cell reports.Cell) bool { return cell.TooManyFailures }); i >= 0 {
		c.add(Trouble, placeOf(next), true, "failed fits in cells that the baseline lacks%s", firstFailure(&gained[i]))
	}
}

func sizes(cells []reports.Cell) string {
	list := make([]string, len(cells))
	for i, cell := range cells {
		list[i] = strconv.Itoa(cell.N)
	}
	if len(list) > 4 {
		return fmt.Sprintf("%s..%s (%d sizes)", list[0], list[len(list)-1], len(list))
	}
	return strings.Join(list, ", ")
}
