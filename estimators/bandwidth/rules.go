package bandwidth

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/internal/rebin"
	"github.com/ratebench/ratebench/sim"
)

// A KernelRule is a data-driven bandwidth for the Gaussian kernel. A kernel
// estimator converts it for its own kernel.
type KernelRule string

const (
	Normal    KernelRule = "normal"    // (4/3n)^(1/5) sd, best for normal data
	Silverman KernelRule = "silverman" // 0.9 min(sd, IQR/1.34) n^-1/5, R's bw.nrd0
	SJ        KernelRule = "sj"        // Sheather and Jones (1991), R's bw.SJ
	LSCV      KernelRule = "lscv"      // leave-one-out least-squares cross-validation
	ISJ       KernelRule = "isj"       // the improved Sheather-Jones rule of Botev, Grotowski and Kroese (2010)
	Double    KernelRule = "double"    // Devroye's (1989) double kernel, which aims at the L1 error
)

// A BinRule is a data-driven bin width for a histogram.
type BinRule string

const (
	Scott BinRule = "scott" // (24√π/n)^(1/3) sd, about 3.49 sd n^-1/3
	FD    BinRule = "fd"    // Freedman and Diaconis, 2 IQR n^-1/3
	Wand  BinRule = "wand"  // Wand's (1997) two-stage plug-in, KernSmooth's dpih
	CV    BinRule = "cv"    // leave-one-out least squares; Select puts an edge at 0, a histogram at its origin
)

// A TunedRule needs the estimator or the truth as well as the sample. Package
// tuning applies it.
type TunedRule string

const (
	AMISE   TunedRule = "amise"   // minimises the truth's asymptotic mean integrated squared error
	Oracle  TunedRule = "oracle"  // minimises the true error of this sample's estimate
	HeldOut TunedRule = "heldout" // five-fold least-squares cross-validation
)

func (r TunedRule) String() string { return string(r) }

// Select fails with errors.ErrUnsupported, for the sample is not enough.
func (r TunedRule) Select(*sim.Sample) (float64, error) {
	switch r {
	case AMISE, Oracle:
		return 0, sim.Unsupported("h=%s needs to be given the truth", r)
	case HeldOut:
		return 0, sim.Unsupported("h=%s needs an estimator that uses package tuning", r)
	}
	return 0, errNoRule(string(r))
}

func errNoRule(name string) error { return sim.Unsupported("there is no rule h=%s", name) }

// A formula gives h for a sample of n values, whose standard deviation sd is positive.
type formula func(s *sim.Sample, n, sd float64) (float64, error)

var kernelRules = map[KernelRule]formula{
	Normal: func(_ *sim.Sample, n, sd float64) (float64, error) {
		return power(4/(3*n), 0.2) * sd, nil
	},
	Silverman: func(s *sim.Sample, n, sd float64) (float64, error) {
		_, scale := robustScale(s, sd, 1.34)
		return 0.9 * min(sd, scale) * power(n, -0.2), nil
	},
	SJ:     sheatherJones,
	LSCV:   leastSquares,
	ISJ:    improvedSheatherJones,
	Double: doubleKernel,
}

var binRules = map[BinRule]formula{
	Scott: func(_ *sim.Sample, n, sd float64) (float64, error) {
		return math.Cbrt(24*math.SqrtPi/n) * sd, nil
	},
	FD: func(s *sim.Sample, n, sd float64) (float64, error) {
		_, scale := robustScale(s, sd, normalIQR)
		return 2 * normalIQR * scale / math.Cbrt(n), nil
	},
	Wand: wand,
	CV: func(s *sim.Sample, _, _ float64) (float64, error) {
		lo, _, _ := BinRange(s) // the sample has a spread
		return CrossValidate(s, rebin.NewBins(s, 0, lo).Squares)
	},
}

func (r KernelRule) String() string { return string(r) }

// Select applies the rule. It fails if the sample has no spread.
func (r KernelRule) Select(s *sim.Sample) (float64, error) { return kernelRules[r].apply(string(r), s) }

func (r BinRule) String() string { return string(r) }

// Select applies the rule. It fails if the sample has no spread.
func (r BinRule) Select(s *sim.Sample) (float64, error) { return binRules[r].apply(string(r), s) }

func (f formula) apply(name string, s *sim.Sample) (float64, error) {
	if f == nil {
		return 0, errNoRule(name)
	}
	_, sd := s.Moments()
	if sd == 0 {
		return 0, fmt.Errorf("h=%s needs at least two different values", name)
	}
	return f(s, float64(s.Len()), sd)
}

// normalIQR is the interquartile range of the standard normal, as the published
// rules round it.
const normalIQR = 1.349

