// Buffalo redraws Figure 1.1 of Eggermont and LaRiccia (2001), Maximum Penalized
// Likelihood Estimation I: Gaussian kernel estimates of the annual snowfall in
// Buffalo, New York, divided by 1.3 times its maximum.
//
// The book's text gives the upper bandwidths, 0.01 and 0.1, but not the lower
// ones. Those here are our choice: 0.03, which shows three modes, and 0.055,
// close to what the Sheather-Jones rule selects.
//
// The 63 values, in inches, are from Scott (1985), Annals of Statistics 13, as in
// R's gss package.
//
// Usage:
//
//	go run ./examples/buffalo [FILE.png|svg|pdf]
package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
)

//go:embed buffalo-snowfall.csv
var snowfall string

func main() {
	log.SetFlags(0)
	path := "buffalo.png"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	panels, err := figure()
	if err != nil {
		log.Fatal(err)
	}
	file, err := plots.Curves(strings.TrimPrefix(filepath.Ext(path), "."), panels...)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(path, file, 0o666); err != nil {
		log.Fatal(err)
	}
	fmt.Println("The figure is in", path)
}

func figure() (panels []plots.Chart, err error) {
	var values []float64
	for _, text := range strings.Fields(snowfall)[1:] {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	floats.Scale(1/(1.3*slices.Max(values)), values)
	sample, err := sim.NewSample(values)
	if err != nil {
		return nil, err
	}

	x := floats.Span(make([]float64, 1001), 0, 1)
	for _, h := range []float64{0.01, 0.1, 0.03, 0.055} {
		estimate, err := kernel.KDE{H: bandwidth.Fixed(h)}.Fit(sample)
		if err != nil {
			return nil, err
		}
		y := make([]float64, len(x))
		estimate.Density(y, x)
		panels = append(panels, plots.Chart{
			Title:  plots.Text{{Text: "h", Italic: true}, {Text: fmt.Sprint(" = ", h)}},
			XLabel: plots.Plain("Snowfall / (1.3 × maximum)"),
			YLabel: plots.Plain("Density"),
			Note:   plots.Plain("After Figure 1.1 of Eggermont and LaRiccia (2001), whose text does not give the lower two bandwidths. Data: Scott (1985)."),
			Lines:  []plots.Line{{X: x, Y: y}},
			Rug:    values,
		})
	}
	return panels, nil
}
