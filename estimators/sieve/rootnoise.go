package sieve

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
)

const (
	// noisyDimensions are surely searched, and prepared in one go.
	noisyDimensions = 10

	// keptOptima are carried from one dimension to the next as starts, beside the
	// first freshStarts basis functions, whose zeros split the mass differently.
	keptOptima, freshStarts = 3, 4

	// scatteredStarts are random, but the same for every sample.
	scatteredStarts = 4

	// maxNoisyNumbers limits the entries of Q, over all points.
	maxNoisyNumbers = 1 << 22
)

// noisyLadder minimises c'c - mean log c'Q(X)c, where Q(x) is the integral of the
// products of the basis, times φ, against the noise's density at x - y.
type noisyLadder struct {
	frame
	noise  observed.Noise
	edges  []float64 // of the noise
	data   points
	q      [][]float64 // at each entry of the lower half of Q, its values at data
	dim    int
	optima []optimum // of dim, the best first
}

type optimum struct {
	c     []float64
	value float64
}

func newNoisyLadder(sorted []float64, f frame, z observed.Noise) *noisyLadder {
	width := min(max(z.Unit()/3, f.scale/64), f.scale/8)
	var tails []float64
	for score := 1.5; score <= 7.5; score += 1.5 {
		tails = append(tails, distuv.UnitNormal.CDF(-score))
	}
	return &noisyLadder{frame: f, noise: z, edges: z.Edges(tails...), data: condense(cellsOfWidth(sorted, width, fewValues), len(sorted))}
}

// entry returns the place of row j and column k ≤ j in the lower half of a matrix.
func entry(j, k int) int { return j*(j+1)/2 + k }

func (l *noisyLadder) climb(dim int) (c []float64, objective float64, err error) {
	for l.dim < dim {
		c, objective, err = l.step()
	}
	return c, objective, err
}

// step goes up by one dimension, since each gives the next its starts.
func (l *noisyLadder) step() ([]float64, float64, error) {
	if l.dim++; len(l.q) < entry(l.dim, 0) {
		if err := l.prepare(min(max(2*(l.dim-1), noisyDimensions), maxSize)); err != nil {
			return nil, 0, err
		}
	}
	var starts [][]float64
	for _, o := range l.optima {
		starts = append(starts, append(slices.Clone(o.c), make([]float64, l.dim-len(o.c))...))
	}
	for j := range min(l.dim, freshStarts) {
		starts = append(starts, make([]float64, l.dim))
		starts[len(starts)-1][j] = 1
	}
	random := rand.New(sim.NewStream(sim.Key{Truth: "starts", N: l.dim}))
	for range min(l.dim-1, scatteredStarts) {
		c := make([]float64, l.dim)
		for j := range c {
			c[j] = random.NormFloat64() / rootOf[l.dim]
		}
		starts = append(starts, c)
	}
	var found []optimum
	f := l.objective()
	for _, c := range starts {
		if value, err := minimise(f, c, l.dim); err == nil {
			floats.Scale(1/floats.Norm(c, 2), c)
			found = append(found, optimum{c, value - 1})
		}
	}
	if found == nil {
		return nil, 0, errNoConvergence
	}
	slices.SortStableFunc(found, func(a, b optimum) int { return cmp.Compare(a.value, b.value) })
	found = slices.CompactFunc(found, func(a, b optimum) bool { return math.Abs(a.value-b.value) < 1e-10 })
	l.optima = found[:min(len(found), keptOptima)]
	return found[0].c, found[0].value, nil
}

// prepare computes Q up to this dimension.
func (l *noisyLadder) prepare(dim int) error {
	count := len(l.data.x)
	if needed := count * entry(dim, 0); needed > maxNoisyNumbers {
		return errTooSpread(float64(needed), maxNoisyNumbers)
	}
	q := make([][]float64, entry(dim, 0))
	for e := range q {
		q[e] = make([]float64, count)
	}
	for i, x := range l.data.x {
		z, roots := l.quadrature(x, dim)
		basis := extendBasis([][]float64{roots}, z, dim)
		for j, b := range basis {
			for k := range j + 1 {
				q[entry(j, k)][i] = floats.Dot(b, basis[k])
			}
		}
		if !(q[0][i] > 1e-140) {
			return fmt.Errorf("the value %g is too far out for the basis and the noise to reach it", x)
		}
	}
	l.q = q
	return nil
}

// quadrature returns nodes z, and the square roots of weights, for integrals of
// polynomials against φ(z) and the density of the noise that takes z to x.
func (l *noisyLadder) quadrature(x float64, dim int) (z, roots []float64) {
	const farthest = 27 // φ is below 1e-140 there
	x -= l.center
	reach, at := hermiteReach(dim), min(max((x-l.noise.Median)/l.scale, -farthest), farthest)
	// The edges are values of the noise, which stay exact however small it is.
	lo, hi := x-l.scale*max(reach, at+4), x-l.scale*min(-reach, at-4)
	edges := slices.DeleteFunc(slices.Clone(l.edges), func(e float64) bool { return e <= lo || e >= hi })
	parts := math.Ceil((hi - lo) / l.scale * math.Sqrt(float64(dim)) / 5)
	for k := 0.0; k <= parts; k++ {
		edges = append(edges, lo+(hi-lo)*k/parts)
	}
	slices.Sort(edges)

	const nodes = gaussOrder
	shifts, density, cdf := make([]float64, nodes), make([]float64, nodes), make([]float64, len(edges))
	l.noise.CDF(cdf, edges)
	z, roots = make([]float64, 0, nodes*len(edges)), make([]float64, 0, nodes*len(edges))
	for k := 1; k < len(edges); k++ {
		width := edges[k] - edges[k-1]
		for i, node := range gauss.X {
			shifts[i] = edges[k-1] + width*node
		}
		l.noise.Density(density, shifts)
		total := floats.Dot(density, gauss.W)
		if !(total > 0 && total < math.Inf(1)) {
			continue
		}
		// The CDF knows the mass beside a pole, which the rule would miss.
		if mass := cdf[k] - cdf[k-1]; mass > 1e-6 {
			width = mass / total
		}
		for i, e := range shifts {
			node := (x - e) / l.scale
			z = append(z, node)
			roots = append(roots, math.Sqrt(gauss.W[i]*density[i]*width)*math.Exp(-node*node/4-logRoot2Pi/2))
		}
	}
	return z, roots
}

func (l *noisyLadder) objective() objective {
	count := len(l.data.x)
	g, ratio, scratch := make([]float64, count), make([]float64, count), make([]float64, count)
	qc := make([][]float64, l.dim)
	for j := range qc {
		qc[j] = make([]float64, count)
	}
	return func(c, gradient []float64, hessian skyline) float64 {
		clear(g)
		for j := range qc {
			clear(qc[j])
			for k := range c {
				floats.AddScaled(qc[j], c[k], l.q[entry(max(j, k), min(j, k))])
			}
			floats.AddScaled(g, c[j], qc[j])
		}
		value := floats.Dot(c, c)
		for i, w := range l.data.w {
			if !(g[i] > 0) {
				return math.Inf(1)
			}
			value -= w * math.Log(g[i])
			ratio[i] = 2 * w / g[i]
		}
		for j := range qc {
			gradient[j] = 2*c[j] - floats.Dot(ratio, qc[j])
			floats.MulTo(scratch, ratio, qc[j])
			floats.Div(scratch, g)
			for k := range hessian[j] {
				hessian[j][k] = 2*floats.Dot(scratch, qc[k]) - floats.Dot(ratio, l.q[entry(j, k)])
			}
			hessian[j][j] += 2
		}
		return value
	}
}
