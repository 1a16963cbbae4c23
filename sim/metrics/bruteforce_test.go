package metrics_test

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/parametric"
	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// A plain estimate is one written from its definition, with cells so fine that
// a fixed rule integrates it. It shares no code with the estimators.
type plain struct {
	density func(float64) float64
	edges   []float64
}

// cover returns the multiples of step within reach of the sorted values.
func cover(x []float64, step, reach float64) (edges []float64) {
	next := math.Inf(-1)
	for _, v := range x {
		for next = max(next, math.Floor((v-reach)/step)); next*step < v+reach+step && next+1 != next; next++ {
			edges = append(edges, next*step)
		}
	}
	return edges
}

func plainKDE(x []float64, k kernel.Kernel, h float64) plain {
	shape := map[kernel.Kernel]struct {
		at    func(u float64) float64
		reach float64
		kinks []float64
	}{
		kernel.Gaussian:     {func(u float64) float64 { return math.Exp(-u*u/2) / math.Sqrt(2*math.Pi) }, 8, nil},
		kernel.Laplace:      {func(u float64) float64 { return math.Exp(-math.Abs(u)) / 2 }, 22, []float64{0}},
		kernel.Uniform:      {func(float64) float64 { return 1 }, 0.5, []float64{-0.5, 0.5}},
		kernel.Epanechnikov: {func(u float64) float64 { return 0.75 * (1 - u*u) }, 1, []float64{-1, 1}},
	}[k]
	edges := cover(x, h/16, shape.reach*h)
	for _, kink := range shape.kinks {
		for _, v := range x {
			edges = append(edges, v+kink*h)
		}
	}
	return plain{func(at float64) (sum float64) {
		from, to := sort.SearchFloat64s(x, at-shape.reach*h), sort.SearchFloat64s(x, at+shape.reach*h)
		if k == kernel.Uniform {
			return float64(to-from) / (float64(len(x)) * h)
		}
		for _, v := range x[from:to] {
			sum += shape.at((at - v) / h)
		}
		return max(sum, 0) / (float64(len(x)) * h)
	}, edges}
}

func plainHistogram(x []float64, h float64) plain {
	counts := map[float64]float64{}
	for _, v := range x {
		counts[math.Ceil(v/h)]++
	}
	return plain{func(at float64) float64 { return counts[math.Ceil(at/h)] / (float64(len(x)) * h) }, cover(x, h/32, h)}
}

func plainNormal(x []float64) plain {
	var mean, variance float64
	for _, v := range x {
		mean += v / float64(len(x))
	}
	for _, v := range x {
		variance += (v - mean) * (v - mean) / float64(len(x))
	}
	sd := math.Sqrt(variance)
	return plain{func(at float64) float64 {
		return math.Exp(-(at-mean)*(at-mean)/(2*variance)) / (sd * math.Sqrt(2*math.Pi))
	}, cover([]float64{mean}, sd/32, 9*sd)}
}

// truthEdges cuts the line finely for the truth: by mass, and geometrically
// into its tails and towards its breaks.
func truthEdges(t sim.Truth) (edges []float64) {
	shape := t.Shape()
	quantile := func(p float64) float64 {
		return numeric.Threshold(shape.Lo, shape.Hi, func(x float64) bool { return testenv.At(t.CDF, x) >= p })
	}
	for k := 1.0; k < 1000; k++ {
		edges = append(edges, quantile(k/1000))
	}
	for p := 0.01; p > 1e-13; p /= 1.3 {
		edges = append(edges, quantile(p), quantile(1-p))
	}
	for _, b := range append([]float64{shape.Lo, shape.Hi}, shape.Breaks...) {
		for d := 1.0; d > 1e-13 && !math.IsInf(b, 0); d /= 1.5 {
			edges = append(edges, b, b-d, b+d)
		}
	}
	if shape.Scale > 0 {
		edges = append(edges, cover([]float64{0}, shape.Scale/8, 4)...)
	}
	return edges
}

// bruteForce returns distances by a three-point Gauss rule on every cell. L1 and
// Hellinger use forms that poles do not disturb, valid for g of mass 1.
func bruteForce(t sim.Truth, edges []float64, g plain) map[string]float64 {
	edges = slices.Compact(slices.Sorted(slices.Values(slices.Concat(edges, g.edges))))
	nodes, weights, f := make([]float64, 5), make([]float64, 3), make([]float64, 5)
	quad.Legendre{}.FixedLocations(nodes[:3], weights, 0, 1)
	unit := append(slices.Clone(nodes[:3]), 1e-3, 1-1e-3)
	cdf := make([]float64, len(edges))
	t.CDF(cdf, edges)
	var excess, overlap, squares, sup, ks, mass float64
	for i, a := range edges[:len(edges)-1] {
		w := edges[i+1] - a
		for k := range nodes {
			nodes[k] = a + w*unit[k]
		}
		t.Density(f, nodes)
		for k, x := range nodes {
			if x == a || x == edges[i+1] || w < 1e-13 {
				continue
			}
			g := g.density(x)
			sup = max(sup, math.Abs(g-f[k]))
			if k < 3 {
				dx := w * weights[k]
				excess, overlap = excess+max(g-f[k], 0)*dx, overlap+math.Sqrt(f[k]*g)*dx
				squares, mass = squares+(g-f[k])*(g-f[k])*dx, mass+g*dx
			}
		}
		ks = max(ks, math.Abs(mass-cdf[i+1]))
	}
	return map[string]float64{"l1": 2 * excess, "hellinger": 1 + mass - 2*overlap, "ise": squares, "sup": sup, "ks": ks}
}

