package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/interior"
)

// fit returns the likeliest series that meets the constraints.
//
// Where a series nearly vanishes, h′²/h has a narrow dip. If the rule for the
// information cannot resolve it, the solver moves it onto a node, and then either
// stalls or gains from the rule's error. The rule is refined until neither happens.
func (b *basis) fit(given []Constraint) (solution, error) {
	const tolerance, mostRefinements = 3e-4, 3
	for ; ; b.refinements++ {
		s, err := fit(b, given, (*model).solve)
		switch {
		case b.information == 0, err != nil && !errors.Is(err, ErrNotConverged):
			return s, err
		case err == nil && b.informationOf(s.u) <= b.information*(1+tolerance):
			return s, nil
		case b.refinements == mostRefinements:
			return s, cmp.Or(err, fmt.Errorf("%w: the series comes too near to zero for its information to be bounded", ErrNotConverged))
		}
	}
}

func (b *basis) informationNodes() int { return 32 * b.q << (2 * b.refinements) }

// informationOf returns the information of a series, by a finer rule with other nodes.
func (b *basis) informationOf(c []float64) (total float64) {
	p := append(polynomial{1}, c...)
	slope, count := p.derivative(), float64(4*b.informationNodes())
	for j := 0.5; j < count; j++ {
		t := math.Cos(math.Pi * j / count)
		total += (1 - t*t) * slope.at(t) * slope.at(t) / p.at(t)
	}
	return total / count * math.Pow(math.Pi/(b.hi-b.lo), 2)
}

// limitInformation adds 1 - I/bound ≥ 0, with I by the midpoint rule.
func (b *basis) limitInformation(m *model, bound float64) {
	count := b.informationNodes()
	b.information = min(cmp.Or(b.information, bound), bound)
	weight := 1 / (float64(count) * bound * (b.hi - b.lo) * (b.hi - b.lo))
	heights, slopes := make([]interior.Affine, count), make([]interior.Affine, count)
	for j := range count {
		y := (float64(j) + 0.5) / float64(count)
		heights[j], slopes[j] = b.density(y), integrals(make([]float64, b.q+1), y)
		for k := range slopes[j] {
			slopes[j][k] *= -math.Pi * math.Pi * float64(k*k)
		}
	}
	v := make([]float64, b.q)
	m.guards = append(m.guards, heights...)
	m.smooth = append(m.smooth, func(u, gradient []float64, z float64, curvature interior.Symmetric) float64 {
		value := 1.0
		for j, height := range heights {
			h := height.At(u)
			if !(h > 0) {
				return math.NaN()
			}
			score := slopes[j].At(u) / h
			value -= weight * score * score * h
			if gradient != nil {
				for k := range v {
					v[k] = slopes[j][k+1] - score*height[k+1]
					gradient[k] -= weight * score * (slopes[j][k+1] + v[k])
				}
				curvature.AddOuter(2*z*weight/h, v)
			}
		}
		return value
	})
}
