package script

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

// FuzzReply checks that any bytes give an error, or a message that is written
// back the same and that yields an error or a finite grid.
func FuzzReply(f *testing.F) {
	for _, m := range []message{
		{kindGrid, []float64{0.5, 0, 1, 1, 2, 0, 1, 0.5, 0}, []string{"h"}},
		{kindFunction, []float64{1, 2, 3, 2}, nil},
		{kindError, nil, []string{"bad"}},
		{kindGrid, nil, []string{"", ""}},
	} {
		f.Add(m.append(nil))
	}
	f.Add(appendNumbers(nil, float64(kindValues), maxNumbers, math.NaN()))
	f.Add([]byte("[1] \"what a script might print\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := (&decoder{from: bytes.NewReader(data)}).next()
		if err != nil {
			return
		}
		again, err := (&decoder{from: bytes.NewReader(m.append(nil))}).next()
		if err != nil || !bytes.Equal(again.append(nil), m.append(nil)) || !slices.Equal(again.fields, m.fields) {
			t.Fatalf("%v came back as %v (%v)", m, again, err)
		}
		e, _ := (&fit{pool: &pool{source: source{language: rLanguage}}, sample: testenv.Sample(t, 1)}).estimate(m)
		if g, ok := e.(*grid); ok {
			for _, x := range g.Shape().Breaks {
				for _, at := range []float64{x, math.Nextafter(x, 0), x / 2} {
					if y := testenv.At(g.Density, at); math.IsNaN(y) {
						t.Fatalf("%v is NaN at %g", g, at)
					}
				}
			}
		}
	})
}

func TestAGridPastTheLimitIsRefusedByItsHeader(t *testing.T) {
	head := appendNumbers(nil, float64(kindGrid), 2*(maxNodes+1), 0)
	if _, err := (&decoder{from: bytes.NewReader(head)}).next(); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestGridIsLinearWithJumpsAndZeroOutside(t *testing.T) {
	g, err := newGrid([]float64{0, 1, 1, 3}, []float64{0.2, 0.6, 0.4, -1e-17}, outcome{})
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range map[float64]float64{-1e-9: 0, 0: 0.2, 0.5: 0.4, 1: 0.4, 2: 0.2, 3: 0, 4: 0} {
		if got := testenv.At(g.Density, x); math.Abs(got-want) > 1e-15 {
			t.Errorf("at %g: %g, want %g", x, got, want)
		}
	}
	if s := g.Shape(); s.Signed || s.Lo != 0 || s.Hi != 3 || !slices.Equal(s.Breaks, []float64{0, 1, 3}) {
		t.Errorf("shape %+v", s)
	}
}

// Against a uniform truth the L1 error of a broken line is a sum of trapezia and triangles.
func TestGridErrorIsExact(t *testing.T) {
	testenv.Property(t, func(r *rapid.T) {
		y := rapid.SliceOfN(rapid.Float64Range(-1, 3), 2, 40).Draw(r, "y")
		x, want := make([]float64, len(y)), 0.5
		for i := 1; i < len(y); i++ {
			x[i] = 0.5 * math.Pow(float64(i)/float64(len(y)-1), 2)
			a, b := y[i-1]-1, y[i]-1
			mean := math.Abs(a+b) / 2
			if a*b < 0 {
				mean = (a*a + b*b) / 2 / math.Abs(a-b)
			}
			want += mean * (x[i] - x[i-1])
		}
		var e sim.Estimate
		e, err := newGrid(x, y, outcome{})
		if err != nil {
			r.Fatal(err)
		}
		if got := testenv.Measure(t, metrics.L1, truths.Uniform(0, 1), e, nil); math.Abs(got/want-1) > 1e-3 {
			r.Fatalf("L1 is %g, want %g", got, want)
		}
	})
}
