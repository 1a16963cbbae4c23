package truths_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// awkward holds the cases beyond the catalogue's defaults.
var awkward = []string{
	"normal:mu=-3,sigma=1e-3", "normal:sigma=1e100", "uniform:max=7,min=-2", "exponential:rate=1e-20",
	"laplace:mu=2,scale=0.25", "cauchy:mu=-1,scale=30",
	"t:df=0.1", "t:df=1", "t:df=1.9", "t:df=2", "t:df=30", "t:df=100000",
	"gamma:shape=0.01", "gamma:rate=3,shape=0.5", "gamma:shape=0.99", "gamma:shape=1.01", "gamma:rate=0.1,shape=2",
	"gamma:shape=250", "gamma:shape=100000",
	"beta:a=0.01,b=0.01", "beta:a=0.5,b=0.5", "beta:a=1,b=1", "beta:a=0.05,b=3", "beta:a=1,b=0.7", "beta:a=40,b=1.5",
	"beta:a=100000,b=100000", "beta:b=100000",

	"1*normal", "0.7*normal+0.3*gamma:shape=2", "0.5*mw10+0.5*(0.25*bd21+0.75*normal:mu=5)",
	"0.9995*normal+0.0001*normal:mu=30+0.0004*normal:mu=-30", // two parts within one slot
	"0.999*cauchy+0.001*laplace:mu=1000,scale=0.001", "0.5*uniform+0.5*uniform:max=3,min=1",
	"0.25*bd8+0.25*bd19+0.5*bd26", "0.5*normal:from=8+0.5*exponential:to=1",

	"normal:from=0", "normal:from=-1,to=2", "normal:from=1.8", "normal:from=1.9", "normal:from=8", "normal:to=-30",
	"normal:from=0,to=1e-12", "normal:from=8,to=8.001", "exponential:from=50", "exponential:to=1e-30",
	"cauchy:from=1e12", "t:to=-1e6", "gamma:from=200,shape=3", "gamma:shape=0.1,to=1e-40", "beta:from=0.999",
	"laplace:from=-0.0001,to=0.0001", "(uniform):from=0.25,to=0.5", "mw10:from=0.9,to=1.1", "mw11:from=-0.001,to=0.003",
	"bd3:from=9", "bd5:from=60", "bd7:from=50", "bd8:from=0.99", "bd9:from=1e30", "bd10:to=-1e20", "bd12:from=1e5",
	"bd13:from=0.5", "bd14:from=0", "bd15:from=0.999", "bd18:from=90", "bd19:from=0", "bd19:from=-1e-9,to=1e-12",
	"bd20:from=1e40", "bd21:from=-15,to=-10", "bd25:from=-0.101,to=0.102", "bd26:from=0.999,to=20.001", "bd26:from=5",
	"bd27:from=-0.1,to=0.1", "bd28:from=0.9999",
	"(0.5*normal+0.5*laplace):from=0", "(0.5*normal:mu=-20+0.5*normal:mu=20):from=-5,to=5",
	"(0.5*(0.5*normal+0.5*t):from=1+0.5*bd2):from=30",

	"poisson:lambda=0", "poisson:lambda=1e-9", "poisson:lambda=10", "poisson:lambda=745.5", "poisson:lambda=1e7",
	"binomial:p=0", "binomial:p=1", "binomial:m=1000000000,p=5e-9", "binomial:m=100000,p=0.999", "bernoulli:p=0.001",
	"geometric:p=1", "geometric:p=0.999", "geometric:p=0.002", "categorical:p=0_1/3_0_2/3_0", "categorical:from=1,p=0.5_0.3_0.2",
	"poisson:from=1", "poisson:from=100,lambda=3", "binomial:from=2.5,to=3.5", "geometric:to=4", "poisson:lambda=400,to=20",
	"0.3*poisson:lambda=0+0.7*poisson:lambda=500", "(0.5*binomial+0.5*geometric:from=10):from=10,to=40",
}

