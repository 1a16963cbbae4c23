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
	if len(c.Cells) < 3 {
		return Inconclusive, fmt.Sprintf("a limit needs at least 3 sizes, and there are %d", len(c.Cells))
	}
	last, middle := distanceToLaw(claim, c.Cells[len(c.Cells)-1]), distanceToLaw(claim, c.Cells[(len(c.Cells)-1)/2])
	if math.IsNaN(last.value + middle.value) {
		return Inconclusive, "the errors have no finite, positive standard deviation"
	}
	margin, printed := cmp.Or(claim.Margin, defaultMargin), ""
	if claim.Margin != 0 {
		_, printed = c.margin(claim.Margin, "")
	}
	drift, driftReach := last.value-middle.value, math.Hypot(last.reach, middle.reach)
	verdict := func(shrink float64) Verdict {
		switch {
		case last.value+last.reach*shrink <= margin && math.Abs(drift)-driftReach*shrink <= 2*margin: // not just passing by
			return Supported
		case last.value-last.reach*shrink-2*towards(1, drift, driftReach*shrink) > margin:
			return Contradicted
		}
		return Inconclusive
	}
	v, reason := verdict(1), fmt.Sprintf("Kolmogorov distance %v, drift %+.2g%s", last, drift, printed)
	replicates := c.Cells[len(c.Cells)-1].Replicates
	switch {
	case v != Inconclusive:
		return v, reason
	case last.value <= last.reach: // the distance is all noise, and will shrink too
		return v, reason + "; " + needs(float64(replicates)*math.Pow(2.2*last.reach/margin, 2))
	}
	return v, reason + "; " + advise(verdict, replicates, math.Abs(drift) < driftReach, "the distance is still falling, so larger sizes would settle it")
}

// distanceToLaw returns the Kolmogorov distance from the cell's scaled errors to
// the limit, with the 95% band of Dvoretzky, Kiefer and Wolfowitz.
func distanceToLaw(claim sim.Law, c Cell) level {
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
	count, distance := float64(len(p)), 0.0
	for i, v := range p {
		distance = max(distance, v-float64(i)/count, float64(i+1)/count-v)
	}
	return level{n: c.N, value: distance, reach: math.Sqrt(math.Log(2/0.05) / (2 * count))}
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
