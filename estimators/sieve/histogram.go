package sieve

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/histogram"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/piecewise"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Histogram is the histogram sieve (6.4): the likeliest density that is constant
// on each cell (origin + jh, origin + (j+1)h]. Without noise that is
// histogram.Histogram. The zero value has an edge at 0, and chooses h by
// leave-one-out least squares without noise and by AIC with it.
//
// The estimate's parameters are h and, with noise, objective, which is minus the
// mean log-likelihood.
type Histogram struct {
	H      bandwidth.Rule `key:"h" default:"auto" choices:"auto|aic|bic|oracle" help:"cell width: a number, a power such as 3*n^-1/3, or a rule; auto is cross-validation without noise and aic with it"`
	Origin float64        `key:"origin" default:"0" help:"a cell edge"`
	M      *int           `key:"m" help:"the sieve (6.3) as printed: cells of width 1/m on (-m, m]"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
}

// Rules for the width of a Histogram's cells. The criteria count a parameter for
// each cell in the sample's range, but at most four in one empty stretch.
const (
	WidthAuto bandwidth.TunedRule = "auto"
	WidthAIC  bandwidth.TunedRule = "aic"
	WidthBIC  bandwidth.TunedRule = "bic"
)

// Name returns the estimator's name on the command line.
func (h Histogram) Name() string { return spec.Name("histsieve", h) }

// criterion reports whether h's rule is one of this package, and which it is.
func (h Histogram) criterion() (_ Size, ok bool) {
	if h.H == WidthBIC {
		return BIC, true
	}
	return AIC, h.H == WidthAIC || h.isAuto()
}

func (h Histogram) isAuto() bool { return h.H == nil || h.H == WidthAuto }

// Choice describes h to the bandwidth rules.
func (h Histogram) Choice() tuning.Choice {
	c := tuning.Choice{H: h.H, Metric: h.Metric, Bins: true}
	if _, ok := h.criterion(); ok {
		c.H = nil
	}
	return c
}

// Validate checks the options.
func (h Histogram) Validate() error {
	_, isBinRule := h.H.(bandwidth.BinRule)
	switch {
	case isBinRule || h.H == bandwidth.AMISE || h.H == bandwidth.HeldOut:
		return fmt.Errorf("h=%s is a rule for the plain histogram", h.H)
	case h.M != nil && (*h.M < 1 || *h.M > 1e6):
		return fmt.Errorf("m must be from 1 to 1000000, not %d", *h.M)
	case h.M != nil && (!h.isAuto() || h.Origin != 0):
		return errors.New("m gives the cells, so h and origin do not apply")
	}
	return cmp.Or(h.plain().With(1).(histogram.Histogram).Validate(), h.Choice().Validate())
}

func (h Histogram) plain() histogram.Histogram {
	return histogram.Histogram{H: bandwidth.CV, Origin: histogram.Origin{At: h.Origin}}
}

// Range returns the widths at which a search starts. Noise raises both ends.
func (h Histogram) Range(s *sim.Sample) (lo, hi float64, err error) {
	lo, hi, err = bandwidth.BinRange(s)
	if s.Noise() == nil || err != nil {
		return lo, hi, err
	}
	z, err := observed.NewNoise(s.Noise())
	unit := min(z.Unit(), spread(s))
	return max(lo, unit/3), max(hi, 4*unit), err
}

// With returns h with this cell width.
func (h Histogram) With(width float64) sim.Estimator {
	return Histogram{H: bandwidth.Fixed(width), Origin: h.Origin}
}

// Given returns h for samples from t, which h=oracle must know.
func (h Histogram) Given(t sim.Truth) (_ sim.Estimator, err error) {
	if _, ok := h.criterion(); !ok {
		h.H, err = tuning.Given(h, t)
	}
	return h, err
}

// Fit fails if M is set and its cells cannot explain some value.
func (h Histogram) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := h.Validate(); err != nil {
		return nil, err
	}
	if _, ok := h.criterion(); ok && h.M == nil {
		return observed.Unrounded(s, h.fitSample)
	}
	return h.fitSample(s)
}

func (h Histogram) fitSample(s *sim.Sample) (sim.Estimate, error) {
	if h.M == nil && h.isAuto() && s.Noise() == nil {
		return h.plain().Fit(s)
	}
	fit := h.fitter(s)
	width, err := h.width(s, fit)
	if err != nil {
		return nil, err
	}
	return fit(width)
}

// Sweep returns fits that share their work on s.
func (h Histogram) Sweep(s *sim.Sample) tuning.Trial {
	if s.Noise() == nil {
		return h.plain().Sweep(s)
	}
	fit := h.fitter(s)
	return func(width float64) (sim.Estimate, float64, error) {
		e, err := fit(width)
		return e, width, err
	}
}

func (h Histogram) width(s *sim.Sample, fit func(float64) (sim.Estimate, error)) (float64, error) {
	if h.M != nil {
		return 1 / float64(*h.M), nil
	}
	criterion, ok := h.criterion()
	if !ok {
		return tuning.Select(h, s)
	}
	lo, hi, err := h.Range(s)
	if err != nil {
		return 0, err
	}
	return bandwidth.Search{Lo: lo, Hi: hi, PerOctave: 6, Tolerance: 0.03}.Minimize(s, func(width float64) (float64, error) {
		bins, err := s.Bins(h.Origin, width)
		if err != nil {
			return 0, err
		}
		objective, cells := counted(bins, float64(s.Len()))
		if s.Noise() != nil {
			e, err := fit(width)
			if err != nil {
				return 0, err
			}
			objective = e.(steps).objective
		}
		return objective + float64(cells)*criterion.price(s.Len()), nil
	})
}

// longestGap is the most that a step from one occupied cell to the next counts,
// so that an outlier does not decide the width.
const longestGap = 5

// counted returns minus the histogram's mean log-likelihood, and its cells.
func counted(bins sim.Binned, n float64) (objective float64, cells int) {
	objective, cells = math.Log(n*bins.Step), longestGap*len(bins.Remote)
	last := math.MinInt / 2
	for _, run := range bins.Runs {
		for i, count := range run.Y {
			if count > 0 {
				objective -= count / n * math.Log(count)
				cells, last = cells+min(run.First+i-last, longestGap), run.First+i
			}
		}
	}
	return objective, cells
}

// fitter returns the fit to s as a function of the width.
func (h Histogram) fitter(s *sim.Sample) func(width float64) (sim.Estimate, error) {
	limit := math.Inf(1)
	if h.M != nil {
		limit = float64(*h.M)
	}
	if s.Noise() == nil {
		return func(width float64) (sim.Estimate, error) {
			if lo, hi := s.Range(); lo <= -limit || hi > limit {
				return nil, fmt.Errorf("the sample has values outside the cells, from %g to %g", -limit, limit)
			}
			return h.plain().With(width).Fit(s)
		}
	}
	c, err := newNoisyCells(s, h.Origin, limit)
	return func(width float64) (sim.Estimate, error) {
		if err := cmp.Or(err, bandwidth.Fixed(width).Validate()); err != nil {
			return nil, err
		}
		return c.fit(width)
	}
}

// noisyCells is the problem (6.4) for one sample with noise.
type noisyCells struct {
	noise         observed.Noise
	bulk, reach   [2]float64 // hold most of the noise, and all but a rounding
	data          points
	origin, limit float64
}

func newNoisyCells(s *sim.Sample, origin, limit float64) (noisyCells, error) {
	z, errNoise := observed.NewNoise(s.Noise())
	sorted, err := s.Sorted(nil)
	if err = cmp.Or(errNoise, err); err != nil {
		return noisyCells{}, err
	}
	z.FlagIfSwamping(s)
	span := func(outside float64) [2]float64 {
		ends, shape := [2]float64{}, z.Shape()
		ends[0], ends[1] = z.Span(outside)
		for side, end := range [...]float64{shape.Lo, shape.Hi} {
			if !math.IsInf(end, 0) {
				ends[side] = end
			}
		}
		return ends
	}
	data := condense(cellsOfWidth(sorted, z.Unit()/8, fewValues), len(sorted))
	return noisyCells{z, span(0.02), span(1e-15), data, origin, limit}, nil
}

const (
	maxCells       = 1 << 18
	maxCellNumbers = 1 << 22
)

// offer returns the numbers of the cells from which the bulk of the noise reaches
// a point, and of their neighbours.
func (c noisyCells) offer(width float64) (cells []float64, _ error) {
	most := math.Round(c.limit / width)
	cell := func(y, beside float64) float64 {
		return min(max(math.Floor((y-c.origin)/width)+beside, -most), most-1)
	}
	next := math.Inf(-1)
	for _, x := range c.data.x {
		if order.IsRemote(max(math.Abs(x-c.bulk[0]), math.Abs(x-c.bulk[1])), c.origin, width) {
			return nil, fmt.Errorf("the value %g is too far from zero for cells of width %g", x, width)
		}
		last := cell(x-c.bulk[0], 1)
		next = max(next, cell(x-c.bulk[1], -1))
		if float64(len(cells))+last-next >= maxCells {
			return nil, fmt.Errorf("h = %g needs more than the limit of %d cells", width, maxCells)
		}
		for ; next <= last; next++ {
			cells = append(cells, next)
		}
	}
	return cells, nil
}

func (c noisyCells) fit(width float64) (sim.Estimate, error) {
	cells, err := c.offer(width)
	if err != nil {
		return nil, err
	}
	edge := func(j float64) float64 { return c.origin + j*width }
	b, err := newBanded(c.data, len(cells), func(j int) (lo, hi float64) {
		return edge(cells[j]) + c.reach[0], edge(cells[j]+1) + c.reach[1]
	}, maxCellNumbers)
	if err != nil {
		return nil, err
	}
	// An entry is the chance that the noise takes the point back into the cell.
	shifts, below := make([]float64, len(c.data.x)), make([]float64, len(c.data.x))
	for j, column := range b.columns {
		shifts, below := over(shifts, column), over(below, column)
		for side, cdf := range [...][]float64{column.Y, below} {
			for i, x := range over(c.data.x, column) {
				shifts[i] = x - edge(cells[j]+float64(side))
			}
			c.noise.CDF(cdf, shifts)
		}
		for i := range column.Y {
			column.Y[i] = max(column.Y[i]-below[i], 0)
		}
	}
	peak, _ := b.peaks()
	for i, chance := range peak {
		if !(chance > 1e-10) {
			return nil, fmt.Errorf("the noise can hardly take any cell to the value %g", c.data.x[i])
		}
	}
	m, objective, err := solveMixture(b, b.start(), c.data.w, 1e-10)
	if err != nil {
		return nil, err
	}
	e := steps{&piecewise.Steps{Width: width}, objective + math.Log(width)}
	for k, j := range m.support {
		lo, hi := edge(cells[j]), edge(cells[j]+1)
		e.Add(lo+sim.EdgeFuzz(lo, c.origin), hi+sim.EdgeFuzz(hi, c.origin), m.p[k]/width)
	}
	return e, nil
}

type steps struct {
	*piecewise.Steps
	objective float64
}

func (e steps) Params() map[string]float64 {
	return map[string]float64{"h": e.Width, "objective": e.objective}
}