// parsable returns the names of all the cases that Parse can make.
func parsable() []string {
	var names []string
	for _, e := range truths.Families() {
		names = append(names, e.Name)
	}
	return append(names, awkward...)
}

func all(t *testing.T) []sim.Truth {
	var list []sim.Truth
	for _, name := range parsable() {
		list = append(list, parse(t, name))
	}
	for _, law := range laws {
		list = append(list, truths.From(law))
	}
	for _, law := range discreteLaws {
		list = append(list, truths.From(law))
	}
	list = append(list, truths.Truncate(opaque{truths.Binomial(5, 0.5)}, 1, 3))
	var many []truths.Part
	for i := range 40 {
		many = append(many, truths.Part{Weight: 1.0 / 40, Truth: truths.Uniform(float64(i), float64(i)+1.5)})
	}
	weibull := truths.From(laws[0])
	return append(list, truths.Mixture(many...), truths.Truncate(weibull, 0.5, 1), truths.Truncate(weibull, 2.5, inf),
		truths.Mixture(truths.Part{Weight: 0.5, Truth: weibull}, truths.Part{Weight: 0.5, Truth: opaque{truths.Laplace(1, 2)}}),
		truths.Truncate(opaque{truths.MarronWand(6)}, -inf, -2.5))
}

// opaque is a truth from another package: it has no optional method.
type opaque struct{ sim.Truth }

func TestBattery(t *testing.T) {
	list := all(t)
	for _, truth := range list {
		t.Run(truth.Name(), func(t *testing.T) {
			t.Parallel()
			if err := truth.(sim.Validator).Validate(); err != nil {
				t.Fatal(err)
			}
			checkShape(t, truth)
			if truth.Shape().Kind == sim.Atoms {
				checkAtoms(t, truth)
				checkValues(t, truth, nil)
			} else {
				edges := panels(truth)
				checkMass(t, truth, edges)
				checkValues(t, truth, edges)
			}
			// A correct package fails the battery with probability under 1e-3.
			checkSampler(t, truth, 1e-3/float64(len(list)))
			checkRepeats(t, truth)
		})
	}
}

func checkShape(t *testing.T, truth sim.Truth) {
	s := truth.Shape()
	for _, points := range [][]float64{s.Breaks, s.Marks} {
		for i, x := range points {
			if !(s.Lo <= x && x <= s.Hi) || math.IsInf(x, 0) || i > 0 && x <= points[i-1] {
				t.Errorf("%v do not ascend within [%g, %g]", points, s.Lo, s.Hi)
			}
		}
	}
	if s.Kind == sim.Steps {
		for i, b := range s.Breaks[1:] {
			if a := s.Breaks[i]; density(truth, 0.99*a+0.01*b) != density(truth, 0.01*a+0.99*b) {
				t.Errorf("the density is not constant on (%g, %g)", a, b)
			}
		}
	}
	if s.Scale > 0 && !(cdf(truth, s.Marks[0]) < 2e-19 && cdf(truth, s.Marks[len(s.Marks)-1]) == 1) {
		t.Errorf("there is mass beyond the marks %v", s.Marks)
	}
}

// resolved is how close quadrature goes to a break at b.
func resolved(b float64) float64 { return max(1e-300, 1e-7*math.Abs(b)) }

// panels returns edges between which a fixed rule is exact, provided the truth
// declares all its breaks: they double in distance from each break and from
// the median, out to the 1e-12 quantiles.
func panels(truth sim.Truth) []float64 {
	s := truth.Shape()
	lo, hi := quantile(truth, 1e-12), quantile(truth, 1-1e-12)
	edges := slices.Concat([]float64{lo, hi}, s.Breaks, s.Marks)
	for p := 1.0 / 32; p < 1; p += 1.0 / 32 {
		edges = append(edges, quantile(truth, p))
	}
	spread := func(centre, least float64) {
		for d := least; d < hi-lo; d *= 2 {
			edges = append(edges, centre-d, centre+d)
		}
	}
	spread(quantile(truth, 0.5), max(1e-300, quantile(truth, 0.51)-quantile(truth, 0.49)))
	for _, b := range s.Breaks {
		least := resolved(b)
		for least < hi-lo && cdf(truth, b+2*least)-cdf(truth, b-2*least) < 1e-13 {
			least *= 2
		}
		spread(b, least)
	}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return x < lo || x > hi })
	slices.Sort(edges)
	return slices.Compact(edges)
}

