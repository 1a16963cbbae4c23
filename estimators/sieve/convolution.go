package sieve

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/estimators/bandwidth"
	"github.com/ratebench/ratebench/estimators/kernel"
	"github.com/ratebench/ratebench/estimators/tuning"
	"github.com/ratebench/ratebench/internal/observed"
	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/internal/vec"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Convolution is the convolution sieve (6.17): the likeliest mixture of bumps
// K((x - a)/h)/h, with any positions and weights. Few bumps get any weight. The
// zero value has the Gaussian kernel, and chooses h by 5-fold held-out likelihood.
//
// The estimate's parameters are h, atoms, which counts the bumps, and objective,
// which is minus the mean log-likelihood.
type Convolution struct {
	Kernel kernel.Kernel  `key:"kernel" default:"gaussian" choices:"gaussian|laplace" help:"the kernel"`
	H      bandwidth.Rule `key:"h" default:"heldout" choices:"heldout|oracle" help:"bandwidth: a number, a power such as 0.8*n^-0.1, or a rule"`
	Score  tuning.Score   `key:"score" default:"likelihood" choices:"likelihood|leastsquares" help:"what h=heldout judges by"`
	Metric tuning.Metric  `key:"metric" default:"l1" help:"the error that h=oracle minimises"`
}

// flagLeastSquares marks a fit for which held-out likelihood chose bumps wider
// than the bulk of the sample, as outliers make it do.
const flagLeastSquares = "outliers misled the likelihood, least squares used"

// Name returns the estimator's name on the command line.
func (c Convolution) Name() string { return spec.Name("convsieve", c) }

// Choice describes c to the bandwidth rules.
func (c Convolution) Choice() tuning.Choice {
	return tuning.Choice{H: cmp.Or[bandwidth.Rule](c.H, bandwidth.HeldOut), Metric: c.Metric, Tolerance: 0.02}
}

// Validate checks the options.
func (c Convolution) Validate() error {
	if _, ok := c.H.(bandwidth.KernelRule); ok || c.H == bandwidth.AMISE {
		return fmt.Errorf("h=%s is a rule for kernel estimates", c.H)
	}
	if c.Score == tuning.LeastSquares && c.Choice().H != bandwidth.HeldOut {
		return fmt.Errorf("score=%s applies only to h=heldout", c.Score)
	}
	return cmp.Or(spec.CheckChoices(c), c.Choice().Validate())
}

// spread returns the lesser of the standard deviation and its estimate from the
// quartiles, unless ties make that zero.
func spread(s *sim.Sample) float64 {
	_, sd := s.Moments()
	return cmp.Or(min(sd, (s.Quantile(0.75)-s.Quantile(0.25))/observed.NormalIQR), sd)
}

// Range returns the bandwidths at which a search starts. They reach up to the
// sample's spread at any n, since the truth may be a single bump.
func (c Convolution) Range(s *sim.Sample) (lo, hi float64, err error) {
	lo, _, err = bandwidth.KernelRange(s)
	return 6 * lo, 1.2 * spread(s), err
}

// With returns c with the bandwidth h.
func (c Convolution) With(h float64) sim.Estimator {
	return Convolution{Kernel: c.Kernel, H: bandwidth.Fixed(h)}
}

// Given returns c for samples from t, which h=oracle must know.
func (c Convolution) Given(t sim.Truth) (_ sim.Estimator, err error) {
	c.H, err = tuning.Given(c, t)
	return c, err
}

// Fit returns the estimate.
func (c Convolution) Fit(s *sim.Sample) (sim.Estimate, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if c.Choice().H == bandwidth.HeldOut {
		return observed.Unrounded(s, c.fitSample)
	}
	return c.fitSample(s)
}

