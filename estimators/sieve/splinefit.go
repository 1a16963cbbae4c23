package sieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
)

// fit minimises ∫e^g - mean g(X) over the splines g. Since they hold the
// constants, the minimiser has mass 1, and the Hessian is banded.
func (s *splineSpace) fit(data points) (*splineEstimate, error) {
	means := s.means(data)
	theta := s.start(means)
	err := minimiseFor(data.w, func(w []float64) objective {
		means := s.means(points{data.x, w})
		return func(theta, gradient []float64, hessian skyline) float64 {
			floats.Sub(gradient, means)
			return s.mass(theta, gradient, hessian) - floats.Dot(theta, means)
		}
	}, theta, 4)
	if err != nil {
		return nil, err
	}
	e := &splineEstimate{space: s, theta: theta, objective: math.Log(s.unit) - floats.Dot(theta, means)}
	e.edges, e.cubics = append(make([]float64, 0, len(s.pieces)+1), s.pieces[0].lo), make([]cubic, len(s.pieces))
	for j := range s.pieces {
		e.edges, e.cubics[j] = append(e.edges, s.pieces[j].hi), s.pieces[j].cubic(theta)
	}
	return e, nil
}

// addMeans adds to means those of the basis on p, given those of the four
// Bernstein polynomials.
func (p *piece) addMeans(means []float64, bernstein [4]float64) {
	for k := range min(4, len(means)-p.first) {
		for i, b := range bernstein {
			means[p.first+k] += p.control[i][k] * b
		}
	}
}

// means returns the sample's mean of each basis function.
func (s *splineSpace) means(data points) []float64 {
	means := make([]float64, s.size)
	for _, t := range s.tails {
		for i, x := range data.x {
			if d := (x - t.knot) * t.side; d > 0 {
				means[t.level] += data.w[i]
				means[t.drop] -= data.w[i] * (1 + d/t.length)
			}
		}
	}
	i, _ := slices.BinarySearch(data.x, s.pieces[0].lo)
	for j := range s.pieces {
		p, sums := &s.pieces[j], [4]float64{}
		for ; i < len(data.x) && data.x[i] <= p.hi; i++ {
			t, u, w := (data.x[i]-p.lo)/(p.hi-p.lo), (p.hi-data.x[i])/(p.hi-p.lo), data.w[i]
			sums = [4]float64{sums[0] + w*u*u*u, sums[1] + 3*w*u*u*t, sums[2] + 3*w*u*t*t, sums[3] + w*t*t*t}
		}
		p.addMeans(means, sums)
	}
	return means
}

// start is like the logarithm of a histogram whose bins are the B-splines, so it
// suits heavy tails and poles as well as a bell.
func (s *splineSpace) start(means []float64) []float64 {
	theta := make([]float64, s.size)
	for j := range s.pieces {
		p := &s.pieces[j]
		quarter := (p.hi - p.lo) / s.unit / 4
		p.addMeans(theta, [4]float64{quarter, quarter, quarter, quarter})
	}
	for k, area := range theta {
		theta[k] = 1
		if !s.isDrop(k) {
			theta[k] = math.Log((means[k] + 1e-9) / area)
		}
	}
	excess := math.Log(s.mass(theta, make([]float64, s.size), newBand(s.size, 4)))
	for k := range theta {
		if !s.isDrop(k) {
			theta[k] -= excess
		}
	}
	return theta
}

// mass is an objective: the integral of the spline's exponential.
func (s *splineSpace) mass(theta, gradient []float64, hessian skyline) (total float64) {
	for _, t := range s.tails {
		drop := theta[t.drop]
		if !(drop > 0) {
			return math.Inf(1)
		}
		mass, mean := math.Exp(theta[t.level]-drop)*t.length/s.unit/drop, 1+1/drop
		total += mass
		gradient[t.level] += mass
		gradient[t.drop] -= mass * mean
		*hessian.at(t.level, t.level) += mass
		*hessian.at(max(t.level, t.drop), min(t.level, t.drop)) -= mass * mean
		*hessian.at(t.drop, t.drop) += mass * (mean*mean + 1/(drop*drop))
	}
	for j := range s.pieces {
		p := &s.pieces[j]
		m, ok := s.moments(p, p.cubic(theta))
		if !ok {
			return math.Inf(1)
		}
		// products[i][k] is the integral with Bernstein polynomial i and basis function k.
		var products [4]form
		var bernstein [4]float64
		binomial := [4]float64{1, 3, 3, 1}
		for i := range 4 {
			for l := range 4 {
				both := binomial[i] * binomial[l] * m[i+l]
				bernstein[i] += both
				for k := range 4 {
					products[i][k] += both * p.control[l][k]
				}
			}
			total += bernstein[i]
		}
		p.addMeans(gradient, bernstein)
		for k := range min(4, s.size-p.first) {
			row := hessian[p.first+k]
			row = row[len(row)-1-k:]
			for l := range row {
				row[l] += p.control[0][l]*products[0][k] + p.control[1][l]*products[1][k] + p.control[2][l]*products[2][k] + p.control[3][l]*products[3][k]
			}
		}
	}
	return total
}

