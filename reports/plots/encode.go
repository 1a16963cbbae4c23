package plots

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const dpi = 300

// maxArea bounds the memory that a PNG takes, to about 400 MB.
const maxArea = pageWidth * 100 * vg.Inch

// encode returns what paint draws on a white page of the given size.
func encode(size vg.Point, format string, paint func(draw.Canvas)) ([]byte, error) {
	if size.X*size.Y > maxArea {
		return nil, fmt.Errorf("plots: the text needs a page of %.0f by %.0f inches", size.X/vg.Inch, size.Y/vg.Inch)
	}
	var out vg.CanvasWriterTo
	switch format {
	case "png":
		out = pngCanvas{vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dpi))}
	case "svg":
		out = vgsvg.New(size.X, size.Y)
	case "pdf":
		fixPDFDefaults()
		out = pdfCanvas{vgpdf.New(size.X, size.Y)}
	case Inline:
		out = &inlineCanvas{size: size}
	default:
		return nil, fmt.Errorf("plots: unknown format %q: want png, svg or pdf", format)
	}
	c := draw.New(out)
	if format != "png" { // an image starts white
		c.SetColor(color.White)
		c.Fill(c.Rectangle.Path())
	}
	paint(c)

	var buf bytes.Buffer
	if _, err := out.WriteTo(&buf); err != nil {
		return nil, fmt.Errorf("plots: encoding %s: %w", format, err)
	}
	return buf.Bytes(), nil
}

// A pngCanvas records its resolution, so that documents place it at its true size.
type pngCanvas struct{ *vgimg.Canvas }

func (c pngCanvas) WriteTo(w io.Writer) (int64, error) {
	var buf bytes.Buffer
	enc := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := enc.Encode(&buf, c.Image()); err != nil {
		return 0, err
	}

	perMetre := uint32(math.Round(dpi / 0.0254))
	chunk := []byte("\x00\x00\x00\x09pHYs")
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre)
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre)
	chunk = append(chunk, 1) // the unit is the metre
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))

	const header = 33 // the signature and the IHDR chunk
	n, err := w.Write(slices.Insert(buf.Bytes(), header, chunk...))
	return int64(n), err
}

// fixPDFDefaults makes PDF bytes repeat. vgpdf keeps its document private, so
// this can only be done for the whole process.
var fixPDFDefaults = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})

// A pdfCanvas fills quadratic curves as the equal cubics. vgpdf reuses the
// control point as it is, which distorts letters.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) Fill(path vg.Path) {
	path = slices.Clone(path)
	for i, comp := range path {
		if len(comp.Control) == 1 {
			twice := comp.Control[0].Scale(2)
			path[i].Control = []vg.Point{
				twice.Add(path[i-1].Pos).Scale(1.0 / 3),
				twice.Add(comp.Pos).Scale(1.0 / 3),
			}
		}
	}
	c.Canvas.Fill(path)
}

// SetColor undoes premultiplication by alpha, which vgpdf takes for darkness.
func (c pdfCanvas) SetColor(ink color.Color) {
	if tint, ok := ink.(color.NRGBA); ok {
		ink = color.RGBA(tint)
	}
	c.Canvas.SetColor(ink)
}
