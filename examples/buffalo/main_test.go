package main

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestProgramDraws(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.png")
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"buffalo", path}
	main()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := png.Decode(f); err != nil {
		t.Error(err)
	}
}

func TestPanelsAreKernelSums(t *testing.T) {
	panels, err := figure()
	if err != nil {
		t.Fatal(err)
	}
	for k, h := range []float64{0.01, 0.1, 0.03, 0.055} {
		line, values := panels[k].Lines[0], panels[k].Rug
		if len(values) != 63 || math.Abs(values[0]-1/1.3) > 1e-15 { // the first winter was the snowiest
			t.Fatalf("the data are %v", values)
		}
		for i, x := range line.X {
			want := 0.0
			for _, v := range values {
				want += math.Exp(-(x-v)*(x-v)/(2*h*h)) / (63 * h * math.Sqrt(2*math.Pi))
			}
			if math.Abs(line.Y[i]-want) > 1e-8 {
				t.Fatalf("h = %g: the density at %g is %g, want %g", h, x, line.Y[i], want)
			}
		}
	}
}
