package plots

import (
	"bytes"
	"errors"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// ErrEmpty is returned when a figure has no point that can be drawn.
var ErrEmpty = errors.New("plots: no point can be drawn")

// LogLog draws errors against sample size. The format is "png", "svg" or "pdf".
func LogLog(f Figure, format string) ([]byte, error) { return scatter(f, format, math.Log10) }

// Slopes draws local slopes against sample size. The format is as for LogLog.
func Slopes(f Figure, format string) ([]byte, error) {
	return scatter(f, format, func(y float64) float64 { return y })
}

func scatter(f Figure, format string, scale func(float64) float64) ([]byte, error) {
	var xys plotter.XYs
	for _, s := range f.Series {
		for _, p := range s.Points {
			if x, y := math.Log10(p.X), scale(p.Y); plotter.CheckFloats(x, y) == nil {
				xys = append(xys, plotter.XY{X: x, Y: y})
			}
		}
	}
	if len(xys) == 0 {
		return nil, ErrEmpty
	}
	s, err := plotter.NewScatter(xys)
	if err != nil {
		return nil, err
	}
	p := plot.New()
	p.Add(s)
	w, err := p.WriterTo(6*vg.Inch, 3.6*vg.Inch, format)
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	_, err = w.WriteTo(&buf)
	return buf.Bytes(), err
}
