package gate

import (
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/reports"
)

const (
	// Errors that agree to this share are equal. Processors round differently.
	rounding = 1e-6

	// So are errors without a unit that are this close: an exact fit's error is
	// all rounding.
	negligible = 1e-12

	// Errors with a coefficient of variation above this are too heavy-tailed for
	// their mean to show a change.
	heavyVariation = 2

	// The logarithm of one fit's ratio is held to this, so that zeros have one.
	largestLog = 10
)

var unitless = []string{"l1", "tv", "hellinger", "kl", "pearson", "ks"}

// addCell subtracts the errors at one size, and adds the evidence to the curve.
// sameSamples says that both runs fitted the same values.
func (c *Comparison) addCell(curve *node, base, next *reports.Cell, sameSamples bool) {
	place := curve.Place
	place.N = next.N
	n := c.newNode(cellLevel, place, curve)
	n.cell, n.independent = next, !sameSamples

	metric, floor := curve.next.Metric, 0.0
	if name, _, _ := strings.Cut(metric.Name, ":"); slices.Contains(unitless, name) {
		floor = negligible
	}
	olds, news := errorsOf(base), errorsOf(next)
	count, finished := min(len(olds), len(news)), base.Missing+next.Missing == 0
	fits := c.fitSet(place, base, next, count)
	a, b, values := make([]float64, 0, count), make([]float64, 0, count), 0
	for i, x := range olds[:count] {
		y := news[i]
		failed := math.IsNaN(x) || math.IsNaN(y)
		if failed && !finished {
			continue // it may only be missing
		}
		finite := !failed && !math.IsInf(x, 0) && !math.IsInf(y, 0)
		if finite && math.Abs(y-x) <= max(rounding*math.Abs(x), floor) {
			y = x
		}
		changed := x != y && !(math.IsNaN(x) && math.IsNaN(y))
		c.countFit(fits, i, changed)
		if n.fits++; changed {
			n.changed++
		}
		n.mishaps[failure].count(math.IsNaN(x), math.IsNaN(y))
		if !failed {
			values++
			n.mishaps[infinity].count(math.IsInf(x, 0), math.IsInf(y, 0))
		}
		if finite {
			a, b = append(a, x), append(b, y)
		}
	}
	switch {
	case values > 1, values == 1 && n.changed == 0:
		c.cells++
	case values == 1 && count == 1:
		c.add(Blind, place, true, "it changed, and one replicate cannot tell whether for the worse")
	}
	if len(a) > 1 {
		n.measure(a, b, metric.Signed || curve.next.Profile != nil)
	} else if len(a) == 0 && finished {
		c.unmeasured++
	}
	n.settleMishaps(base, next)
	for up := curve; up != nil; up = up.parent {
		up.evidence.add(n.evidence)
	}
}

// errorsOf returns a cell's errors by replicate. A profile's are the root mean
// squares over its points, which share their samples and so are no separate tests.
func errorsOf(c *reports.Cell) []float64 {
	if c.Along == nil {
		return c.Errors()
	}
	sums := make([]float64, len(c.Along[0].Errors()))
	for _, point := range c.Along {
		errors := point.Errors()
		sums = sums[:min(len(sums), len(errors))]
		for i := range sums {
			sums[i] += errors[i] * errors[i]
		}
	}
	for i, sum := range sums {
		sums[i] = math.Sqrt(sum / float64(len(c.Along)))
	}
	return sums
}

// measure sets the cell's change from its finite errors, a before and b after,
// which it overwrites. Signed errors are judged by their root mean square.
func (n *node) measure(a, b []float64, signed bool) {
	n.cells, n.freedom = 1, float64(len(a)-1)
	scale := max(largest(a), largest(b))
	if scale == 0 {
		return
	}
	for i := range a {
		a[i], b[i] = a[i]/scale, b[i]/scale
	}
	n.countWild(a, b, signed)
	// The choice treats both runs alike, so it cannot favour a direction.
	switch {
	case heavy(a, b, signed) && (signed || min(slices.Min(a), slices.Min(b)) >= 0):
		n.compareLogs(a, b)
	case signed:
		n.compareSquares(a, b)
	default:
		n.compareMeans(a, b)
	}
	n.welch = n.variance * n.variance / n.freedom
}

func largest(x []float64) float64 { return max(slices.Max(x), -slices.Min(x)) }

// heavy reports whether a few pairs make up most of the errors, or of their squares.
func heavy(a, b []float64, square bool) bool {
	var sum, squares float64
	for i, x := range a {
		s := math.Abs(x) + math.Abs(b[i])
		if square {
			s = x*x + b[i]*b[i]
		}
		sum, squares = sum+s, squares+s*s
	}
	// Squares vary twice as much, and those of a normal error are not heavy.
	limit := float64(heavyVariation)
	if square {
		limit *= 1.5
	}
	return squares*float64(len(a)) > (1+limit*limit)*sum*sum
}

// meanOf returns the mean of f over count indices, and its squared standard error.
func meanOf(count int, f func(i int) float64) (mean, variance float64) {
	for i := range count {
		mean += f(i)
	}
	mean /= float64(count)
	for i := range count {
		d := f(i) - mean
		variance += d * d
	}
	return mean, variance / float64(count-1) / float64(count)
}

func (n *node) compareMeans(a, b []float64) {
	count := len(a)
	before, spread := meanOf(count, func(i int) float64 { return math.Abs(a[i]) })
	after, _ := meanOf(count, func(i int) float64 { return math.Abs(b[i]) })
	middle := (before + after) / 2
	n.difference, n.variance = meanOf(count, func(i int) float64 { return (b[i] - a[i]) / middle })
	_, n.actual = meanOf(count, func(i int) float64 {
		return (b[i] - a[i] - n.difference*(math.Abs(a[i])+math.Abs(b[i]))/2) / middle
	})
	n.scatter = spread / (middle * middle)
}

func (n *node) compareSquares(a, b []float64) {
	for i := range a {
		a[i], b[i] = a[i]*a[i], b[i]*b[i]
	}
	n.compareMeans(a, b)
	// From the difference of mean squares to that of their roots, keeping t.
	root := math.Sqrt(max(1-n.difference*n.difference/4, 0))
	factor := 1 / (1 + root)
	n.difference, n.variance = n.difference*factor, n.variance*factor*factor
	if root > 0 {
		n.actual *= factor * factor / (root * root)
	}
}

func (n *node) compareLogs(a, b []float64) {
	for i, x := range a {
		if a[i] = 0; x != b[i] {
			a[i] = max(-largestLog, min(math.Log(math.Abs(b[i]/x)), largestLog))
		}
	}
	mean, variance := meanOf(len(a), func(i int) float64 { return a[i] })
	n.geometric, n.difference, n.variance = true, 2*math.Tanh(mean/2), variance
	if mean != 0 {
		n.variance *= n.difference * n.difference / (mean * mean)
	}
	n.actual = variance * math.Pow(1-n.difference*n.difference/4, 2)
}
