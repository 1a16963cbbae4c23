package plots

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUndrawablePointsAreLeftOut(t *testing.T) {
	good := []Point{{10, 2, 1, 3}, {1000, 1, nan, nan}}
	for name, kind := range kinds {
		bad := []Point{{nan, 1, 0, 9}, {inf, 1, 0, 9}, {0, 1, 0, 9}, {-5, 1, 0, 9}, {50, nan, 0, 9}, {60, -inf, 0, 9}}
		if name == "LogLog" {
			bad = append(bad, Point{70, 0, 0, 9}, Point{80, -1, 0, 9})
		}
		for _, f := range []Figure{{}, figure(points()), figure(points(bad...), rate(1, 2, 0))} {
			if _, err := kind(f, "svg"); !errors.Is(err, ErrEmpty) {
				t.Errorf("%s: got error %v, want ErrEmpty", name, err)
			}
		}
		want, _ := kind(figure(points(good...)), "svg")
		got, err := kind(figure(points(slices.Concat(good[:1], bad, good[1:])...), Reference{Exponent: nan}), "svg")
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: undrawable points changed the figure, error %v", name, err)
		}
	}
}

func TestAwkwardNumbers(t *testing.T) {
	values := []float64{
		nan, inf, -inf, 0, -1, -0.4, 1, math.Nextafter(1, 2), 1.00001, 2, 1e3,
		1e-300, 1e300, -1e300, math.SmallestNonzeroFloat64, math.MaxFloat64, -math.MaxFloat64,
	}
	rng := rand.New(rand.NewPCG(3, 4))
	pick := func() float64 { return values[rng.IntN(len(values))] }
	drawn := 0
	for range 300 {
		var f Figure
		for range 1 + rng.IntN(2) {
			s := Series{Style: int(rng.Uint64()), Fit: &Power{pick(), pick()}}
			for range rng.IntN(5) {
				s.Points = append(s.Points, Point{pick(), pick(), pick(), pick()})
			}
			f.Series = append(f.Series, s)
			f.References = append(f.References, Reference{Plain("r"), pick(), rng.IntN(4) - 1})
		}
		for name, kind := range kinds {
			svg, err := kind(f, "svg")
			if errors.Is(err, ErrEmpty) {
				continue
			}
			drawn++
			if err != nil || bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) || bytes.Contains(svg, []byte("e+")) {
				t.Fatalf("%s of %+v: error %v, or a coordinate far off the page", name, f, err)
			}
		}
	}
	if drawn < 300 {
		t.Errorf("only %d figures were drawn", drawn)
	}
}
