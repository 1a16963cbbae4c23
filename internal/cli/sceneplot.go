package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/reports/plots"
)

const plotPoints = 1500

// save draws the scene in the named file.
func (s *scene) save(path, title, quantity string) error {
	format, err := plotFormat(path)
	if err != nil {
		return err
	}
	file, err := s.draw(format, title, quantity)
	if err != nil {
		return err
	}
	return os.WriteFile(path, file, 0o666)
}

func (s *scene) draw(format, title, quantity string) ([]byte, error) {
	charts, err := s.charts(title, quantity)
	if err != nil {
		return nil, err
	}
	return plots.Curves(format, charts...)
}

// charts returns a panel of densities or masses, one of distribution functions if
// there is an ECDF, or both.
func (s *scene) charts(title, quantity string) (charts []plots.Chart, err error) {
	defer recoverAs(&err)
	note := fmt.Sprintf(" = %d.", s.sample.Len())
	if s.outside > 0 {
		lo, hi := s.sample.Range()
		note += fmt.Sprintf(" The frame leaves out %d of the values; the least is %.6g and the greatest %.6g.", s.outside, lo, hi)
	}
	densities := plots.Chart{
		Title: plots.Plain(title), XLabel: plots.Plain(quantity), YLabel: plots.Plain("Probability"),
		Note: plots.Text{{Text: "n", Italic: true}, {Text: note}}, Rug: s.values,
	}
	if quantity == "" {
		densities.XLabel = plots.Text{{Text: "x", Italic: true}}
	}
	cdfs := densities
	cdfs.YLabel = plots.Plain("Distribution function")

	ecdfs := 0
	for _, f := range s.fits {
		if f.ecdf {
			ecdfs++
		}
	}
	for i, c := range s.curves() {
		line := plots.Line{Label: plots.Plain("truth: " + c.label), Reference: true}
		if i < len(s.fits) {
			line = plots.Line{Label: plots.Plain(c.label), Style: s.fits[i].style}
		}
		if ecdfs > 0 {
			if line.X, line.Y = c.traceCDF(s.window, s.pieces); line.Y != nil {
				cdfs.Lines = append(cdfs.Lines, line)
			}
		}
		if c.ecdf {
			continue
		}
		if line.Masses = c.discrete(); line.Masses {
			line.X = c.atoms(s.window, mostDetail)
		} else {
			line.X, densities.YLabel = c.points(s.window, s.pieces), plots.Plain("Density")
		}
		line.Y = c.densities(line.X...)
		densities.Ceiling = max(densities.Ceiling, c.height(s.window, line.X, line.Y))
		densities.Lines = append(densities.Lines, line)
	}
	if slices.ContainsFunc(densities.Lines, func(l plots.Line) bool { return len(l.Y) > 0 && slices.Max(l.Y) > 1.06*densities.Ceiling }) {
		densities.Note = append(slices.Clip(densities.Note), plots.Span{Text: " A peak is cut off."})
		cdfs.Note = densities.Note
	}
	if len(densities.Lines) > 0 { // so that the axis starts at zero
		densities.Lines = append(densities.Lines, plots.Line{X: []float64{s.lo, s.hi}, Y: []float64{0, 0}, Reference: true})
	}
	switch ecdfs {
	case 0:
		return []plots.Chart{densities}, nil
	case len(s.fits):
		return []plots.Chart{cdfs}, nil
	}
	return []plots.Chart{densities, cdfs}, nil
}

// points returns where to evaluate c, so that straight lines between trace it.
func (c curve) points(w window, pieces int) []float64 {
	x := slices.Concat(w.steps(pieces, 0), c.detail(w, pieces), []float64{w.lo, w.hi})
	slices.Sort(x)
	return w.of(slices.Compact(x))
}

func (c curve) traceCDF(w window, pieces int) (x, y []float64) {
	x = c.points(w, pieces)
	if c.discrete() {
		for _, v := range x[1:] {
			x = append(x, math.Nextafter(v, math.Inf(-1)))
		}
		slices.Sort(x)
	}
	return x, c.cdf(x...)
}

// height returns how high the axis should go for y. That leaves out the poles of
// c, and most of a needle at an end of its support, such as Grenander's at zero.
func (c curve) height(w window, x, y []float64) float64 {
	var poles []float64
	for _, b := range c.breaks(w) {
		// Only a pole still climbs this close to a break.
		d := 1e-9 * w.span()
		v := c.densities(math.Nextafter(b, math.Inf(-1)), b, math.Nextafter(b, math.Inf(1)), b-d, b+d)
		if !c.discrete() && slices.Max(v[:3]) > 1.5*max(v[3], v[4]) {
			poles = append(poles, b)
		}
	}
	slices.Sort(poles)
	awayFrom := func(points ...float64) (top float64) {
		for i, v := range y {
			near := window{x[i] - w.span()/200, x[i] + w.span()/200}
			if v > top && !math.IsInf(v, 0) && len(near.of(points)) == 0 {
				top = v
			}
		}
		return top
	}
	top := awayFrom(poles...)
	if inner := awayFrom(c.shape.Lo, c.shape.Hi); !c.discrete() && inner*w.span() > 1 {
		top = min(top, 1.5*inner)
	}
	return top
}

// plotFormat returns the format that the name of a plot asks for, if there is a name.
func plotFormat(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if path != "" && !slices.Contains(plotFormats, format) {
		return "", fmt.Errorf("--plot %s must end in .png, .svg or .pdf", path)
	}
	return format, nil
}
