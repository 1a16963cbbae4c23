// Wets redraws the two figures of Wets, "Statistical estimation from an
// optimization viewpoint": cosine estimates from 20 exponential values, without
// and with the constraint that the density falls.
//
// The paper prints an error for each, but not its sample. The figures here use
// that one of 3000 samples whose two errors are nearest to those, and say where
// the printed errors lie among all 3000.
//
// Usage:
//
//	go run ./examples/wets [FILE.png|svg|pdf]
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/reports/plots"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

const theta, samples = 4.1, 3000

var problems = [2]struct {
	name      string
	estimator constrained.Cosine
	printed   float64
}{
	{"(UE)", constrained.Cosine{Q: 3, Upper: theta}, 0.02339},
	{"(CE)", constrained.Cosine{Q: 5, Upper: theta, Given: []constrained.Constraint{constrained.Decreasing}}, 0.008743},
}

func main() {
	log.SetFlags(0)
	path := "wets.png"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if err := run(path); err != nil {
		log.Fatal(err)
	}
	fmt.Println("The figure is in", path)
}

// A trial is one sample, with both fits and their errors.
type trial struct {
	sample *sim.Sample
	fits   [2]sim.Estimate
	ise    [2]float64
}

func (t trial) offPrinted() float64 {
	return math.Hypot(math.Log(t.ise[0]/problems[0].printed), math.Log(t.ise[1]/problems[1].printed))
}

func simulate() ([]trial, error) {
	truth := truths.Exponential(1)
	score, err := metrics.ISE.Over(0, theta).For(truth)
	if err != nil {
		return nil, err
	}
	trials, within := make([]trial, samples), truths.Truncate(truth, 0, theta)
	for i := range trials {
		t := &trials[i]
		if t.sample, err = sim.Draw(within, 1, 20, i+1); err != nil {
			return nil, err
		}
		for k, p := range problems {
			if t.fits[k], err = p.estimator.Fit(t.sample); err != nil {
				return nil, err
			}
			if t.ise[k], err = score(t.fits[k], t.sample); err != nil {
				return nil, err
			}
		}
	}
	return trials, nil
}

func run(path string) error {
	trials, err := simulate()
	if err != nil {
		return err
	}
	percent := func(holds func(trial) bool) (total float64) {
		for _, t := range trials {
			if holds(t) {
				total += 100.0 / samples
			}
		}
		return total
	}
	nearest := trials[0]
	for _, t := range trials {
		if t.offPrinted() < nearest.offPrinted() {
			nearest = t
		}
	}
	values, err := nearest.sample.Values(nil)
	if err != nil {
		return err
	}
	x := floats.Span(make([]float64, 411), 0, theta)
	curve := func(e sim.Estimate) []float64 {
		y := make([]float64, len(x))
		e.Density(y, x)
		return y
	}
	note := fmt.Sprintf("After Figures 1 and 2 of Wets (1998), on that one of %d samples whose errors are nearest to the printed ones.", samples)
	var panels []plots.Chart
	for k, p := range problems {
		below := percent(func(t trial) bool { return t.ise[k] < p.printed })
		place := fmt.Sprintf("%.1f%% of the samples have an error below the printed %g for %s.", below, p.printed, p.name)
		fmt.Println(place)
		panels = append(panels, plots.Chart{
			Title:  plots.Text{{Text: p.name + ", "}, {Text: "q", Italic: true}, {Text: fmt.Sprintf(" = %d: ISE %.4f", p.estimator.Q, nearest.ise[k])}},
			XLabel: plots.Text{{Text: "x", Italic: true}},
			YLabel: plots.Plain("Density"),
			Note:   plots.Plain(note),
			Lines: []plots.Line{
				{Label: plots.Plain("estimate"), X: x, Y: curve(nearest.fits[k])},
				{Label: plots.Plain("exponential"), X: x, Y: curve(truths.Exponential(1)), Reference: true},
			},
			Rug: values,
		})
	}
	ratio := problems[0].printed / problems[1].printed
	fmt.Printf("%.1f%% have a ratio of the two above the printed %.2f.\n", percent(func(t trial) bool { return t.ise[0] > ratio*t.ise[1] }), ratio)
	file, err := plots.Curves(strings.TrimPrefix(filepath.Ext(path), "."), panels...)
	if err != nil {
		return err
	}
	return os.WriteFile(path, file, 0o666)
}