// moments returns the integrals over p of t^k (1-t)^(6-k) e^c(t).
func (s *splineSpace) moments(p *piece, c cubic) (m [7]float64, ok bool) {
	ok = s.eachPanel(p, c, func(q panel) {
		for i, node := range gauss.X {
			w := gauss.W[i] * math.Exp(q.c.at(node, 1-node)+q.logLength)
			t, u := q.before+q.width*node, q.after+q.width*(1-node)
			t3, u3 := t*t*t, u*u*u
			low, high := w*u3, w*t3
			m[0] += low * u3
			m[1] += low * (u * u * t)
			m[2] += low * (u * t * t)
			m[3] += low * t3
			m[4] += high * (u * u * t)
			m[5] += high * (u * t * t)
			m[6] += high * t3
		}
	})
	return m, ok
}

type splineEstimate struct {
	space     *splineSpace
	theta     []float64
	edges     []float64 // of the pieces
	cubics    []cubic
	knots     int
	objective float64
	table     *cdfTable // nil until needed
}

func (e *splineEstimate) Params() map[string]float64 {
	return map[string]float64{"knots": float64(e.knots), "objective": e.objective}
}

func (e *splineEstimate) LogDensity(dst, x []float64) {
	k, logUnit := 1, math.Log(e.space.unit)
	for i, v := range x {
		if v < e.edges[0] || v > e.edges[len(e.edges)-1] {
			dst[i] = math.Inf(-1)
			for _, t := range e.space.tails {
				if d := (v - t.knot) * t.side; d > 0 {
					dst[i] = e.theta[t.level] - e.theta[t.drop]*(1+d/t.length) - logUnit
				}
			}
			continue
		}
		if v < e.edges[k-1] || v > e.edges[k] {
			k = max(piecewise.Search(e.edges, v, k), 1)
		}
		lo, hi := e.edges[k-1], e.edges[k]
		dst[i] = e.cubics[k-1].at((v-lo)/(hi-lo), (hi-v)/(hi-lo)) - logUnit
	}
}

func (e *splineEstimate) Density(dst, x []float64) {
	e.LogDensity(dst, x)
	for i, v := range dst {
		dst[i] = math.Exp(v)
	}
}

func (e *splineEstimate) CDF(dst, x []float64) {
	if e.table == nil {
		e.table = newCDFTable(e.Density, e.shape(1.5, 5, 10, 16, 24, 36).Marks)
	}
	e.table.cdf(dst, x)
}

// Shape marks the panels of the fit, which are narrow where the density is.
func (e *splineEstimate) Shape() sim.Shape { return e.shape(1.5, 5, 16) }

// shape also marks where each tail's logarithm has fallen by so much.
func (e *splineEstimate) shape(falls ...float64) sim.Shape {
	shape := sim.Shape{Lo: e.edges[0], Hi: e.edges[len(e.edges)-1], Marks: slices.Clone(e.edges), Width: e.space.unit}
	for j := range e.space.pieces {
		p := &e.space.pieces[j]
		e.space.eachPanel(p, e.cubics[j], func(q panel) {
			shape.Width = min(shape.Width, (p.hi-p.lo)*q.width)
			shape.Marks = append(shape.Marks, p.lo+(p.hi-p.lo)*q.before, p.hi-(p.hi-p.lo)*q.after)
		})
	}
	for _, t := range e.space.tails {
		for _, fall := range falls {
			shape.Marks = append(shape.Marks, t.knot+t.side*fall*t.length/e.theta[t.drop])
		}
		shape.Lo, shape.Hi = min(shape.Lo, t.side*math.Inf(1)), max(shape.Hi, t.side*math.Inf(1))
	}
	slices.Sort(shape.Marks)
	shape.Marks = slices.CompactFunc(shape.Marks, func(a, b float64) bool { return math.Abs(a-b) <= 1e-15*math.Abs(a) })
	return shape
}
