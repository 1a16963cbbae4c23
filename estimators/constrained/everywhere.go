package constrained

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/interior"
)

// A condition says that a polynomial, which is affine in the cₖ, is not negative
// for any t from lo to hi. It is imposed at a few nodes, and then wherever the
// solver's iterate breaks it.
type condition struct {
	parts  []polynomial // the constant's, and that of each cₖ
	lo, hi float64
}

// margin is how far above zero a condition is held at its nodes. It must keep a
// tenth of that between them, so rounding cannot break it.
const margin = 1e-9

// condition returns that which a linear map makes of P.
func (b *basis) condition(lo, hi, sign float64, transform func(polynomial) polynomial) condition {
	c := condition{lo: lo, hi: hi}
	for k := range b.q + 1 {
		term := make(polynomial, b.q+1)
		term[k] = sign
		c.parts = append(c.parts, transform(term))
	}
	return c
}

func (c condition) row(t float64) interior.Affine {
	row := make(interior.Affine, len(c.parts))
	for k, part := range c.parts {
		row[k] = part.at(t)
	}
	row[0] -= margin
	return row
}

// cuts appends a row at each minimum that is too low, and one halfway to the
// zero on either side, which makes the next dip there a sixteenth as deep.
func (c condition) cuts(rows []interior.Affine, u []float64) []interior.Affine {
	s := slices.Clone(c.parts[0])
	for k, v := range u {
		interior.AddScaled(s, v, c.parts[k+1])
	}
	turns := s.turns(c.lo, c.hi)
	for _, t := range turns[1 : len(turns)-1] {
		if value := s.at(t); value < margin/10 {
			if bend := s.derivative().derivative().at(t); bend >= 0 {
				reach := math.Sqrt((margin - value) / (2 * bend))
				rows = append(rows, c.row(t))
				for _, side := range []float64{t - reach, t + reach} {
					if c.lo < side && side < c.hi {
						rows = append(rows, c.row(side))
					}
				}
			}
		}
	}
	for _, t := range []float64{c.lo, c.hi} {
		if s.at(t) < margin/10 {
			rows = append(rows, c.row(t))
		}
	}
	return rows
}

// conditions returns what makes P a density of the region's shape.
func (b *basis) conditions(r region) (list []condition, equal []interior.Affine) {
	// Where the shape is known, the density is least at an end.
	positive := func(lo, hi float64) { list = append(list, b.condition(lo, hi, 1, slices.Clone)) }
	from, to := -1.0, 1.0 // the t between which it is not
	for _, s := range r.slopes {
		if s.from == s.to {
			continue
		}
		// t falls as the position rises.
		lo, hi := math.Cos(math.Pi*s.to), math.Cos(math.Pi*s.from)
		list = append(list, b.condition(lo, hi, -s.sign, polynomial.derivative))
		if s.sign < 0 {
			from = max(from, hi)
		} else {
			to = min(to, lo)
		}
	}
	for _, y := range r.peaks {
		t := math.Cos(math.Pi * y)
		list = append(list, b.condition(-1, 1, -1, func(p polynomial) polynomial { return p.derivative().quotient(t) }))
		level := b.condition(t, t, 1, polynomial.derivative).row(t)
		level[0] = 0
		equal, from, to = append(equal, level), 1, -1
	}
	if from < to {
		positive(from, to)
	}
	if from > -1 {
		positive(-1, -1)
	}
	if to < 1 {
		positive(1, 1)
	}
	return list, equal
}

func (b *basis) maximize(r region) (solution, error) {
	conditions, equal := b.conditions(r)
	p := &interior.Problem{Start: make([]float64, b.q), Equal: equal}
	p.Rows = append(make([]interior.Row, 0, len(b.data)+12*b.q), b.data...)
	for _, c := range conditions {
		first, last := math.Acos(c.lo), math.Acos(c.hi)
		steps := int(math.Ceil(4 * float64(b.q) * (first - last) / math.Pi))
		for i := range steps + 1 {
			p.Rows = append(p.Rows, interior.Row{Affine: c.row(math.Cos(first + (last-first)*float64(i)/float64(max(steps, 1))))})
		}
	}
	for _, band := range r.bands {
		for i := 0; i < len(band); i += bandSteps / (4 * b.q) {
			p.Rows = append(p.Rows, interior.Row{Affine: band[i]})
		}
	}
	p.Cuts = func(u []float64) (rows []interior.Affine) {
		for _, c := range conditions {
			rows = c.cuts(rows, u)
		}
		for _, band := range r.bands {
			rows = bandCuts(rows, band, u)
		}
		return rows
	}
	return b.solver.run(p, r)
}

// bandCuts appends, of each run of rows that u breaks, the worst and the two
// halfway from it to the run's ends.
func bandCuts(rows, band []interior.Affine, u []float64) []interior.Affine {
	for i := 0; i < len(band); i++ {
		first, worst, least := i, i, 0.0
		for ; i < len(band); i++ {
			value := band[i].At(u)
			if value >= 0 || value >= -margin*band[i].Norm() {
				break
			}
			if value < least {
				worst, least = i, value
			}
		}
		if least < 0 {
			for _, k := range slices.Compact([]int{(first + worst) / 2, worst, (worst + i) / 2}) {
				rows = append(rows, band[k])
			}
		}
	}
	return rows
}
