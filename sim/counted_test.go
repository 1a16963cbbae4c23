package sim_test

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

func counted(t rapid.TB, truth sim.Truth, n, replicate int) *sim.Sample {
	t.Helper()
	s, err := sim.Model{Truth: truth, Counts: true}.Draw(1, n, replicate)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// refined returns every value of a small sample of counts.
func refined(s *sim.Sample) (values []float64) {
	x, weights, _ := s.Weighted(0)
	for i, w := range weights {
		values = append(values, slices.Repeat(x[i:i+1], int(w))...)
	}
	return values
}

func TestCountsAreOneSample(t *testing.T) {
	laws := []sim.Truth{truths.Normal(3, 2), truths.Uniform(0.1, 0.7), truths.BerlinetDevroye(8), truths.BerlinetDevroye(9), truths.Poisson(3)}
	testenv.Property(t, func(r *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 9, 2000}).Draw(r, "n")
		s := counted(r, rapid.SampledFrom(laws).Draw(r, "truth"), n, rapid.IntRange(1, 99).Draw(r, "replicate"))
		origin, width, p := rapid.Float64Range(-1, 1).Draw(r, "origin"), rapid.Float64Range(1e-3, 3).Draw(r, "width"), rapid.Float64Range(0, 1).Draw(r, "p")
		bins, err := s.Bins(origin, width)
		lattice, errLattice := s.Lattice(origin, width, 3)
		x := refined(s)
		if err != nil || errLattice != nil || len(x) != n || !slices.IsSorted(x) {
			r.Fatalf("%d values of %d; %v, %v", len(x), n, err, errLattice)
		}
		values := testenv.Sample(t, x...)
		want, _ := values.Bins(origin, width)
		if !reflect.DeepEqual(testenv.Occupied(bins), testenv.Occupied(want)) || !slices.Equal(bins.Remote, want.Remote) {
			r.Errorf("the bins are not those of the values")
		}
		if lo, hi := s.Range(); lo != x[0] || hi != x[n-1] || s.Quantile(p) != values.Quantile(p) {
			r.Errorf("the range or a quantile is not that of the values")
		}
		mean, sd := s.Moments()
		if wantMean, wantSD := values.Moments(); math.Hypot(mean-wantMean, sd-wantSD) > 0.02*wantSD/math.Sqrt(float64(n)) {
			r.Errorf("moments %g and %g, not %g and %g", mean, sd, wantMean, wantSD)
		}
		total, end := float64(len(lattice.Remote)), math.MinInt
		for _, run := range lattice.Runs {
			if run.First < end || slices.Max(run.Y[:3]) != 0 || slices.Max(run.Y[len(run.Y)-3:]) != 0 {
				r.Errorf("the lattice's runs overlap, or are not padded")
			}
			end = run.First + len(run.Y)
			for _, y := range run.Y {
				total += y
			}
		}
		if math.Abs(total-float64(n)) > 1e-9*float64(n) {
			r.Errorf("the lattice holds %g of %d", total, n)
		}
	})
}

// At n = 2^40 a χ² test sees a relative error of about 1e-5 in the masses.
func TestCountsFollowTheTruth(t *testing.T) {
	const n, origin, width = 1 << 40, 0.0123, 0.0371
	laws := []sim.Truth{truths.MarronWand(10), truths.Uniform(0.1, 0.7), truths.StudentT(5), truths.Gamma(0.1, 1), truths.BerlinetDevroye(25)}
	for k := 1; k <= 28 && testenv.Long(); k++ {
		if k != 6 && k != 9 && k != 10 && k != 20 { // these spread too widely
			laws = append(laws, truths.BerlinetDevroye(k))
		}
	}
	for _, truth := range laws {
		bins, err := counted(t, truth, n, 1).Bins(origin, width)
		if err != nil {
			t.Fatal(err)
		}
		var chi, classes, total float64
		for k, count := range testenv.Occupied(bins) {
			total += count
			if want := n * (testenv.At(truth.CDF, bins.Node(k+1)) - testenv.At(truth.CDF, bins.Node(k))); want > 20 {
				chi, classes = chi+(count-want)*(count-want)/want, classes+1
			}
		}
		if z := (chi - classes + 1) / math.Sqrt(2*classes); total != n || math.Abs(z) > 4 {
			t.Errorf("%s: %.0f values, and χ² is %.1f standard deviations off", truth.Name(), total, z)
		}
	}
}

