package plots

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Inline is the format of an SVG element for a web page. It is a tenth the size
// of "svg", scales with its container, and holds its text as text.
const Inline = "inline"

// An inlineCanvas draws what this package needs: polygons, lines and blocks.
type inlineCanvas struct {
	size vg.Point
	body bytes.Buffer
	pen
	saved []pen
}

type pen struct {
	origin vg.Point
	ink    string
	width  vg.Length
	dashes []vg.Length
}

func (c *inlineCanvas) Size() (w, h vg.Length)                 { return c.size.X, c.size.Y }
func (c *inlineCanvas) SetLineWidth(w vg.Length)               { c.width = w }
func (c *inlineCanvas) SetLineDash(d []vg.Length, _ vg.Length) { c.dashes = d }
func (c *inlineCanvas) Translate(by vg.Point)                  { c.origin = c.origin.Add(by) }
func (c *inlineCanvas) Push()                                  { c.saved = append(c.saved, c.pen) }

func (c *inlineCanvas) Pop() { c.pen, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1] }

const unused = "plots: the inline format has no such operation"

func (*inlineCanvas) Rotate(float64)                         { panic(unused) }
func (*inlineCanvas) Scale(_, _ float64)                     { panic(unused) }
func (*inlineCanvas) FillString(font.Face, vg.Point, string) { panic(unused) }
func (*inlineCanvas) DrawImage(vg.Rectangle, image.Image)    { panic(unused) }

func (c *inlineCanvas) SetColor(ink color.Color) {
	n := color.NRGBAModel.Convert(ink).(color.NRGBA)
	c.ink = fmt.Sprintf("#%02x%02x%02x%02x", n.R, n.G, n.B, n.A)
}

func (c *inlineCanvas) Stroke(path vg.Path) {
	fmt.Fprintf(&c.body, `<path fill="none" stroke="%s" stroke-width="%s"`, c.ink, short(c.width))
	if len(c.dashes) > 0 {
		fmt.Fprintf(&c.body, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(c.dashes), "[]"))
	}
	c.endPath(path)
}

func (c *inlineCanvas) Fill(path vg.Path) {
	fmt.Fprintf(&c.body, `<path fill="%s"`, c.ink)
	c.endPath(path)
}

func (c *inlineCanvas) endPath(path vg.Path) {
	c.body.WriteString(` d="`)
	for _, step := range path {
		switch step.Type {
		case vg.CloseComp:
			c.body.WriteByte('Z')
			continue
		case vg.MoveComp:
			c.body.WriteByte('M')
		default:
			c.body.WriteByte(' ')
		}
		c.body.WriteString(c.place(step.Pos))
	}
	c.body.WriteString(`"/>`)
}

// place returns the coordinates of a point, which run downwards in SVG.
func (c *inlineCanvas) place(p vg.Point) string {
	return short(c.origin.X+p.X) + " " + short(c.size.Y-c.origin.Y-p.Y)
}

func short(l vg.Length) string { return strconv.FormatFloat(math.Round(float64(l)*20)/20, 'f', -1, 64) }

// write sets each run of like letters in the width that the layout gave it,
// whatever font the browser finds.
func (c *inlineCanvas) write(b block) {
	corner, turn := vg.Point{X: b.Min.X, Y: b.Max.Y}, ""
	if b.turned {
		corner, turn = b.Min, " rotate(-90)"
	}
	fmt.Fprintf(&c.body, `<g fill="%s" transform="translate(%s)%s">`, c.ink, c.place(corner), turn)
	for rest := b.letters; len(rest) > 0; {
		first, n := rest[0], 0
		var text []rune
		for ; n < len(rest) && rest[n].at.Y == first.at.Y && rest[n].italic == first.italic; n++ {
			if text = append(text, rest[n].r); !unicode.IsGraphic(text[n]) {
				text[n] = unicode.ReplacementChar
			}
		}
		slant := ""
		if first.italic {
			slant = ` font-style="italic"`
		}
		fmt.Fprintf(&c.body, `<text x="%s" y="%s" font-size="%s" textLength="%s" lengthAdjust="spacingAndGlyphs"%s>%s</text>`,
			short(first.at.X), short(-first.at.Y), short(first.size), short(lineWidth(rest[:n])), slant,
			html.EscapeString(strings.ReplaceAll(string(text), " ", "\u00a0"))) // SVG would trim plain spaces
		rest = rest[n:]
	}
	c.body.WriteString("</g>")
}

func (c *inlineCanvas) WriteTo(w io.Writer) (int64, error) {
	n, err := fmt.Fprintf(w, `<svg viewBox="0 0 %s %s" font-family="'Liberation Serif','Times New Roman',Times,serif" stroke-linejoin="round">%s</svg>`,
		short(c.size.X), short(c.size.Y), c.body.Bytes())
	return int64(n), err
}
