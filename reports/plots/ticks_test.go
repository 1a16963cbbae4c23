package plots

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

// spell writes t with ^ before each raised span.
func spell(t Text) string {
	var s string
	for _, span := range t {
		if span.Raised {
			s += "^"
		}
		s += span.Text
	}
	return s
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		log    bool
		lo, hi float64
		n      int
		want   string
		minor  int
	}{
		{true, 90, 2.1e5, 8, "10^2 10^3 10^4 10^5", 26},
		{true, 0.0015, 0.25, 8, "10^−2 10^−1", 17},
		{true, 0.5e-12, 2, 8, "10^−12 10^−10 10^−8 10^−6 10^−4 10^−2 10^0", 6},
		{true, 1e-305, 1e305, 8, "10^−300 10^−200 10^−100 10^0 10^100 10^200 10^300", 0},
		{true, 0.015, 0.25, 8, "0.02 0.05 0.1 0.2", 6},
		{true, 0.95e5, 5.5e6, 5, "10^5 10^6", 12},
		{true, 0.0019, 0.0081, 8, "0.002 0.003 0.004 0.005 0.006 0.007 0.008", 0},
		{true, 1.95e-200, 2.25e-200, 4, "2.0×10^−200 2.1×10^−200 2.2×10^−200", 0},
		{false, -0.55, 0.15, 8, "−0.5 −0.4 −0.3 −0.2 −0.1 0.0 0.1", 0},
		{false, -2.5e-9, 1.5e-9, 4, "−2×10^−9 −1×10^−9 0 1×10^−9", 0},
	} {
		a := newAxis(test.log)
		a.cover(a.coord(test.lo))
		a.cover(a.coord(test.hi))
		var labels []string
		minor := 0
		for _, tick := range a.ticks(test.n) {
			if tick.label == nil {
				minor++
			} else {
				labels = append(labels, spell(tick.label))
			}
		}
		if got := strings.Join(labels, " "); got != test.want || minor != test.minor {
			t.Errorf("%g to %g: got %q and %d minor ticks, want %q and %d", test.lo, test.hi, got, minor, test.want, test.minor)
		}
	}
}

// Whatever the range, two or more labels say truly where they are.
func TestTicksReadTrue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	between := func(lo, hi float64) float64 { return lo + (hi-lo)*rng.Float64() }
	for i := range 4000 {
		a := newAxis(i%2 == 0)
		exp := between(-1, 1) * []float64{7, 7, 280, 280}[i%4]
		if a.log {
			a.cover(exp)
			a.cover(exp + math.Pow(10, between(-7, 1.3)))
		} else {
			v := math.Copysign(math.Pow(10, exp), between(-1, 1))
			a.cover(v)
			a.cover(v - v*math.Pow(10, between(-8, 1)))
		}
		a = a.widen(0)

		labelled := 0
		for _, tick := range setTicks(a, a.log, vg.Point{X: leastWidth, Y: leastHeight}) {
			if tick.unit < -1e-6 || tick.unit > 1+1e-6 {
				t.Fatalf("%+v: tick at %g of the axis", a, tick.unit)
			}
			var s string
			for _, l := range tick.label.letters {
				if l.size < tickSize && !strings.Contains(s, "^") {
					s += "^"
				}
				s += string(l.r)
			}
			if s == "" {
				continue
			}
			labelled++
			v, err := strconv.ParseFloat(strings.NewReplacer("−", "-", "×10^", "e", "10^", "1e").Replace(s), 64)
			if err != nil || math.Abs(a.unit(a.coord(v))-tick.unit.Points()) > 1e-4 {
				t.Fatalf("%+v: label %s at %g of the axis", a, s, tick.unit)
			}
		}
		if labelled < 2 {
			t.Fatalf("%+v: %d labels", a, labelled)
		}
	}
}

func TestCrowdedAxisKeepsItsLastLabel(t *testing.T) {
	a := newAxis(true)
	a.cover(a.coord(92))
	a.cover(a.coord(435))
	var labelled []bool
	for _, tick := range setTicks(a, true, vg.Point{X: 80, Y: 80}) {
		labelled = append(labelled, tick.label.Size().X > 0)
	}
	if want := []bool{true, true, false, true}; !slices.Equal(labelled, want) {
		t.Errorf("100, 200, 300 and 400 are labelled %v, want %v", labelled, want)
	}
}