// Weighted points split crowded cells level by level, and bins one by one.
func TestViewsOfManyCountsAgree(t *testing.T) {
	s := counted(t, truths.Uniform(0, 1), 1<<40, 1)
	x, weights, _ := s.Weighted(0x1p-12)
	sums := map[int]float64{}
	for i, v := range x {
		sums[int(v*0x1p12)] += weights[i]
	}
	if bins, _ := s.Bins(0, 0x1p-12); !maps.EqualFunc(testenv.Occupied(bins), sums, func(a, b float64) bool { return math.Abs(a-b) < 2 }) {
		t.Error("the weighted points are not those of the bins")
	}
}

func TestCountsWithNoise(t *testing.T) {
	const n = 1 << 40
	s, err := sim.Model{Truth: truths.Exponential(1), Noise: truths.Laplace(0, 0.5), Counts: true}.Draw(1, n, 1)
	if err != nil {
		t.Fatal(err)
	}
	// The variance is 1.5, and the fourth central moment 13.5.
	if mean, sd := s.Moments(); math.Abs(mean-1) > 4*math.Sqrt(1.5/n) || math.Abs(sd*sd-1.5) > 4*math.Sqrt(11.25/n) || s.Noise() == nil {
		t.Errorf("mean %.9g, variance %.9g, noise %v", mean, sd*sd, s.Noise())
	}
}

func TestCountedFolds(t *testing.T) {
	s := counted(t, truths.Normal(0, 1), 5003, 1)
	var all []float64
	for k := range 5 {
		rest, fold, err := s.CountedFold(k, 5)
		if err != nil {
			t.Fatal(err)
		}
		x := refined(fold)
		both := slices.Sorted(slices.Values(append(refined(rest), x...)))
		if len(x) != fold.Len() || len(x) < 1000 || len(x) > 1001 || !slices.Equal(both, refined(s)) {
			t.Errorf("fold %d has %d values, or it and the rest are not the sample", k, len(x))
		}
		all = append(all, x...)
	}
	if slices.Sort(all); !slices.Equal(all, refined(s)) {
		t.Error("the folds do not partition the sample")
	}

	// A fold is a sample of its own size, independent of the rest.
	rest, fold, _ := counted(t, truths.Uniform(0, 1), 5<<30, 1).CountedFold(2, 5)
	a, _ := rest.Bins(0, 1.0/512)
	b, _ := fold.Bins(0, 1.0/512)
	var squares, products float64
	for k, count := range b.Runs[0].Y {
		y, z := (a.Runs[0].Y[k]-0x1p23)/math.Sqrt(0x1p23), (count-0x1p21)/math.Sqrt(0x1p21)
		squares, products = squares+z*z/512, products+y*z/512
	}
	if math.Abs(squares-1) > 4/16.0 || math.Abs(products) > 4/math.Sqrt(512) {
		t.Errorf("a fold's counts have the variance %.3f, and the covariance %.3f with the rest", squares, products)
	}
}

func TestCountsRefuse(t *testing.T) {
	s := counted(t, truths.Cauchy(0, 1), 1<<40, 1)
	_, values := s.Values(nil)
	_, sorted := s.Sorted(nil)
	_, bins := s.Bins(0, 1e-4)
	_, lattice := s.Lattice(0, 1e-3, 20)
	_, _, weighted := s.Weighted(0)
	_, size := sim.Model{Truth: truths.Normal(0, 1), Counts: true}.Draw(1, sim.MaxCounts+1, 1)
	for i, err := range []error{values, sorted, s.Batches(nil), bins, lattice, weighted, size} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

type renamed struct{ sim.Truth }

func (renamed) Name() string { return "mine" }

func TestRedrawForgets(t *testing.T) {
	var s sim.Sample
	for _, m := range []sim.Model{
		{Truth: renamed{truths.Uniform(0, 1)}, Counts: true}, {Truth: renamed{truths.Uniform(2, 3)}, Counts: true},
		{Truth: truths.Uniform(4, 5)}, {Truth: truths.Uniform(6, 7), Counts: true},
	} {
		if err := s.Redraw(m, m.Key(1, 100, 1)); err != nil {
			t.Fatal(err)
		}
		if mean, _ := s.Moments(); s.Counted() != m.Counts || math.Floor(mean) != m.Truth.Shape().Lo {
			t.Errorf("the mean is %g on %v", mean, m.Truth.Shape())
		}
	}
}
