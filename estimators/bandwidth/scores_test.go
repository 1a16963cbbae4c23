package bandwidth

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

// eachSample covers smooth, spiky and heavy-tailed data, a pole and a far outlier.
func eachSample(t *testing.T, n int, test func(name string, s *sim.Sample, x []float64)) {
	for i, truth := range []sim.Truth{truths.Normal(0, 1), truths.MarronWand(10), truths.Cauchy(0, 1), truths.Gamma(0.5, 1), truths.Uniform(0, 1)} {
		x, _ := testenv.Draw(t, truth, n, 1).Values(nil)
		if i == 4 {
			x[0] = 1e18
		}
		test(truth.Name(), testenv.Sample(t, x...), x)
	}
}

func phi(d, h float64) float64 { return math.Exp(-d*d/(2*h*h)) / (h * math.Sqrt(2*math.Pi)) }

// checkLeast fails unless h scores as well, to within tol, as its neighbours
// and as 21 values from lo to hi.
func checkLeast(t *testing.T, name string, h, lo, hi, tol float64, score func(h float64) float64) {
	t.Helper()
	others := []float64{h * 0.98, h * 1.02}
	for k := range 21 {
		others = append(others, lo*math.Pow(hi/lo, float64(k)/20))
	}
	got := score(h)
	for _, other := range others {
		if value := score(other); got > value+tol*math.Abs(value) {
			t.Errorf("%s: h = %v scores %v, and h = %v scores %v", name, h, got, other, value)
		}
	}
}

func TestLSCVMinimisesThePairSum(t *testing.T) {
	eachSample(t, testenv.Pick(120, 1000), func(name string, s *sim.Sample, x []float64) {
		lo, hi, _ := KernelRange(s)
		n := float64(len(x))
		checkLeast(t, name, selected(t, LSCV, x...), lo, hi*2/3, 1e-6, func(h float64) (sum float64) {
			for i, p := range x {
				for _, q := range x[:i] {
					sum += 2*phi(p-q, math.Sqrt2*h)/(n*n) - 4*phi(p-q, h)/(n*(n-1))
				}
			}
			return sum + phi(0, math.Sqrt2*h)/n
		})
	})
}

func TestDoubleMinimisesTheDirectIntegral(t *testing.T) {
	eachSample(t, testenv.Pick(30, 300), func(name string, s *sim.Sample, x []float64) {
		lo, hi, _ := KernelRange(s)
		x = slices.Sorted(slices.Values(x))
		checkLeast(t, name, selected(t, Double, x...), lo, hi, 1e-3, func(h float64) (sum float64) {
			// Each cluster is integrated from its own origin.
			for rest := x; len(rest) > 0; {
				k := 1
				for k < len(rest) && rest[k]-rest[k-1] < 30*h {
					k++
				}
				for at := -15 * h; at < rest[k-1]-rest[0]+15*h; at += h / 12 {
					difference := 0.0
					for _, v := range rest[:k] {
						if d := at - (v - rest[0]); math.Abs(d) < 15*h {
							difference += phi(d, h) - 2*phi(d, 2*h) + phi(d, math.Sqrt(8)*h)
						}
					}
					sum += math.Abs(difference) * h / 12
				}
				rest = rest[k:]
			}
			return sum
		})
	})
}

// The score is level from h = 1 to 4, and has a false minimum near 8.
func TestDoubleFindsNarrowClusters(t *testing.T) {
	truth, _ := truths.Parse("bd26")
	if h, err := Double.Select(testenv.Draw(t, truth, 1000, 1)); !(h < 0.1) {
		t.Errorf("h = %v (%v) is wider than the clusters", h, err)
	}
}

// isjExcess is h over the plug-in bandwidth derived from it, less 1.
func isjExcess(x []float64, h float64) float64 {
	n := float64(len(x))
	q := pairSum(x, 7, math.Sqrt2*h) * (n - 1) / n
	for k := 6; k >= 2; k-- {
		odd := []float64{2: 3, 15, 105, 945, 10395}[k]
		v := math.Pow(2*(1+math.Pow(2, -float64(k)-0.5))*odd/(3*math.Sqrt(2*math.Pi)*n*q), 2/float64(3+2*k))
		q = pairSum(x, k, math.Sqrt(2*v)) * (n - 1) / n
	}
	return h/math.Pow(2*math.SqrtPi*n*q, -0.2) - 1
}

