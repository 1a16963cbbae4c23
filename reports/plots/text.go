package plots

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Proportions of type, in ems.
const (
	leading     = 1.18 // between baselines
	ascent      = 0.92 // from the top of a line to its baseline
	rise        = 0.40 // of raised text
	raisedScale = 0.72
	raisedGap   = 0.05 // before raised text
)

// unwrapped is a width at which no text wraps.
const unwrapped = vg.Length(math.MaxFloat64)

// A letter is a glyph at a size and a place.
type letter struct {
	*glyph
	r      rune
	italic bool
	size   vg.Length
	at     vg.Point
}

func (l letter) end() vg.Length { return l.at.X + l.advance*l.size }

// A block is typeset text and the box that it takes on the page.
type block struct {
	vg.Rectangle
	letters []letter // placed from the top left corner, as the text reads
	turned  bool     // reads upwards
}

// typeset sets t in lines no longer than width. Within the block, align is 0
// for lines flush left and 0.5 for centred ones. Blank text has no size.
func typeset(t Text, size, width, align vg.Length) block {
	lines := wrap(shape(t, size), width)
	var b block
	for _, line := range lines {
		b.Max.X = max(b.Max.X, lineWidth(line))
	}
	for _, line := range lines {
		shift := vg.Point{
			X: align*(b.Max.X-lineWidth(line)) - line[0].at.X,
			Y: -b.Max.Y - ascent*size,
		}
		for _, l := range line {
			l.at = l.at.Add(shift)
			b.letters = append(b.letters, l)
		}
		b.Max.Y += leading * size
	}
	return b
}

// shape sets t on one line. Tabs and line breaks become spaces.
func shape(t Text, size vg.Length) []letter {
	var line []letter
	var x vg.Length
	var wasRaised bool
	for _, span := range t {
		f := &upright
		if span.Italic {
			f = &italic
		}
		for _, r := range span.Text {
			if unicode.IsSpace(r) && r != '\u00a0' {
				r = ' '
			}
			r, raised := lower(r)
			raised = raised || span.Raised
			l := letter{glyph: f.glyph(r), r: r, italic: span.Italic, size: size, at: vg.Point{X: x}}
			if raised {
				l.size *= raisedScale
				l.at.Y = rise * size
				if !wasRaised {
					l.at.X += raisedGap * size
				}
			}
			line = append(line, l)
			x, wasRaised = l.end(), raised
		}
	}
	return line
}

// lower returns the ordinary form of a superscript digit or sign, several of
// which the fonts lack, and whether r is one.
func lower(r rune) (rune, bool) {
	for i, s := range []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻") {
		if r == s {
			return []rune("0123456789+−")[i], true
		}
	}
	return r, false
}

// wrap breaks a line into lines that neither begin nor end with a space.
func wrap(rest []letter, width vg.Length) [][]letter {
	var lines [][]letter
	for rest = trim(rest); len(rest) > 0; {
		n := breakAt(rest, width)
		lines = append(lines, trim(rest[:n]))
		rest = trim(rest[n:])
	}
	return lines
}

// breakAt returns how many letters go on the first line. It breaks at a space
// or else after punctuation if that fills half the line, and failing both
// where the line is full.
func breakAt(line []letter, width vg.Length) int {
	n := 1
	for n < len(line) && lineWidth(line[:n+1]) <= width {
		n++
	}
	if n == len(line) || line[n].r == ' ' {
		return n
	}
	for _, after := range []string{" ", ",;:/-_"} {
		for i := n; i > n/2; i-- {
			if l := line[i-1]; l.at.Y == 0 && strings.ContainsRune(after, l.r) {
				return i
			}
		}
	}
	return n
}

func trim(line []letter) []letter {
	for len(line) > 0 && line[0].r == ' ' {
		line = line[1:]
	}
	for len(line) > 0 && line[len(line)-1].r == ' ' {
		line = line[:len(line)-1]
	}
	return line
}

func lineWidth(line []letter) vg.Length { return line[len(line)-1].end() - line[0].at.X }

// room returns the height of b with a gap, or 0 if b is blank.
func (b block) room(gap vg.Length) vg.Length {
	if len(b.letters) == 0 {
		return 0
	}
	return b.Size().Y + gap
}

// turn returns b turned to read upwards.
func (b block) turn() block {
	b.Rectangle, b.turned = rect(0, 0, b.Size().Y, b.Size().X), true
	return b
}

// place returns b moved so that (x, y) lies at the fractions fx of its width
// and fy of its height.
func (b block) place(x, y, fx, fy vg.Length) block {
	size := b.Size()
	b.Min = vg.Point{X: x - fx*size.X, Y: y - fy*size.Y}
	b.Max = b.Min.Add(size)
	return b
}

// draw fills the outlines of the letters.
func (b block) draw(c draw.Canvas, ink color.Color) {
	if inline, ok := c.Canvas.(*inlineCanvas); ok {
		inline.SetColor(ink)
		inline.write(b)
		return
	}
	var path vg.Path
	for _, l := range b.letters {
		for _, comp := range l.outline {
			comp.Pos = comp.Pos.Scale(l.size).Add(l.at)
			if comp.Type == vg.CurveComp {
				comp.Control = []vg.Point{comp.Control[0].Scale(l.size).Add(l.at)}
			}
			path = append(path, comp)
		}
	}
	if len(path) == 0 {
		return
	}
	c.SetColor(ink)
	c.Push()
	defer c.Pop()
	if b.turned {
		c.Translate(b.Min)
		c.Rotate(math.Pi / 2)
	} else {
		c.Translate(vg.Point{X: b.Min.X, Y: b.Max.Y})
	}
	c.Fill(path)
}