// checkMass compares the density's integral with the CDF, panel by panel and in all.
func checkMass(t *testing.T, truth sim.Truth, edges []float64) {
	tol, noise := 1e-8, 1e-13
	switch name := truth.Name(); {
	case strings.HasPrefix(name, "distuv.NoncentralT"):
		tol, noise = 1e-6, 1e-9 // gonum takes its density from a difference of two CDFs good to 1e-12
	case strings.HasPrefix(name, "distuv.StudentsT"):
		noise = 2e-8 // gonum's CDF rounds ν/(ν+x²), so it is flat within √(ν·2e-16) of the centre
	}
	var total float64
	for i, b := range edges[1:] {
		a := edges[i]
		want := cdf(truth, b) - cdf(truth, a)
		got := integrate(truth, 1, a, b)
		// The panel that touches a break may hold a cusp, where the rule is good
		// to 1e-4, or a pole, where it is no good at all.
		tol := tol
		for _, x := range truth.Shape().Breaks {
			if max(x-a, b-x) <= 1.01*resolved(x) {
				if tol = 1e-4; density(truth, x) == inf {
					got = want
				}
			}
		}
		if !(math.Abs(got-want) <= tol*want+noise) {
			t.Errorf("on (%g, %g) the density has mass %g and the CDF %g", a, b, got, want)
			return
		}
		total += got
	}
	// A pole may have more than 1e-12 within one float of the end.
	if edges[0] < truth.Shape().Lo+1e-300 {
		total += cdf(truth, edges[0])
	}
	if !near(total, 1, tol) {
		t.Errorf("the mass is %.12g", total)
	}
}

// checkAtoms compares the sum of the masses with the CDF, atom by atom and in all.
func checkAtoms(t *testing.T, truth sim.Truth) {
	atoms := truth.Shape().Breaks
	total := cdf(truth, atoms[0]-0.5)
	if total > 1e-19 {
		t.Errorf("the mass below the first atom is %g", total)
	}
	for _, x := range atoms {
		before := total
		total += density(truth, x)
		if !near(cdf(truth, x-0.5), before, 1e-10) || !near(cdf(truth, x), total, 1e-10) || density(truth, x+0.5) != 0 {
			t.Fatalf("at %g the masses sum to %g, and the CDF is %g", x, total, cdf(truth, x))
		}
	}
	if !near(total, 1, 1e-11) {
		t.Errorf("the mass is %.14g", total)
	}
}

// checkValues tries the functions on the edges and on extreme points.
func checkValues(t *testing.T, truth sim.Truth, edges []float64) {
	s := truth.Shape()
	x := slices.Concat(edges, s.Breaks)
	for _, v := range []float64{0, 5e-324, 1e-310, 1e-300, 1e-160, 1e-17, 1, 40, 750, 1e12, 1e160, 1e300, math.MaxFloat64, inf} {
		x = append(x, v, -v)
	}
	slices.Sort(x)
	last := 0.0
	for _, v := range x {
		f, logF, p := density(truth, v), logDensity(truth, v), cdf(truth, v)
		switch {
		case !(f >= 0) || math.IsNaN(logF) || !(last-1e-10 <= p && p <= 1):
			t.Errorf("at %g: density %g, log density %g, CDF %g after %g", v, f, logF, p, last)
		case (v < s.Lo || v > s.Hi || math.IsInf(v, 0)) && (f != 0 || logF != -inf || p != 0 && p != 1):
			t.Errorf("at %g, outside the support: density %g, log density %g, CDF %g", v, f, logF, p)
		case f == inf && !slices.ContainsFunc(s.Breaks, func(b float64) bool { return math.Abs(v-b) < 1e-300 }):
			t.Errorf("there is a pole at %g but no break", v)
		case f > 1e-290 && f < 1e290 && math.Abs(math.Log(f)-logF) > 1e-12*max(1, math.Abs(logF)),
			f == 0 && logF > -650, f == inf && logF < 650:
			t.Errorf("at %g the density is %g but its log %g", v, f, logF)
		}
		last = p
	}
	at(truth.Density, math.NaN()) // neither may panic or hang
	at(truth.CDF, math.NaN())
}

