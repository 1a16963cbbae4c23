package shape

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/sim"
)

// Convex is the maximum likelihood estimator of a convex decreasing density on
// [0, ∞). The estimate is linear between knots, the last of which lies beyond
// the greatest value. Its mean log-likelihood is within 1e-10 of the maximum.
type Convex struct{}

// Name returns the estimator's name on the command line.
func (Convex) Name() string { return "convex" }

// Validate returns nil: there are no options.
func (Convex) Validate() error { return nil }

const (
	convexTolerance = 1e-10

	// maxSpread limits the ratio of the greatest value to the least, so that
	// the squares of densities stay finite.
	maxSpread = 1e250
)

// Fit fails unless all values are positive.
func (Convex) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := checkPositive(s); err != nil {
		return nil, err
	}
	lo, hi := s.Range()
	if hi/lo > maxSpread {
		return nil, fmt.Errorf("the greatest value is over %g times the least", maxSpread)
	}
	scale := math.Ldexp(1, -(math.Ilogb(lo)+math.Ilogb(hi))/2)
	data, err := distinct(s, scale)
	if err != nil {
		return nil, err
	}
	f := convexFit{weighted: data, activeSet: activeSet{pinned: true}}
	if err := f.fit(); err != nil {
		return nil, err
	}
	for i := range f.knots {
		f.knots[i] /= scale
		f.values[i] *= scale
	}
	return &linear{f.spline}, nil
}

// A convexFit minimises ∫g - Σ w log g(x) over splines g, by support reduction:
// g is a mixture of the triangles 2(a-x)₊/a², one for each knot a.
type convexFit struct {
	weighted
	spline
	activeSet
	ends  []int // the values in piece k are x[ends[k]:ends[k+1]]
	model []piece
	added []float64
}

func (f *convexFit) fit() error {
	if data := f.weighted; len(data.x) > 256*thinning {
		// The optimum for thinned values leaves few rounds over all of them.
		f.weighted = data.thinned()
		err := f.fit()
		if f.weighted = data; err != nil {
			f.start()
		}
	} else {
		f.start()
	}
	for range maxRounds {
		f.normalise()
		if f.findKnots() <= 1+convexTolerance {
			return nil
		}
		for _, a := range f.added {
			if k := sort.SearchFloat64s(f.knots, a); k < len(f.knots) {
				f.split(k-1, a)
			} else {
				f.knots, f.values = append(f.knots, a), append(f.values, 0)
			}
		}
		if err := f.descend(); err != nil {
			return err
		}
	}
	return errNoConvergence
}

// start gives a triangle to each group of values within a factor of four.
// Newton steps could only double a density that began too low.
func (f *convexFit) start() {
	f.knots = []float64{0}
	var slopes []float64
	for i := 0; i < len(f.x); {
		weight := 0.0
		for limit := 4 * f.x[i]; i < len(f.x) && f.x[i] <= limit; i++ {
			weight += f.w[i]
		}
		a := 2 * f.x[i-1]
		f.knots, slopes = append(f.knots, a), append(slopes, 2*weight/(a*a))
	}
	f.values = make([]float64, len(f.knots))
	slope := 0.0
	for k, s := range slices.Backward(slopes) {
		slope += s
		f.values[k] = f.values[k+1] + slope*(f.knots[k+1]-f.knots[k])
	}
}

func (f *convexFit) normalise() {
	mass := 0.0
	for k, b := range f.knots[1:] {
		mass += (b - f.knots[k]) * (f.values[k] + f.values[k+1]) / 2
	}
	for k := range f.values {
		f.values[k] /= mass
	}
}

// locate sets ends.
func (f *convexFit) locate() {
	f.ends = f.ends[:0]
	for _, a := range f.knots {
		f.ends = append(f.ends, sort.SearchFloat64s(f.x, a))
	}
}

