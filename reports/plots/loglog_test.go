package plots

import (
	"image"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Collisions are judged by pixels, not by the geometry that placed the guides.
func TestLogLogLayout(t *testing.T) {
	for name, f := range gallery() {
		p, traces, guides, err := arrangeLogLog(f)
		if err != nil || len(guides) != len(f.References) {
			t.Fatalf("%s: %d guides for %d references, error %v", name, len(guides), len(f.References), err)
		}
		checkPage(t, name, p)

		taken := inked(p.size, func(c draw.Canvas) {
			drawTraces(c, traces)
			p.drawFrame(c)
		})
		add := func(what string, paint func(draw.Canvas)) {
			ink := inked(p.size, paint)
			for px := range ink {
				for _, d := range []image.Point{{}, {-2, 0}, {2, 0}, {0, -2}, {0, 2}} {
					if taken[px.Add(d)] {
						t.Fatalf("%s: %s collides at pixel %v", name, what, px)
					}
				}
			}
			for px := range ink {
				taken[px] = true
			}
		}
		for _, g := range guides {
			what := spell(g.ref.Label)
			add("guide "+what, func(c draw.Canvas) { c.StrokeLines(frameLine, []vg.Point{g.from, g.to}) })
			add("label "+what, func(c draw.Canvas) { g.label.draw(c, softInk) })
			if !inside(g.from, p.frame, 0) || !inside(g.label.Min, p.frame, 0) {
				t.Errorf("%s: %s is outside the frame", name, what)
			}
			d, decade := g.to.Sub(g.from), p.at(1, 1).Sub(p.at(0, 0))
			if slope := float64(d.Y / decade.Y / (d.X / decade.X)); math.Abs(slope-g.ref.Exponent) > 1e-9 {
				t.Errorf("%s: %s has slope %g", name, what, slope)
			}
		}
	}
}

func TestGuideIsNearestItsSeries(t *testing.T) {
	_, traces, guides, _ := arrangeLogLog(three())
	for _, g := range guides {
		distance := func(i int) vg.Length {
			fit := traces[i].lines[0]
			return capsule{a: fit[0], b: fit[1]}.distance(g.from.Add(g.to).Scale(0.5))
		}
		for i := range traces {
			if own := distance(g.ref.Near); own > distance(i) || own > 15 {
				t.Errorf("%s is %g from its series and %g from series %d", spell(g.ref.Label), own, distance(i), i)
			}
		}
	}
}

func TestGuideWithoutRoomIsListed(t *testing.T) {
	f := three()
	f.References[1].Label = Plain(strings.Repeat("too tall to fit ", 60))
	p, _, guides, _ := arrangeLogLog(f)
	if entries := p.legend.entries; len(guides) != 2 || len(entries) != 4 || !strings.HasPrefix(spell(entries[3].label), "too tall") {
		t.Errorf("got %d guides and %d legend entries, want 2 and 4", len(guides), len(entries))
	}
	checkPage(t, "tall label", p)
}

func TestLines(t *testing.T) {
	series := points(Point{10, 1, nan, nan}, Point{100, 0.3, nan, nan}, Point{1000, 0.01, nan, nan})
	for _, test := range []struct {
		fit  *Power
		want []int // the points that the line goes through
	}{
		{&Power{10, -1}, []int{0, 2}},
		{nil, []int{0, 1, 2}},
		{&Power{nan, nan}, []int{0, 1, 2}},
	} {
		series[0].Fit = test.fit
		_, traces, _, _ := arrangeLogLog(Figure{Series: series})
		line := traces[0].lines[0]
		if len(line) != len(test.want) {
			t.Fatalf("fit %v: got line %v", test.fit, line)
		}
		for i, j := range test.want {
			if norm(line[i].Sub(traces[0].markers[j])) > 1e-9 {
				t.Errorf("fit %v: the line misses point %d", test.fit, j)
			}
		}
	}
}

func TestBarsAreClipped(t *testing.T) {
	p, traces, _, _ := arrangeLogLog(gallery()["bars"])
	var caps, clipped int
	for _, line := range traces[0].bars {
		if line[0].X != line[1].X {
			caps++
		} else if !inside(line[1], p.frame, 1e-6) && inside(line[1], p.frame, -1e-6) {
			clipped++
		}
	}
	if caps != 3 || clipped != 3 || p.y.span() > 2 {
		t.Errorf("got %d caps and %d ends on the frame over %g decades, want 3 and 3 over under 2", caps, clipped, p.y.span())
	}
}
