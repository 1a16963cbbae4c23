package plots

import (
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationserifitalic"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// A glyph is the outline of a character in ems, from its origin on the baseline.
type glyph struct {
	outline vg.Path
	advance vg.Length
}

// A face gives the glyphs of one font, which it parses on first use.
type face struct {
	ttf []byte

	mu     sync.Mutex
	font   *sfnt.Font
	buf    sfnt.Buffer
	glyphs map[rune]*glyph
}

var (
	upright = face{ttf: liberationserifregular.TTF}
	italic  = face{ttf: liberationserifitalic.TTF}
)

// glyph returns the glyph for r, or a box if it would not show.
// The result must not be modified.
func (f *face) glyph(r rune) *glyph {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.font == nil {
		parsed, err := sfnt.Parse(f.ttf)
		if err != nil {
			return missingGlyph()
		}
		f.font, f.glyphs = parsed, make(map[rune]*glyph)
	}
	g, ok := f.glyphs[r]
	if !ok {
		g = f.load(r)
		f.glyphs[r] = g
	}
	return g
}

func (f *face) load(r rune) *glyph {
	const em = 2048 // the fonts' own grid, so nothing is rounded
	i, err := f.font.GlyphIndex(&f.buf, r)
	if err != nil || i == 0 || !unicode.IsGraphic(r) {
		return missingGlyph()
	}
	advance, err := f.font.GlyphAdvance(&f.buf, i, em, font.HintingNone)
	if err != nil {
		return missingGlyph()
	}
	segments, err := f.font.LoadGlyph(&f.buf, i, em, nil)
	if err != nil || len(segments) == 0 && !unicode.IsSpace(r) {
		return missingGlyph()
	}

	point := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: vg.Length(p.X) / em, Y: vg.Length(-p.Y) / em}
	}
	g := &glyph{advance: vg.Length(advance) / em}
	for _, s := range segments {
		switch s.Op { // TrueType has no cubic curves
		case sfnt.SegmentOpMoveTo:
			g.outline.Move(point(s.Args[0]))
		case sfnt.SegmentOpLineTo:
			g.outline.Line(point(s.Args[0]))
		case sfnt.SegmentOpQuadTo:
			g.outline.QuadTo(point(s.Args[0]), point(s.Args[1]))
		}
	}
	return g
}

// missingGlyph returns a hollow box.
func missingGlyph() *glyph {
	outside := rect(0.08, 0, 0.56, 0.66)
	hole := rect(0.51, 0.05, 0.13, 0.61) // wound the other way
	return &glyph{outline: append(outside.Path(), hole.Path()...), advance: 0.64}
}