func TestISJIsTheFirstRoot(t *testing.T) {
	eachSample(t, testenv.Pick(80, 600), func(name string, s *sim.Sample, x []float64) {
		h, err := ISJ.Select(s)
		if err != nil {
			t.Fatal(err)
		}
		_, hi, _ := KernelRange(s)
		unit, end := hi/3/1.06, 0.99*h
		if slices.Contains(s.TakeFlags(), flagNoRoot) {
			end = 4 * unit
			if h != selected(t, SJ, x...) {
				t.Errorf("%s: the fallback is not SJ", name)
			}
		} else if excess := isjExcess(x, h); math.Abs(excess) > 1e-3 {
			t.Errorf("%s: h = %v is off by %v", name, h, excess)
		}
		previous := 0.0
		for k := range 9 {
			at := 0.04 * unit * math.Pow(end/(0.04*unit), float64(k)/8)
			excess := isjExcess(x, at)
			if previous < 0 && excess > 0 {
				t.Errorf("%s: h = %v, but a root lies below %v", name, h, at)
			}
			previous = excess
		}
	})
	s := testenv.Sample(t, 0, 1)
	if h, _ := ISJ.Select(s); !slices.Equal(s.TakeFlags(), []string{flagNoRoot}) || h != selected(t, SJ, 0, 1) {
		t.Errorf("two values: h = %v with no flag", h)
	}
}

// This sample is large enough to be binned once, for all the pilots.
func TestSharedBinningKeepsPairSums(t *testing.T) {
	x, _ := testenv.Draw(t, truths.StudentT(4), 150, 1).Values(nil)
	r := newPairs(testenv.Sample(t, slices.Repeat(x, 100)...), 1, rebin.ManyPilots)
	r.Unit = 1
	for _, a := range []float64{1.1, 0.4, 0.13, 0.01} {
		for _, k := range []int{0, 2, 7} {
			// An error of 1% in the seventh changes ISJ's h by far less.
			if got, want := r.Roughness(k, a), pairSum(x, k, a)*149/150; math.Abs(got/want-1) > []float64{0: 1e-4, 2: 2e-3, 7: 1e-2}[k] {
				t.Errorf("k = %d, a = %g: %v, want %v", k, a, got, want)
			}
		}
	}
}

func TestTiesPutLSCVOnItsEdge(t *testing.T) {
	x, _ := testenv.Draw(t, truths.Normal(0, 1), 1000, 1).Values(nil)
	for i := range x {
		x[i] = math.Round(10*x[i]) / 10
	}
	s := testenv.Sample(t, x...)
	lo, _, _ := KernelRange(s)
	if h, err := LSCV.Select(s); h != lo || !slices.Equal(s.TakeFlags(), []string{FlagLow}) {
		t.Errorf("h = %v, %v; want %v and a flag", h, err, lo)
	}
}

func TestSearch(t *testing.T) {
	valley := func(at float64) func(float64) (float64, error) {
		return func(h float64) (float64, error) { return 1 + math.Pow(math.Log(h/at), 2), nil }
	}
	for name, c := range map[string]struct {
		search Search
		score  func(float64) (float64, error)
		want   float64
		flags  []string
	}{
		"inside":        {Search{Lo: 1, Hi: 10}, valley(3), 3, nil},
		"just inside":   {Search{Lo: 1, Hi: 10}, valley(1.05), 1.05, nil},
		"below":         {Search{Lo: 1, Hi: 10}, valley(0.1), 1, []string{FlagLow}},
		"above":         {Search{Lo: 1, Hi: 10}, valley(30), 10, []string{FlagHigh}},
		"one point":     {Search{Lo: 2, Hi: 2}, valley(3), 2, []string{FlagHigh}},
		"widened down":  {Search{Lo: 1, Hi: 16, Widen: true, Rise: 1.5}, valley(0.01), 0.01, nil},
		"widened up":    {Search{Lo: 1, Hi: 16, Widen: true}, valley(50), 50, nil},
		"never turning": {Search{Lo: 1, Hi: 16, Widen: true}, valley(1e-9), 1, []string{FlagLow}},
		"far above":     {Search{Lo: 1, Hi: 16, Widen: true}, valley(1e9), 128, []string{FlagHigh}},
		"some fail": {Search{Lo: 1, Hi: 10}, func(h float64) (float64, error) {
			if h > 6 {
				return 0, errors.New("too wide")
			}
			return valley(3)(h)
		}, 3, []string{FlagFailed}},
	} {
		s := testenv.Sample(t, 0)
		h, err := c.search.Minimize(s, c.score)
		if flags := s.TakeFlags(); err != nil || !(math.Abs(h/c.want-1) < 0.005) || !slices.Equal(flags, c.flags) {
			t.Errorf("%s: h = %v, flags %q, %v", name, h, flags, err)
		}
	}
}

func ExampleSelect() {
	s, _ := sim.NewSample([]float64{0, 1, 3, 4, 9})
	h, _ := Select(Silverman, s)
	fmt.Printf("%.4f\n", h)
	// Output: 1.4604
}
