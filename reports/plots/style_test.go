package plots

import (
	"image"
	"image/color"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func TestStylesDifferInBlack(t *testing.T) {
	var marks []map[image.Point]bool
	for i := -12; i < 12; i++ {
		s := styleOf(i)
		s.colour = color.Black
		mark := inked(vg.Point{X: 40, Y: 40}, func(c draw.Canvas) {
			c.Scale(4, 4)
			s.mark(c, vg.Point{X: 5, Y: 5})
		})
		for j, other := range marks {
			shared := 0
			for p := range mark {
				if other[p] {
					shared++
				}
			}
			if all := len(mark) + len(other) - shared; float64(shared) > 0.85*float64(all) {
				t.Errorf("styles %d and %d share %d of %d pixels", i, j-12, shared, all)
			}
		}
		marks = append(marks, mark)
	}
}

func TestStylesDifferInColour(t *testing.T) {
	seen := make(map[style]bool)
	for i := range 168 {
		seen[styleOf(i)] = true
	}
	if len(seen) != 168 {
		t.Errorf("got %d different styles, want 168", len(seen))
	}
}
