package plots

import (
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
)

func overlap(a, b vg.Rectangle) bool {
	const slack = 1e-6
	return min(a.Max.X, b.Max.X)-max(a.Min.X, b.Min.X) > slack && min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y) > slack
}

// checkPage checks that the frame has its room, and that it, the text of the
// page and the other boxes lie apart and on the page.
func checkPage(t *testing.T, name string, p *page, boxes ...vg.Rectangle) {
	t.Helper()
	if s := p.frame.Size(); s.X < leastWidth-1e-6 || s.Y < leastHeight-1e-6 {
		t.Errorf("%s: the frame is crushed to %v", name, s)
	}
	boxes = append(boxes, p.frame, p.note.Rectangle)
	for _, b := range p.labels {
		boxes = append(boxes, b.Rectangle)
	}
	for _, b := range p.legend.labels {
		b.Min.X -= keyRoom
		boxes = append(boxes, b.Rectangle)
	}
	for i, b := range boxes {
		if paper := (vg.Rectangle{Max: p.size}); !inside(b.Min, paper, 1) || !inside(b.Max, paper, 1) {
			t.Errorf("%s: %v is off the page of %v", name, b, p.size)
		}
		if j := slices.IndexFunc(boxes[:i], func(a vg.Rectangle) bool { return overlap(a, b) }); j >= 0 {
			t.Errorf("%s: %v overlaps %v", name, b, boxes[j])
		}
	}
}

func TestLegendPlace(t *testing.T) {
	for name, beside := range map[string]bool{"three": true, "twelve": false, "thirty": false, "wordy": false} {
		f := gallery()[name]
		p, _, _, err := arrangeLogLog(f)
		if err != nil {
			t.Fatal(err)
		}
		if len(p.legend.labels) != len(f.Series) {
			t.Errorf("%s: %d entries for %d series", name, len(p.legend.labels), len(f.Series))
		}
		if got := p.legend.labels[0].Min.X > p.frame.Max.X; got != beside || p.size.X != pageWidth {
			t.Errorf("%s: legend beside the frame: %t, page %v", name, got, p.size)
		}
	}
}
