package interior

import (
	"math"
	"slices"
)

// dot and AddScaled are inlined, which on the usual rows of a few numbers beats
// the calls to package floats.

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// AddScaled adds scale·v to dst.
func AddScaled(dst []float64, scale float64, v []float64) {
	dst = dst[:len(v)]
	for i, x := range v {
		dst[i] += scale * x
	}
}

// A Symmetric holds the lower triangle of a matrix, row after row.
type Symmetric []float64

func newSymmetric(d int) Symmetric { return make(Symmetric, d*(d+1)/2) }

func (m Symmetric) row(i int) []float64 { return m[i*(i+1)/2:][:i+1] }

// Add adds v to the entry (i, j), which is also the entry (j, i).
func (m Symmetric) Add(i, j int, v float64) { m.row(max(i, j))[min(i, j)] += v }

// AddOuter adds scale·vvᵀ. Zeros in v save time.
func (m Symmetric) AddOuter(scale float64, v []float64) {
	for i, x := range v {
		if x != 0 {
			AddScaled(m, scale*x, v[:i+1])
		}
		m = m[i+1:]
	}
}

// solve overwrites b with m⁻¹b, and m with its Cholesky factor. A pivot lost to
// rounding is made huge, so that its direction gets no step.
func (m Symmetric) solve(b []float64) {
	for i := range b {
		row := m.row(i)
		for j := range i {
			above := m.row(j)
			row[j] = (row[j] - dot(above[:j], row)) / above[j]
		}
		if pivot := row[i] - dot(row[:i], row); pivot > 1e-15*row[i] {
			row[i] = math.Sqrt(pivot)
		} else {
			row[i] = 1e64
		}
		b[i] = (b[i] - dot(row[:i], b)) / row[i]
	}
	for i := len(b) - 1; i >= 0; i-- {
		row := m.row(i)
		b[i] /= row[i]
		AddScaled(b, -b[i], row[:i])
	}
}

// A subspace is where some equalities hold. Each fixes one variable in terms of
// the free ones, which unlike an orthogonal basis keeps sparse rows sparse.
type subspace struct {
	free, fixed []int
	equal       []Affine // equal[r] has 1 at fixed[r], and 0 at the other fixed variables
}

// rounding is what remains of a row of unit length that the equalities cancel.
const rounding = 1e-12

// eliminate returns the subspace, and whether there is one. It prefers to fix the
// variables that are large in u, since a tiny one would be lost to cancellation.
func eliminate(equal []Affine, u []float64) (*subspace, bool) {
	s, d := new(subspace), len(u)
	for _, e := range equal {
		row := make(Affine, d+1)
		AddScaled(row, 1/unitOf(e), e)
		for r, k := range s.fixed {
			AddScaled(row, -row[k+1], s.equal[r])
		}
		largest := max(slices.Max(row[1:]), -slices.Min(row[1:]))
		if largest <= rounding {
			if math.Abs(row[0]) > primalTolerance {
				return nil, false
			}
			continue
		}
		k, best := 0, -1.0
		for j, v := range row[1:] {
			size := 1e-6
			if a := math.Abs(u[j]); a > size {
				size = a
			}
			if score := math.Abs(v) * size; math.Abs(v) >= largest/1000 && score > best {
				k, best = j, score
			}
		}
		pivot := row[k+1]
		for j := range row {
			row[j] /= pivot
		}
		for _, earlier := range s.equal {
			AddScaled(earlier, -earlier[k+1], row)
		}
		s.fixed, s.equal = append(s.fixed, k), append(s.equal, row)
	}
	for k := range d {
		if !slices.Contains(s.fixed, k) {
			s.free = append(s.free, k)
		}
	}
	return s, true
}

// restrict returns the free variables of u.
func (s *subspace) restrict(u []float64) []float64 {
	y := make([]float64, len(s.free))
	for j, k := range s.free {
		y[j] = u[k]
	}
	return y
}

// expand returns the point whose free variables are y, in u if that is not nil.
func (s *subspace) expand(u, y []float64) []float64 {
	if u == nil {
		u = make([]float64, len(s.free)+len(s.fixed))
	}
	clear(u)
	for j, k := range s.free {
		u[k] = y[j]
	}
	for r, k := range s.fixed {
		u[k] = -s.equal[r].At(u)
	}
	return u
}

// reduce sets dst to a as a function of the free variables.
func (s *subspace) reduce(dst, a Affine) {
	dst[0] = a[0]
	for j, k := range s.free {
		dst[j+1] = a[k+1]
	}
	for r, fixed := range s.fixed {
		if c, e := a[fixed+1], s.equal[r]; c != 0 {
			dst[0] -= c * e[0]
			for j, k := range s.free {
				dst[j+1] -= c * e[k+1]
			}
		}
	}
}

// reduceForm sets dst to the quadratic form m as one of the free variables.
func (s *subspace) reduceForm(dst, m Symmetric) {
	if len(s.fixed) == 0 {
		copy(dst, m)
		return
	}
	d, width := len(s.free)+len(s.fixed), len(s.free)+1
	half, line, reduced := make([]float64, d*width), make(Affine, d+1), make(Affine, width)
	for i := range d {
		for j := range d {
			line[j+1] = m.row(max(i, j))[min(i, j)]
		}
		s.reduce(half[i*width:], line)
	}
	for i := range s.free {
		for j := range d {
			line[j+1] = half[j*width+i+1]
		}
		s.reduce(reduced, line)
		copy(dst.row(i), reduced[1:])
	}
}

// trivial reports whether the row is a plain constraint that is zero throughout
// the subspace. It says nothing, and would leave no interior.
func (s *subspace) trivial(row Row) bool {
	if row.Weight > 0 || row.Guard {
		return false
	}
	if len(s.fixed) == 0 {
		return !slices.ContainsFunc(row.Affine, func(v float64) bool { return v != 0 })
	}
	reduced := make(Affine, len(s.free)+1)
	s.reduce(reduced, row.Affine)
	return reduced.Norm() <= rounding*row.Norm()
}
