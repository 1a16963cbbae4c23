package plots

import (
	"testing"

	"gonum.org/v1/plot/vg"
)

func TestSlopesLayout(t *testing.T) {
	figures := gallery()
	crowded := three()
	for den := 3; den < 40; den++ {
		crowded.References = append(crowded.References, rate(7, den, 0))
	}
	figures["crowded"] = crowded

	for name, f := range figures {
		p, traces, levels, err := arrangeSlopes(localSlopes(f))
		if err != nil || len(levels) != len(f.References) {
			t.Fatalf("%s: %d levels for %d references, error %v", name, len(levels), len(f.References), err)
		}
		var labels []vg.Rectangle
		for i, g := range levels {
			labels = append(labels, g.label.Rectangle)
			if y := p.at(0, g.ref.Exponent).Y; g.from.Y != y || g.to.Y != y || y <= p.frame.Min.Y || y >= p.frame.Max.Y {
				t.Errorf("%s: level %g runs from %v to %v in %v", name, g.ref.Exponent, g.from, g.to, p.frame)
			}
			if i > 0 && (g.label.Min.Y < levels[i-1].label.Min.Y || g.to.Y < levels[i-1].to.Y) {
				t.Errorf("%s: labels are not in the order of their lines", name)
			}
		}
		checkPage(t, name, p, labels...)
		for _, tr := range traces {
			for _, m := range tr.markers {
				if !inside(m, p.frame, markerRadius) {
					t.Errorf("%s: the marker at %v touches the frame", name, m)
				}
			}
		}
	}
}

func TestLoneLabelsSitOnTheirLines(t *testing.T) {
	f := localSlopes(three())
	f.References = append(f.References, f.References...) // repeats are drawn once
	_, _, levels, _ := arrangeSlopes(f)
	for _, g := range levels {
		if y := (g.label.Min.Y + g.label.Max.Y) / 2; abs(y-g.to.Y) > 1e-9 {
			t.Errorf("%s is at %g and its line at %g", spell(g.ref.Label), y, g.to.Y)
		}
	}
}

func TestDodge(t *testing.T) {
	for _, n := range []int{3, 12} {
		_, traces, _, _ := arrangeSlopes(localSlopes(many(n, "%d")))
		for i := 1; i < n; i++ {
			if step := traces[i].markers[0].X - traces[i-1].markers[0].X; step < 2*thinWidth {
				t.Errorf("%d series: bars are %g apart", n, step)
			}
		}
		first, last := traces[0].markers, traces[n-1].markers
		if last[0].X-first[0].X > 0.6*(first[1].X-first[0].X) {
			t.Errorf("%d series: one size runs into the next", n)
		}
	}
}
