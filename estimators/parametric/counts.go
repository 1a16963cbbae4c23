package parametric

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A countSearch solves least squares for a discrete family. It works in a
// coordinate t in which the Fisher information is 1, so that one step suits the
// whole family. The law at t = 0 has all its mass at 0.
type countSearch struct {
	model
	values, shares []float64 // the distinct values, ascending, and their frequencies
	places         []float64 // the t at which each value is the mean

	// The log masses of the values under one law. Those under any other differ
	// by a linear function.
	base      float64 // its parameter
	logMasses []float64
}

func (m model) countSquares(x []float64) (sim.Estimate, error) {
	c := &countSearch{model: m}
	for rest := x; len(rest) > 0; {
		ties := sort.Search(len(rest), func(i int) bool { return rest[i] > rest[0] })
		c.values = append(c.values, rest[0])
		c.shares = append(c.shares, float64(ties)/float64(len(x)))
		c.places = append(c.places, c.place(rest[0]))
		rest = rest[ties:]
	}
	if err := c.setBase(x[len(x)/2]); err != nil {
		return nil, err
	}
	grid := c.grid()
	scores := make([]float64, len(grid))
	for i, t := range grid {
		scores[i] = c.criterion(t)
	}
	best, least := 0.0, math.Inf(1)
	for i, t := range grid {
		before, after := max(i-1, 0), min(i+1, len(grid)-1)
		if scores[i] > min(scores[before], scores[after]) {
			continue
		}
		score := scores[i]
		// A minimum on the boundary must not give way to rounding.
		if refined, lower := numeric.Minimize(c.criterion, grid[before], grid[after], 1e-8); lower < score-1e-14*math.Abs(score) {
			t, score = refined, lower
		}
		if score < least {
			best, least = t, score
		}
	}
	if m.family == Poisson && least > 0 {
		return nil, errors.New("least squares has no minimum: the values are too spread out, and it falls for ever as lambda grows")
	}
	return m.law(c.parameter(best))
}

// setBase takes a law near the median, and inside the family, as the base.
func (c *countSearch) setBase(median float64) error {
	switch c.family {
	case Geometric:
		return nil // its masses are simple enough
	case Binomial:
		c.base = (median + 0.5) / float64(c.trials+1)
	default:
		c.base = max(median, 0.5)
		if _, err := c.law(c.values[len(c.values)-1]); err != nil {
			return err // the search would leave the range of lambda
		}
	}
	law, err := c.law(c.base)
	if err == nil {
		c.logMasses = make([]float64, len(c.values))
		law.(sim.LogDensitier).LogDensity(c.logMasses, c.values)
	}
	return err
}

// times returns k·log, where 0·-Inf is 0.
func times(k, log float64) float64 {
	if k == 0 {
		return 0
	}
	return k * log
}

// place returns the t of the law with this mean.
func (c *countSearch) place(mean float64) float64 {
	switch m := float64(c.trials); c.family {
	case Poisson:
		return 2 * math.Sqrt(mean)
	case Binomial:
		return 2 * math.Sqrt(m) * math.Asin(math.Sqrt(mean/m))
	}
	return 2 * math.Asinh(math.Sqrt(mean))
}

func (c *countSearch) parameter(t float64) float64 {
	switch c.family {
	case Poisson:
		return t * t / 4
	case Binomial:
		sin := math.Sin(t / (2 * math.Sqrt(float64(c.trials))))
		return sin * sin
	}
	cosh := math.Cosh(t / 2)
	return 1 / (cosh * cosh)
}

// grid returns the points to scan: those near a value, for only there can the
// criterion be negative. Elsewhere a binomial law does best at p = 1/2, and a
// geometric law has mass at all values below its mean.
func (c *countSearch) grid() (grid []float64) {
	const step, reach = 0.25, 3
	anchors, end := c.places, c.place(c.largestCount())
	if c.family == Binomial {
		anchors = append(slices.Clone(anchors), end/2)
		slices.Sort(anchors)
	}
	k := 0.0
	for _, t := range anchors {
		if c.family != Geometric {
			k = max(k, math.Floor((t-reach)/step))
		}
		for range int(math.Ceil((t+reach)/step) - k) {
			grid = append(grid, min(k*step, end))
			k++
		}
	}
	return slices.Compact(grid)
}

// criterion returns Σf² - 2·mean f(X_i) for the law at t.
func (c *countSearch) criterion(t float64) float64 {
	p, mean := c.parameter(t), 0.0
	if c.family == Geometric {
		logQ := math.Log1p(-p)
		for i, k := range c.values {
			mean += c.shares[i] * p * math.Exp(times(k, logQ))
		}
		return p/(2-p) - 2*mean
	}
	perSuccess, perFailure := math.Log1p((p-c.base)/c.base), math.Log1p((c.base-p)/(1-c.base))
	const reach = 13 // beyond it masses are below 1e-18
	from, to := sort.SearchFloat64s(c.places, t-reach), sort.SearchFloat64s(c.places, t+reach)
	for i := from; i < to; i++ {
		k, rest := c.values[i], c.base-p
		if c.family == Binomial {
			rest = times(float64(c.trials)-k, perFailure)
		}
		mean += c.shares[i] * math.Exp(c.logMasses[i]+times(k, perSuccess)+rest)
	}
	return c.collision(p) - 2*mean
}

// collision returns Σf² for a Poisson or binomial law. By Parseval's identity it
// is the mean over [0, π] of the squared modulus of the characteristic function,
// for which the midpoint rule is exact to rounding after a few dozen terms.
func (c *countSearch) collision(p float64) float64 {
	m, variance := float64(c.trials), p
	if c.family == Binomial {
		variance = m * p * (1 - p)
	}
	nodes, sum := math.Ceil(7*math.Sqrt(variance))+8, 0.0
	for k := 0.5; k < nodes; k++ {
		sin := math.Sin(math.Pi / 2 * k / nodes)
		log := -4 * variance * sin * sin
		if c.family == Binomial {
			log = m * math.Log1p(log/m)
		}
		if log < -40 {
			break
		}
		sum += math.Exp(log)
	}
	return sum / nodes
}
