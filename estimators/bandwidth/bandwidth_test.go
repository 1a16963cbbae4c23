package bandwidth

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/truths"
)

var dataDriven = []Rule{Normal, Silverman, SJ, LSCV, ISJ, Double, Scott, FD, Wand}

func selected(t *testing.T, r Rule, x ...float64) float64 {
	t.Helper()
	h, err := Select(r, testenv.Sample(t, x...))
	if err != nil {
		t.Fatalf("%s: %v", r, err)
	}
	return h
}

func TestFormulas(t *testing.T) {
	x, sd := []float64{0, 1, 3, 4, 9}, math.Sqrt(12.3)
	for rule, want := range map[Rule]float64{
		Silverman: 1.460377, Normal: 1.0592238 * sd * 0.7247797, Scott: 3.4908302 * sd * 0.5848035, FD: 6 * 0.5848035,
		Fixed(2): 2, Power{2, -1}: 0.4,
	} {
		if got := selected(t, rule, x...); math.Abs(got/want-1) > 1e-6 {
			t.Errorf("%s = %v, want %v", rule, got, want)
		}
	}
}

func TestUnitsAndOriginDoNotMatter(t *testing.T) {
	for _, rule := range dataDriven {
		want := selected(t, rule, 0, 1, 3, 4, 9)
		for _, k := range []float64{1e-120, 1e-6, 1e6, 1e120} {
			if got := selected(t, rule, 1e3*k, 1001*k, 1003*k, 1004*k, 1009*k) / k; math.Abs(got/want-1) > 1e-8 {
				t.Errorf("%s at scale %g: %v, want %v", rule, k, got, want)
			}
		}
	}
}

func TestTiesFallBackAloud(t *testing.T) {
	tied := []float64{3, 3, 3, 3, 3, 3, 8}
	if got := selected(t, Silverman, tied...); math.Abs(got-1.152508) > 1e-6 {
		t.Errorf("silverman = %v", got)
	}
	for _, rule := range []Rule{Silverman, SJ, FD, Wand} {
		s := testenv.Sample(t, tied...)
		if _, err := Select(rule, s); err != nil || len(s.TakeFlags()) != 1 {
			t.Errorf("%s did not flag its fallback (%v)", rule, err)
		}
	}
}

func TestNoSpreadIsANamedFailure(t *testing.T) {
	for _, rule := range dataDriven {
		for _, x := range [][]float64{{5}, {5, 5, 5}, {0.1, 0.1, 0.1}} {
			if h, err := Select(rule, testenv.Sample(t, x...)); err == nil || !strings.Contains(err.Error(), "two different values") {
				t.Errorf("%s of %v = %v, %v", rule, x, h, err)
			}
		}
	}
}

// pairSum is roughness.of from its definition, over n(n-1) in place of n².
func pairSum(x []float64, k int, a float64) (sum float64) {
	for _, p := range x {
		for _, q := range x {
			u := (p - q) / a
			if math.Abs(u) > 40 {
				continue
			}
			previous, hermite := 0.0, 1.0
			for j := range 2 * k {
				previous, hermite = hermite, u*hermite-float64(j)*previous
			}
			sum += float64(1-k%2*2) * hermite * math.Exp(-u*u/2)
		}
	}
	n := float64(len(x))
	return sum / (n * (n - 1) * math.Pow(a, float64(2*k+1)) * math.Sqrt(2*math.Pi))
}

// The bandwidth solves the unbinned equation, on spiky and heavy-tailed data too.
func TestSheatherJonesSolvesItsEquation(t *testing.T) {
	for _, truth := range []sim.Truth{truths.Normal(0, 1), truths.MarronWand(10), truths.BerlinetDevroye(9), truths.BerlinetDevroye(14), truths.BerlinetDevroye(26)} {
		for _, size := range []int{2, 10, 500} {
			x, _ := testenv.Draw(t, truth, size, 1).Values(nil)
			if size == 10 {
				x = append(x, 1e18)
			}
			s, n := testenv.Sample(t, x...), float64(len(x))
			_, sd := s.Moments()
			scale, h := min(sd, (s.Quantile(0.75)-s.Quantile(0.25))/1.349), selected(t, SJ, x...)
			pilot := 1.357 * math.Pow(pairSum(x, 2, 1.24*scale*math.Pow(n, -1.0/7))/pairSum(x, 3, 1.23*scale*math.Pow(n, -1.0/9)), 1.0/7)
			if right := math.Pow(2*math.SqrtPi*n*pairSum(x, 2, pilot*math.Pow(h, 5.0/7)), -0.2); math.Abs(right/h-1) > 1e-3 {
				t.Errorf("%s, n = %g: h = %v, and the right side is %v", truth.Name(), n, h, right)
			}
		}
	}
}

// At these sizes the number of pairs overflows 32 bits.
func TestPlugInRulesApproachTheirLimits(t *testing.T) {
	for _, n := range []int{50_000, 2_000_000} {
		s := testenv.Draw(t, truths.Normal(0, 1), n, 1)
		for rule, limit := range map[Rule]Rule{SJ: Normal, Wand: Scott} {
			got, _ := rule.Select(s)
			if want, _ := limit.Select(s); !(math.Abs(got/want-1) < 0.05) {
				t.Errorf("n = %d: %s = %v, and the normal reference is %v", n, rule, got, want)
			}
		}
	}
}

func TestParse(t *testing.T) {
	choices := []string{"sj", "fd"}
	for text, want := range map[string]Rule{
		"0.25": Fixed(0.25), "1/4": Fixed(0.25), "sj": SJ, "fd": FD,
		"0.8*n^-0.2": Power{0.8, -0.2}, "n^(-1/5)": Power{1, -0.2}, "2 * n^-1/4": Power{2, -0.25},
	} {
		got, err := parse(text, choices)
		if again, _ := parse(want.String(), choices); err != nil || got != want || again != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if slices.ContainsFunc([]string{"scott", "nan", "2*n", "x*n^-1", "n^", "inf"}, func(text string) bool {
		_, err := parse(text, choices)
		return err == nil
	}) {
		t.Error("bad text was accepted")
	}
}