// robustScale returns the lower quartile and IQR/divisor. If ties make that
// zero it returns sd instead, and flags the fit.
func robustScale(s *sim.Sample, sd, divisor float64) (quartile, scale float64) {
	quartile = s.Quantile(0.25)
	if iqr := s.Quantile(0.75) - quartile; iqr > 0 {
		return quartile, iqr / divisor
	}
	s.Flag("IQR is zero, sd used")
	return quartile, sd
}

// frame returns an origin and a unit that move with the data, which keeps the
// rules equivariant, and that no outlier misleads.
func frame(s *sim.Sample, sd float64) (origin, unit float64) {
	origin, unit = robustScale(s, sd, normalIQR)
	return origin, min(sd, unit)
}

// newPairs measures the sample in its frame.
func newPairs(s *sim.Sample, sd float64, r rebin.Resolution) *rebin.Pairs {
	origin, unit := frame(s, sd)
	return rebin.NewPairs(s, origin, unit, r)
}

const sqrt2Pi = math.Sqrt2 * math.SqrtPi

// power is math.Pow for a positive x, at a third of the cost.
func power(x, y float64) float64 { return math.Exp(y * math.Log(x)) }

// sheatherJones solves the equation of Sheather and Jones. Of several roots it
// takes the first that it meets, going down from the oversmoothed bandwidth.
func sheatherJones(s *sim.Sample, n, sd float64) (float64, error) {
	r := newPairs(s, sd, rebin.FewPilots)
	pairs := n / (n - 1)
	ratio := r.Roughness(2, 1.24*power(n, -1.0/7)) / r.Roughness(3, 1.23*power(n, -1.0/9))
	pilot := 1.357 * power(ratio, 1.0/7)
	// excess is log h minus the log of the equation's right side.
	excess := func(logH float64) float64 {
		return logH + math.Log(2*math.SqrtPi*n*pairs*r.Roughness(2, pilot*math.Exp(logH*5/7)))/5
	}
	a := math.Log(1.144) - math.Log(n)/5
	fa := excess(a)
	for range 200 {
		if r.Err != nil {
			return 0, r.Err
		}
		// The right side grows with h, so no root lies within |fa| of a.
		b := a - fa - math.Copysign(0.2, fa)
		fb := excess(b)
		if fa*fb <= 0 {
			return r.Unit * math.Exp(numeric.Root(excess, a, b, fa, fb, 1e-9)), r.Err
		}
		a, fa = b, fb
	}
	return 0, errors.New("h=sj found no root of its equation")
}

// oddFactorial[k] is (2k-1)!!.
var oddFactorial = [...]float64{1, 1, 3, 15, 105, 945, 10395}

// flagNoRoot marks a fit for which ISJ had no solution.
const flagNoRoot = "isj has no root, sj used"

// improvedSheatherJones takes the first root at which h overtakes the plug-in
// bandwidth that six stages derive from it, from 0.04 to 4 times unit·n^-1/5.
func improvedSheatherJones(s *sim.Sample, n, sd float64) (float64, error) {
	r := newPairs(s, sd, rebin.ManyPilots)
	r.Ahead = 0 // the scan starts at its finest lattice
	excess := func(logH float64) float64 {
		q := r.Roughness(7, math.Sqrt2*math.Exp(logH))
		for k := 6; k >= 2; k-- {
			c := 2 * (1 + math.Ldexp(1/math.Sqrt2, -k)) * oddFactorial[k] / (3 * sqrt2Pi)
			q = r.Roughness(k, math.Sqrt2*power(c/(n*q), 1/float64(3+2*k)))
		}
		return logH + math.Log(2*math.SqrtPi*n*q)/5
	}
	a, last := math.Log(0.04)-math.Log(n)/5, math.Log(4)-math.Log(n)/5
	for fa := excess(a); a < last && r.Err == nil; {
		// The plug-in bandwidth grows with h, so no root lies below it.
		b := min(a+max(-fa, 0)+0.1, last)
		fb := excess(b)
		if fa < 0 && fb >= 0 {
			return r.Unit * math.Exp(numeric.Root(excess, a, b, fa, fb, 1e-9)), r.Err
		}
		a, fa = b, fb
	}
	if r.Err != nil {
		return 0, r.Err
	}
	s.Flag(flagNoRoot)
	return sheatherJones(s, n, sd)
}

func wand(s *sim.Sample, n, sd float64) (float64, error) {
	r := newPairs(s, sd, rebin.FewPilots)
	curvature := r.Roughness(2, math.Sqrt2*power(2/(5*n), 1.0/7))
	slope := r.Roughness(1, power(math.Sqrt(2/math.Pi)/(curvature*n), 0.2))
	return r.Unit * math.Cbrt(6/(slope*n)), r.Err
}
