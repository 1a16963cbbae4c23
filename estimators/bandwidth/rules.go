package bandwidth

import (
	"errors"
	"fmt"
	"math"

	"github.com/ratebench/ratebench/internal/numeric"
	"github.com/ratebench/ratebench/sim"
)

// A KernelRule is a data-driven bandwidth for the Gaussian kernel. A kernel
// estimator converts it for its own kernel.
type KernelRule string

const (
	Normal    KernelRule = "normal"    // (4/3n)^(1/5) sd, best for normal data
	Silverman KernelRule = "silverman" // 0.9 min(sd, IQR/1.34) n^-1/5, R's bw.nrd0
	SJ        KernelRule = "sj"        // Sheather and Jones (1991), R's bw.SJ
)

// A BinRule is a data-driven bin width for a histogram.
type BinRule string

const (
	Scott BinRule = "scott" // (24√π/n)^(1/3) sd, about 3.49 sd n^-1/3
	FD    BinRule = "fd"    // Freedman and Diaconis, 2 IQR n^-1/3
	Wand  BinRule = "wand"  // Wand's (1997) two-stage plug-in, KernSmooth's dpih
)

// A formula gives h for a sample of n values, whose standard deviation sd is positive.
type formula func(s *sim.Sample, n, sd float64) (float64, error)

var kernelRules = map[KernelRule]formula{
	Normal: func(_ *sim.Sample, n, sd float64) (float64, error) {
		return math.Pow(4/(3*n), 0.2) * sd, nil
	},
	Silverman: func(s *sim.Sample, n, sd float64) (float64, error) {
		return 0.9 * min(sd, robustScale(s, sd, 1.34)) * math.Pow(n, -0.2), nil
	},
	SJ: sheatherJones,
}

var binRules = map[BinRule]formula{
	Scott: func(_ *sim.Sample, n, sd float64) (float64, error) {
		return math.Cbrt(24*math.SqrtPi/n) * sd, nil
	},
	FD: func(s *sim.Sample, n, sd float64) (float64, error) {
		return 2 * normalIQR * robustScale(s, sd, normalIQR) / math.Cbrt(n), nil
	},
	Wand: wand,
}

func (r KernelRule) String() string { return string(r) }

// Select applies the rule. It fails if the sample has no spread.
func (r KernelRule) Select(s *sim.Sample) (float64, error) { return kernelRules[r].apply(r, s) }

func (r BinRule) String() string { return string(r) }

// Select applies the rule. It fails if the sample has no spread.
func (r BinRule) Select(s *sim.Sample) (float64, error) { return binRules[r].apply(r, s) }

func (f formula) apply(r Rule, s *sim.Sample) (float64, error) {
	if f == nil {
		return 0, sim.Unsupported("there is no rule h=%s", r)
	}
	_, sd := s.Moments()
	if sd == 0 {
		return 0, fmt.Errorf("h=%s needs at least two different values", r)
	}
	return f(s, float64(s.Len()), sd)
}

// normalIQR is the interquartile range of the standard normal, as the published
// rules round it.
const normalIQR = 1.349

// robustScale returns IQR/divisor. If ties make that zero it returns sd, and
// flags the fit.
func robustScale(s *sim.Sample, sd, divisor float64) float64 {
	if iqr := s.Quantile(0.75) - s.Quantile(0.25); iqr > 0 {
		return iqr / divisor
	}
	s.Flag("IQR is zero, sd used")
	return sd
}

// sheatherJones solves the equation of Sheather and Jones. Of several roots it
// takes the first that it meets, going down from the oversmoothed bandwidth.
func sheatherJones(s *sim.Sample, n, sd float64) (float64, error) {
	r := newRoughness(s, min(sd, robustScale(s, sd, normalIQR)))
	pairs := n / (n - 1)
	ratio := r.of(2, 1.24*math.Pow(n, -1.0/7)) / r.of(3, 1.23*math.Pow(n, -1.0/9))
	pilot := 1.357 * math.Pow(ratio, 1.0/7)
	// excess is log h minus the log of the equation's right side.
	excess := func(logH float64) float64 {
		return logH + math.Log(2*math.SqrtPi*n*pairs*r.of(2, pilot*math.Exp(logH*5/7)))/5
	}
	a := math.Log(1.144) - math.Log(n)/5
	fa := excess(a)
	for range 200 {
		if r.err != nil {
			return 0, r.err
		}
		// The right side grows with h, so no root lies within |fa| of a.
		b := a - fa - math.Copysign(0.2, fa)
		fb := excess(b)
		if fa*fb <= 0 {
			return r.unit * math.Exp(numeric.Root(excess, a, b, fa, fb, 1e-9)), r.err
		}
		a, fa = b, fb
	}
	return 0, errors.New("h=sj found no root of its equation")
}

func wand(s *sim.Sample, n, sd float64) (float64, error) {
	r := newRoughness(s, min(sd, robustScale(s, sd, normalIQR)))
	curvature := r.of(2, math.Sqrt2*math.Pow(2/(5*n), 1.0/7))
	slope := r.of(1, math.Pow(math.Sqrt(2/math.Pi)/(curvature*n), 0.2))
	return r.unit * math.Cbrt(6/(slope*n)), r.err
}
