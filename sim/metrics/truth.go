package metrics

import (
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
)

// A surveyed truth holds what the integrals need to know of it in advance.
type surveyed struct {
	sim.Truth
	shape    sim.Shape
	median   float64
	iqr      float64
	edges    []float64 // ascending: quantiles, breaks, marks and the ends of the support
	singular []singularity
}

// A singularity is one side of a pole, a zero or a cusp. At a pole or a zero the
// density behaves like distance^order times, at most, a power of a logarithm.
type singularity struct {
	at, side float64 // side is -1 or 1
	order    float64 // 0 at a cusp
	limit    float64 // of the density, which may approach it very slowly
}

func (s singularity) unbounded() bool { return math.IsInf(s.limit, 1) }

const (
	// maxOffset is how many interquartile ranges from zero a truth may lie.
	// Beyond it a float64 cannot keep the promised accuracy.
	maxOffset = 1e8

	// orderTolerance is the error allowed for in a singularity's measured order.
	orderTolerance = 1e-4
)

func survey(t sim.Truth) (*surveyed, error) {
	if err := sim.Validate(t); err != nil {
		return nil, err
	}
	s := &surveyed{Truth: t, shape: t.Shape()}
	if !(s.shape.Lo < s.shape.Hi) {
		return nil, fmt.Errorf("the truth's support, %g to %g, is empty", s.shape.Lo, s.shape.Hi)
	}
	s.median, s.iqr = sim.Quantile(t, 0.5), sim.Quantile(t, 0.75)-sim.Quantile(t, 0.25)
	if !(s.iqr > 0 && math.Abs(s.median) <= maxOffset*s.iqr) {
		return nil, fmt.Errorf("the truth's median, %g, is over %g interquartile ranges from zero: too far to compute distances; shift it", s.median, maxOffset)
	}
	if !(1e-100 < s.iqr && s.iqr < 1e100) {
		return nil, fmt.Errorf("the truth's interquartile range, %g, is outside 1e-100 to 1e100; rescale it", s.iqr)
	}

	breaks := finite(slices.Concat([]float64{s.shape.Lo}, s.shape.Breaks, []float64{s.shape.Hi}))
	for _, at := range slices.Compact(breaks) {
		s.examine(at, -1)
		s.examine(at, 1)
	}
	s.edges = slices.Concat(breaks, s.shape.Marks)
	for k := 1.0; k < 8; k++ {
		s.edges = append(s.edges, sim.Quantile(t, k/8))
	}
	for tail := 0x1p-4; tail >= 0x1p-40; tail /= 16 {
		for _, q := range []float64{sim.Quantile(t, tail), sim.Quantile(t, 1-tail)} {
			// Quantiles that crowd against a plain end of the support show nothing new.
			if s.singular != nil || min(q-s.shape.Lo, s.shape.Hi-q) > s.iqr/64 {
				s.edges = append(s.edges, q)
			}
		}
	}
	s.edges = finite(s.edges)
	slices.Sort(s.edges)
	return s, nil
}

// finite drops the points that are too far out to compute with.
func finite(x []float64) []float64 {
	return slices.DeleteFunc(x, func(v float64) bool { return !(math.Abs(v) < 1e300) })
}

// examine records the singularity on one side of a break, if there is one.
func (s *surveyed) examine(at, side float64) {
	ofTruth := logDensityOf(s.Truth)
	logDensity := func(distance float64) float64 { return ofTruth(at + side*distance) }
	slope := func(distance float64) float64 { return (logDensity(2*distance) - logDensity(distance)) / math.Ln2 }

	// A power of two, so that at + side·near is exact.
	near := math.Ldexp(1, math.Ilogb(floorWidth(s.iqr, at)))
	p := singularity{at: at, side: side, order: slope(near)}
	if !(math.Abs(p.order) > orderTolerance) || math.IsInf(p.order, 0) {
		return
	}
	if p.order < 2 {
		// Fit limit + c·distance^order: differences cancel a smooth background.
		base := logDensity(near)
		first, both := math.Expm1(logDensity(2*near)-base), math.Expm1(logDensity(4*near)-base)
		p.order = math.Log2(both/first - 1)
		switch share := 1 - first/math.Expm1(p.order*math.Ln2); {
		case first < 0 && !(p.order > orderTolerance):
			p.limit = math.Inf(1)
		case share > 0.01:
			p.order, p.limit = 0, share*math.Exp(base)
		}
	}
	if at == 0 && p.unbounded() {
		// A logarithmic factor adds c/log(distance) to the slope. Only at zero
		// do floats reach close enough to take it out.
		if deep := 2*slope(0x1p-1000) - slope(0x1p-500); !math.IsNaN(deep) && !math.IsInf(deep, 0) {
			p.order = deep
		}
	}
	if !math.IsNaN(p.order) {
		s.singular = append(s.singular, p)
	}
}

// within reports whether the window reaches the singularity from its side.
func (s singularity) within(w interval) bool {
	return w.contains(s.at) && (s.side > 0 && s.at < w.hi || s.side < 0 && s.at > w.lo)
}

// checkWindow refuses a window that stops just short of a singularity.
func (s *surveyed) checkWindow(w interval) error {
	for _, p := range s.singular {
		if gap := math.Abs(w.clamp(p.at) - p.at); gap > 0 && gap < 1024*floorWidth(s.iqr, p.at) {
			return fmt.Errorf("the window ends too close to the truth's singular point at %g; end it there, or further off", p.at)
		}
	}
	return nil
}

// mass returns the probability of [a, b], whose ends may be infinite.
func (s *surveyed) mass(a, b float64) float64 {
	if a >= b {
		return 0
	}
	below, upTo := 0.0, 1.0
	if a > s.shape.Lo {
		below = valueAt(s.CDF, a)
	}
	if b < s.shape.Hi {
		upTo = valueAt(s.CDF, b)
	}
	return max(upTo-below, 0)
}

// floorWidth returns the width below which a panel at x is not halved, for
// densities that vary on the scale of unit.
func floorWidth(unit, x float64) float64 {
	if far := 0x1p-48 * math.Abs(x); far > 0x1p-40*unit { // quicker than max, which minds NaN
		return far
	}
	return 0x1p-40 * unit
}

// valueAt calls a batch function for one point.
func valueAt(f func(dst, x []float64), x float64) float64 {
	v := []float64{0, x}
	f(v[:1], v[1:])
	return v[0]
}
