package numeric

import (
	"math"
	"testing"
)

func TestRoot(t *testing.T) {
	for _, c := range []struct {
		name       string
		f          func(float64) float64
		a, b, want float64
		calls      int
	}{
		{"cosine", math.Cos, 0, 3, math.Pi / 2, 9},
		{"exponential", func(x float64) float64 { return math.Exp(x) - 10 }, 9, -5, math.Ln10, 14},
		{"flat", func(x float64) float64 { return math.Pow(x-1, 9) }, -3, 2, 1, 60},
	} {
		calls := 0
		got := Root(func(x float64) float64 { calls++; return c.f(x) }, c.a, c.b, c.f(c.a), c.f(c.b), 1e-12)
		if math.Abs(got-c.want) > 1e-12 || calls > c.calls {
			t.Errorf("%s: %v after %d calls, want %v within %d", c.name, got, calls, c.want, c.calls)
		}
	}
}

func TestThreshold(t *testing.T) {
	for _, want := range []float64{-1e300, -1, -5e-324, 0, 1e-200, math.Pi, math.MaxFloat64} {
		if got := Threshold(math.Inf(-1), math.Inf(1), func(x float64) bool { return x >= want }); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
