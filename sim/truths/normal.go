package truths

import (
	"cmp"
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

const logRoot2Pi = 0.91893853320467274178032973640562 // log √(2π)

type normalKeys struct {
	Mu    float64 `key:"mu,mean" default:"0" help:"mean"`
	Sigma float64 `key:"sigma,sd" default:"1" help:"standard deviation"`
	window
}

// Normal returns the normal law with mean mu and standard deviation sigma.
func Normal(mu, sigma float64) sim.Truth {
	name := normalName(mu, sigma)
	if err := cmp.Or(checkLocation("mu", mu), checkScale("sigma", sigma)); err != nil {
		return invalidf(name, "%w", err)
	}
	m := bumps{{mu, sigma, 1 / sigma, -math.Log(sigma) - logRoot2Pi}}
	b := &m[0]
	l := &law{
		shape:  m.shape(),
		logPDF: b.logDensity,
		cdf:    func(x float64) float64 { return phi((x - mu) / sigma) },
		sf:     func(x float64) float64 { return phi((mu - x) / sigma) },
		pdf:    func(x float64) float64 { return exp(b.logDensity(x)) },
		draw: func(dst []float64, src *sim.Stream) {
			src.Normal(dst)
			rescale(dst, mu, sigma)
		},
		bump: b, normals: m.batched(),
	}
	return family{l.named(name), map[string]float64{"mu": mu, "sigma": sigma}}
}

// normalName is spec.Name without reflection, since every parametric fit makes
// a law.
func normalName(mu, sigma float64) string {
	switch {
	case mu == 0 && sigma == 1:
		return "normal"
	case mu == 0:
		return "normal:sigma=" + spec.FormatNumber(sigma)
	case sigma == 1:
		return "normal:mu=" + spec.FormatNumber(mu)
	}
	return "normal:mu=" + spec.FormatNumber(mu) + ",sigma=" + spec.FormatNumber(sigma)
}

// phi is the standard normal CDF.
func phi(z float64) float64 { return math.Erfc(-z*(1/math.Sqrt2)) / 2 }

// A bump is a multiple of a normal density.
type bump struct{ mu, sd, perSD, logPeak float64 }

func (b *bump) logDensity(x float64) float64 {
	z := (x - b.mu) * b.perSD
	return b.logPeak - 0.5*z*z
}

// bumps is a normal mixture.
type bumps []bump

// asBumps returns a mixture's bumps, or nil unless all its parts are normal.
func asBumps(parts []component) bumps {
	m := make(bumps, len(parts))
	for i, p := range parts {
		if p.bump == nil {
			return nil
		}
		m[i] = *p.bump
		m[i].logPeak += p.logWeight
	}
	return m
}

// density leaves out the terms below e^-45 of the largest.
func (m bumps) density(x float64) float64 {
	top := -inf
	for i := range m {
		top = max(top, m[i].logDensity(x))
	}
	var sum float64
	for i := range m {
		if v := m[i].logDensity(x); !(v < top-45) {
			sum += exp(v)
		}
	}
	return sum
}

// batched returns m, or nil if a bump is so high that densities would lose
// values of ordinary size to underflow.
func (m bumps) batched() bumps {
	if slices.ContainsFunc(m, func(b bump) bool { return b.logPeak > 30 }) {
		return nil
	}
	return m
}

// densities is density for a batch.
func (m bumps) densities(dst, x []float64) {
	for i, v := range x {
		dst[i] = 0
		if math.IsNaN(v) {
			dst[i] = v
		}
	}
	for _, b := range m {
		vec.AddNormal(dst, x, b.mu, b.perSD, exp(b.logPeak))
	}
}

// shape marks each bump at 0, 4 and 9 standard deviations either way, unless
// there is a mark within half of one already.
func (m bumps) shape() sim.Shape {
	if len(m) > 1 {
		m = slices.SortedStableFunc(slices.Values(m), func(a, b bump) int { return cmp.Compare(a.sd, b.sd) })
	}
	first, last := inf, -inf
	for _, b := range m {
		first, last = min(first, b.mu-9*b.sd), max(last, b.mu+9*b.sd)
	}
	marks := slices.Compact(append(make([]float64, 0, 5*len(m)), first, last))
	for _, b := range m {
		for _, k := range [...]float64{0, -4, 4, -9, 9} {
			x := b.mu + k*b.sd
			if i, _ := slices.BinarySearch(marks, x-b.sd/2); i < len(marks) && marks[i] > x+b.sd/2 {
				marks = slices.Insert(marks, i, x)
			}
		}
	}
	return sim.Shape{Lo: -inf, Hi: inf, Marks: marks, Scale: m[0].sd}
}

// sampler draws standard normal values and maps each by the bump that w picks.
func (m bumps) sampler(w *wheel) func([]float64, *sim.Stream) {
	table := new([vec.Layers]vec.Affine)
	for slot, i := range w.owner {
		table[slot] = vec.Affine{Scale: -1} // the kernel lists these values
		if i != shared {
			table[slot] = vec.Affine{Shift: m[i].mu, Scale: m[i].sd}
		}
	}
	return func(dst []float64, src *sim.Stream) { m.draw(dst, w, table, src) }
}

func (m bumps) draw(dst []float64, w *wheel, table *[vec.Layers]vec.Affine, src *sim.Stream) {
	var words [block / 4]uint64
	var slow [block]uint32
	for len(dst) > 0 {
		x := dst[:min(len(dst), block)]
		src.Normal(x)
		src.Words(words[:(len(x)+3)/4])
		for _, i := range vec.Rescale(x, words[:], table, slow[:]) {
			b := &m[w.settle(vec.Slot(words[:], int(i)), src)]
			x[i] = b.mu - float64(b.sd*x[i])
		}
		dst = dst[len(x):]
	}
}
