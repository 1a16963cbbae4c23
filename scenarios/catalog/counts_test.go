package catalog

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
)

// A pairing is a truth, an estimator and a metric, ready to measure samples.
type pairing struct {
	truth     sim.Truth
	estimator sim.Estimator
	score     sim.Score
}

func pair(t testing.TB, truth, estimator, metric string) (p pairing) {
	t.Helper()
	law, errT := Truth(truth)
	e, errE := Estimator(estimator)
	m, errM := Metric(metric)
	err := errors.Join(errT, errE, errM)
	if err == nil {
		p.truth, p.estimator = law.(sim.LabeledTruth).Truth, e.(sim.LabeledEstimator).Estimator
		p.score, err = m.For(p.truth)
	}
	if oracle, ok := p.estimator.(sim.Oracle); ok && err == nil {
		p.estimator, err = oracle.Given(p.truth)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p pairing) draw(t testing.TB, counts bool, n, replicate int) *sim.Sample {
	t.Helper()
	s, err := sim.Model{Truth: p.truth, Counts: counts}.Draw(1, n, replicate)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (p pairing) measure(t testing.TB, s *sim.Sample) float64 {
	t.Helper()
	value, err := p.score(testenv.Fit(t, p.estimator, s), s)
	if err != nil {
		t.Fatalf("%s on %s: %v", p.estimator.Name(), p.truth.Name(), err)
	}
	return value
}

func (p pairing) mean(t testing.TB, counts bool, n, replicates int) (mean, se float64) {
	t.Helper()
	values := make([]float64, replicates)
	for i := range values {
		values[i] = p.measure(t, p.draw(t, counts, n, i+1))
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return mean, sd / math.Sqrt(float64(replicates))
}

// fromCounts lists what works from counts, each on a truth that strains it.
var fromCounts = [][2]string{
	{"normal", "kde:h=normal"}, {"mw11", "kde:h=silverman"}, {"mw10", "kde"}, {"bd8", "kde:h=n^-1/3"}, {"cauchy", "kde:h=2*n^-0.2"},
	{"mw2", "kde:h=lscv"}, {"normal", "kde:h=isj"}, {"normal", "kde:h=double"}, {"mw6", "kde:h=oracle"},
	{"uniform:max=1.3", "kde:kernel=laplace"}, {"laplace", "kde:kernel=epanechnikov"}, {"normal", "kde:kernel=uniform"},
	{"normal", "kde:kernel=flattop,h=0.3"}, {"beta:alpha=2,beta=2", "kde:kernel=flattop,h=0.02,from=0,to=1"},
	{"exponential", "kde:from=0,h=n^-0.2"}, {"exponential", "kde:from=0,boundary=linear,h=n^-0.2"},
	{"normal", "histogram:h=scott"}, {"cauchy", "histogram:h=fd"}, {"bd8", "histogram:h=fd,origin=range"},
	{"normal", "good"}, {"bd19", "good:h=0.05"}, {"exponential", "monotone:h=n^-0.2"}, {"mw6", "unimodal"},
	{"normal", "mle"}, {"exponential", "moments:family=exponential,order=2"}, {"normal", "quantile"},
	{"normal", "leastsquares"}, {"exponential", "leastsquares:family=exponential"},
	{"uniform", "spacings:family=uniform"}, {"poisson:lambda=3", "mle:family=poisson"},
}

// Refining a small sample of counts to its values leaves almost no Monte Carlo
// error between the two, so this holds the mean to the promised 0.3%.
func TestCountsAgainstTheirOwnValues(t *testing.T) {
	n, replicates := testenv.Pick(1<<11, 1<<16), testenv.Pick(8, 100)
	// The last has values too remote for any lattice, and is refused at larger sizes.
	for _, c := range append(slices.Clip(fromCounts), [2]string{"t:df=0.2", "kde:h=1,kernel=epanechnikov"}) {
		p, gaps, total := pair(t, c[0], c[1], "l1"), make([]float64, replicates), 0.0
		for i := range gaps {
			s := p.draw(t, true, n, i+1)
			var values []float64
			x, weights, _ := s.Weighted(0)
			for j, w := range weights {
				for range int(w) {
					values = append(values, x[j])
				}
			}
			want := p.measure(t, testenv.Sample(t, values...))
			gaps[i], total = p.measure(t, s)-want, total+want
		}
		mean, sd := stat.MeanStdDev(gaps, nil)
		gap, se := mean*float64(replicates)/total, sd*math.Sqrt(float64(replicates))/total
		if t.Logf("%s on %s: %+.3f%% ± %.3f%%", c[1], c[0], 100*gap, 100*se); !(math.Abs(gap) < 0.003+testenv.Pick(3*se, 0)) {
			t.Errorf("%s on %s is off by %.2f%%", c[1], c[0], 100*gap)
		}
	}
}

func TestCountsAgainstValues(t *testing.T) {
	// These choose among ragged scores or random folds, so no two views of one sample agree.
	cases := [][2]string{{"normal", "histogram"}, {"mw2", "histogram:h=cv"}, {"normal", "kde:h=heldout"}, {"uniform:max=1.3", "histogram:h=heldout"}}
	if testenv.Long() {
		cases = append(append(cases, [2]string{"normal", "histogram:h=oracle"}, [2]string{"normal", "unimodal:h=heldout"}), fromCounts...)
	}
	for _, c := range cases {
		for _, size := range testenv.Pick([][2]int{{10, 12}}, [][2]int{{16, 60}, {20, 16}}) {
			p := pair(t, c[0], c[1], "l1")
			got, se := p.mean(t, true, 1<<size[0], size[1])
			want, wantSE := p.mean(t, false, 1<<size[0], size[1])
			z := (got - want) / math.Hypot(se, wantSE)
			if t.Logf("%s on %s, 2^%d: z = %+.2f", c[1], c[0], size[0], z); !(math.Abs(z) < 4) {
				t.Errorf("%s on %s, n = 2^%d: %.5g from counts, %.5g from values", c[1], c[0], size[0], got, want)
			}
		}
	}
}

// fourierMISE is exact, from the square of the truth's characteristic function
// and the transform of the kernel at th.
func fourierMISE(power, kernel func(float64) float64, h, n float64) (mise float64) {
	for lo, hi := 0.0, 0.01; hi < 1e9/h; lo, hi = hi, min(hi*1.02, hi+max(1/h, hi*hi*h/1e4)) {
		mise += quad.Fixed(func(t float64) float64 {
			k := kernel(t * h)
			return power(t)*(1-k)*(1-k) + k*k*(1-power(t))/n
		}, lo, hi, 8, nil, 0) / math.Pi
	}
	return mise
}

func histogramMISE(truth sim.Truth, roughness, h, n float64) float64 {
	var squares, lost float64 // Kahan's sum, since nine digits cancel
	for k := math.Floor(-35 / h); k*h < 35; k++ {
		p := testenv.At(truth.CDF, (k+1)*h) - testenv.At(truth.CDF, k*h)
		term := p*p - lost
		lost, squares = (squares+term)-squares-term, squares+term
	}
	return (1-squares)/(n*h) + roughness - squares/h
}

func TestCountsAgainstExactMISE(t *testing.T) {
	type function = func(float64) float64
	gaussian, laplace := func(u float64) float64 { return math.Exp(-u * u / 2) }, func(u float64) float64 { return 1 / (1 + u*u) }
	powers := map[string]function{
		"normal":      func(t float64) float64 { return math.Exp(-t * t) },
		"exponential": laplace,
		"laplace":     func(t float64) float64 { return laplace(t) * laplace(t) },
		"t:df=3":      func(t float64) float64 { return math.Pow((1+math.Sqrt(3)*t)*math.Exp(-math.Sqrt(3)*t), 2) },
	}
	kernel := func(transform function) func(string, float64, float64) float64 {
		return func(truth string, h, n float64) float64 { return fourierMISE(powers[truth], transform, h, n) }
	}
	histogram := func(roughness float64) func(string, float64, float64) float64 {
		return func(truth string, h, n float64) float64 {
			return histogramMISE(pair(t, truth, "mle", "l1").truth, roughness, h, n)
		}
	}
	// Unbiased, so that all is variance: (1/n) Σ over the cosines of their squared gains.
	reflected := func(transform function) func(string, float64, float64) float64 {
		return func(_ string, h, n float64) (mise float64) {
			for k := 1.0; k*h < 1e3; k++ {
				mise += math.Pow(transform(k*math.Pi*h/1.3), 2) / (1.3 * n)
			}
			return mise
		}
	}
	epanechnikov := func(u float64) float64 {
		if u < 0.03 {
			return 1 - u*u/10 + u*u*u*u/280
		}
		return 3 * (math.Sin(u) - u*math.Cos(u)) / (u * u * u)
	}
	flatTop := func(u float64) float64 { return min(max(2-u, 0), 1) }
	for _, c := range []struct {
		truth, estimator string
		c, exponent      float64
		mise             func(truth string, h, n float64) float64
		quick            bool
	}{
		{"normal", "kde:", 1.06, -0.2, kernel(gaussian), true},
		{"normal", "kde:kernel=flattop,", 0.19, 0, kernel(flatTop), true},
		{"uniform:max=1.3", "kde:from=0,to=1.3,", 0.03, 0, reflected(gaussian), true},
		{"uniform:max=1.3", "kde:from=0,to=1.3,kernel=epanechnikov,", 0.07, 0, reflected(epanechnikov), true},
		{"uniform:max=1.3", "kde:from=0,to=1.3,kernel=laplace,", 0.03, 0, reflected(laplace), false},
		{"uniform:max=1.3", "kde:from=0,to=1.3,kernel=flattop,", 0.03, 0, reflected(flatTop), false},
		{"normal", "kde:", 0.3, -0.2, kernel(gaussian), false},
		{"exponential", "kde:", 1, -1.0 / 3, kernel(gaussian), false},
		{"laplace", "kde:", 1, -0.25, kernel(gaussian), false},
		{"t:df=3", "kde:", 1, -0.2, kernel(gaussian), false},
		{"normal", "kde:kernel=laplace,", 0.76, -0.2, kernel(laplace), false},
		{"normal", "kde:kernel=epanechnikov,", 2.3, -0.2, kernel(epanechnikov), false},
		{"normal", "kde:kernel=uniform,", 3.6, -0.2, kernel(func(u float64) float64 { return 2 * math.Sin(u/2) / u }), false},
		{"normal", "histogram:", 3.49, -1.0 / 3, histogram(0.5 / math.SqrtPi), false},
		{"exponential", "histogram:", 2.3, -1.0 / 3, histogram(0.5), false},
		// The next two are limits, which these sizes have reached.
		{"normal", "good:", 1.5, -0.2, func(_ string, h, n float64) float64 {
			return h*h*h*h*3/(128*math.SqrtPi) + math.Sqrt2/(4*n*h)
		}, false},
		{"normal", "unimodal:", 1.06, -0.2, kernel(gaussian), false},
	} {
		for _, log := range testenv.Pick([]int{40}, []int{30, 40}) {
			if !c.quick && !testenv.Long() {
				continue
			}
			n := math.Ldexp(1, log)
			h := c.c * math.Pow(n, c.exponent)
			p := pair(t, c.truth, fmt.Sprint(c.estimator, "h=", h), "ise")
			replicates := 40
			if c.quick {
				replicates = testenv.Pick(30, 1000)
			}
			got, se := p.mean(t, true, 1<<log, replicates)
			want := c.mise(c.truth, h, n)
			t.Logf("%s on %s, 2^%d: %+.2f%% ± %.2f%%", c.estimator, c.truth, log, 100*(got/want-1), 100*se/want)
			if !(math.Abs(got-want) < 4*se+0.003*want) {
				t.Errorf("%s on %s, n = 2^%d: mean ISE %.5g ± %.2g, not %.5g", p.estimator.Name(), c.truth, log, got, se, want)
			}
		}
	}
}

// At the greatest size these errors are near 1e-13, and must still be right.
func TestCountsAgainstParametricLimits(t *testing.T) {
	for _, c := range []struct {
		truth, estimator, metric string
		power, limit             float64
	}{
		{"normal", "mle", "ise", 1, 7 / (16 * math.SqrtPi)},
		{"normal", "mle", "kl", 1, 1},
		{"normal:mu=1e6", "mle:sigma=1", "ks", 0.5, 1 / math.Pi},
		{"normal", "leastsquares:sigma=1", "hellinger", 1, 2 / (3 * math.Sqrt(3))},
		{"exponential", "mle:family=exponential", "l1", 0.5, math.Sqrt(2/math.Pi) * 2 / math.E},
		{"exponential", "quantile:family=exponential", "sup", 0.5, math.Sqrt(2/math.Pi) / math.Ln2},
		{"poisson:lambda=3", "mle:family=poisson", "pearson", 1, 1},
		{"uniform", "mle:family=uniform", "l1", 1, 2},
	} {
		got, se := pair(t, c.truth, c.estimator, c.metric).mean(t, true, sim.MaxCounts, testenv.Pick(40, 3000))
		want := c.limit / math.Pow(sim.MaxCounts, c.power)
		t.Logf("%s of %s: %+.1f%% ± %.1f%%", c.metric, c.estimator, 100*(got/want-1), 100*se/want)
		if !(math.Abs(got-want) < 4*se+0.003*want) {
			t.Errorf("%s of %s on %s is %.4g ± %.2g, not %.4g", c.metric, c.estimator, c.truth, got, se, want)
		}
	}
}

// The metrics take a binned stand-in and adaptive panels. This takes the
// estimate's own density, at fixed points, and finds a pole by substitution.
func TestCountsAgainstPlainIntegrals(t *testing.T) {
	for _, c := range []struct {
		truth, estimator string
		lo, hi           float64
	}{
		{"uniform:max=1.3", "kde:h=0.02,from=0,to=1.3,boundary=linear", 0, 1.3},
		{"bd8", "kde:h=0.001,from=0,to=1", 0, 1},
		{"normal:from=0", "monotone:h=n^-0.2", 0, 8},
		{"normal", "mle", -8, 8},
		{"bd17", "good", -0.1, 1.1},
		{"beta:alpha=1,beta=2", "kde:h=0.05,from=0,to=1,boundary=linear", 0, 1},
		{"uniform", "monotone:h=0.01", 0, 1.1},
		{"exponential", "kde:h=n^-0.2,from=0,boundary=linear", 0, 30},
		{"bd5", "unimodal", -30, 30},
		{"bd15", "histogram:h=0.001", 0, 1},
		{"exponential", "mle:family=exponential", 0, 30},
	}[:testenv.Pick(4, 11)] {
		p := pair(t, c.truth, c.estimator, "l1")
		s := p.draw(t, true, 1<<40, 1)
		points := testenv.Pick(20_000, 400_000)
		x, f, g := make([]float64, points), make([]float64, points), make([]float64, points)
		for i := range x {
			x[i] = c.lo + (c.hi-c.lo)*math.Pow((float64(i)+0.5)/float64(points), 2)
		}
		p.truth.Density(f, x)
		testenv.Fit(t, p.estimator, s).Density(g, x)
		want := 0.0
		for i := range x {
			want += math.Abs(g[i]-f[i]) * (c.hi - c.lo) * (2*float64(i) + 1) / float64(points*points)
		}
		got := p.measure(t, s)
		if t.Logf("%s on %s: %.3g, %+.3f%%", c.estimator, c.truth, got, 100*(got/want-1)); !(math.Abs(got/want-1) < 0.003) {
			t.Errorf("%s on %s: L1 is %.6g, not %.6g", c.estimator, c.truth, got, want)
		}
	}
}

func TestCountsRefuse(t *testing.T) {
	for _, c := range [][3]string{
		{"exponential", "grenander", "l1"}, {"exponential", "convex", "l1"}, {"normal", "logconcave", "l1"},
		{"normal", "ecdf", "ks"}, {"normal", "spacings", "l1"}, {"uniform", "leastsquares:family=uniform", "l1"},
		{"cauchy", "kde", "l1"}, {"bd9", "histogram:h=fd", "l1"}, {"uniform", "mle:family=uniform", "ise"},
		{"uniform", "kde:h=0.1,kernel=laplace,from=0,boundary=linear", "l1"}, {"uniform", "kde:h=0.5,kernel=uniform", "sup"},
		{"uniform", "good:h=0.1", "kl"}, {"normal:mu=9e7", "histogram:h=scott", "l1"},
	} {
		p := pair(t, c[0], c[1], c[2])
		s := p.draw(t, true, 1<<40, 1)
		e, err := p.estimator.Fit(s)
		if err == nil {
			_, err = p.score(e, s)
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

// BenchmarkCounts times a whole replicate at n = 2^40: drawn, fitted and measured.
func BenchmarkCounts(b *testing.B) {
	for _, estimator := range []string{"kde:h=normal", "kde", "mle", "histogram:h=scott", "good"} {
		b.Run(estimator, func(b *testing.B) {
			p, s := pair(b, "normal", estimator, "l1"), new(sim.Sample)
			model := sim.Model{Truth: p.truth, Counts: true}
			for replicate := 1; b.Loop(); replicate++ {
				if err := s.Redraw(model, model.Key(1, 1<<40, replicate)); err != nil {
					b.Fatal(err)
				}
				p.measure(b, s)
			}
		})
	}
}
