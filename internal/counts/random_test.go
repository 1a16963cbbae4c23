package counts

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// checkLaw compares draws with the law whose neighbouring masses have the ratio
// p(k+1)/p(k), by χ² over classes that expect at least 200.
func checkLaw(t *testing.T, name string, draw func() float64, lo, hi float64, ratio func(k float64) float64) {
	t.Helper()
	const draws = 100_000
	logs, top, total := make([]float64, int(hi-lo)+1), 0.0, 0.0
	for i := 1; i < len(logs); i++ {
		logs[i] = logs[i-1] + math.Log(ratio(lo+float64(i-1)))
		top = max(top, logs[i])
	}
	for _, l := range logs {
		total += math.Exp(l - top)
	}
	seen := make([]float64, len(logs))
	for range draws {
		seen[int(draw()-lo)]++
	}
	var chi, classes, got, want, passed float64
	for i, l := range logs {
		expected := draws * math.Exp(l-top) / total
		got, want, passed = got+seen[i], want+expected, passed+expected
		if want >= 200 && draws-passed >= 200 || i == len(logs)-1 {
			chi, classes, got, want = chi+(got-want)*(got-want)/want, classes+1, 0, 0
		}
	}
	if p := (distuv.ChiSquared{K: classes - 1}).Survival(chi); !(p > 1e-4) {
		t.Errorf("%s: χ² = %.1f on %v classes, p = %.2g", name, chi, classes, p)
	}
}

func TestBinomial(t *testing.T) {
	for i, c := range []struct{ n, p float64 }{
		{5, 0.3}, {9, 0.5}, {64, 0.5}, {1000, 0.5}, {21, 0.49}, {100, 0.9}, {3000, 0.4}, {39000, 0.5}, {41000, 0.5}, {1e7, 0.499},
		{0x1p44, 1e-13}, {0x1p44, 1e-12}, {0x1p44, 1e-10}, {0x1p44, 1 - 0x1p-30}, {0x1p32, 0.5},
	} {
		src, reach := newStream(1, uint64(i)), math.Ceil(7*math.Sqrt(c.n*c.p*(1-c.p)))+10
		mean := math.Round(c.n * c.p)
		checkLaw(t, "binomial", func() float64 { return src.binomial(c.n, c.p) }, max(mean-reach, 0), min(mean+reach, c.n),
			func(k float64) float64 { return (c.n - k) / (k + 1) * c.p / (1 - c.p) })
	}
}

func TestNormal(t *testing.T) {
	src := newStream(3, 0)
	mass := func(k float64) float64 { return math.Erfc(k/8/math.Sqrt2) - math.Erfc((k+1)/8/math.Sqrt2) }
	for range 10 {
		checkLaw(t, "normal", func() float64 { return math.Floor(8 * math.Abs(src.normal())) }, 0, 60, func(k float64) float64 { return mass(k+1) / mass(k) })
	}
	beyond := 0.0
	for range 4_000_000 {
		if src.normal() > 4 {
			beyond++
		}
	}
	if want := 2e6 * math.Erfc(4/math.Sqrt2); math.Abs(beyond-want) > 4*math.Sqrt(want) {
		t.Errorf("%v values lie beyond 4, not about %.0f", beyond, want)
	}
}

func TestHypergeometric(t *testing.T) {
	for i, c := range []struct{ marked, total, drawn float64 }{
		{4, 20, 9}, {30, 100, 70}, {200, 1000, 480}, {6000, 30000, 15000}, {2e11, 1e12, 7000}, {2e11, 1e12, 50},
	} {
		src, mean := newStream(2, uint64(i)), math.Round(c.drawn*c.marked/c.total)
		reach := math.Ceil(7*math.Sqrt(mean)) + 10
		checkLaw(t, "hypergeometric", func() float64 { return src.hypergeometric(c.marked, c.total, c.drawn) },
			max(mean-reach, 0, c.drawn+c.marked-c.total), min(mean+reach, c.marked, c.drawn), func(k float64) float64 {
				return (c.marked - k) * (c.drawn - k) / ((k + 1) * (c.total - c.marked - c.drawn + k + 1))
			})
	}
}
