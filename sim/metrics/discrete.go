package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

var errNoMasses = sim.Unsupported("the truth is discrete and the estimate is not; only ks applies to them")

// discreteShape returns the shape of e, and whether that is discrete.
func discreteShape(e sim.Estimate) (shape sim.Shape, ok bool) {
	if s, ok := e.(sim.Shaper); ok {
		shape = s.Shape()
	}
	return shape, shape.Kind == sim.Atoms
}

// checkDiscrete checks a discrete truth.
func checkDiscrete(t sim.Truth) error {
	if err := sim.Validate(t); err != nil {
		return err
	}
	if len(t.Shape().Breaks) == 0 {
		return errors.New("the truth is discrete, but its Shape lists no atoms in Breaks")
	}
	return nil
}

// A summer computes one distance from a discrete truth, with sums for integrals.
type summer struct {
	truth  sim.Truth
	shape  sim.Shape
	window interval
	loss   loss

	estimate sim.Estimate // the one being measured
	atoms    []float64    // of both laws
	batch    batch

	guided *measurer // integrates a density, for kolmogorov; nil until needed
}

// forDiscrete is For, given a discrete truth.
func (d Distance) forDiscrete(t sim.Truth) (sim.Score, error) {
	if err := checkDiscrete(t); err != nil {
		return nil, err
	}
	m := &summer{truth: t, shape: t.Shape(), window: d.window(), loss: d.loss()}
	return d.choose(m.sum, m.supremum, m.kolmogorov), nil
}

// begin turns to the estimate e, which must be discrete.
func (m *summer) begin(e sim.Estimate) (sim.Shape, error) {
	shape, ok := discreteShape(e)
	switch {
	case !ok:
		return shape, errNoMasses
	case shape.Signed && m.loss.needsNonnegative():
		return shape, errSigned
	}
	m.estimate = e
	m.atoms = append(append(m.atoms[:0], m.shape.Breaks...), shape.Breaks...)
	slices.Sort(m.atoms)
	m.atoms = slices.Compact(m.atoms)
	return shape, nil
}

// losses returns the loss at each of x, or 0 outside the window. It is valid
// until the next call.
func (m *summer) losses(x []float64) ([]float64, error) {
	b := &m.batch
	b.f, b.g, b.loss = numeric.Resize(b.f, len(x)), numeric.Resize(b.g, len(x)), numeric.Resize(b.loss, len(x))
	if err := cmp.Or(m.masses(m.truth, "truth", b.f, x), m.masses(m.estimate, "estimate", b.g, x)); err != nil {
		return nil, err
	}
	for i := range x {
		if b.loss[i] = 0; m.window.contains(x[i]) {
			b.loss[i] = m.loss.at(b.f[i], b.g[i])
		}
	}
	return b.loss, nil
}

// masses sets dst to the masses of e at x, as the loss takes them.
func (m *summer) masses(e sim.Estimate, what string, dst, x []float64) error {
	exact, hasLogs := e.(sim.LogDensitier)
	if hasLogs = hasLogs && m.loss.takesLogs(); hasLogs {
		exact.LogDensity(dst, x)
	} else {
		e.Density(dst, x)
	}
	for i, v := range dst {
		if !(v <= math.MaxFloat64) || !hasLogs && (math.IsInf(v, -1) || v < 0 && m.loss.needsNonnegative()) {
			return fmt.Errorf("the %s's mass is %g at x = %g", what, v, x[i])
		}
		if !hasLogs {
			dst[i] = m.loss.encode(v)
		}
	}
	return nil
}

func (m *summer) total(x []float64) (total float64, err error) {
	losses, err := m.losses(x)
	for _, l := range losses {
		total += l
	}
	return total, err
}

func (m *summer) sum(e sim.Estimate, _ *sim.Sample) (float64, error) {
	shape, err := m.begin(e)
	if err != nil {
		return 0, err
	}
	total, err := m.total(m.atoms)
	// Tails too light to be listed may still decide a divergence, or the
	// distance in a window. They lie on the integers between the listed atoms.
	if !m.loss.takesLogs() && m.window == line {
		return total, err
	}
	from := math.Ceil(max(min(m.shape.Lo, shape.Lo), m.window.lo))
	last := math.Floor(min(max(m.shape.Hi, shape.Hi), m.window.hi))
	for i := 0; i <= len(m.atoms) && err == nil && !math.IsInf(total, 1); i++ {
		to, next := last, last
		if i < len(m.atoms) {
			to, next = min(math.Ceil(m.atoms[i])-1, last), math.Floor(m.atoms[i])+1
		}
		var rest float64
		rest, err = m.unlisted(from, to, total)
		from, total = max(from, next), total+rest
	}
	return total, err
}

// unlisted sums the loss over the integers from lo to hi, inwards from both ends.
func (m *summer) unlisted(lo, hi, total float64) (float64, error) {
	middle := math.Floor(lo/2 + hi/2)
	if !(lo <= hi) || math.IsNaN(middle) {
		return 0, nil
	}
	left, errLeft := m.tail(lo, 1, middle-lo+1, total)
	right, errRight := m.tail(hi, -1, hi-middle, total)
	return left + right, cmp.Or(errLeft, errRight)
}