func (c Convolution) fitSample(s *sim.Sample) (sim.Estimate, error) {
	sorted, err := s.Sorted(nil)
	if err != nil {
		return nil, err
	}
	h, err := c.bandwidth(s, sorted)
	if err != nil {
		return nil, err
	}
	var coarse *bumps
	if c.Kernel != kernel.Laplace {
		coarse, _ = c.fit(sorted, h, forTrials, nil) // a start, if it can be had
	}
	e, err := c.fit(sorted, h, forFits, coarse)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (c Convolution) bandwidth(s *sim.Sample, sorted []float64) (float64, error) {
	if c.Choice().H != bandwidth.HeldOut {
		return tuning.Select(c, s)
	}
	if c.Score != tuning.LeastSquares {
		if widest := 1.5 * spread(s); !c.isPushedPast(widest, sorted) {
			h, err := tuning.HeldOut{Of: c, Score: tuning.Likelihood}.Select(s)
			if err != nil || h < widest {
				return h, err
			}
			s.TakeFlags() // those of the search that is given up
		}
		s.Flag(flagLeastSquares)
	}
	return tuning.HeldOut{Of: c, Score: tuning.LeastSquares}.Select(s)
}

// isPushedPast reports whether held-out likelihood is sure to want more than h,
// which spares its search. Widening the bumps costs the bulk at most 1 for each
// unit of log h. A value at d from all others gains about (d/h)², or d/h from
// Laplace bumps.
func (c Convolution) isPushedPast(h float64, sorted []float64) bool {
	gain := 0.0
	for i, x := range sorted {
		gap := math.Inf(1)
		if i > 0 {
			gap = x - sorted[i-1]
		}
		if i+1 < len(sorted) {
			gap = min(gap, sorted[i+1]-x)
		}
		if gap /= h; c.Kernel != kernel.Laplace {
			gap *= gap
		}
		gain += gap
	}
	return gain > 2*float64(len(sorted))
}

// Sweep returns fits that are coarser, and several times as quick. Each starts from
// the fit at the nearest h so far, if that is near.
func (c Convolution) Sweep(s *sim.Sample) tuning.Trial {
	sorted, err := s.Sorted(nil)
	var earlier []*bumps
	return func(h float64) (sim.Estimate, float64, error) {
		if err := cmp.Or(err, sim.Validate(c.With(h))); err != nil {
			return nil, h, err
		}
		var nearest *bumps
		distance := math.Log(1.5)
		for _, e := range earlier {
			if d := math.Abs(math.Log(e.h / h)); d < distance {
				nearest, distance = e, d
			}
		}
		e, err := c.fit(sorted, h, forTrials, nearest)
		if err != nil {
			return nil, h, err
		}
		earlier = append(earlier, e)
		return e, h, nil
	}
}

// A fineness says how closely a fit is computed. Lengths are in bandwidths.
type fineness struct {
	tolerance, slack          float64 // in the objective, and in n times it; either suffices
	atomStep                  float64 // between the Gaussian bumps on offer
	gaussianCell, laplaceCell float64
	gaussianFew, laplaceFew   int // samples up to these sizes are not condensed
}

var (
	forFits   = fineness{1e-10, 0, 1.0 / 64, 1.0 / 4, 1.0 / 128, fewValues, 4096}
	forTrials = fineness{1e-7, 0.03, 1.0 / 12, 1.0 / 2, 1.0 / 16, 0, 256}
)

const (
	// gaussianReach is where a bump falls below the rounding of its peak.
	gaussianReach = 8.5

	maxGaussianNumbers = 1 << 25
)

func (c Convolution) fit(sorted []float64, h float64, fine fineness, earlier *bumps) (*bumps, error) {
	if far := max(-sorted[0], sorted[len(sorted)-1]); order.IsRemote(far, 0, h) {
		return nil, fmt.Errorf("a value of size %g is too far from zero for a bump of width %g", far, h)
	}
	e := &bumps{h: h, laplace: c.Kernel == kernel.Laplace}
	var f family
	var data points
	var offered []float64
	if e.laplace {
		// The likelihood's gradient is convex between observations, so the atoms are at them.
		data = condense(cellsOfWidth(sorted, fine.laplaceCell*h, fine.laplaceFew), len(sorted))
		f, offered = newLaplaces(data, h), data.x
	} else {
		data = condense(cellsOfWidth(sorted, fine.gaussianCell*h, fine.gaussianFew), len(sorted))
		var err error
		if f, offered, err = newGaussians(data, h, fine.atomStep*h); err != nil {
			return nil, err
		}
	}
	tolerance := max(fine.tolerance, fine.slack/float64(len(sorted)))
	m, objective, err := mixture{}, 0.0, errNoConvergence
	if earlier != nil {
		m, objective, err = solveMixture(f, earlier.among(offered), data.w, tolerance)
	}
	if err != nil {
		m, objective, err = solveMixture(f, f.start(), data.w, tolerance)
	}
	if err != nil {
		return nil, err
	}
	for _, j := range m.support {
		e.x = append(e.x, offered[j])
	}
	e.w = m.p
	e.objective = objective - math.Log(e.peak())
	return e, nil
}

// newGaussians offers bumps at this step, wherever an atom can be: within the
// range of the data, and within h of some point.
func newGaussians(data points, h, step float64) (_ family, atoms []float64, _ error) {
	last := math.Inf(-1)
	for cluster := range order.Clusters(data.x, 2*h) {
		first, end := cluster[0], min(cluster[len(cluster)-1]+h, data.x[len(data.x)-1])
		for k := -math.Round(h / step); last < end; k++ {
			if at := min(first+k*step, end); at > last && at >= data.x[0] {
				atoms, last = append(atoms, at), at
			}
		}
		// Each costs about as much memory as this many entries of the matrix.
		const overhead = 8
		if overhead*len(atoms) > maxGaussianNumbers {
			return nil, nil, errTooSpread(overhead*float64(len(data.x))*2*h/step, maxGaussianNumbers)
		}
	}
	b, err := newBanded(data, len(atoms), func(j int) (lo, hi float64) {
		return atoms[j] - gaussianReach*h, atoms[j] + gaussianReach*h
	}, maxGaussianNumbers)
	if err != nil {
		return nil, nil, err
	}
	for j, c := range b.columns {
		vec.AddNormal(c.Y, over(data.x, c), atoms[j], 1/h, 1)
	}
	return b, atoms, nil
}
