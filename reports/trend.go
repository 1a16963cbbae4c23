package reports

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/sim"
)

// A Slope of log error on log n lies within Value ± Reach with 95% confidence.
// Either is NaN if the cells do not give it.
type Slope struct{ Value, Reach float64 }

// Low returns the lower end of the interval.
func (s Slope) Low() float64 { return s.Value - s.Reach }

// High returns the upper end of the interval.
func (s Slope) High() float64 { return s.Value + s.Reach }

// A Trend says how one statistic of a curve falls with n.
type Trend struct {
	Statistic sim.Statistic
	Note      string // why the median stands in for the mean, a floor, or why there is no slope

	Overall Slope
	Factor  float64 // the fitted line is Factor·n^Overall.Value
	Tail    Slope   // over the upper half of the sizes
	Drift   Slope   // Tail minus the slope over the lower half
	Local   []Slope // between each two neighbouring sizes

	Nearest float64 // the familiar exponent nearest to Tail, or NaN if none is near

	Unreliable bool // the intervals do not hold, for the reason in Note
}

// A point is one cell on the log-log scale.
type point struct {
	x, y     float64
	variance float64 // of y, by the delta method
	freedom  float64 // degrees of freedom of variance
}

// axes says how a trend departs from log error on log n.
type axes struct {
	logPower float64 // the error is first divided by this power of log n
	logLog   bool    // it is regressed on log log n
}

// fitTrend regresses a statistic on n.
// The fit is unweighted: on a bent curve, estimated weights would move the slope.
func fitTrend(cells []Cell, statistic sim.Statistic, on axes, squared bool) Trend {
	t := Trend{Statistic: statistic}
	points := make([]point, len(cells))
	for i, c := range cells {
		e, x := c.Of(statistic), math.Log(float64(c.N))
		y := math.Log(math.Abs(e.Value))
		if on.logPower != 0 {
			y -= on.logPower * math.Log(x)
		}
		if on.logLog {
			x = math.Log(x)
		}
		if math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(y) {
			y, t.Note = math.NaN(), noSlope(c, statistic)
		}
		relative := e.SE / e.Value
		points[i] = point{x, y, relative * relative, float64(c.Count - 1)}
		if why := c.unsound[statistic]; why != "" {
			t.Note, t.Unreliable = why, true
		} else if statistic == sim.Bias && math.Abs(relative) > 0.5 && t.Note == "" {
			t.Note, t.Unreliable = "the bias is within noise at some sizes", true
		}
	}
	// With an odd count, both halves take the middle size.
	n, half := len(points), (len(points)+1)/2
	tail, drift := slopeWeights(points, n-half, n), slopeWeights(points, 0, half)
	for i := range drift {
		drift[i] = tail[i] - drift[i]
	}
	t.Overall, t.Tail, t.Drift = combine(points, slopeWeights(points, 0, n)), combine(points, tail), combine(points, drift)
	for i := range n - 1 {
		t.Local = append(t.Local, combine(points[i:i+2], slopeWeights(points[i:i+2], 0, 2)))
	}
	intercept := 0.0
	for _, p := range points {
		intercept += (p.y - t.Overall.Value*p.x) / float64(n)
	}
	t.Factor = math.Exp(intercept)

	unit := 1.0
	if squared {
		unit = 2
	}
	last := t.Tail
	if n == 2 {
		last = t.Overall
	}
	t.Nearest = unit * nearestFamiliar(last.Value/unit)
	if !(math.Abs(last.Value-t.Nearest)+last.Reach < 0.25*unit) {
		t.Nearest = math.NaN()
	}
	if math.Abs(last.Value) < 0.05*unit && last.Reach < 0.1*unit && !t.Unreliable {
		t.Note = "the error has reached a floor"
	}
	return t
}

func noSlope(c Cell, statistic sim.Statistic) string {
	switch v := c.Of(statistic).Value; {
	case c.Count == 0:
		return "no slope: a size has no successful fit"
	case v == 0:
		return "no slope: the " + string(statistic) + " is zero"
	case c.Infinite > 0:
		return "no slope: the error is infinite"
	}
	return "no slope: too few replicates, or n = 1 under a logarithm"
}

// slopeWeights returns the weights of y in the least-squares slope of points[from:to].
func slopeWeights(points []point, from, to int) []float64 {
	var mean, squares float64
	for _, p := range points[from:to] {
		mean += p.x / float64(to-from)
	}
	for _, p := range points[from:to] {
		squares += (p.x - mean) * (p.x - mean)
	}
	weights := make([]float64, len(points))
	for i := from; i < to; i++ {
		weights[i] = (points[i].x - mean) / squares
	}
	return weights
}

// combine returns the weighted sum of the points' y. Cells are independent, so
// its interval follows from their standard errors, not from residuals, with
// the degrees of freedom of Welch and Satterthwaite.
func combine(points []point, weights []float64) (s Slope) {
	var variance, spread float64
	for i, p := range points {
		if weights[i] != 0 {
			part := weights[i] * weights[i] * p.variance
			s.Value += weights[i] * p.y
			variance += part
			spread += part * part / p.freedom
		}
	}
	switch {
	case math.IsNaN(s.Value+variance) || math.IsInf(variance, 0):
		s.Reach = math.NaN()
	case spread > 0:
		s.Reach = critical(variance*variance/spread, usualTail) * math.Sqrt(variance)
	}
	return s
}

// usualTail is the chance that a 95% interval misses on one side.
const usualTail = 0.025

// critical returns the point that Student's t exceeds with the chance tail.
func critical(freedom, tail float64) float64 {
	if freedom > 1000 && tail == usualTail { // the first term of Fisher's expansion is then good to 3e-6
		const z = 1.959963984540054
		return z + (z*z*z+z)/(4*freedom)
	}
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - tail)
}

func nearestFamiliar(slope float64) float64 {
	familiar := []float64{0, -1.0 / 5, -1.0 / 4, -1.0 / 3, -2.0 / 5, -1.0 / 2, -2.0 / 3, -1}
	return slices.MinFunc(familiar, func(a, b float64) int { return cmp.Compare(math.Abs(a-slope), math.Abs(b-slope)) })
}
