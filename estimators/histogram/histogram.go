// Package histogram provides the histogram with bins of equal width.
package histogram

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Histogram has the height count/(nh) on each bin (origin + ih, origin + (i+1)h].
// The zero value has Wand's bin width and an edge at 0. The estimate's
// parameter is h.
type Histogram struct {
	H      bandwidth.Rule `key:"h" default:"wand" choices:"scott|fd|wand" help:"bin width: a number, a power such as 3.49*n^-1/3, or a rule"`
	Origin Origin         `key:"origin" default:"0" help:"a bin edge, or range for ceil(range/h) equal bins from minimum to maximum"`
}

// An Origin places the bins.
type Origin struct {
	At float64 // a bin edge

	// Range replaces At: ceil(range/h) equal bins run from the least value to
	// the greatest, and both are counted.
	Range bool
}

func (o Origin) String() string {
	if o.Range {
		return "range"
	}
	return spec.FormatNumber(o.At)
}

func init() {
	spec.Register(func(text string, _ []string) (Origin, error) {
		at, err := spec.ParseNumber(text)
		if err != nil && text != "range" {
			return Origin{}, fmt.Errorf("%q is neither a number nor range", text)
		}
		return Origin{At: at, Range: err != nil}, nil
	})
}

// Name returns the estimator's name on the command line.
func (h Histogram) Name() string { return spec.Name("histogram", h) }

// Validate checks the options.
func (h Histogram) Validate() error {
	if _, ok := h.H.(bandwidth.KernelRule); ok {
		return fmt.Errorf("h=%s is a rule for kernels", h.H)
	}
	if math.IsNaN(h.Origin.At) || math.IsInf(h.Origin.At, 0) {
		return fmt.Errorf("origin must be finite, not %g", h.Origin.At)
	}
	return bandwidth.Validate(h.H)
}

// Fit stores only the occupied bins, so an outlier costs no memory.
func (h Histogram) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := h.Validate(); err != nil {
		return nil, err
	}
	if h.H == nil {
		h.H = bandwidth.Wand
	}
	width, err := bandwidth.Select(h.H, s)
	if err != nil {
		return nil, err
	}
	lo, hi := s.Range()
	origin := h.Origin.At
	if h.Origin.Range {
		if lo == hi {
			return nil, errors.New("origin=range needs at least two different values")
		}
		origin, width = lo, (hi-lo)/max(math.Ceil((hi-lo-sim.EdgeFuzz(hi, lo))/width), 1)
	}
	bins, err := s.Bins(origin, width)
	if err != nil {
		return nil, err
	}
	if h.Origin.Range {
		closeLeft(&bins)
	}
	edge := func(k int) float64 {
		if k == 0 && h.Origin.Range {
			return math.Nextafter(lo, math.Inf(-1))
		}
		return bins.Node(k) + sim.EdgeFuzz(bins.Node(k), origin)
	}
	n := float64(s.Len())
	e := estimate{&piecewise.Steps{Width: width, Spikes: piecewise.Spikes(bins.Remote, 1/n, width, 1/(n*width))}}
	e.AddGrid(bins.Grid, 1/(n*width), edge)
	return e, nil
}

// closeLeft moves the count of bin -1, which holds the values at the origin, to bin 0.
func closeLeft(bins *sim.Binned) {
	if len(bins.Runs) == 0 || bins.Runs[0].First != -1 {
		return
	}
	run := &bins.Runs[0]
	if len(run.Y) > 1 {
		run.Y[1] += run.Y[0]
		run.Y = run.Y[1:]
	}
	run.First = 0
}

type estimate struct{ *piecewise.Steps }

func (e estimate) Params() map[string]float64 { return map[string]float64{"h": e.Width} }
