package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Cosine is the density of greatest likelihood among
//
//	h(x) = (1 + Σ cₖ cos(kπ(x - Lower)/θ)) / θ,  k = 1, …, q,  θ = Upper - Lower,
//
// on [Lower, Upper]. Its sign and its shape hold at every point, not only on a
// grid. Alone it is the problem (UE) of Wets, and with [Decreasing] it is (CE).
// The estimate has the parameters c1 to cq, q, upper and mode.
type Cosine struct {
	// Q is the number of cosines, at most 40. Zero means 5.
	Q int `key:"q" default:"5" help:"the number of cosines, from 1 to 40"`

	// Growth makes the number of cosines Q·n^Growth, rounded.
	Growth float64 `key:"growth" default:"0" help:"use q·n^growth cosines, rounded"`

	// Upper, if zero while Lower is not negative, lies a tenth beyond the largest value.
	Lower float64 `key:"lower" default:"0" help:"the lower end of the interval"`
	Upper float64 `key:"upper" unset:"0" help:"the upper end of the interval; unless given, a tenth beyond the largest value"`

	// Given takes the shapes, Mode, Mean, Moment, Variance, CDF, Quantile, Fisher and Near.
	Given []Constraint
}

// maxTerms is as far as the roots of high derivatives can be trusted.
const maxTerms = 40

// Name returns the estimator's name on the command line.
func (e Cosine) Name() string {
	e.Q = e.terms(1)
	return name("cosine", e, e.Given)
}

func (e Cosine) terms(n int) int {
	return int(min(math.Round(float64(cmp.Or(e.Q, 5))*math.Pow(float64(n), e.Growth)), math.MaxInt32))
}

func (e Cosine) followsData() bool { return e.Upper == 0 && e.Lower >= 0 }

func (e Cosine) check() error {
	switch {
	case e.Q < 0 || e.Q > maxTerms:
		return fmt.Errorf("q must be from 1 to %d, not %d", maxTerms, e.Q)
	case !(0 <= e.Growth && e.Growth <= 1):
		return fmt.Errorf("growth must be from 0 to 1, not %g", e.Growth)
	case finite(e.Upper-e.Lower) != nil, !e.followsData() && e.Upper <= e.Lower:
		return fmt.Errorf("lower and upper must be finite and in that order, not %g and %g", e.Lower, e.Upper)
	}
	return checkGiven(e.Given, cosineKeys)
}

// Validate checks the options and the constraints.
func (e Cosine) Validate() error {
	if err := e.check(); err != nil || e.followsData() {
		return err
	}
	b, err := e.basis(e.terms(1), e.Upper)
	if err == nil {
		_, err = newModel(b, e.Given)
	}
	return err
}

func (e Cosine) basis(q int, upper float64) (*basis, error) {
	switch width := upper - e.Lower; {
	case q > maxTerms:
		return nil, fmt.Errorf("q has grown to %d, and the limit is %d", q, maxTerms)
	case !(1e-100 < width && width < 1e100 && width > 1e-9*math.Abs(e.Lower)):
		return nil, fmt.Errorf("the interval [%g, %g] is too narrow or too wide to compute on", e.Lower, upper)
	}
	return &basis{q: q, lo: e.Lower, hi: upper}, nil
}

// Fit fails if a value lies outside the interval, or if the default interval is
// far too wide for the bulk of the sample.
func (e Cosine) Fit(s *sim.Sample) (sim.Estimate, error) { return e.fit(s, nil) }

func (e Cosine) fit(s *sim.Sample, solve solver) (estimate, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	least, most := s.Range()
	upper := e.Upper
	if e.followsData() {
		upper = most + (most-e.Lower)/10
	}
	if least == e.Lower && most == least && e.followsData() {
		return nil, errors.New("every value equals lower, so upper must be given")
	}
	if least < e.Lower {
		return nil, fmt.Errorf("the data go below lower=%s", spec.FormatNumber(e.Lower))
	}
	if most > upper {
		return nil, fmt.Errorf("the data go above upper=%s", spec.FormatNumber(upper))
	}
	b, err := e.basis(e.terms(s.Len()), upper)
	if err != nil {
		return nil, err
	}
	if err := e.checkResolution(s, b); err != nil {
		return nil, err
	}
	y, err := s.Values(nil)
	if err != nil {
		return nil, err
	}
	for i, x := range y {
		y[i] = b.position(x)
	}
	b.solver = solve
	best, err := fitInCells(b, y, func() (solution, error) { return b.fit(e.Given) })
	if err != nil {
		return nil, err
	}
	return newSeries(b, best), nil
}

