package constrained

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/interior"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A basis is the family of cosine densities on [lo, hi]. The variables are the
// cₖ. A position y runs from 0 to 1, and its density is the polynomial
// P(t) = 1 + Σ cₖTₖ(t) at t = cos πy.
type basis struct {
	q      int
	lo, hi float64
	data   []interior.Row
	solver solver

	// The least bound on the Fisher information, or 0, and how many times the rule
	// for it has been refined.
	information float64
	refinements int
}

func (b *basis) String() string {
	return fmt.Sprintf("density of %d cosines on [%g, %g]", b.q, b.lo, b.hi)
}

func (b *basis) ends() (lo, hi float64)     { return b.lo, b.hi }
func (b *basis) span() float64              { return 1 }
func (b *basis) position(x float64) float64 { return (x - b.lo) / (b.hi - b.lo) }

// density returns P at a position.
func (b *basis) density(y float64) interior.Affine {
	return chebyshev(make([]float64, b.q+1), math.Cos(math.Pi*y))
}

func (b *basis) observe(y, weight float64) {
	b.data = append(b.data, interior.Row{Affine: b.density(y), Weight: weight})
}

// integrals sets dst[k] to the integral of cos kπy from 0 to y, within [0, 1].
func integrals(dst []float64, y float64) []float64 {
	if clear(dst); y >= 1 {
		dst[0] = 1
	} else if y > 0 {
		sin, cos := math.Sincos(math.Pi * y)
		previous := 0.0
		for k := 1; k < len(dst); k++ {
			dst[k] = sin / (math.Pi * float64(k))
			previous, sin = sin, 2*cos*sin-previous
		}
		dst[0] = y
	}
	return dst
}

func (b *basis) upTo(x float64, _ bool) interior.Affine {
	return integrals(make([]float64, b.q+1), b.position(x))
}

// momentRule is exact, to rounding, for every moment of every cosine. It comes
// with the cosines at its nodes.
var momentRule = sync.OnceValues(func() (r numeric.Rule, cosines []interior.Affine) {
	r = numeric.Legendre(72, 0, 1)
	for _, y := range r.X {
		cosines = append(cosines, (&basis{q: maxTerms}).density(y))
	}
	return r, cosines
})

func (b *basis) expect(f func(float64) float64) interior.Affine {
	r, cosines := momentRule()
	row := make(interior.Affine, b.q+1)
	row[0] = f(b.lo)
	for i, first := 0, row[0]; i < len(r.X); i++ {
		interior.AddScaled(row, r.W[i]*(f(b.lo+(b.hi-b.lo)*r.X[i])-first), cosines[i][:b.q+1])
	}
	return row
}

func (b *basis) peak(m *model, x float64) error {
	switch y := b.position(x); {
	case y < 0 || y > 1:
		return errors.New("the mode is outside the interval")
	case y == 0 || y == 1:
		m.slopes = append(m.slopes, slope{0, 1, 2*y - 1})
	case b.q < 2:
		return errors.New("a mode inside the interval needs q of 2 or more")
	default:
		m.peaks = append(m.peaks, y)
	}
	return nil
}

func (b *basis) isUnimodal(c []float64) bool {
	p := append(polynomial{1}, c...)
	heights := p.turns(-1, 1)
	for i, t := range heights {
		heights[i] = p.at(t)
	}
	return dip(heights) <= 1e-14
}

// A point is a node of a quadrature rule, with a law's share of the mass.
type point struct{ y, width, mass float64 }

var panelRule = sync.OnceValue(func() numeric.Rule { return numeric.Legendre(8, 0, 1) })

// quadrature returns a rule for t conditioned on the interval, and the mass that
// t has there, which is 0 if it has no density. Panels are halved until they
// agree with t's CDF, so that poles and narrow peaks are found.
func (b *basis) quadrature(t sim.Truth, panels int) (points []point, total float64) {
	shape, r := t.Shape(), panelRule()
	if shape.Kind == sim.Atoms {
		return nil, 0
	}
	edges := slices.Concat(shape.Breaks, shape.Marks, []float64{shape.Lo, shape.Hi})
	edges = slices.DeleteFunc(edges, func(x float64) bool { return !(b.lo < x && x < b.hi) })
	for i := range panels {
		edges = append(edges, b.lo+(b.hi-b.lo)*float64(i)/float64(panels))
	}
	edges = slices.Compact(slices.Sorted(slices.Values(append(edges, b.hi))))
	x, f, cdf := make([]float64, len(r.X)), make([]float64, len(r.X)), make([]float64, 2)
	t.CDF(cdf, []float64{b.lo, b.hi})
	total = cdf[1] - cdf[0]
	var lay func(lo, hi float64)
	lay = func(lo, hi float64) {
		for i, y := range r.X {
			x[i] = lo + (hi-lo)*y
		}
		t.Density(f, x)
		t.CDF(cdf, []float64{lo, hi})
		found, want := 0.0, cdf[1]-cdf[0]
		for i, w := range r.W {
			found += (hi - lo) * w * f[i]
		}
		scale := 1.0
		if !(math.Abs(found-want) <= 1e-10*total+1e-14) {
			if hi-lo > 1e-12*max(b.hi-b.lo, math.Abs(lo)) && len(points) < 1<<14 {
				lay(lo, lo/2+hi/2)
				lay(lo/2+hi/2, hi)
				return
			}
			scale = want / found
		}
		for i, w := range r.W {
			mass := (hi - lo) * w * f[i] * scale
			if finite(mass) != nil {
				mass = w * want
			}
			points = append(points, point{b.position(x[i]), (hi - lo) * w / (b.hi - b.lo), mass / total})
		}
	}
	for i := 1; i < len(edges) && total > 0; i++ {
		lay(edges[i-1], edges[i])
	}
	return points, total
}

// bandSteps is the number of steps in the grid on which Sup and Kolmogorov hold.
const bandSteps = 2048

func (b *basis) compare(_ *model, p prior, d Distance, _ float64) (nodes []node, err error) {
	if p.law == nil {
		return nil, errors.New("the prior must be a density, not a list of masses")
	}
	points, total := b.quadrature(p.law, 4*b.q)
	if !(total > 1e-6) {
		return nil, errors.New("the prior must be a density, with mass in the interval")
	}
	if d == KL || d == ReverseKL {
		for _, p := range points {
			nodes = append(nodes, node{b.density(p.y), p.mass / p.width, p.width})
		}
		return nodes, nil
	}
	shape := p.law.Shape()
	var x []float64
	for i := range bandSteps + 1 {
		x = append(x, min(b.lo+(b.hi-b.lo)*float64(i)/bandSteps, b.hi))
	}
	for _, at := range slices.Concat(shape.Breaks, shape.Marks, []float64{shape.Lo, shape.Hi}) {
		if b.lo < at && at < b.hi {
			x = append(x, math.Nextafter(at, b.lo), math.Nextafter(at, b.hi))
		}
	}
	slices.Sort(x)
	values := make([]float64, len(x))
	if d == Kolmogorov {
		p.law.CDF(values, x)
		for i := range x {
			nodes = append(nodes, node{law: b.upTo(x[i], true), prior: (values[i] - values[0]) / total})
		}
		return nodes, nil
	}
	p.law.Density(values, x)
	for i := range x {
		nodes = append(nodes, node{law: scaled(b.density(b.position(x[i])), 1/(b.hi-b.lo)), prior: values[i] / total})
	}
	return nodes, require(finite(numeric.Sum(values)) == nil, "the prior is unbounded, so no density is near it in this distance")
}
