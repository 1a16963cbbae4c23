// Package histogram provides the histogram with bins of equal width.
package histogram

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Histogram has the height count/(nh) on each bin (origin + ih, origin + (i+1)h].
// The zero value has Wand's bin width and an edge at 0. The estimate's
// parameter is h.
type Histogram struct {
	H      bandwidth.Rule `key:"h" default:"wand" choices:"scott|fd|wand|cv|heldout|amise|oracle" help:"bin width: a number, a power such as 3.49*n^-1/3, or a rule"`
	Origin Origin         `key:"origin" default:"0" help:"a bin edge, or range for ceil(range/h) equal bins from minimum to maximum"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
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
	if math.IsNaN(h.Origin.At) || math.IsInf(h.Origin.At, 0) {
		return fmt.Errorf("origin must be finite, not %g", h.Origin.At)
	}
	return h.Choice().Validate()
}

// Choice describes h to the bandwidth rules.
func (h Histogram) Choice() tuning.Choice { return tuning.Choice{H: h.H, Metric: h.Metric, Bins: true} }

// Range returns the bin widths at which a search starts.
func (h Histogram) Range(s *sim.Sample) (lo, hi float64, err error) { return h.Choice().Range(s) }

// With returns h with this bin width.
func (h Histogram) With(width float64) sim.Estimator {
	h.H, h.Metric = bandwidth.Fixed(width), ""
	return h
}

// Given returns h for samples from t, which h=amise and h=oracle must know.
func (h Histogram) Given(t sim.Truth) (_ sim.Estimator, err error) {
	h.H, err = tuning.Given(h, t)
	return h, err
}

// Fit stores only the occupied bins, so an outlier costs no memory. If the data
// are rounded, and a rule gives bins that would show it, ties are first spread.
func (h Histogram) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := h.Validate(); err != nil {
		return nil, err
	}
	earlier := s.TakeFlags()
	e, err := h.fit(s)
	_, isRule := h.H.(bandwidth.BinRule)
	if err == nil && (isRule || h.H == nil || h.H == bandwidth.HeldOut) && observed.Aliases(s, e.(estimate).Width) {
		s.TakeFlags()
		e, err = observed.Unrounded(s, h.fit)
	}
	for _, flag := range earlier {
		s.Flag(flag)
	}
	return e, err
}

func (h Histogram) fit(s *sim.Sample) (sim.Estimate, error) {
	width, err := h.width(s)
	if err != nil {
		return nil, err
	}
	bins, err := h.Origin.bins(s, width)
	if err != nil {
		return nil, err
	}
	return h.Origin.estimate(s, bins), nil
}

func (h Histogram) width(s *sim.Sample) (float64, error) {
	if h.H != bandwidth.CV {
		return tuning.Select(h, s)
	}
	return observed.Uncollapsed(s, func(s *sim.Sample) (float64, error) {
		if !h.Origin.Range {
			return bandwidth.CrossValidate(s, h.Origin.shared(s).Squares)
		}
		return bandwidth.CrossValidate(s, func(width float64) (_, _ float64, _ error) {
			bins, err := h.Origin.bins(s, width)
			return rebin.Squares(bins), bins.Step, err
		})
	})
}

// Sweep returns fits that share one counting of s, unless the origin is Range.
func (h Histogram) Sweep(s *sim.Sample) tuning.Trial {
	near := h.Origin.shared(s).Near
	if h.Origin.Range {
		near = func(width float64) (sim.Binned, error) { return h.Origin.bins(s, width) }
	}
	return func(width float64) (sim.Estimate, float64, error) {
		bins, err := near(width)
		if err != nil {
			return nil, width, err
		}
		return h.Origin.estimate(s, bins), bins.Step, nil
	}
}

// shared returns the bins of a search, with an edge at o.At.
func (o Origin) shared(s *sim.Sample) *rebin.Bins {
	lo, _, _ := bandwidth.BinRange(s) // without a range, no width is rounded
	return rebin.NewBins(s, o.At, lo)
}

// bins counts s. The result's Step is the true width.
func (o Origin) bins(s *sim.Sample, width float64) (sim.Binned, error) {
	if !o.Range {
		return s.Bins(o.At, width)
	}
	lo, hi := s.Range()
	if lo == hi {
		return sim.Binned{}, errors.New("origin=range needs at least two different values")
	}
	bins, err := s.Bins(lo, (hi-lo)/max(math.Ceil((hi-lo-sim.EdgeFuzz(hi, lo))/width), 1))
	closeLeft(&bins)
	return bins, err
}

func (o Origin) estimate(s *sim.Sample, bins sim.Binned) estimate {
	edge := func(k int) float64 {
		if k == 0 && o.Range {
			return math.Nextafter(bins.Origin, math.Inf(-1))
		}
		return bins.Node(k) + sim.EdgeFuzz(bins.Node(k), bins.Origin)
	}
	n, width := float64(s.Len()), bins.Step
	e := estimate{&piecewise.Steps{Width: width, Spikes: piecewise.Spikes(bins.Remote, 1/n, width, 1/(n*width))}}
	e.AddGrid(bins.Grid, 1/(n*width), edge)
	return e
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
