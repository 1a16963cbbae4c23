package deconv

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// A noise is what the estimators need to know of the law of Z. Workers share it.
// All lengths but centre are measured from centre. The zero value is no noise.
type noise struct {
	law    sim.Truth
	known  observed.Noise
	centre float64 // the median
	scale  float64 // the standard deviation, unless heavy tails inflate it
	bulk   float64 // holds all but 1% on each side
	tail   float64 // the same for 1e-6
	lo, hi float64 // the same for negligibleTail

	sigma, laplace float64 // the parameter of a law with closed forms, else 0
	pole           bool    // its density is unbounded, or as good as
	smooth         bool    // its taps stay positive when sharpened

	panels  []panel
	probes  [2][]float64 // some points, and the CDF there
	spectra spectra
}

const (
	negligibleTail = 1e-14

	// resolved is how many steps to the noise's scale make it smooth on a lattice.
	resolved = 5

	maxNoises = 256
	maxPanels = 1 << 13
)

var (
	noNoise noise
	noises  = struct {
		sync.Mutex
		byName map[string]*noise
	}{byName: map[string]*noise{}}
)

// noiseOf describes the noise of s, once for each law.
func noiseOf(s *sim.Sample) (*noise, error) {
	law := s.Noise()
	law, _ = sim.UnlabelTruth(law)
	if law == nil {
		return &noNoise, nil
	}
	name := law.Name()
	noises.Lock()
	z := noises.byName[name]
	noises.Unlock()
	// Outside a run, nothing stops two laws from sharing a name.
	if z != nil && slices.Equal(z.probes[1], evaluate(law.CDF, z.probes[0]...)) {
		return z, nil
	}
	z, err := describe(law)
	if err != nil {
		return nil, err
	}
	noises.Lock()
	defer noises.Unlock()
	if len(noises.byName) == maxNoises {
		clear(noises.byName)
	}
	noises.byName[name] = z
	return z, nil
}

func evaluate(f func(dst, x []float64), x ...float64) []float64 {
	y := make([]float64, len(x))
	f(y, x)
	return y
}

func describe(law sim.Truth) (*noise, error) {
	known, err := observed.NewNoise(law)
	if err != nil {
		return nil, err
	}
	z, iqr := &noise{law: law, known: known, centre: known.Median}, known.IQR
	if p, ok := law.(sim.Parametric); ok {
		switch p := p.Params(); law.Name() {
		case truths.Normal(p["mu"], p["sigma"]).Name():
			z.centre, z.sigma = p["mu"], p["sigma"]
		case truths.Laplace(p["mu"], p["scale"]).Name():
			z.centre, z.laplace = p["mu"], p["scale"]
		}
	}
	span := func(outside float64) (lo, hi float64) {
		lo, hi = known.Span(outside)
		return lo - z.centre, hi - z.centre
	}
	reach := func(outside float64) float64 {
		lo, hi := span(outside)
		return max(-lo, hi)
	}
	z.bulk, z.tail = reach(0.01), reach(1e-6)
	if z.lo, z.hi = span(negligibleTail); !(z.hi-z.lo < 1e100) {
		return nil, fmt.Errorf("the noise %s has tails too long to compute with", law.Name())
	}
	z.probes[0] = []float64{z.centre - z.bulk, z.centre - iqr/3, z.centre, z.centre + iqr/2, z.centre + z.bulk}
	z.probes[1] = evaluate(law.CDF, z.probes[0]...)

	var tails []float64
	for outside := 0.25; outside > negligibleTail; outside /= 8 {
		tails = append(tails, outside)
	}
	edges := []float64{z.lo, 0, z.hi}
	for _, x := range known.Edges(tails...) {
		edges = append(edges, min(max(x-z.centre, z.lo), z.hi))
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i := 1; i < len(edges); i++ {
		z.cover(edges[i-1], edges[i], 0)
	}
	var mass, mean, square float64
	for _, p := range z.panels {
		for i, m := range p.masses {
			x := p.at(gauss8.X[i])
			z.pole = z.pole || m*iqr > 100*gauss8.W[i]*(p.b-p.a)
			mass, mean, square = mass+m, mean+m*x, square+m*x*x
		}
	}
	if len(z.panels) >= maxPanels || !(math.Abs(mass-1) < 1e-6) {
		return nil, fmt.Errorf("the density of the noise %s is too rough to integrate, or disagrees with its CDF", law.Name())
	}
	z.scale = robust(math.Sqrt(square-mean*mean), iqr)
	if z.sigma > 0 {
		z.scale = z.sigma
	}
	z.smooth = z.staysPositive()
	return z, nil
}

// robust returns sd, unless it is far larger than the quartiles suggest.
func robust(sd, iqr float64) float64 {
	if iqr == 0 {
		return sd
	}
	return min(sd, 1.5*iqr/observed.NormalIQR)
}

var gauss4, gauss8 = numeric.Legendre(4, -1, 1), numeric.Legendre(8, -1, 1)

// A panel is a stretch on which the noise's density is a polynomial, to rounding.
type panel struct {
	a, b     float64
	masses   [8]float64 // at the nodes of gauss8
	legendre [8]float64 // the integrals of the density times each Legendre polynomial
}

func (p *panel) at(u float64) float64 { return (p.a + p.b + u*(p.b-p.a)) / 2 }

// cover appends the panels from a to b.
func (z *noise) cover(a, b float64, depth int) {
	p := panel{a: a, b: b}
	var x [8]float64
	for i, u := range gauss8.X {
		x[i] = z.centre + p.at(u)
	}
	z.law.Density(p.masses[:], x[:])
	p.weigh()
	cdf := evaluate(z.law.CDF, z.centre+a, z.centre+b)
	mass := cdf[1] - cdf[0]
	switch doubt := math.Abs(p.legendre[6]) + math.Abs(p.legendre[7]) + math.Abs(p.legendre[0]-mass); {
	case doubt < 1e-9:
	case depth < 48 && b-a > 1e-12*math.Abs(z.centre+a) && len(z.panels) < maxPanels:
		z.cover(a, (a+b)/2, depth+1)
		z.cover((a+b)/2, b, depth+1)
		return
	default: // a pole, or a jump that was not declared
		for i := range p.masses {
			p.masses[i] = mass / (b - a)
		}
		p.weigh()
	}
	z.panels = append(z.panels, p)
}

// weigh turns the densities in p.masses into masses, and sets p.legendre.
func (p *panel) weigh() {
	p.legendre = [8]float64{}
	for i, u := range gauss8.X {
		p.masses[i] *= gauss8.W[i] * (p.b - p.a) / 2
		before, value := 0.0, 1.0
		for j := range p.legendre {
			p.legendre[j] += p.masses[i] * value
			before, value = value, (float64(2*j+1)*u*value-float64(j)*before)/float64(j+1)
		}
	}
}
