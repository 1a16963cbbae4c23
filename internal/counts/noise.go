package counts

import (
	"errors"
	"math"
	"slices"
	"sort"
)

// Convolve returns the law of the sum of independent values from x and z. Its
// CDF is right to about 1e-15, and quick to evaluate.
func Convolve(x, z Law) (Law, error) {
	if x.Discrete && z.Discrete {
		return Law{}, errors.New("the truth and the noise are both discrete")
	}
	// The integral is over z, so that is the one with atoms, or without a pole.
	if x.Discrete || !z.Discrete && z.hasPole() {
		x, z = z, x
	}
	if !z.Discrete && z.hasPole() {
		return Law{}, errors.New("the truth and the noise both have a pole")
	}
	c := &convolution{x: x, z: z}
	var errX, errZ error
	c.xEdges, errX = x.landmarks()
	c.zEdges, errZ = z.landmarks()
	if errX != nil || errZ != nil {
		return Law{}, errHeavy
	}
	if z.Discrete {
		c.masses = z.masses()
	}
	sum := Law{Lo: c.xEdges[0] + c.zEdges[0], Hi: c.xEdges[len(c.xEdges)-1] + c.zEdges[len(c.zEdges)-1]}
	// Halving finds the kinks and peaks of the sum, but far sooner if told.
	if len(x.Points)*len(z.Points) <= 1024 {
		for _, a := range x.Points {
			for _, b := range z.Points {
				sum.Points = append(sum.Points, a+b)
			}
		}
	}
	edges := within(sum.Lo, sum.Hi, sum.Points)
	for i := 1; i < len(edges); i++ {
		c.interpolate(edges[i-1], edges[i])
	}
	if c.work > maxWork {
		return Law{}, errors.New("its CDF with the noise cannot be found to enough digits")
	}
	sum.CDF = c.panels.evaluate
	return sum, nil
}

// hasPole reports whether the density is unbounded at an end or a break.
func (l Law) hasPole() bool {
	x := append([]float64{l.Lo, l.Hi}, l.Points...)
	y := make([]float64, len(x))
	l.Density(y, x)
	return slices.Contains(y, math.Inf(1))
}

// landmarks is span, with quantiles that show where the mass lies.
func (l Law) landmarks() ([]float64, error) {
	edges, err := l.span()
	if err != nil || l.Discrete {
		return edges, err
	}
	lo, hi := edges[0], edges[len(edges)-1]
	for _, tail := range [...]float64{0.25, 1e-2, 1e-4, 1e-7, 1e-10, 1e-13} {
		edges = append(edges, l.quantile(tail), l.quantile(1-tail))
	}
	return within(lo, hi, edges), nil
}

const (
	degree  = 16      // of a panel's polynomial
	maxWork = 1 << 23 // applications of the quadrature rule, which take some seconds
)

// A convolution tabulates the CDF of x + z.
type convolution struct {
	x, z           Law
	xEdges, zEdges []float64
	masses         []float64 // of z, if it is discrete
	panels         panels
	work           int

	quadrature
	rest, cdf [len(nodes)]float64
}

// at returns the CDF at y, which is the mean of that of x at y - z.
func (c *convolution) at(y float64) (sum float64) {
	for i, mass := range c.masses {
		sum += mass * c.x.cdf(y-c.z.Points[i])
	}
	if c.work += len(c.masses) / len(nodes); c.z.Discrete {
		return sum
	}
	integrand := func(dst, z []float64) {
		for i, v := range z {
			c.rest[i] = y - v
		}
		c.x.CDF(c.cdf[:], c.rest[:])
		c.z.Density(dst, z)
		for i := range dst {
			dst[i] *= c.cdf[i]
		}
	}
	edges := slices.Clone(c.zEdges)
	for _, x := range c.xEdges {
		edges = append(edges, y-x)
	}
	edges = within(c.zEdges[0], min(c.zEdges[len(c.zEdges)-1], y-c.xEdges[0]), edges)
	for i := 1; i < len(edges) && y-c.xEdges[0] > c.zEdges[0]; i++ {
		a, b := edges[i-1], edges[i]
		sum += c.refine(integrand, a, b, c.integrate(integrand, a, b), ulps(64, y, y))
	}
	return sum
}

// refine returns the integral of f from a to b, for which one rule gave whole.
func (c *convolution) refine(f func(dst, x []float64), a, b, whole, narrowest float64) float64 {
	c.work += 2
	m := a + (b-a)/2
	left, right := c.integrate(f, a, m), c.integrate(f, m, b)
	// Where the rules agree to 12 digits, the finer one has all 16.
	if !(math.Abs(left+right-whole) > 1e-12*whole+1e-17) || b-a <= max(ulps(64, a, b), narrowest) || c.work > maxWork {
		return left + right
	}
	return c.refine(f, a, m, left, narrowest) + c.refine(f, m, b, right, narrowest)
}

// A panel holds a function's values at the Chebyshev points of [lo, hi].
type panel struct {
	lo, hi float64
	x, y   [degree + 1]float64
}

type panels []panel

// interpolate adds panels from lo to hi, until the last terms of each one's
// Chebyshev series are rounding errors.
func (c *convolution) interpolate(lo, hi float64) {
	if c.work > maxWork {
		return
	}
	p := panel{lo: lo, hi: hi}
	for k := range p.x {
		p.x[k] = lo + (hi-lo)*(1-math.Cos(math.Pi*float64(k)/degree))/2
		if k == degree {
			p.x[k] = hi
		}
		p.y[k] = c.at(p.x[k])
	}
	var last, before float64
	for k, y := range p.y {
		last += alternate(k) * (y - p.y[0])
		before += alternate(k) * (y - p.y[0]) * math.Cos(math.Pi*float64(k)/degree)
	}
	rise := p.y[degree] - p.y[0]
	allowed := 1e-15*p.y[degree] + 1e-17 + rise*(1e-12+ulps(4, lo, hi)/(hi-lo))
	if max(math.Abs(last), math.Abs(before))*2/degree > allowed && hi-lo > ulps(1024, lo, hi) {
		c.interpolate(lo, lo+(hi-lo)/2)
		c.interpolate(lo+(hi-lo)/2, hi)
		return
	}
	c.panels = append(c.panels, p)
}

// alternate returns the barycentric weight of Chebyshev point k.
func alternate(k int) float64 {
	if k == 0 || k == degree {
		return 0.5
	}
	return float64(1 - k%2*2)
}

func (ps panels) evaluate(dst, x []float64) {
	for i, v := range x {
		p := &ps[sort.Search(len(ps)-1, func(k int) bool { return ps[k].hi >= v })]
		dst[i] = p.at(min(max(v, p.lo), p.hi))
	}
}

func (p *panel) at(x float64) float64 {
	var sum, total float64
	for k, node := range p.x {
		d := (x - node) / (p.hi - p.lo)
		if math.Abs(d) < 1e-100 {
			return p.y[k]
		}
		w := alternate(k) / d
		sum, total = sum+w*(p.y[k]-p.y[0]), total+w
	}
	return p.y[0] + sum/total
}