// checkResolution looks for an interval so wide that no series can follow the
// sample, as an offset or an outlier makes it. That is an error if the interval
// is the default one, and otherwise a flag.
func (e Cosine) checkResolution(s *sim.Sample, b *basis) error {
	if s.Len() < 10 {
		return nil
	}
	// No density of q cosines rises above (q+1)/θ.
	from, to := s.Quantile(0.1), s.Quantile(0.9)
	most := float64(b.q+1) * (to - from) / (b.hi - b.lo)
	switch {
	case most >= 0.2:
	case e.followsData():
		return fmt.Errorf("80%% of the sample lies from %.8g to %.8g, where no %s has a mass above %.2g; give lower and upper, or a larger q", from, to, b, most)
	default:
		s.Flag("the interval is too wide for q cosines")
	}
	return nil
}

// Project returns the limit of the estimates on samples from t, which must have
// a density within the interval. Neither that nor q may vary with the sample.
func (e Cosine) Project(t sim.Truth) (sim.Truth, error) {
	if err := cmp.Or(e.check(), sim.Validate(t)); err != nil {
		return nil, err
	}
	if e.followsData() || e.Growth != 0 {
		return nil, errors.New("a limit needs a given upper and no growth")
	}
	b, err := e.basis(e.terms(1), e.Upper)
	if err != nil {
		return nil, err
	}
	points, mass := b.quadrature(t, 16*b.q)
	if !(mass > 1-outside) {
		return nil, fmt.Errorf("%s is not a density on [%g, %g]; truncate it", t.Name(), b.lo, b.hi)
	}
	for _, p := range points {
		if p.mass > 0 {
			b.observe(p.y, p.mass)
		}
	}
	best, err := b.fit(e.Given)
	if err != nil {
		return nil, err
	}
	return newLimit(e, t, newSeries(b, best)), nil
}

// A series is a fitted cosine density.
type series struct {
	lo, hi float64
	p      polynomial // θh, in t = cos(π(x - lo)/θ)
	marks  []float64  // where it turns
	zeros  []float64  // those where it all but vanishes
	params map[string]float64
}

func newSeries(b *basis, s solution) *series {
	h := &series{lo: b.lo, hi: b.hi, p: append(polynomial{1}, s.u...), params: s.params()}
	h.params["loglik"] -= math.Log(b.hi - b.lo)
	h.params["q"], h.params["upper"] = float64(b.q), b.hi
	for k, c := range s.u {
		h.params[fmt.Sprint("c", k+1)] = c
	}
	turns, top := h.p.turns(-1, 1), 0.0
	for i := len(turns) - 1; i >= 0; i-- {
		x, height := min(b.lo+(b.hi-b.lo)*math.Acos(turns[i])/math.Pi, b.hi), h.p.at(turns[i])
		if height > top {
			top, h.params["mode"] = height, x
		}
		if h.marks = append(h.marks, x); height < 1e-3 && b.lo < x && x < b.hi {
			h.zeros = append(h.zeros, x)
		}
	}
	return h
}

func (h *series) Params() map[string]float64 { return h.params }

func (h *series) Density(dst, x []float64) {
	perWidth := 1 / (h.hi - h.lo)
	for i, v := range x {
		if dst[i] = 0; h.lo <= v && v <= h.hi {
			dst[i] = h.p.at(math.Cos(math.Pi*perWidth*(v-h.lo))) * perWidth
		}
	}
}

func (h *series) CDF(dst, x []float64) {
	row := make([]float64, len(h.p))
	for i, v := range x {
		total := 0.0
		for k, a := range integrals(row, (v-h.lo)/(h.hi-h.lo)) {
			total += a * h.p[k]
		}
		dst[i] = min(max(total, 0), 1)
	}
}

func (h *series) Shape() sim.Shape {
	return sim.Shape{Lo: h.lo, Hi: h.hi, Breaks: h.zeros, Marks: h.marks, Width: (h.hi - h.lo) / float64(2*len(h.p))}
}
