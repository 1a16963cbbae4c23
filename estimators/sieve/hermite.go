package sieve

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// The basis is He_j/√j!, which is orthonormal under the normal density φ. Each is
// (z·b[j-1] - √(j-1)·b[j-2])/√j.
var rootOf, perRootOf = func() (root, perRoot [maxSize + 1]float64) {
	for j := 1; j <= maxSize; j++ {
		root[j] = math.Sqrt(float64(j))
		perRoot[j] = 1 / root[j]
	}
	return root, perRoot
}()

var logRoot2Pi = math.Log(2*math.Pi) / 2

// extendBasis appends the basis at z, up to this dimension. If basis has a first
// row, all are multiplied by it.
func extendBasis(basis [][]float64, z []float64, dim int) [][]float64 {
	if len(basis) == 0 {
		basis = append(basis, slices.Repeat([]float64{1}, len(z)))
	}
	for j := len(basis); j < dim; j++ {
		next, last, before := make([]float64, len(z)), basis[j-1], basis[max(j-2, 0)]
		for i := range next {
			next[i] = (z[i]*last[i] - rootOf[j-1]*before[i]) * perRootOf[j]
		}
		basis = append(basis, next)
	}
	return basis
}

// polynomial returns the combination c of the basis at z.
func polynomial(c []float64, z float64) float64 { return shrunk(c, z, 1) }

// shrunk returns the polynomial times factor^degree, which need not overflow.
func shrunk(c []float64, z, factor float64) float64 {
	sum, last, before := c[0], 1.0, 0.0
	for j := 1; j < len(c); j++ {
		last, before = (z*factor*last-rootOf[j-1]*factor*factor*before)*perRootOf[j], last
		sum = sum*factor + c[j]*last
	}
	return sum
}

// hermiteReach returns where the densities of this dimension have faded to about 1e-12.
func hermiteReach(dim int) float64 { return 2*math.Sqrt(float64(dim)) + 6 }

type rootEstimate struct {
	frame
	c         []float64 // of length 1
	objective float64
	table     *cdfTable  // nil until needed
	shape     *sim.Shape // the same
}

func (e *rootEstimate) Params() map[string]float64 {
	return map[string]float64{"dim": float64(len(e.c)), "center": e.center, "scale": e.scale, "objective": e.objective}
}

func (e *rootEstimate) Density(dst, x []float64) {
	for i, v := range x {
		dst[i] = 0
		if z := (v - e.center) / e.scale; math.Abs(z) < 54 {
			root := polynomial(e.c, z) * math.Exp(-z*z/4-logRoot2Pi/2)
			dst[i] = root / e.scale * root
		}
	}
}

func (e *rootEstimate) LogDensity(dst, x []float64) {
	logScale := logRoot2Pi + math.Log(e.scale)
	for i, v := range x {
		dst[i] = math.Inf(-1)
		if z := (v - e.center) / e.scale; math.Abs(z) < 1e150 {
			size := max(math.Abs(z)/32, 1)
			dst[i] = 2*(math.Log(math.Abs(shrunk(e.c, z, 1/size)))+float64(len(e.c)-1)*math.Log(size)) - z*z/2 - logScale
		}
	}
}

func (e *rootEstimate) CDF(dst, x []float64) {
	if e.table == nil {
		marks, _ := e.waves()
		e.table = newCDFTable(e.Density, marks)
	}
	e.table.cdf(dst, x)
}

// waves returns a point for each wave of the last basis function, and their step in z.
func (e *rootEstimate) waves() (marks []float64, step float64) {
	step = min(3/math.Sqrt(float64(len(e.c))), 1.5)
	count := math.Ceil(hermiteReach(len(e.c)) / step)
	for k := -count; k <= count; k++ {
		marks = append(marks, e.center+e.scale*k*step)
	}
	return marks, step
}

// Shape marks the waves, and breaks at the zeros.
func (e *rootEstimate) Shape() sim.Shape {
	if e.shape != nil {
		return *e.shape
	}
	marks, step := e.waves()
	shape := sim.Shape{Lo: math.Inf(-1), Hi: math.Inf(1), Marks: marks, Width: e.scale * step / 2}
	// The search for zeros takes even steps among the marks, and longer ones beyond.
	reach := float64(len(marks)/2) * step
	p := func(z float64) float64 { return shrunk(e.c, z, 1/max(math.Abs(z)/32, 1)) }
	a := -1e6
	for atA := p(a); a < 1e6; {
		b := a + max(step/8, (math.Abs(a)-reach)/4)
		atB := p(b)
		if (atA < 0) != (atB < 0) {
			shape.Breaks = append(shape.Breaks, e.center+e.scale*numeric.Root(p, a, b, atA, atB, 1e-15*max(math.Abs(a), 1)))
		}
		a, atA = b, atB
	}
	shape.Zeros, e.shape = shape.Breaks, &shape
	return shape
}
