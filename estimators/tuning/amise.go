package tuning

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/sim"
)

// amise returns the h that minimises the asymptotic mean integrated squared
// error: (6/(n∫f'²))^(1/3) for bins, and (2√π n∫f″²)^(-1/5) for the Gaussian kernel.
func (c Choice) amise(t sim.Truth) (bandwidth.Power, error) {
	if err := sim.Validate(t); err != nil {
		return bandwidth.Power{}, err
	}
	d := derivative{Choice: c, truth: t, shape: t.Shape()}
	if d.shape.Kind == sim.Atoms {
		return bandwidth.Power{}, sim.Unsupported("h=amise needs a truth with a density")
	}
	d.unit = sim.Quantile(d.truth, 0.75) - sim.Quantile(d.truth, 0.25)
	roughness, err := d.roughness()
	if c.Bins {
		return bandwidth.Power{C: d.unit * math.Cbrt(6/roughness), Exponent: -1.0 / 3}, err
	}
	return bandwidth.Power{C: c.convert(d.unit * math.Pow(2*math.SqrtPi*roughness, -0.2)), Exponent: -0.2}, err
}

// A derivative is the one that the estimator's bias follows: the truth's first
// for bins, and otherwise its second. Lengths in it are measured in unit.
type derivative struct {
	Choice
	truth sim.Truth
	shape sim.Shape
	unit  float64
}

// roughness returns the integral of the derivative's square.
func (d derivative) roughness() (float64, error) {
	integral, flaws := "∫f″²", "a jump, a kink, a pole or a steep zero"
	if d.Bins {
		integral, flaws = "∫f′²", "a jump, a pole or a steep zero"
	}
	breaks := slices.Compact(finite(slices.Concat([]float64{d.shape.Lo}, d.shape.Breaks, []float64{d.shape.Hi})))
	edges := slices.Clone(d.shape.Marks)
	for k := 1.0; k < 16; k++ {
		edges = append(edges, sim.Quantile(d.truth, k/16))
	}
	for tail := 0x1p-5; tail > 0x1p-44; tail /= 4 {
		if math.IsInf(d.shape.Lo, 0) {
			edges = append(edges, sim.Quantile(d.truth, tail))
		}
		if math.IsInf(d.shape.Hi, 0) {
			edges = append(edges, sim.Quantile(d.truth, 1-tail))
		}
	}
	for i, at := range breaks {
		room := d.unit
		for _, other := range breaks[max(i-1, 0):min(i+2, len(breaks))] {
			if other != at {
				room = min(room, math.Abs(other-at))
			}
		}
		if d.diverges(at, room) {
			return 0, sim.Unsupported("h=amise needs a finite %s, and the truth has %s at %g", integral, flaws, at)
		}
	}
	edges = finite(edges)
	slices.Sort(edges)
	total, doubt := integrateSquare(d.inPanel, d.apart(edges, breaks), 1e-7)
	switch {
	case total < 1e-9:
		return 0, sim.Unsupported("h=amise needs a positive %s, and the truth's is zero", integral)
	case !(doubt < 1e-4) || math.IsInf(total, 0):
		return 0, sim.Unsupported("h=amise needs a finite %s, and the truth's does not converge", integral)
	}
	return total, nil
}

// apart drops the edges, other than breaks, that would make a panel so narrow
// that its differences were mere rounding.
func (d derivative) apart(edges, breaks []float64) []float64 {
	near := func(a, b float64) bool { return math.Abs(a-b) < 0x1p-36*max(math.Abs(a), d.unit) }
	edges = slices.DeleteFunc(slices.CompactFunc(edges, near), func(x float64) bool {
		return slices.ContainsFunc(breaks, func(at float64) bool { return near(x, at) })
	})
	return slices.Sorted(slices.Values(append(edges, breaks...)))
}

// inPanel takes differences that stay inside the panel, and shrink with it.
func (d derivative) inPanel(dst, x []float64, width float64) {
	step := math.Ldexp(1, math.Ilogb(width/64))
	var f [3]float64
	for i, v := range x {
		d.truth.Density(f[:], []float64{v - step, v, v + step})
		dst[i] = d.difference(f[:], step) / math.Sqrt(d.unit)
	}
}

// difference returns the derivative from three values a step apart, or 0 if it
// is lost in their rounding.
func (d derivative) difference(f []float64, step float64) float64 {
	change, per := f[0]-2*f[1]+f[2], d.unit/step*d.unit/step
	if d.Bins {
		change, per = f[2]-f[0], d.unit/step/2
	}
	if math.Abs(change) < 1e-13*f[1] {
		return 0
	}
	return change * d.unit * per
}

// diverges reports whether the integral is infinite at a break that has this
// much room around it: whether the part within a few steps fails to shrink
// with the step.
func (d derivative) diverges(at, room float64) bool {
	isEnd := func(end *float64) bool { return end != nil && *end == at }
	near := func(step float64) (sum float64) {
		x, f := make([]float64, 6), make([]float64, 6)
		for i := range x {
			offset := (float64(i) - 2.5) * step
			if isEnd(d.From) {
				offset = math.Abs(offset)
			} else if isEnd(d.To) {
				offset = -math.Abs(offset)
			}
			x[i] = at + offset
		}
		d.truth.Density(f, x)
		if d.Corrected && (isEnd(d.From) || isEnd(d.To)) {
			f = f[:3] // only the inside counts
		}
		for ; len(f) >= 3; f = f[1:] {
			v := d.difference(f, step)
			sum += v * v * step
		}
		return sum
	}
	step := math.Ldexp(1, math.Ilogb(max(0x1p-18*room, 0x1p-46*math.Abs(at))))
	fine, coarse := near(step), near(16*step)
	return fine != 0 && !(fine < 0.9*coarse)
}

func finite(x []float64) []float64 {
	return slices.DeleteFunc(x, func(v float64) bool { return !(math.Abs(v) < 1e300) })
}