// tail sums the loss over count integers, from start in the direction of side.
// Probes at doubling distances show how far it matters beside the total.
func (m *summer) tail(start, side, count, total float64) (sum float64, err error) {
	const farthest, mostTerms, block = 0x1p40, 0x1p26, 1024
	if math.IsInf(start, 0) || count < 1 {
		return 0, nil
	}
	b := &m.batch
	b.x = b.x[:0]
	for d := 1.0; d < 2*count && d <= farthest; d *= 2 {
		b.x = append(b.x, start+side*(min(d, count)-1))
	}
	losses, err := m.losses(b.x)
	reach := 0.0
	for i, l := range losses {
		switch d := math.Ldexp(1, i); {
		case math.IsInf(l, 1), d == farthest && l*d > 1e-12*total:
			return math.Inf(1), nil
		case l*d > 1e-12*total:
			reach = min(2*d, count)
		}
	}
	if reach > mostTerms {
		return 0, errors.New("the sum over the tails converges too slowly; use a window")
	}
	for done := 0.0; done < reach && err == nil; done += block {
		b.x = b.x[:0]
		for k := done; k < min(done+block, reach); k++ {
			b.x = append(b.x, start+side*k)
		}
		var part float64
		part, err = m.total(b.x)
		sum += part
	}
	return sum, err
}

func (m *summer) supremum(e sim.Estimate, _ *sim.Sample) (float64, error) {
	if _, err := m.begin(e); err != nil {
		return 0, err
	}
	losses, err := m.losses(m.atoms)
	if err != nil {
		return 0, err
	}
	return math.Sqrt(slices.Max(losses)), nil
}

// kolmogorov returns sup |G-F| over the window, for any estimate.
func (m *summer) kolmogorov(e sim.Estimate, s *sim.Sample) (largest float64, err error) {
	if _, err := m.begin(e); err != nil {
		return m.kolmogorovOfDensity(e, s)
	}
	if _, err := m.losses(m.atoms); err != nil {
		return 0, err
	}
	gap := 0.0
	for i, x := range m.atoms {
		if x > m.window.hi {
			break
		}
		if x > m.window.lo {
			largest = max(largest, math.Abs(gap)) // just before the atom
		}
		gap += m.batch.g[i] - m.batch.f[i]
	}
	return max(largest, math.Abs(gap)), nil
}

// kolmogorovOfDensity follows G along panels that have an edge at every atom.
func (m *summer) kolmogorovOfDensity(e sim.Estimate, s *sim.Sample) (largest float64, err error) {
	if m.guided == nil {
		guide, err := survey(spread(m.truth))
		if err != nil {
			return 0, err
		}
		m.guided = &measurer{truth: guide, window: m.window}
	}
	q := m.guided
	if err := q.begin(q.standIn(e, false), s); err != nil {
		return 0, err
	}
	below, spikes := 0.0, q.shape.Spikes
	// look compares G with F at x, and with F just before x.
	look := func(x float64) {
		if m.window.contains(x) {
			before := max(math.Nextafter(x, line.lo), m.window.lo)
			largest = max(largest, math.Abs(below-valueAt(m.truth.CDF, x)), math.Abs(below-valueAt(m.truth.CDF, before)))
		}
	}
	passSpikes := func(x float64) {
		for ; len(spikes) > 0 && spikes[0].At <= x; spikes = spikes[1:] {
			look(spikes[0].At)
			below += spikes[0].Mass
			look(spikes[0].At)
		}
	}
	edges := q.layEdges(interval{line.lo, m.window.hi}, append(slices.Clone(m.shape.Breaks), m.window.lo)...)
	err = q.integrate(edges, tolerance/30, func(panels []panel) {
		for p := range ascending(panels) {
			passSpikes(p.a)
			below += p.estimateMass()
			look(p.b)
		}
	})
	passSpikes(m.window.hi)
	return largest, err
}

// spread returns a density that lies where the discrete law t does, to guide integrals.
func spread(t sim.Truth) sim.Truth {
	atoms := t.Shape().Breaks
	lo, hi := atoms[0], atoms[len(atoms)-1]
	margin := max(0.5, 1e-6*math.Abs(lo))
	return truths.Uniform(lo-margin, hi+margin)
}

// forDiscrete is For, given a discrete truth.
func (p Point) forDiscrete(t sim.Truth) (sim.Score, error) {
	if err := checkDiscrete(t); err != nil {
		return nil, err
	}
	f := valueAt(t.Density, p.X)
	return func(e sim.Estimate, _ *sim.Sample) (float64, error) {
		if _, ok := discreteShape(e); !ok {
			return 0, errNoMasses
		}
		g := valueAt(e.Density, p.X)
		return g - f, checkFinite(p.X, g)
	}, nil
}
