package reports

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/internal/order"
	"github.com/ratebench/ratebench/sim"
)

// A Ratio divides one estimator's error by another's, on the samples that both
// fitted. A number that those samples do not give is NaN.
type Ratio struct {
	Value     float64
	Low, High float64 // its 95% interval
	Pairs     int

	// t is the two errors' difference in standard errors, positive if the
	// numerator is the larger. It is infinite if the difference is, or never varies;
	// signs then counts the samples that show it.
	t     float64
	signs int
	skew  float64 // of the mean difference
	equal bool    // on every sample
}

// accuracy is the relative error that the metrics promise not to exceed.
const accuracy = 0.003

var noRatio = Ratio{Value: math.NaN(), Low: math.NaN(), High: math.NaN(), t: math.NaN()}

// chance returns the one-sided p-value of the difference seen. One that is within
// the metrics' accuracy may come from the integration, so it counts for nothing.
func (r Ratio) chance() float64 {
	switch {
	case math.IsNaN(r.t) || r.Pairs < 2 || r.slight():
		return 1
	case math.IsInf(r.t, 0):
		return math.Ldexp(1, -r.signs) // the sign test
	}
	// A skewed error is most often below its mean, so a plain t-test favours it. Hall's
	// cubic transformation corrects that; it is used only to weaken the evidence.
	a := r.skew / 3
	corrected := r.t + a*r.t*r.t + a*a*r.t*r.t*r.t/3 + a/2
	return distuv.StudentsT{Sigma: 1, Nu: float64(r.Pairs - 1)}.CDF(-min(math.Abs(r.t), math.Abs(corrected)))
}

func (r Ratio) slight() bool { return r.equal || math.Abs(r.Value-1) <= accuracy }

// pairUp returns copies of the errors of the replicates that both cells have,
// to use until release.
func pairUp(top, bottom []float64) (a, b []float64, release func()) {
	n := min(len(top), len(bottom))
	a, b, release = borrow(n)
	for i, x := range top[:n] {
		if y := bottom[i]; !math.IsNaN(x) && !math.IsNaN(y) {
			a, b = append(a, x), append(b, y)
		}
	}
	return a, b, release
}

// pairedRatio compares the Mean, Median, MedianAbs, MSE or RMS of two cells' errors.
// Unless it is of medians, its interval misses on each side with the chance tail.
func pairedRatio(top, bottom []float64, statistic sim.Statistic, tail float64) Ratio {
	a, b, release := pairUp(top, bottom)
	defer release()
	r := noRatio
	r.Pairs, r.signs, r.equal = len(a), len(a), slices.Equal(a, b)
	switch {
	case r.Pairs == 0:
	case statistic == sim.Median:
		r.ofMedians(a, b)
	case statistic == MedianAbs:
		for i := range a {
			a[i], b[i] = math.Abs(a[i]), math.Abs(b[i])
		}
		r.ofMedians(a, b)
	case statistic == sim.RMS:
		r.ofMeans(a, b, true, tail)
		r.Value, r.Low, r.High = math.Sqrt(r.Value), math.Sqrt(r.Low), math.Sqrt(r.High)
	default:
		r.ofMeans(a, b, statistic == sim.MSE, tail)
	}
	return r
}

