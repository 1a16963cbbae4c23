package plots

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func TestFilesAreValidAndRepeat(t *testing.T) {
	checks := map[string]func(*testing.T, []byte){"png": checkPNG, "svg": checkSVG, "pdf": checkPDF}
	f := gallery()["wordy"]
	for name, kind := range kinds {
		for _, format := range formats {
			t.Run(name+"/"+format, func(t *testing.T) {
				var files [3][]byte
				var wg sync.WaitGroup
				for i := range files {
					wg.Go(func() {
						var err error
						if files[i], err = kind(f, format); err != nil {
							t.Error(err)
						}
					})
				}
				wg.Wait()
				if !bytes.Equal(files[0], files[1]) || !bytes.Equal(files[0], files[2]) {
					t.Error("the bytes differ between calls")
				}
				checks[format](t, files[0])
			})
		}
	}
	if !reflect.DeepEqual(f, gallery()["wordy"]) {
		t.Error("drawing changed the figure")
	}
}

func checkPNG(t *testing.T, file []byte) {
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	// 300 dpi is 11811 (0x2e23) pixels a metre.
	if img.Bounds().Dx() != 1800 || !bytes.Contains(file, []byte("pHYs\x00\x00\x2e\x23\x00\x00\x2e\x23\x01")) {
		t.Errorf("an image of %v is not 6 inches at 300 dpi", img.Bounds())
	}
}

func checkSVG(t *testing.T, file []byte) {
	count := make(map[string]int)
	for dec := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := dec.Token()
		if err == io.EOF {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok {
			count[start.Name.Local]++
		}
	}
	if len(count) != 3 || count["svg"] != 1 || count["g"] == 0 || count["path"] < 100 {
		t.Errorf("got elements %v, want only groups of paths", count)
	}
}

func checkPDF(t *testing.T, file []byte) {
	entries := regexp.MustCompile(`(?m)^(\d{10}) 00000 n`).FindAllSubmatch(file, -1)
	if !bytes.HasPrefix(file, []byte("%PDF-")) || !bytes.HasSuffix(file, []byte("%%EOF\n")) || len(entries) == 0 {
		t.Fatal("not a PDF")
	}
	for i, entry := range entries {
		offset, _ := strconv.Atoi(string(entry[1]))
		if !bytes.HasPrefix(file[offset:], fmt.Appendf(nil, "%d 0 obj", i+1)) {
			t.Errorf("object %d is not at its offset", i+1)
		}
	}
	if n := bytes.Count(file, []byte("Date (D:19700101000000")); n != 2 {
		t.Errorf("%d of the 2 dates are fixed", n)
	}
	if bytes.Contains(file, []byte("/BaseFont")) {
		t.Error("the PDF needs a font")
	}
}

func TestPDFCurves(t *testing.T) {
	file, err := encode(vg.Point{X: 9, Y: 9}, "pdf", func(c draw.Canvas) {
		var path vg.Path
		path.Move(vg.Point{})
		path.QuadTo(vg.Point{X: 3, Y: 9}, vg.Point{X: 9})
		c.Fill(path)
	})
	if err != nil {
		t.Fatal(err)
	}
	_, stream, _ := bytes.Cut(file, []byte("stream\n"))
	r, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	// The control points are (2, 6) and (5, 6), with y written from the top.
	const want = "2.00000 3.00000 5.00000 3.00000 9.00000 9.00000 c"
	if content, _ := io.ReadAll(r); !bytes.Contains(content, []byte(want)) {
		t.Errorf("no %q in\n%s", want, content)
	}
}

func TestEncodeErrors(t *testing.T) {
	if _, err := LogLog(three(), "jpg"); err == nil || !strings.Contains(err.Error(), `"jpg"`) {
		t.Errorf("unknown format: got error %v", err)
	}
	f := three()
	f.Title = Plain(strings.Repeat("word ", 20000))
	if _, err := Slopes(f, "png"); err == nil || !strings.Contains(err.Error(), "inches") {
		t.Errorf("endless title: got error %v", err)
	}
}
