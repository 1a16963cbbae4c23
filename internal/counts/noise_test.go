package counts_test

import (
	"math"
	"testing"

	"github.com/ratebench/ratebench/internal/counts"
	"github.com/ratebench/ratebench/internal/testenv"
)

func batch(f func(float64) float64) func(dst, x []float64) {
	return func(dst, x []float64) {
		for i, v := range x {
			dst[i] = f(v)
		}
	}
}

func phi(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func bell(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }

func normal(sd float64) counts.Law {
	return counts.Law{CDF: batch(func(x float64) float64 { return phi(x / sd) }), Density: batch(func(x float64) float64 { return bell(x/sd) / sd }), Lo: math.Inf(-1), Hi: math.Inf(1)}
}

func cauchy(scale float64) counts.Law {
	return counts.Law{
		CDF:     batch(func(x float64) float64 { return math.Atan2(scale, -x) / math.Pi }),
		Density: batch(func(x float64) float64 { return scale / math.Pi / (scale*scale + x*x) }), Lo: math.Inf(-1), Hi: math.Inf(1),
	}
}

// power has the CDF x^a on [0, 1].
func power(a float64) counts.Law {
	return counts.Law{
		CDF:     batch(func(x float64) float64 { return math.Pow(min(max(x, 0), 1), a) }),
		Density: batch(func(x float64) float64 { return a * math.Pow(x, a-1) }), Hi: 1, Points: []float64{0, 1},
	}
}

func TestConvolve(t *testing.T) {
	ramp := func(z float64) float64 { return z*phi(z) + bell(z) }
	root := func(x float64) float64 { return 2.0/3*math.Pow(min(max(x, 0), 1), 1.5) + max(x-1, 0) }
	coin := counts.Law{Density: batch(func(float64) float64 { return 0.5 }), Hi: 1, Points: []float64{0, 1}, Discrete: true}
	for name, c := range map[string]struct {
		x, z counts.Law
		want func(float64) float64
	}{
		"normals":     {normal(0.6), normal(0.8), phi},
		"small noise": {normal(1), normal(1e-4), func(y float64) float64 { return phi(y / math.Hypot(1, 1e-4)) }},
		"heavy tails": {cauchy(1), cauchy(0.5), func(y float64) float64 { return math.Atan2(1.5, -y) / math.Pi }},
		"jumps":       {power(1), normal(0.5), func(y float64) float64 { return 0.5 * (ramp(2*y) - ramp(2*y-2)) }},
		"a pole":      {power(1), power(0.5), func(y float64) float64 { return root(y) - root(y-1) }},
		"atoms":       {coin, normal(1), func(y float64) float64 { return (phi(y) + phi(y-1)) / 2 }},
	} {
		if name == "heavy tails" && !testenv.Long() {
			continue
		}
		sum, err := counts.Convolve(c.x, c.z)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		worst := 0.0
		for y := -6.0; y < 6; y += 0.0137 {
			worst = max(worst, math.Abs(testenv.At(sum.CDF, y)-c.want(y)))
		}
		if t.Logf("%s: %.2g", name, worst); !(worst < 1e-14) {
			t.Errorf("%s: the CDF is off by %.2g", name, worst)
		}
	}
}

func TestTableRefusesAnImpreciseCDF(t *testing.T) {
	for name, cdf := range map[string]func(float64) float64{
		"rounded": func(x float64) float64 { return math.Round(phi(x)*1e7) / 1e7 },
		"bent":    func(x float64) float64 { return phi(x) + 1e-6*bell(x)*math.Sin(3*x) },
		"short":   func(x float64) float64 { return 0.999 * phi(x) },
	} {
		l := normal(1)
		l.CDF = batch(cdf)
		if _, err := counts.NewTable(l, 1<<40); err == nil {
			t.Errorf("a %s CDF was taken at n = 2^40", name)
		}
		if _, err := counts.NewTable(l, 1<<10); (err != nil) != (name == "short") {
			t.Errorf("a %s CDF at n = 2^10: %v", name, err)
		}
	}
}