// checkSampler fails a correct sampler with probability under alpha, a third
// for each of its tests.
func checkSampler(t *testing.T, truth sim.Truth, alpha float64) {
	const n = 100_003
	x := draw(truth, n)
	if i := slices.IndexFunc(x, func(v float64) bool { return !(logDensity(truth, v) > -inf) }); i >= 0 {
		t.Fatalf("draw %d is %g, which has no density", i, x[i])
	}
	// A draw stands for all the reals that round to it.
	lower := func(x float64) float64 { return cdf(truth, math.Nextafter(x, -inf)) }
	upper := func(x float64) float64 { return cdf(truth, math.Nextafter(x, inf)) }

	// Places that are neighbours, a vector apart or a block apart are independent.
	// Hoeffding's inequality bounds the mean product of signs.
	median, lags := quantile(truth, 0.5), []int{1, 4, 512}
	mean := 0.0 // of a sign, which an atom at the median upsets
	if truth.Shape().Kind == sim.Atoms {
		mean = 1 - 2*lower(median)
	}
	for _, lag := range lags {
		var sum float64
		for i := range n - lag {
			sum += math.Copysign(1, x[i]-median)*math.Copysign(1, x[i+lag]-median) - mean*mean
		}
		if mean != 0 {
			sum /= math.Sqrt2 // the terms are then dependent, but form two independent sets
		}
		if math.Abs(sum) > math.Sqrt(2*n*math.Log(2*3*float64(len(lags))/alpha)) {
			t.Errorf("values %d apart have sign correlation %.4f", lag, sum/n)
		}
	}

	// Kolmogorov-Smirnov, with the Dvoretzky-Kiefer-Wolfowitz bound.
	slices.Sort(x)
	var distance float64
	for i := 0; i < n; i += 50 {
		distance = max(distance, lower(x[i])-float64(i)/n, float64(i+1)/n-upper(x[i]))
	}
	if bound := math.Sqrt(math.Log(2*3/alpha) / (2 * n)); distance > bound {
		t.Errorf("the Kolmogorov-Smirnov distance is %.4f, over %.4f", distance, bound)
	}

	// Tail counts: the mass beyond the k-th value from either end is beta(k, n+1-k).
	ranks := []int{1, 10, 100, 1000}
	level := alpha / 3 / float64(4*len(ranks))
	for _, k := range ranks {
		for side, mass := range [][2]float64{{lower(x[k-1]), upper(x[k-1])}, {1 - upper(x[n-k]), 1 - lower(x[n-k])}} {
			if mathext.RegIncBeta(float64(k), float64(n+1-k), mass[1]) < level ||
				mathext.RegIncBeta(float64(k), float64(n+1-k), mass[0]) > 1-level {
				t.Errorf("tail %d has %d values where %.3g are expected", side, k, n*mass[0])
			}
		}
	}
}

// checkRepeats draws with one key, at the same time, at sizes around a block.
func checkRepeats(t *testing.T, truth sim.Truth) {
	for _, n := range []int{0, 1, 3, 512, 513} {
		var wg sync.WaitGroup
		var other []float64
		wg.Go(func() { other = draw(truth, n) })
		x := draw(truth, n)
		wg.Wait()
		if !slices.Equal(x, other) {
			t.Errorf("one key gives two samples of %d", n)
		}
	}
}