// ofMeans uses Fieller's interval: the ratios ρ for which a t-test accepts that
// a − ρb has mean 0. It thus leaves out 1 exactly when the paired t-test rejects.
func (r *Ratio) ofMeans(a, b []float64, squares bool, tail float64) {
	n := float64(len(a))
	topSize, top := normalize(a, squares)
	bottomSize, bottom := normalize(b, squares)
	sizes := topSize / bottomSize
	if squares {
		sizes *= sizes
	}
	if topInfinite, bottomInfinite := math.IsInf(topSize, 0), math.IsInf(bottomSize, 0); topInfinite || bottomInfinite {
		if r.Value = sizes; topInfinite != bottomInfinite {
			r.t = math.Copysign(math.Inf(1), sizes-1)
			r.signs = len(slices.DeleteFunc(slices.Concat(a, b), func(v float64) bool { return !math.IsInf(v, 0) }))
		}
		return
	}
	q := top / bottom
	if r.Value = q * sizes; topSize == 0 || bottomSize == 0 {
		r.Value = sizes
	}
	// Residuals about the ratio keep their digits when a is nearly a multiple of b.
	wa, wb := min(sizes, 1), min(1/sizes, 1)
	difference := wa*top - wb*bottom
	var ee, eb, bb, dd, ddd float64
	for i := range a {
		e, y, d := a[i]-float64(q*b[i]), b[i]-bottom, float64(wa*a[i])-float64(wb*b[i])-difference
		ee, eb, bb, dd = ee+float64(e*e), eb+float64(e*y), bb+float64(y*y), dd+float64(d*d)
		ddd += float64(d * d * d)
	}
	r.skew = ddd / (dd * math.Sqrt(dd))
	if r.t = difference / math.Sqrt(dd/n/(n-1)); math.Abs(r.t) > 1e10 {
		r.t *= math.Inf(1)
	}
	if len(a) < 2 || bottom == 0 || math.IsInf(sizes, 0) {
		return
	}
	k := math.Pow(critical(n-1, tail), 2) / n / (n - 1)
	lead := bottom*bottom - k*bb
	root := math.Sqrt(k * (k*eb*eb + lead*ee))
	if lead > 0 {
		r.Low, r.High = (q-(k*eb+root)/lead)*sizes, (q+(root-k*eb)/lead)*sizes
	} else { // the denominator may be 0
		r.Low, r.High = math.Inf(-1), math.Inf(1)
	}
	if min(slices.Min(a), slices.Min(b)) >= 0 { // as all errors are but some of a user's metric
		r.Low = max(r.Low, 0)
	}
}

// normalize divides x by its magnitude, squares it if asked, and returns that
// magnitude and the new mean.
func normalize(x []float64, squares bool) (size, mean float64) {
	if size = magnitude(x); size == 0 || math.IsInf(size, 0) {
		return size, size
	}
	inverse := 1 / size
	for i, v := range x {
		if v = float64(v * inverse); squares {
			v = float64(v * v)
		}
		x[i], mean = v, mean+v
	}
	return size, mean / float64(len(x))
}

// ofMedians works on the logarithms. Each median's standard error comes from its
// rank interval, and their correlation from how often a sample falls on the same
// side of both.
func (r *Ratio) ofMedians(a, b []float64) {
	n := float64(len(a))
	reach := 0.98 / math.Sqrt(n)
	ranks := func(x []float64) (low, median, high float64) {
		copied, spare, release := borrow(len(x))
		defer release()
		sorted := sortErrors(spare, append(copied, x...))
		return order.Quantile(sorted, max(0.5-reach, 0)), order.Quantile(sorted, 0.5), order.Quantile(sorted, min(0.5+reach, 1))
	}
	lowA, top, highA := ranks(a)
	lowB, bottom, highB := ranks(b)
	if r.Value = top / bottom; reach > 0.5 {
		return
	}
	seA, seB := math.Log(highA/lowA)/(2*1.96), math.Log(highB/lowB)/(2*1.96)
	if !(seA > 0 && seB > 0) || math.IsInf(seA+seB, 0) {
		// Zeros, ties, infinities or negative errors reach a median. The sign test still applies.
		r.t = signScore(a, b, lowA > highB || lowB > highA)
		if low, high := lowA/highB, highA/lowB; min(lowA, lowB) >= 0 && !math.IsNaN(low+high) {
			r.Low, r.High = low, high
		}
		return
	}
	apart := 2.0 // so that a few pairs in step do not pass for a correlation of 1
	for i := range a {
		if (a[i] > top) != (b[i] > bottom) {
			apart++
		}
	}
	correlation := 1 - 2*apart/(n+4)
	se := math.Sqrt(seA*seA + seB*seB - 2*correlation*seA*seB)
	spread := math.Exp(critical(n-1, usualTail) * se)
	r.Low, r.High, r.t = r.Value/spread, r.Value*spread, math.Log(r.Value)/se
}

// signScore returns the sign test's statistic if the medians' intervals are
// disjoint, and otherwise 0.
func signScore(a, b []float64, disjoint bool) float64 {
	var sum, count float64
	for i := range a {
		if a[i] != b[i] {
			sum, count = sum+math.Copysign(1, a[i]-b[i]), count+1
		}
	}
	if !disjoint {
		return 0
	}
	return sum / math.Sqrt(count)
}
