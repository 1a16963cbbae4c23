package plots

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/plot/vg"
)

// wave returns a line with a band, broken in the middle.
func wave(label string, style int) Line {
	l := Line{Label: Plain(label), Style: style}
	for i := range 201 {
		x := float64(i)/25 - 4
		y := math.Sin(x+float64(style)) / float64(1+style)
		if i/10 == 10 {
			y = nan
		}
		l.X, l.Y, l.Low, l.High = append(l.X, x), append(l.Y, y), append(l.Low, y-0.1), append(l.High, y+0.1)
	}
	return l
}

func charts() map[string][]Chart {
	zero := Line{X: []float64{-4, 4}, Y: []float64{0, 0}, Reference: true}
	one := Chart{
		Title: Plain("Bias"), XLabel: Plain("x"), YLabel: Plain("Mean error"), Note: Plain("Bands show ±2 standard errors."),
		Lines: []Line{wave("kde", 0), wave("histogram", 1), wave("mle", 2), zero}, Rug: []float64{-9, -1, 0, 0.1, 2, nan},
	}
	other := Chart{Title: Plain(hostile), Lines: []Line{wave(hostile, 0)}}
	k := []float64{0, 1, 2, 3}
	masses := Chart{Lines: []Line{
		{Label: Plain("pmf"), X: k, Y: []float64{0.1, 0.5, 0.3, 0.1}, Masses: true},
		{Label: Plain("truth"), X: k, Y: []float64{0.125, 0.375, 0.375, 0.125}, Masses: true, Reference: true},
	}}
	pole := Chart{Ceiling: 3, Lines: []Line{{X: []float64{1e9, 1e9 + 1, 1e9 + 2, 1e9 + 9}, Y: []float64{inf, 1e300, 1, 0}}}}
	point := Chart{Lines: []Line{{X: []float64{0}, Y: []float64{5}}}}
	return map[string][]Chart{
		"one": {one}, "two": {one, one}, "four": {one, other, masses, pole}, "three": {point, {}, masses},
	}
}

func TestCurvesFiles(t *testing.T) {
	checks := map[string]func(*testing.T, []byte){"png": checkPNG, "svg": checkSVG, "pdf": checkPDF}
	for name, panels := range charts() {
		for _, format := range formats {
			file, err := Curves(format, panels...)
			if err != nil {
				t.Fatal(name, err)
			}
			if format == "svg" && (bytes.Contains(file, []byte("NaN")) || bytes.Contains(file, []byte("Inf"))) {
				t.Errorf("%s has a coordinate that is not finite", name)
			}
			if name == "four" {
				checks[format](t, file)
			}
			if dir := os.Getenv("RATEBENCH_GALLERY"); dir != "" {
				if err := os.WriteFile(filepath.Join(dir, name+"."+format), file, 0o666); err != nil {
					t.Error(err)
				}
			}
		}
	}
}

func TestGridLinesUp(t *testing.T) {
	g, err := arrangeCurves(charts()["four"])
	if err != nil {
		t.Fatal(err)
	}
	var frames, boxes []vg.Rectangle
	for i, p := range g.pages {
		frames = append(frames, p.frame.Add(g.offsets[i]))
		box := vg.Rectangle{Max: p.size}.Add(g.offsets[i])
		for _, o := range append(boxes, g.note.Rectangle) {
			if overlap(o, box) {
				t.Errorf("panel %d overlaps %v", i, o)
			}
		}
		boxes = append(boxes, box)
	}
	for _, d := range []vg.Length{
		frames[0].Min.Y - frames[1].Min.Y, frames[0].Max.Y - frames[1].Max.Y, frames[2].Min.Y - frames[3].Min.Y,
		frames[0].Min.X - frames[2].Min.X, frames[1].Max.X - frames[3].Max.X,
	} {
		if abs(d) > 1e-6 {
			t.Errorf("the frames do not line up: %v", frames)
		}
	}
	if len(g.legend.labels) != 0 {
		t.Error("one legend serves panels in which a style has two meanings")
	}
	if g, _ = arrangeCurves(charts()["two"]); len(g.legend.labels) != 3 || len(g.pages[0].legend.labels) != 0 {
		t.Error("equal panels do not share their legend")
	}
}

func TestNaNBreaksALine(t *testing.T) {
	l := wave("", 0)
	g, _ := arrangeCurves([]Chart{{Lines: []Line{l}}})
	got := runs(g.pages[0], l.X, l.Y, func(i int) bool { return finite(l.Y[i]) })
	if len(got) != 2 || len(got[0]) != 100 || len(got[1]) != 91 {
		t.Errorf("got %d runs, want those of 100 and 91 points", len(got))
	}
}

func TestLargeChartsStaySmall(t *testing.T) {
	x, y := make([]float64, 1e6), make([]float64, 1e6)
	for i := range x {
		x[i], y[i] = float64(i), math.Sin(float64(i))
	}
	y[123456] = 7
	file, err := Curves("svg", Chart{Lines: []Line{{X: x, Y: y}}, Rug: x})
	if err != nil || len(file) > 250_000 {
		t.Errorf("got %d bytes and error %v", len(file), err)
	}
	g, _ := arrangeCurves([]Chart{{Lines: []Line{{X: x, Y: y}}}})
	var top vg.Length
	for _, p := range runs(g.pages[0], x, y, func(int) bool { return true })[0] {
		top = max(top, p.Y)
	}
	if top != g.pages[0].at(0, 7).Y {
		t.Error("thinning lost a peak")
	}
}

func TestCurvesErrors(t *testing.T) {
	for _, panels := range [][]Chart{nil, {{Lines: []Line{{X: []float64{1}, Y: []float64{nan}}}}}} {
		if _, err := Curves("svg", panels...); !errors.Is(err, ErrEmpty) {
			t.Errorf("nothing to draw: got error %v", err)
		}
	}
	if _, err := Curves("svg", Chart{Lines: []Line{{X: []float64{1}}}}); err == nil || errors.Is(err, ErrEmpty) {
		t.Errorf("unequal lengths: got error %v", err)
	}
}