// findKnots returns the maximum over a of D(a), the mean ratio of the triangle
// at a to g. That less 1 bounds what the likelihood can gain. It sets added to
// the best local maximum above 1 between each two knots, and beyond the last.
//
// With A = Σ w/g and C = Σ wx/g over the values below a, D(a) = 2(aA - C)/a².
// It bends upwards at each value, so its maxima are A²/2C, at a = 2C/A.
func (f *convexFit) findKnots() (most float64) {
	f.locate()
	f.added = f.added[:0]
	var sumA, sumC float64
	from := 0.0 // where the present gap between values begins
	for k, a := range f.knots {
		at, best, b := 0.0, 0.0, math.Inf(1)
		if k+1 < len(f.knots) {
			b = f.knots[k+1]
			end, fall := f.values[k+1], (f.values[k]-f.values[k+1])/(b-a)
			w := f.w[f.ends[k]:f.ends[k+1]]
			for i, x := range f.x[f.ends[k]:f.ends[k+1]] {
				if c := 2 * sumC; from*sumA <= c && c <= x*sumA && sumA*sumA > best*c {
					at, best = c/sumA, sumA*sumA/c
				}
				r := w[i] / (end + fall*(b-x))
				sumA, sumC, from = sumA+r, sumC+r*x, x
			}
		}
		if top := 2 * sumC / sumA; from <= top && top <= b && sumA/top > best {
			at, best = top, sumA/top
		}
		from, most = b, max(most, best)
		// A knot this near serves as well, and slopes between the two would be noise.
		if near := 1e-7 * at; best > 1+convexTolerance/2 && at-a > near && b-at > near {
			f.added = append(f.added, at)
		}
	}
	if math.IsNaN(sumA) {
		return sumA
	}
	return most
}

// descend takes damped Newton steps until a full one is safe.
func (f *convexFit) descend() error {
	f.locate()
	for range maxSteps {
		f.expand()
		f.propose(f.spline, f.model)
		fraction := f.safeFraction()
		f.advance(&f.spline, fraction)
		if fraction == 1 {
			return nil
		}
	}
	return errNoConvergence
}

// expand sets model to the objective's pieces.
func (f *convexFit) expand() {
	f.model = f.model[:0]
	for k, b := range f.knots[1:] {
		a, w := f.knots[k], f.w[f.ends[k]:f.ends[k+1]]
		width, v0, v1 := b-a, f.values[k], f.values[k+1]
		var p piece
		for i, x := range f.x[f.ends[k]:f.ends[k+1]] {
			per := 1 / (v0*(b-x) + v1*(x-a))
			l, r := (b-x)*per, (x-a)*per
			wl, wr := w[i]*l, w[i]*r
			p = piece{p.g0 + wl, p.g1 + wr, p.h00 + wl*l, p.h01 + wl*r, p.h11 + wr*r}
		}
		// With fewer than two values in a piece the Hessian may be singular.
		const ridge = 1e-12
		f.model = append(f.model, piece{
			width/2 - p.g0, width/2 - p.g1,
			p.h00 + ridge*(p.h00+width*width), p.h01, p.h11 + ridge*(p.h11+width*width),
		})
	}
}

// safeFraction returns a fraction of the proposed step that lowers the
// objective, without taking a logarithm: if g falls nowhere by more than the
// share u, then -log(1+r) ≤ -r + r²(1/2 + u/(3-3u)) for each relative change r.
func (f *convexFit) safeFraction() float64 {
	change, fall := spline{f.knots, f.step}, 0.0
	for k := range f.model {
		if from, to := f.ends[k], f.ends[k+1]; from < to {
			// A ratio of two lines is extreme at an end.
			for _, x := range [...]float64{f.x[from], f.x[to-1]} {
				fall = max(fall, -change.between(k, k+1, x)/f.between(k, k+1, x))
			}
		}
	}
	if fall < 1e-4 {
		return 1 // the model is as good as exact, and the test below may be noise
	}
	first, second := derivatives(f.model, f.step)
	fraction := min(1, 0.6/fall)
	if u := fraction * fall; first+fraction*second*(0.5+u/(3-3*u)) >= 0 {
		fraction *= 0.45 // enough, since the step lowers the model: first ≤ -second/2
	}
	return fraction
}

// linear is the density that joins the values at the knots.
type linear struct{ spline }

func (e *linear) Density(dst, x []float64) { e.interpolate(dst, x, 0) }

// Shape gives the first triangle as the narrowest bump.
func (e *linear) Shape() sim.Shape {
	return sim.Shape{Hi: e.knots[len(e.knots)-1], Breaks: e.knots, Width: e.knots[1]}
}
