package plots

import (
	"image"
	"image/color"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// inked returns the pixels that paint marks, at two to the point.
func inked(size vg.Point, paint func(draw.Canvas)) map[image.Point]bool {
	c := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(144))
	paint(draw.New(c))
	img := c.Image().(*image.RGBA)
	ink := make(map[image.Point]bool)
	for i := 0; i < len(img.Pix); i += 4 {
		if min(img.Pix[i], img.Pix[i+1], img.Pix[i+2]) < 0xd0 {
			ink[image.Pt(i%img.Stride/4, i/img.Stride)] = true
		}
	}
	return ink
}

// inkOf returns the bounds of the pixels of each letter of t.
func inkOf(t Text) []image.Rectangle {
	b := typeset(t, 20, unwrapped, 0).place(10, 10, 0, 0)
	bounds := make([]image.Rectangle, len(b.letters))
	for i := range bounds {
		one := block{Rectangle: b.Rectangle, letters: b.letters[i : i+1]}
		for p := range inked(b.Max.Scale(1.5), func(c draw.Canvas) { one.draw(c, color.Black) }) {
			bounds[i] = bounds[i].Union(image.Rectangle{p, p.Add(image.Pt(1, 1))})
		}
	}
	return bounds
}

func TestSuperscript(t *testing.T) {
	for _, text := range []Text{powerOfTen("", -3), Plain("10⁻³")} {
		ink := inkOf(text)
		zero, sign, three := ink[1], ink[2], ink[3] // y runs down
		if three.Max.Y > zero.Max.Y-zero.Dy()/2 || three.Min.Y >= zero.Min.Y || three.Dy() >= zero.Dy() {
			t.Errorf("%v: the 3 at %v is not small and raised beside the 0 at %v", text, three, zero)
		}
		hyphen := inkOf(Text{{Text: "-", Raised: true}})[0]
		if sign.Dx() < hyphen.Dx()*3/2 || sign.Dy() > 3 || sign.Min.Y < three.Min.Y || sign.Max.Y > three.Max.Y {
			t.Errorf("%v: the sign at %v is not a minus before the 3 at %v", text, sign, three)
		}
	}
}

func TestEveryCharacterShows(t *testing.T) {
	const known, unknown = `öβ±−×∞^{}_<>&$\`, "\x00\x1b\x7f\xff\u00ad\u200b\u202e漢😀"
	for _, slanted := range []bool{false, true} {
		text := Text{{Text: known + unknown, Italic: slanted}}
		letters, ink := shape(text, 10), inkOf(text)
		for i, r := range []rune(text[0].Text) {
			boxed := reflect.DeepEqual(letters[i].glyph, missingGlyph())
			if ink[i].Empty() || boxed == strings.ContainsRune(known, r) || letters[i].at.Y != 0 {
				t.Errorf("%q, italic %t: ink %v, boxed %t, raised by %g", r, slanted, ink[i], boxed, letters[i].at.Y)
			}
		}
	}
	if reflect.DeepEqual(upright.glyph('n'), italic.glyph('n')) {
		t.Error("italic is upright")
	}
}

func TestWrap(t *testing.T) {
	for _, test := range []struct{ text, fits, want string }{
		{"one two three", "one two th", "one two|three"},
		{"one two three", "one two", "one two|three"},
		{" one\ntwo\t", "one two three", "one two"},
		{"kde:h=1,grid=512", "kde:h=1,grid", "kde:h=1,|grid=512"},
		{"0000000", "000.", "000|000|0"},
		{"WW", "i", "W|W"},
		{" \n", "i", ""},
	} {
		var lines []string
		for _, line := range wrap(shape(Plain(test.text), 10), lineWidth(shape(Plain(test.fits), 10))) {
			var s string
			for _, l := range line {
				s += string(l.r)
			}
			lines = append(lines, s)
		}
		if got := strings.Join(lines, "|"); got != test.want {
			t.Errorf("%q in the width of %q: got %q, want %q", test.text, test.fits, got, test.want)
		}
	}
}
