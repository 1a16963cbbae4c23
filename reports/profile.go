package reports

import (
	"math"
	"slices"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// profileStatistics are the integrals of a profile: those that add up to the
// mean ISE, then those that bound the mean L1 error.
var profileStatistics = []sim.Statistic{sim.SquaredBias, sim.Variance, sim.Bias, sim.SD}

// integrate returns the cell of a profile, from the cells of its points and of
// the ISE over its stretch.
func integrate(profile *store.Profile, points []Cell, ise Cell) Cell {
	c := pool(points, points[0])
	c.Summary, c.values, c.Along = Summarize(nil), nil, points
	c.integrals, c.unsound = map[sim.Statistic]Estimate{}, map[sim.Statistic]string{}
	var whole []int // the replicates that every point has
	for r := range points[0].values {
		if !slices.ContainsFunc(points, func(p Cell) bool { return r >= len(p.values) || math.IsNaN(p.values[r]) }) {
			whole = append(whole, r)
		}
	}
	c.Count = len(whole)
	count, step := float64(len(whole)), profile.X[1]-profile.X[0]

	// What the points miss of each fit's ISE. They may all meet a histogram's bins
	// at one phase, or step over a pole.
	missed := make([]float64, len(whole))
	for i, r := range whole {
		if missed[i] = math.NaN(); r < len(ise.values) {
			missed[i] = ise.values[r]
		}
		for _, p := range points {
			missed[i] -= step * p.values[r] * p.values[r]
		}
	}
	gap := Summarize(missed).Mean
	surely := math.Abs(gap.Value) - 3*gap.SE - accuracy*ise.Mean.Value

	for _, statistic := range profileStatistics {
		// Each replicate's influence on the integral gives its standard error.
		influence := make([]float64, len(whole))
		var halves [2]float64 // over the even and the odd points
		noise := 0.0
		for j, p := range points {
			bias, variance := p.Mean.Value, p.Variance.Value
			sd, se := math.Sqrt(variance), p.Mean.SE
			var value, linear, quadratic float64
			switch statistic {
			case sim.SquaredBias:
				value, linear = bias*bias-se*se, 2*bias
				noise += step * se * se * math.Sqrt2
			case sim.Bias:
				if value, linear = math.Abs(bias), math.Copysign(1, bias); value < 2*se {
					noise += step * se
				}
			case sim.Variance:
				value, quadratic = variance, 1
			case sim.SD:
				value, quadratic = sd, 0.5/max(sd, 1e-300)
			}
			halves[j%2] += step * value
			for i, r := range whole {
				d := p.values[r] - bias
				influence[i] += step * d * (linear + quadratic*d)
			}
		}
		e := Estimate{halves[0] + halves[1], meanOf(influence).SE}
		if statistic == sim.SquaredBias {
			e.SE = math.Hypot(e.SE, noise) // influences miss it where the bias is near 0
		}
		switch {
		case count < 2:
		case math.IsNaN(e.Value) || math.IsInf(e.Value, 0) || ise.Infinite > 0:
			c.unsound[statistic] = "the truth has a pole, which the points cannot follow"
		case surely > 0.03*c.squareOf(statistic, e):
			c.unsound[statistic] = tooFewPoints
		case statistic == sim.Bias && noise > 0.05*e.Value, statistic == sim.SquaredBias && 2*e.SE > e.Value:
			c.unsound[statistic] = "the bias is within noise; more replicates would settle it"
		case math.Abs(halves[0]-halves[1]) > 0.03*e.Value+2*e.SE:
			c.unsound[statistic] = tooFewPoints
		}
		c.integrals[statistic] = e
	}
	return c
}

const tooFewPoints = "the profile has too few points for this integral"

// squareOf returns the part of the mean ISE that goes with an integral e: itself,
// or the one on the squared scale, which comes before it in profileStatistics.
func (c Cell) squareOf(statistic sim.Statistic, e Estimate) float64 {
	switch statistic {
	case sim.Bias:
		e = c.integrals[sim.SquaredBias]
	case sim.SD:
		e = c.integrals[sim.Variance]
	}
	return e.Value
}

// Caveat says why the cell's estimate of a statistic cannot be trusted, or returns "".
func (c Cell) Caveat(statistic sim.Statistic) string { return c.unsound[statistic] }

// pool returns base, with the failures and the missing fits of all the cells
// that it stands for.
func pool(cells []Cell, base Cell) Cell {
	for _, c := range cells {
		base.Missing = max(base.Missing, c.Missing)
		if c.Failures > base.Failures {
			base.Failures, base.Failure, base.FirstFailure = c.Failures, c.Failure, c.FirstFailure
		}
		base.TooManyFailures = base.TooManyFailures || c.TooManyFailures
	}
	return base
}
