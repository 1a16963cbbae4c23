package plots

import "math"

// An axis is a range of coordinates. On a log axis the coordinate of a value is
// its decimal logarithm, so that no range can overflow or reach zero.
type axis struct {
	log      bool
	min, max float64
	whole    bool     // a linear axis with ticks at integers only
	names    []string // if not nil, those of the coordinates 0, -1, -2 and so on
}

// newAxis returns an axis that covers nothing yet.
func newAxis(log bool) axis { return axis{log: log, min: math.Inf(1), max: math.Inf(-1)} }

// coord returns the coordinate of v. It is infinite if v lies beyond every
// range, as 0 does on a log axis.
func (a axis) coord(v float64) float64 {
	const huge = 1e305 // leaves room to subtract and pad
	switch {
	case a.log:
		return math.Log10(max(v, 0))
	case math.Abs(v) > huge:
		return v * math.Inf(1)
	}
	return v
}

func (a axis) span() float64 { return a.max - a.min }

// unit returns how far along the axis the coordinate u is, from 0 to 1.
func (a axis) unit(u float64) float64 { return (u - a.min) / a.span() }

// cover extends the axis to the coordinate u, if that is finite.
func (a *axis) cover(u float64) {
	if finite(u) {
		a.min, a.max = min(a.min, u), max(a.max, u)
	}
}

// widen returns a grown about its middle to a span of at least least. A range
// that is no more than rounding error is treated as a single value.
func (a axis) widen(least float64) axis {
	size := max(math.Abs(a.min), math.Abs(a.max))
	switch {
	case a.log && a.span() < 1e-6:
		least = max(least, 1)
	case !a.log && a.span() <= 1e-6*size:
		least = max(least, size/5, 1e-300)
	}
	by := max(0, least-a.span()) / 2
	return axis{log: a.log, min: a.min - by, max: a.max + by}
}

// pad returns a with the given fraction of its span added at each end.
func (a axis) pad(fraction float64) axis { return a.widen(a.span() * (1 + 2*fraction)) }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