// worst keeps the largest relative errors, for the log.
type worst struct {
	sync.Mutex
	errors map[string]float64
	count  int
}

func (w *worst) note(name string, e float64) {
	w.Lock()
	defer w.Unlock()
	w.errors[name] = max(w.errors[name], e)
	w.count++
}

func TestDistancesAgreeWithBruteForce(t *testing.T) {
	var all []sim.Truth
	for k := 1; k <= 28; k++ {
		all = append(all, truths.BerlinetDevroye(k))
		if k <= 15 {
			all = append(all, truths.MarronWand(k))
		}
	}
	w := &worst{errors: map[string]float64{}}
	t.Cleanup(func() {
		t.Logf("%d distances", w.count)
		for name, e := range w.errors {
			t.Logf("worst %s: %.3f%%", name, 100*e)
		}
	})
	for _, truth := range all {
		t.Run(truth.Name(), func(t *testing.T) {
			t.Parallel()
			edges := truthEdges(truth)
			for _, size := range testenv.Pick([][2]int{{3, 1}, {100, 1}}, [][2]int{{3, 3}, {128, 5}, {4096, 1}, {1 << 17, 1}}) {
				for replicate := 1; replicate <= size[1]; replicate++ {
					compare(t, truth, edges, testenv.Draw(t, truth, size[0], replicate), w)
				}
			}
		})
	}
}

func compare(t *testing.T, truth sim.Truth, edges []float64, s *sim.Sample, w *worst) {
	x, _ := s.Sorted(nil)
	h, err := bandwidth.Silverman.Select(s)
	if err != nil {
		t.Fatal(err)
	}
	cases := map[sim.Estimator]plain{
		histogram.Histogram{H: bandwidth.Fixed(h * 1.7)}: plainHistogram(x, h*1.7),
		parametric.MLE{}: plainNormal(x),
	}
	kde := func(k kernel.Kernel, h float64) {
		cases[kernel.KDE{Kernel: k, H: bandwidth.Fixed(h)}] = plainKDE(x, k, h)
	}
	kde(kernel.Gaussian, h)
	kde(kernel.Gaussian, h/10)
	kde(kernel.Uniform, 3.5*h)
	if len(x) <= 4096 { // their brute force is quadratic
		kde(kernel.Epanechnikov, 2.2*h)
		kde(kernel.Laplace, 0.74*h)
	}
	poles := map[string]string{"bd8": "ise sup", "bd14": "ise sup", "bd18": "ise sup", "bd19": "ise sup", "bd15": "sup", "bd28": "sup"}
	for estimator, plain := range cases {
		want := bruteForce(truth, edges, plain)
		e := testenv.Fit(t, estimator, s)
		for _, m := range []metrics.Distance{metrics.L1, metrics.ISE, metrics.Hellinger, metrics.Sup, metrics.KS} {
			what := fmt.Sprintf("%s of %s at n = %d", m.Name(), estimator.Name(), s.Len())
			got := testenv.Measure(t, m, truth, e, s)
			if slices.Contains(strings.Fields(poles[truth.Name()]), m.Name()) {
				if !math.IsInf(got, 1) {
					t.Errorf("%s = %g, want +Inf", what, got)
				}
				continue
			}
			off := math.Abs(got/want[m.Name()] - 1)
			if w.note(m.Name(), off); !(off <= 0.003) {
				t.Errorf("%s = %.6g, brute force gives %.6g", what, got, want[m.Name()])
			}
		}
		// The same estimate as an opaque function. The promise is for a cell's
		// mean, which no single fit this close could break.
		if k, ok := estimator.(kernel.KDE); len(x) <= 4096 && (!ok || k.Kernel != kernel.Uniform) {
			off := math.Abs(testenv.Measure(t, metrics.L1, truth, sim.DensityFunc(plain.density), s)/want["l1"] - 1)
			if w.note("opaque l1", off); !(off <= 0.003) {
				t.Errorf("opaque l1 of %s at n = %d is off by %.2f%%", estimator.Name(), s.Len(), 100*off)
			}
		}
	}
}
