package penalized

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// Between observations u'' = u/b², so u is fixed by its values at them. The
// unknowns are v[j] = √b·u(x[j]), and distances are in units of b. The equations
// are tridiagonal, and are eliminated in a form that subtracts nothing and
// divides by no gap: ties need no merging, and v stays positive.

const (
	maxSteps = 50

	// Convergence is quadratic: after a step this small, only rounding is left.
	lastStep = 1e-7

	// Wider gaps are as good as infinite, and their sinh would overflow.
	widestGap = 600
)

// A node is the solver's work at one observation and the gap to its right.
type node struct {
	sinh float64 // of the gap
	leak float64 // the sum of tanh(gap/2) on both sides

	// After elimination, v[j] = carry·v[j+1] + rest.
	carry, rest float64
}

var scratch = sync.Pool{New: func() any { return new([]node) }}

// solve returns v, and the integral of u², for the ascending values x. Their
// shares of the sample are nil if all are equal.
func solve(x, shares []float64, b float64) (v []float64, mass float64, err error) {
	work := scratch.Get().(*[]node)
	defer scratch.Put(work)
	*work = slices.Grow((*work)[:0], len(x))[:len(x)]
	v = start(*work, x, shares, b)
	for range maxSteps {
		if improve(v, shares, *work) {
			return v, squaredNorm(v, x, b), nil
		}
	}
	return nil, 0, fmt.Errorf("no convergence in %d Newton steps", maxSteps)
}

// start sets the coefficients, and returns the root of a kernel estimate that
// is close to v².
func start(nodes []node, x, shares []float64, b float64) []float64 {
	n, perB := len(x), 1/b
	before, sum := 1.0, 0.0
	count := func(j int) float64 {
		if shares == nil {
			return 1
		}
		return shares[j] * float64(n)
	}
	for j := range n - 1 {
		d := min((x[j+1]-x[j])*perB, widestGap)
		sinh, after := hyperbolic(d)
		decay := 1 / (1 + d*(math.Sqrt2+d*(1+d*d))) // about exp(-√2·d)
		nodes[j] = node{sinh, before + after, decay, sum}
		before, sum = after, (sum+count(j))*decay
	}
	nodes[n-1] = node{leak: before + 1, rest: sum}

	v, weight := make([]float64, n), 1/(math.Sqrt2*float64(n))
	for j := n - 1; j >= 0; j-- {
		sum = count(j) + sum*nodes[j].carry
		v[j] = math.Sqrt((sum + nodes[j].rest) * weight)
	}
	return v
}

// hyperbolic returns sinh(d) and tanh(d/2).
func hyperbolic(d float64) (sinh, tanhHalf float64) {
	if s := d * d; s < 1e-5 {
		return d * (1 + s*(1.0/6+s*(1.0/120))), d * (0.5 - s*(1.0/24-s*(1.0/240)))
	}
	e := math.Expm1(d)
	return (e + e/(e+1)) / 2, e / (e + 2)
}

// improve takes one Newton step, and reports whether it was the last one needed.
func improve(v, shares []float64, nodes []node) (done bool) {
	n := len(v)
	weight := 1 / float64(n)
	var pivot, load float64
	for j := range v {
		p, perV := &nodes[j], 1/v[j]
		if shares != nil {
			weight = shares[j]
		}
		pivot += p.leak + weight*perV*perV
		load += 2 * weight * perV
		carry := 1 / (1 + pivot*p.sinh)
		pivot, load = carry*pivot, carry*load
		p.carry, p.rest = carry, load*p.sinh
	}
	next, done := load/pivot, true
	for j := n - 1; j >= 0; j-- {
		next = nodes[j].carry*next + nodes[j].rest
		if !(math.Abs(next-v[j]) <= lastStep*next) {
			done = false
		}
		v[j] = next
	}
	return done
}

// squaredNorm returns the integral of u², gap by gap.
func squaredNorm(v, x []float64, b float64) float64 {
	n, perB := len(v), 1/b
	total := (v[0]*v[0] + v[n-1]*v[n-1]) / 2
	for j := range n - 1 {
		total += gapNorm(v[j], v[j+1], (x[j+1]-x[j])*perB)
	}
	return total
}

// gapNorm returns the integral of u² over a gap d, from v at its ends.
func gapNorm(left, right, d float64) float64 {
	// The integrals of the squares of the even and the odd solution that end at ±1.
	var even, odd float64
	if s := d * d; s < 1e-4 {
		even, odd = d*(1-s*(1.0/6-s*(1.0/40))), d*(1.0/3-s*(1.0/90))
	} else {
		d = min(d, widestGap)
		sinh, tanhHalf := hyperbolic(d)
		even, odd = tanhHalf*(1+d/sinh), (1-d/sinh)/tanhHalf
	}
	p, q := (left+right)/2, (left-right)/2
	return p*p*even + q*q*odd
}
