package constrained

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// A Distance measures how far a law p lies from a prior p₀.
type Distance string

// The distances. For densities, sums are integrals.
const (
	KL         Distance = "kl"        // Σ p₀ log(p₀/p)
	ReverseKL  Distance = "reversekl" // Σ p log(p/p₀)
	Sup        Distance = "sup"       // max |p - p₀|
	Kolmogorov Distance = "ks"        // max |P - P₀|, of the distribution functions
)

var distances = []Distance{KL, ReverseKL, Sup, Kolmogorov}

// A prior is a law, or else a mass for each point of the support.
type prior struct {
	law    sim.Truth
	masses []float64
}

// Near keeps the estimate within radius of a prior law, which is conditioned on
// the estimator's support or interval.
func Near(law sim.Truth, d Distance, radius float64) Constraint {
	law, _ = sim.UnlabelTruth(law)
	if law == nil {
		return near(prior{}, "nil", errors.New("the prior is nil"), d, radius)
	}
	return near(prior{law: law}, strings.ReplaceAll(law.Name(), ",", ";"), sim.Validate(law), d, radius)
}

// NearMasses is [Near] for a prior that lists the mass of each point of the
// support, or of each cell of a table.
func NearMasses(masses []float64, d Distance, radius float64) Constraint {
	normal, err := normalized(masses)
	return near(prior{masses: normal}, spec.List(masses).String(), err, d, radius)
}

// normalized checks a list of probabilities, and removes the rounding from their sum.
func normalized(masses []float64) ([]float64, error) {
	total := numeric.Sum(masses)
	if !(math.Abs(total-1) <= 1e-6) || slices.Min(masses) < 0 {
		return nil, errors.New("the masses must not be negative, and must sum to 1")
	}
	return scaled(masses, 1/total), nil
}

func scaled(x []float64, by float64) []float64 {
	y := make([]float64, len(x))
	interior.AddScaled(y, by, x)
	return y
}

// A node is a place where a law is compared with its prior.
type node struct {
	law          interior.Affine // the mass or the density, or for Kolmogorov the CDF
	prior, width float64         // width is the node's weight in a sum
}

func near(p prior, name string, err error, d Distance, radius float64) Constraint {
	err = cmp.Or(err, require(slices.Contains(distances, d), "the distance is unknown"), positive("the radius", radius))
	return Constraint{string(d), spec.FormatNumber(radius) + "@" + name, err, func(m *model) error {
		nodes, err := m.compare(m, p, d, radius)
		if err != nil {
			return err
		}
		if d == KL || d == ReverseKL {
			m.limitDivergence(nodes, d, radius)
			return nil
		}
		one := m.expect(func(float64) float64 { return 1 })
		for _, sign := range []float64{1, -1} {
			band := make([]interior.Affine, len(nodes))
			for i, n := range nodes {
				band[i] = scaled(n.law, sign)
				interior.AddScaled(band[i], radius-sign*n.prior, one)
			}
			m.bands = append(m.bands, band)
		}
		return nil
	}}
}

// limitDivergence adds 1 - divergence/radius ≥ 0.
func (m *model) limitDivergence(all []node, d Distance, radius float64) {
	var nodes []node
	for _, n := range all {
		if n.prior > 0 {
			nodes, m.guards = append(nodes, n), append(m.guards, n.law)
		} else if d == ReverseKL {
			m.equal = append(m.equal, n.law)
		}
	}
	m.smooth = append(m.smooth, func(u, gradient []float64, z float64, curvature interior.Symmetric) float64 {
		value := 1.0
		for _, n := range nodes {
			p, w := n.law.At(u), n.width/radius
			logRatio := math.Log(p / n.prior)
			term, slope, bend := -n.prior*logRatio, -n.prior/p, n.prior/(p*p)
			if d == ReverseKL {
				term, slope, bend = p*logRatio, logRatio+1, 1/p
			}
			if p != 0 || d == KL {
				value -= w * term
			}
			if gradient != nil {
				interior.AddScaled(gradient, -w*slope, n.law[1:])
				curvature.AddOuter(z*w*bend, n.law[1:])
			}
		}
		return value
	})
}
