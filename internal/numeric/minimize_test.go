package numeric

import (
	"math"
	"testing"
)

func TestMinimize(t *testing.T) {
	for _, c := range []struct {
		name       string
		f          func(float64) float64
		a, b, want float64
		calls      int
	}{
		{"parabola", func(x float64) float64 { return (x - 1) * (x - 1) }, -3, 4, 1, 8},
		{"smooth", func(x float64) float64 { return math.Exp(x) - 2*x }, 5, -5, math.Ln2, 20},
		{"kink", func(x float64) float64 { return math.Abs(x - 0.3) }, 0, 1, 0.3, 35},
		{"end", math.Exp, 0, 1, 0, 35},
		{"NaN in part", func(x float64) float64 { return x - math.Log(x) }, -3, 3, 1, 35},
	} {
		calls := 0
		x, fx := Minimize(func(x float64) float64 { calls++; return c.f(x) }, c.a, c.b, 1e-6)
		if math.Abs(x-c.want) > 1e-6 || fx != c.f(x) || calls > c.calls {
			t.Errorf("%s: f(%v) = %v in %d calls, want x = %v in %d", c.name, x, fx, calls, c.want, c.calls)
		}
	}
}

func TestScan(t *testing.T) {
	ripples := func(x float64) float64 { return (x-7)*(x-7)/50 - math.Cos(3*(x-7)) }
	if x, _ := Scan(ripples, -10, 10, 60, 1e-6); math.Abs(x-7) > 1e-6 {
		t.Errorf("global minimum at %v, want 7", x)
	}
	if x, _ := Scan(math.Exp, 0.1, 0.7, 5, 1e-6); x != 0.1 {
		t.Errorf("rising function: %v, want the left end", x)
	}
	if x, _ := Scan(math.Cos, 0.1, 0.7, 5, 1e-6); x != 0.7 {
		t.Errorf("falling function: %v, want the right end", x)
	}
}
