package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
)

func judgeLaw(claim sim.Law, c *Curve) (Verdict, string) {
	if len(c.Cells) < leastForLimit {
		return Inconclusive, tooFewSizes("limit", leastForLimit, len(c.Cells))
	}
	last := c.Cells[len(c.Cells)-1]
	distance, reach := distanceToLaw(claim, last)
	earlier, earlierReach := distanceToLaw(claim, c.Cells[(len(c.Cells)-1)/2])
	if math.IsNaN(distance + earlier) {
		return Inconclusive, "the errors have no finite, positive standard deviation"
	}
	margin, drift, driftReach := cmp.Or(claim.Margin, defaultMargin), distance-earlier, math.Hypot(reach, earlierReach)
	verdict := func(shrink float64) Verdict {
		switch {
		case distance+reach*shrink <= margin && math.Abs(drift)-driftReach*shrink <= 2*margin: // not just passing by
			return Supported
		case distance-reach*shrink-2*towards(1, drift, driftReach*shrink) > margin:
			return Contradicted
		}
		return Inconclusive
	}
	v, reason := verdict(1), fmt.Sprintf("Kolmogorov distance %.4g ± %.2g at n = %d, drift %+.2g%s", distance, reach, last.N, drift, marginWords(claim.Margin))
	switch {
	case v != Inconclusive:
		return v, reason
	case distance <= reach: // the distance is all noise, and will shrink too
		return v, reason + "; " + needs(float64(last.Replicates)*math.Pow(2.2*reach/margin, 2))
	}
	return v, reason + "; " + advise(verdict, last.Replicates, math.Abs(drift) < driftReach, "the distance is still falling, so larger sizes would settle it")
}

// distanceToLaw returns the Kolmogorov distance from the cell's scaled errors to
// the limit, with the 95% band of Dvoretzky, Kiefer and Wolfowitz.
func distanceToLaw(claim sim.Law, c Cell) (distance, reach float64) {
	shift, scale := 0.0, claim.Scale/math.Pow(float64(c.N), claim.Power)
	if claim.Scale == 0 {
		shift, scale = c.Mean.Value, math.Sqrt(c.Variance.Value)
	}
	var p []float64
	for _, v := range c.values {
		if !math.IsNaN(v) {
			p = append(p, limitCDF(claim.Limit, (v-shift)/scale))
		}
	}
	slices.Sort(p)
	count := float64(len(p))
	for i, v := range p {
		distance = max(distance, v-float64(i)/count, float64(i+1)/count-v)
	}
	return distance, math.Sqrt(math.Log(2/0.05) / (2 * count))
}

func limitCDF(law sim.LimitLaw, x float64) float64 {
	switch {
	case law == sim.NormalLaw:
		return distuv.UnitNormal.CDF(x)
	case x <= 0:
		return 0
	case law == sim.ExponentialLaw:
		return -math.Expm1(-x)
	}
	// Kolmogorov's law has two series, each quick on its own side of 1.
	sum := 0.0
	for k := 1.0; k <= 5; k++ {
		if x < 1 {
			sum += math.Sqrt(2*math.Pi) / x * math.Exp(-math.Pow((2*k-1)*math.Pi/x, 2)/8)
		} else {
			sum += 2 * math.Cos(k*math.Pi) * math.Exp(-2*k*k*x*x)
		}
	}
	if x >= 1 {
		sum++
	}
	return sum
}
